"""Putting a ticket aside until a time or an answer, and bringing it back."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from audit.trail import record, service
from core.errors import Conflict, Invalid
from core.inputs import clean_choice
from desk import lifecycle
from tickets.access import lock_ticket
from tickets.choices import SUPERVISOR_FLAGS, WaitingOn
from tickets.models import ServiceLevel, Ticket
from tickets.states import UNSETTLED, Status
from tickets.waiting import WokenBy

DEFAULT_WAIT_DAYS = 3
MAX_WAIT_DAYS = 366


@service
def snooze_ticket(
    *,
    actor: User,
    ticket_id: UUID,
    expected_version: int,
    until: datetime | None,
    waiting_on: str = "",
) -> Ticket:
    """Take a ticket out of the queue until a time.

    A null `until` brings it back now or, if it isn't waiting, drops its promised follow-up.
    """
    ticket = lifecycle.ticket_to_change(actor, ticket_id, expected_version)
    if until or waiting_on:
        snooze(actor, ticket, until, waiting_on)
    elif ticket.is_waiting:
        wake_up(ticket, WokenBy.PERSON, actor=actor)
    elif ticket.follow_up_at:
        lifecycle.change(ticket, actor=actor, follow_up_at=None)
        record("ticket.follow_up_dropped", actor=actor, target=ticket)
    return ticket


def snooze(actor: User, ticket: Ticket, until: datetime | None, waiting_on: str = "") -> None:
    """Snooze a locked ticket. It goes on waiting on the same party unless another is named."""
    if ticket.status == Status.COMPLETED:
        raise Conflict("TICKET_COMPLETED", _("Reopen the ticket to snooze it."))
    lifecycle.require_supervisor_if_reserved(actor, ticket)
    if ticket.asked_at and SUPERVISOR_FLAGS.intersection(ticket.risk_flags):
        raise Conflict("HAZARD_UNANSWERED", _("A hazard stays in the queue until it is answered."))
    if ticket.asked_at and waiting_on == WaitingOn.CUSTOMER:
        detail = _("The customer is waiting for us. Reply first, then wait for them.")
        raise Conflict("UNANSWERED", detail, field="waiting_on")
    fields = wait_fields(ticket, waiting_on or ticket.waiting_on, until)
    lifecycle.change(ticket, actor=actor, attended=True, **fields)
    record_wait(actor, ticket)


def wait_fields(
    ticket: Ticket,
    waiting_on: str,
    until: datetime | None,
    names: tuple[str, str] = ("waiting_on", "until"),
) -> dict[str, Any]:
    """Every wait has an end, so that no ticket is forgotten. `names` are the caller's fields."""
    clean_choice(waiting_on, WaitingOn.values, field=names[0])
    now, silent_days = timezone.now(), None
    if until is None:
        if waiting_on == WaitingOn.CUSTOMER:
            silent_days = ServiceLevel.of(ticket.team_id).close_after_days
        until = now + timedelta(days=silent_days or DEFAULT_WAIT_DAYS)
    if not now < until <= now + timedelta(days=MAX_WAIT_DAYS):
        detail = _("Choose a time in the future, at most a year ahead.")
        raise Invalid("INVALID_TIME", detail, field=names[1])
    fields = {"waiting_on": waiting_on, "snoozed_until": until, "woken_by": ""}
    return fields | {"closes_if_silent": bool(silent_days)}


def record_wait(actor: User | None, ticket: Ticket) -> None:
    data = {"waiting_on": ticket.waiting_on, "until": ticket.snoozed_until}
    record("ticket.snoozed", actor=actor, target=ticket, closes=ticket.closes_if_silent, **data)


def wake_up(ticket: Ticket, why: str, *, actor: User | None = None) -> None:
    """Put a locked ticket back in the queue, if it is waiting. This records `ticket.woken`."""
    if ticket.is_waiting:
        lifecycle.change(ticket, actor=actor, cause="WOKEN", woken_by=why)


def ended_waits() -> QuerySet[Ticket]:
    return Ticket.objects.filter(snoozed_until__lte=timezone.now()).order_by("snoozed_until")


@service
def end_wait(ticket_id: UUID) -> None:
    ticket = lock_ticket(ticket_id)
    if ticket.snoozed_until is None or ticket.snoozed_until > timezone.now():
        return
    if _closes(ticket):
        fields = lifecycle.without_draft(ticket)
        lifecycle.change(ticket, Status.COMPLETED, actor=None, cause="SILENCE", **fields)
    elif ticket.waiting_on != WaitingOn.US:
        wake_up(ticket, WokenBy.NO_ANSWER)
    else:
        wake_up(ticket, WokenBy.TIME if ticket.asked_at else WokenBy.FOLLOW_UP)


def due_follow_ups() -> QuerySet[Ticket]:
    return Ticket.objects.filter(follow_up_at__lte=timezone.now()).order_by("follow_up_at")


@service
def follow_up(ticket_id: UUID) -> None:
    """Bring the ticket back for what it promised, even if it has been completed since."""
    ticket = lock_ticket(ticket_id)
    if ticket.follow_up_at is None or ticket.follow_up_at > timezone.now():
        return
    ticket.write(follow_up_at=None)
    if ticket.erased_at or ticket.spam or ticket.merged_into_id:
        return
    if ticket.is_waiting:
        wake_up(ticket, WokenBy.FOLLOW_UP)
        return
    if ticket.status == Status.COMPLETED:
        lifecycle.change(ticket, Status.OPEN, actor=None, cause="WOKEN")
    ticket.write(woken_by=WokenBy.FOLLOW_UP)
    lifecycle.tell_woken(ticket, None)


def _closes(ticket: Ticket) -> bool:
    return (
        ticket.closes_if_silent
        and not ticket.needs_supervisor
        and not ticket.restored_at  # Their answer may be among what the backup lacks.
        and not ticket.actions.filter(status__in=UNSETTLED).exists()
        and ServiceLevel.of(ticket.team_id).close_after_days is not None
    )
