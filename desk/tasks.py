from datetime import timedelta

from django.core.cache import caches
from django.db.models import F
from django.utils import timezone

from ai_runs.assistant.models import Turn, TurnStatus
from ai_runs.models import AIRun, AutoSend, RunStatus
from ai_runs.models.runs import LIVE
from audit.models import AuditEvent
from core import leases
from core.ids import first_id_at
from core.tasks import task, wake
from desk import (
    assigning,
    attachments,
    auto_send,
    deadlines,
    drafting,
    notifying,
    order_links,
    redrafting,
    runs,
    snoozing,
    stale_work,
)
from desk.assistant import worker as assistant
from shop.models import Order

SWEEP_SECONDS = 5
SWEEP_ROWS = 200
WITHDRAWALS = [
    "version.disabled",
    "document.readers_set",
    "role.granted",
    "role.revoked",
    "user.updated",
    "team.updated",
    "route.set",
]


@task(queue="ai")
def process_run(run_id: str) -> None:
    drafting.process_run(run_id)


@task(queue="scheduler")
def retire_run(run_id: str) -> None:
    runs.retire_if_dropped(run_id)


@task(queue="scheduler", every=30)
def retire_stale_work() -> None:
    stale_work.retire_withdrawn_sources()
    stale_work.cancel_without_authority()
    assigning.unassign_departed()
    stale_work.cancel_automatic_replies()


@task(queue="scheduler", every=1)
def follow_withdrawals() -> None:
    """Bring the sweep forward when the record shows that a policy or a role has changed."""
    recent = first_id_at(timezone.now() - timedelta(minutes=1))
    withdrawals = AuditEvent.objects.filter(name__in=WITHDRAWALS, pk__gte=recent)
    newest = withdrawals.order_by("pk").values_list("pk", flat=True).last()
    if newest and caches["local"].add(f"followed:{newest}", True):
        retire_stale_work()


@task(queue="scheduler", every=SWEEP_SECONDS)
def sweep_runs() -> None:
    """Take back the runs of dead workers, and wake those whose message was lost."""
    running = AIRun.objects.filter(leases.expired(), status=RunStatus.RUNNING)
    for run_id in running.values_list("pk", flat=True)[:SWEEP_ROWS]:
        drafting.take_back(run_id)
    overdue = timezone.now() - timedelta(seconds=SWEEP_SECONDS)
    queued = AIRun.objects.filter(status=RunStatus.QUEUED, due_at__lte=overdue)
    for run in queued.only("requested_by").order_by(
        F("requested_by").desc(nulls_last=True), "due_at"
    )[:SWEEP_ROWS]:
        runs.wake_run(run)


@task(queue="ai", every=15)
def follow_new_sources() -> None:
    redrafting.redraft_for_orders()
    redrafting.redraft_for_policies()


@task(queue="ai", every=30)
def redraft_unavailable() -> None:
    redrafting.redraft_unavailable()


@task(queue="scheduler", every=SWEEP_SECONDS)
def end_waits() -> None:
    for ticket_id in snoozing.ended_waits().values_list("pk", flat=True)[:SWEEP_ROWS]:
        snoozing.end_wait(ticket_id)
    for ticket_id in snoozing.due_follow_ups().values_list("pk", flat=True)[:SWEEP_ROWS]:
        snoozing.follow_up(ticket_id)


@task(queue="scheduler", every=30)
def apply_deadlines() -> None:
    deadlines.apply_changes()


@task(queue="scheduler", every=300)
def retire_dropped_runs() -> None:
    dropped = AIRun.objects.filter(status__in=LIVE).exclude(ticket__active_run_id=F("pk"))
    for run_id in dropped.values_list("pk", flat=True):
        runs.retire_if_dropped(run_id)


@task(queue="scheduler", every=2)
def link_new_orders() -> None:
    """Loads take turns, so ids only rise. After a restart it looks at every order once."""
    seen = caches["local"].get("newest_order", 0)
    newest = Order.objects.order_by("pk").values_list("pk", flat=True).last() or 0
    if newest != seen:
        order_links.link_new_orders(after=seen if newest > seen else 0)
        caches["local"].set("newest_order", newest, None)


@task(queue="scheduler", every=60)
def review_auto_send(team_id: int | None = None) -> None:
    enabled = AutoSend.objects.filter(enabled=True).values_list("team_id", flat=True)
    for each in [team_id] if team_id else set(enabled):
        auto_send.review(each)
    stale_work.cancel_automatic_replies()


@task(queue="ai_now")
def answer_turn(turn_id: str) -> None:
    assistant.answer_turn(turn_id)


@task(queue="scheduler", every=SWEEP_SECONDS)
def sweep_turns() -> None:
    """End the turns of dead workers, and wake those whose message was lost."""
    ids = Turn.objects.values_list("pk", flat=True)
    for turn_id in ids.filter(leases.expired(), status=TurnStatus.RUNNING)[:SWEEP_ROWS]:
        assistant.give_up(turn_id)
    overdue = timezone.now() - timedelta(seconds=SWEEP_SECONDS)
    for turn_id in ids.filter(status=TurnStatus.QUEUED, due_at__lte=overdue)[:SWEEP_ROWS]:
        wake("desk.answer_turn", str(turn_id))


@task(queue="scheduler", every=24 * 3600)
def remove_stray_files() -> None:
    attachments.remove_stray_files()


@task(queue="scheduler", every=30)
def mail_notifications() -> None:
    notifying.mail_unread()


@task(queue="scheduler", every=24 * 3600)
def forget_notifications() -> None:
    notifying.forget_old()
