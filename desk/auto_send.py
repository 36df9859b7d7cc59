"""Sending a draft unreviewed: off until a supervisor turns it on, and only once it is earned."""

import random
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, require
from accounts.models import User
from ai_runs.drafting.verdict import CONFIDENT
from ai_runs.models import AIRun, AutoSend, Confirmation, Decision, RunStatus
from ai_runs.routing import is_teams_own, setup_for, stop_auto_send, stop_outdated_auto_send
from audit.trail import record, service
from core.database import advisory_lock
from core.errors import Conflict
from core.inputs import clean_choice
from core.tasks import wake
from desk.approval import needs_a_person
from desk.confirmations import confirm, drafted_plan
from tickets.choices import ActionKind, Category, RiskLevel
from tickets.models import Action, Message, Ticket
from tickets.states import Status

# The other categories always need a person.
CATEGORIES = [Category.FAQ, Category.ORDER_STATUS, Category.LOGISTICS, Category.BUG, Category.OTHER]
SAMPLE_WINDOW = 50
MAX_CHANGED_IN_SAMPLE = 2
MAX_PER_SENDER_A_DAY = 3
UNDONE = Q(reply__error_code="WITHDRAWN")
CHANGED = Q(edited=True) | ~Q(action=Decision.CONFIRMED) | UNDONE


@dataclass(frozen=True)
class Readiness:
    """People's decisions on the team's present model and prompt. Rejected or undone is changed."""

    category: str
    decisions: int
    changed: int
    watched_long_enough: bool
    enabled: bool

    @property
    def ready(self) -> bool:
        return (
            self.watched_long_enough
            and self.decisions - self.changed >= settings.AUTO_SEND_CONFIRMATIONS
            and self.changed * 100 <= self.decisions * settings.AUTO_SEND_EDITED_PERCENT
        )


def readiness(*, actor: User, team_id: int) -> list[Readiness]:
    require(actor, Perm.VIEW_REPORTS, team_id)
    setup = setup_for(team_id)
    pair = {"model": setup.model, "prompt_version": setup.prompt_version}
    by_people = _by_people(team_id).filter(category__in=CATEGORIES, **pair)
    period = timedelta(days=settings.AUTO_SEND_DAYS)
    start = timezone.now() - period
    recent = by_people.filter(created_at__gte=start).values("category").order_by()
    counts = {
        row["category"]: (row["decisions"], row["changed"])
        for row in recent.annotate(decisions=Count("pk"), changed=Count("pk", filter=CHANGED))
    }
    earlier = by_people.filter(created_at__range=(start - period, start))
    switches = AutoSend.objects.filter(team_id=team_id, enabled=True)
    enabled = set(switches.values_list("category", flat=True))
    return [
        Readiness(
            category,
            *counts.get(category, (0, 0)),
            watched_long_enough=category in counts and earlier.filter(category=category).exists(),
            enabled=category in enabled,
        )
        for category in CATEGORIES
    ]


@service
def set_auto_send(*, actor: User, team_id: int, category: str, enabled: bool) -> AutoSend:
    require(actor, Perm.SUPERVISE, team_id)
    clean_choice(category, CATEGORIES, field="category")
    earned = [each.category for each in readiness(actor=actor, team_id=team_id) if each.ready]
    if enabled and category not in earned:
        detail = _(
            "Auto-send needs %(count)d of a model's drafts confirmed unchanged over %(days)d days, "
            "with at most %(percent)g%% edited or rejected."
        ) % {
            "count": settings.AUTO_SEND_CONFIRMATIONS,
            "days": settings.AUTO_SEND_DAYS,
            "percent": settings.AUTO_SEND_EDITED_PERCENT,
        }
        raise Conflict("NOT_EARNED", detail)
    setup = setup_for(team_id)
    state = {"enabled": enabled, "model": setup.model, "prompt_version": setup.prompt_version}
    switch, _created = AutoSend.objects.update_or_create(
        team_id=team_id,
        category=category,
        defaults=state | {"changed_by": actor, "changed_at": timezone.now()},
    )
    record("auto_send.set", actor=actor, target=switch, category=category, **state)
    # After the commit, since a ticket's lock comes before the switch's.
    wake("desk.review_auto_send", team_id)
    return switch


def consider(run: AIRun, *, repaired: bool) -> None:
    """Send a run that has just finished, or leave it for review. Its ticket is locked."""
    if repaired or not _is_plain(run):
        return
    ticket = run.ticket
    switch = AutoSend.objects.filter(
        team_id=run.team_id,
        category=ticket.category,
        model=run.model,
        prompt_version=run.prompt_version,
        enabled=True,
    ).first()
    # The model has not seen the customer's files.
    if switch is None or not is_teams_own(switch) or ticket.attachments.exists():
        return
    if _has_other_people(ticket) or _somebody_is_on(ticket) or _looks_like_a_loop(ticket):
        return
    if random.random() * 100 < settings.AUTO_SEND_SAMPLE_PERCENT:
        run.write(sampled=True)
        return
    record("auto_send.used", actor=None, target=run, turned_on_by=switch.changed_by_id)
    confirm(None, run, drafted_plan(run))


def _is_plain(run: AIRun) -> bool:
    ticket, suggestion = run.ticket, run.suggestion
    return bool(
        suggestion
        and run.status == RunStatus.WAIT_CONFIRM
        and ticket.status == Status.WAIT_CONFIRM
        and run.provider != "quote"
        and not (run.requested_by_id or needs_a_person(ticket))
        and ticket.risk_level == suggestion["risk_level"] == RiskLevel.LOW
        and ticket.category == suggestion["classification"]
        and suggestion["action"] == ActionKind.REPLY
        and run.kind in ("policy", "order")
        and suggestion["sentiment"] == "calm"
        and suggestion["confidence"] >= CONFIDENT
        and not (suggestion["requires_human_confirmation"] or suggestion["missing_information"])
        and suggestion.get("read_twice")
        and not run.findings
        and run.sources
        and not any(source["internal"] for source in run.sources)
    )


def note_typing(ticket: Ticket) -> None:
    """A person has begun to answer, so until one approves a reply the ticket is left to people."""
    if not ticket.attended:
        Ticket.objects.filter(pk=ticket.pk).update(attended=True)


def _somebody_is_on(ticket: Ticket) -> bool:
    return bool(
        ticket.assignee_id
        or ticket.attended
        or ticket.confirmations.exclude(action=Decision.CONFIRMED).exists()
        # They had approved something that never happened, and have to look at that.
        or ticket.actions.exclude(status=Action.Status.SUCCEEDED).exists()
    )


def _has_other_people(ticket: Ticket) -> bool:
    """The model has not seen a side thread, and somebody in Cc is not the customer."""
    asked = ticket.actions.filter(kind=ActionKind.SIDE_MAIL)
    return asked.exists() or ticket.messages.filter(author__in=Message.OTHERS).exists()


def _looks_like_a_loop(ticket: Ticket) -> bool:
    advisory_lock(f"auto-send to {ticket.customer_id}")  # Or tickets that finish together count 0.
    automatic = Action.objects.filter(
        customer=ticket.customer_id,
        approved_by=None,
        created_at__gte=timezone.now() - timedelta(days=1),
    )
    return automatic.count() >= MAX_PER_SENDER_A_DAY


@service
def review(team_id: int) -> None:
    """Turn off what has slipped, and what was earned by a model that the team no longer has."""
    stop_outdated_auto_send(team_id)
    for switch in AutoSend.objects.filter(team_id=team_id, enabled=True).select_for_update():
        if (changed := _changed_lately(switch)) > MAX_CHANGED_IN_SAMPLE:
            stop_auto_send(switch, cause="SLIPPED", changed=changed)


def _changed_lately(switch: AutoSend) -> int:
    """Of the drafts held back for review, and of those sent that somebody stopped in time."""
    own = AIRun.objects.filter(
        team_id=switch.team_id,
        suggestion__classification=switch.category,
        finished_at__gte=switch.changed_at,
    )
    undone = Q(confirmation__actor=None, confirmation__reply__error_code="WITHDRAWN")
    sample = own.filter(Q(sampled=True) | undone).exclude(status=RunStatus.WAIT_CONFIRM)
    # Writing a reply by hand or asking for another draft passes a verdict on it too.
    wrote_again = Message.objects.filter(
        ticket=OuterRef("ticket"), author="customer", created_at__gt=OuterRef("created_at")
    )
    judged = sample.filter(Q(confirmation__isnull=False) | ~Exists(wrote_again))
    latest = list(judged.order_by("-pk").values_list("pk", flat=True)[:SAMPLE_WINDOW])
    return len(latest) - Confirmation.objects.filter(run__in=latest).exclude(CHANGED).count()


def _by_people(team_id: int) -> QuerySet[Confirmation]:
    decided = Confirmation.objects.filter(team_id=team_id, actor__isnull=False)
    return decided.exclude(provider="quote").filter(run__from_assistant=False)
