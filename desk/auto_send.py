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
from ai_runs.routing import setup_for
from audit.trail import record, service
from core.errors import Conflict
from core.inputs import clean_choice
from desk.confirmations import confirm, drafted_plan
from tickets.choices import ActionKind, Category, RiskLevel
from tickets.models import Action, Message
from tickets.states import Status

# The other categories always need a person.
CATEGORIES = [Category.FAQ, Category.LOGISTICS, Category.BUG, Category.OTHER]
SAMPLE_WINDOW = 50
MAX_CHANGED_IN_SAMPLE = 2
MAX_PER_SENDER_A_DAY = 3
CHANGED = Q(edited=True) | ~Q(action=Decision.CONFIRMED)


@dataclass(frozen=True)
class Readiness:
    """People's decisions on the team's present model and prompt. A rejection counts as changed."""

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
    switches = AutoSend.objects.filter(team_id=team_id, enabled=True, **pair)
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
    if switch is None or ticket.attachments.exists() or _looks_like_a_loop(run):
        return
    # Somebody had approved something here that never happened, and has to look at that.
    if ticket.actions.exclude(status=Action.Status.SUCCEEDED).exists():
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
        and not (run.requested_by_id or ticket.assignee_id)
        and ticket.risk_level == suggestion["risk_level"] == RiskLevel.LOW
        and ticket.category == suggestion["classification"]
        and suggestion["action"] == ActionKind.REPLY
        and suggestion["sentiment"] == "calm"
        and suggestion["confidence"] >= CONFIDENT
        and not (suggestion["requires_human_confirmation"] or suggestion["missing_information"])
        and not run.findings
        and run.sources
        and not any(source["internal"] for source in run.sources)
    )


def _looks_like_a_loop(run: AIRun) -> bool:
    automatic = Action.objects.filter(
        ticket__customer_email=run.ticket.customer_email,
        approved_by=None,
        created_at__gte=timezone.now() - timedelta(days=1),
    )
    return automatic.count() >= MAX_PER_SENDER_A_DAY


@service
def turn_off_if_slipping(team_id: int) -> None:
    for switch in AutoSend.objects.filter(team_id=team_id, enabled=True).select_for_update():
        sample = AIRun.objects.filter(
            team_id=team_id,
            sampled=True,
            suggestion__classification=switch.category,
            finished_at__gte=switch.changed_at,
        ).exclude(status=RunStatus.WAIT_CONFIRM)
        # Writing a reply by hand or asking for another draft passes a verdict on it too.
        wrote_again = Message.objects.filter(
            ticket=OuterRef("ticket"), author="customer", created_at__gt=OuterRef("created_at")
        )
        judged = sample.filter(Q(confirmation__isnull=False) | ~Exists(wrote_again))
        verdicts = judged.order_by("-pk").values_list(
            "confirmation__action", "confirmation__edited"
        )
        changed = sum(each != (Decision.CONFIRMED, False) for each in verdicts[:SAMPLE_WINDOW])
        if changed > MAX_CHANGED_IN_SAMPLE:
            switch.enabled, switch.changed_by, switch.changed_at = False, None, timezone.now()
            switch.save()
            data = {"category": switch.category, "changed": changed}
            record("auto_send.stopped", actor=None, target=switch, **data)


def _by_people(team_id: int) -> QuerySet[Confirmation]:
    decided = Confirmation.objects.filter(team_id=team_id, actor__isnull=False)
    return decided.exclude(provider="quote").filter(run__from_assistant=False)
