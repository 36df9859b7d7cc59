from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from ai_runs import auto_send, runs, worker
from ai_runs.models import AIRun, AutoSend, RunStatus
from ai_runs.models.runs import LIVE
from core import leases
from core.tasks import task

SWEEP_SECONDS = 5
SWEEP_ROWS = 200


@task(queue="ai")
def process_run(run_id: str) -> None:
    worker.process_run(run_id)


@task(queue="scheduler")
def retire_run(run_id: str) -> None:
    runs.retire_if_dropped(run_id)


@task(queue="scheduler")
def redraft(ticket_id: str) -> None:
    runs.redraft(ticket_id)


@task(queue="scheduler", every=30)
def retire_stale_work() -> None:
    runs.retire_stale_work()


@task(queue="scheduler", every=SWEEP_SECONDS)
def sweep_runs() -> None:
    """Take back the runs of dead workers, and wake those whose message was lost."""
    running = AIRun.objects.filter(leases.expired(), status=RunStatus.RUNNING)
    for run_id in running.values_list("pk", flat=True)[:SWEEP_ROWS]:
        worker.take_back(run_id)
    overdue = timezone.now() - timedelta(seconds=SWEEP_SECONDS)
    queued = AIRun.objects.filter(status=RunStatus.QUEUED, due_at__lte=overdue)
    for run in queued.only("requested_by").order_by(
        F("requested_by").desc(nulls_last=True), "due_at"
    )[:SWEEP_ROWS]:
        runs.wake_run(run)


@task(queue="scheduler", every=300)
def retire_dropped_runs() -> None:
    dropped = AIRun.objects.filter(status__in=LIVE).exclude(ticket__active_run_id=F("pk"))
    for run_id in dropped.values_list("pk", flat=True):
        runs.retire_if_dropped(run_id)


@task(queue="scheduler", every=60)
def review_auto_send(team_id: int | None = None) -> None:
    enabled = AutoSend.objects.filter(enabled=True).values_list("team_id", flat=True)
    for each in [team_id] if team_id else set(enabled):
        auto_send.turn_off_if_slipping(each)
