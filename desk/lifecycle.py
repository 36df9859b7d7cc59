"""How a locked ticket changes. Whatever moves a ticket or its counters comes through here."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, can
from accounts.models import User
from audit.trail import denied, move, record
from core.database.prepared import prepared_objects
from core.errors import Conflict, Forbidden
from core.tasks import wake
from desk import clocks
from desk.bookkeeping import move_action
from tickets.access import access_ticket, parts_of
from tickets.choices import ActionKind
from tickets.models import Action, Ticket
from tickets.models.actions import HELD
from tickets.notifications import notify_woken
from tickets.states import UNSETTLED, ActionStatus, Status


def ticket_to_change(
    actor: User, ticket_id: UUID, expected_version: int, *, perm: str = Perm.WORK_TICKETS
) -> Ticket:
    """Lock the ticket for a person's command, unless it changed after they last saw it."""
    ticket = access_ticket(actor, ticket_id, perm=perm, lock=True)
    if ticket.version != expected_version:
        detail = _("The ticket has changed since you loaded it. Nothing was saved.")
        stale = Conflict("STALE_VERSION", detail, current_version=ticket.version)
        raise denied(stale, actor=actor, target=ticket, expected_version=expected_version)
    refuse_if_erased(ticket)
    return ticket


def refuse_if_erased(ticket: Ticket) -> None:
    if ticket.erased_at:
        raise Conflict("ERASED", _("This ticket's content has been erased."))


def require_supervisor_if_reserved(actor: User, ticket: Ticket) -> None:
    if ticket.needs_supervisor and not can(actor, Perm.SUPERVISE, ticket.team_id):
        refusal = Forbidden("SUPERVISOR_REQUIRED", _("Only a supervisor may decide this ticket."))
        raise denied(refusal, actor=actor, target=ticket, perm=Perm.SUPERVISE)


def advance(
    ticket: Ticket, to: str, *, actor: User | None = None, cause: str = "", **fields: Any
) -> None:
    """Move to `to` if not there yet. `version` stays, so that AI progress causes no conflict."""
    fields, was_waiting = clocks.after_step(ticket, to, cause, actor, fields), ticket.is_waiting
    if to != ticket.status:
        data = {"version": fields.get("version", ticket.version)} | (
            {"cause": cause} if cause else {}
        )
        move(ticket, to, actor=actor, data=data, **fields)
    elif fields:
        ticket.write(**fields)
    if was_waiting and ticket.woken_by:
        tell_woken(ticket, actor)


def tell_woken(ticket: Ticket, actor: User | None) -> None:
    data = {"why": ticket.woken_by, "assignee_id": ticket.assignee_id}
    record("ticket.woken", actor=actor, target=ticket, **data)
    notify_woken(ticket, by=actor)


def change(
    ticket: Ticket, to: str = "", *, actor: User | None, cause: str = "", **fields: Any
) -> None:
    """A change that others must see before they write: it raises `version`."""
    to = to or ticket.status
    advance(ticket, to, actor=actor, cause=cause, version=ticket.version + 1, **fields)


def without_draft(ticket: Ticket) -> dict[str, Any]:
    """The fields that retire the active run. Only the active run can finish or be confirmed."""
    if ticket.active_run_id:
        wake("desk.retire_run", str(ticket.active_run_id))
    return {"active_run_id": None}


def change_thread(
    ticket: Ticket,
    to: str = "",
    *,
    actor: User | None,
    hold: bool = False,
    actions: Collection[Action] | None = None,
    **fields: Any,
) -> None:
    """What any draft or approval rested on has changed, so none of them may go ahead.

    `hold` means that the customer wrote: an approval that has more to do than reply is then kept
    for a person to release.
    `actions` are all of the ticket's, if they are in hand already.
    """
    actions = parts_of(ticket, Action) if actions is None else actions
    unsettled = [action for action in actions if action.status in UNSETTLED]
    if hold:
        fields = clocks.heard(ticket) | fields
    if not ticket.asked_at and any(action.kind == ActionKind.REPLY for action in unsettled):
        fields["asked_at"] = clocks.unanswered_since(ticket) or fields.get("asked_at")
    if unsettled or ticket.status != Status.COMPLETED:
        to = unanswered(ticket, unsettled)
    fields |= without_draft(ticket) | {"thread_version": ticket.thread_version + 1}
    change(ticket, to, actor=actor, cause="THREAD_CHANGED", **fields)
    pending = [action for action in unsettled if action.status == ActionStatus.PENDING]
    with_deeds = {each.approval_event_id for each in pending if each.kind != ActionKind.REPLY}
    for action in unsettled:
        # One that is under way is marked too, since it may come back to be tried again.
        worth_holding = action.kind != ActionKind.REPLY or action.approval_event_id in with_deeds
        stood = action.held_at or action.thread_version == ticket.thread_version - 1
        if hold and worth_holding and stood:
            _hold(action, actor)
        elif action in pending:
            cancel(action, "THREAD_CHANGED", actor=actor)
        elif action.held_at:
            action.write(held_at=None)


def _hold(action: Action, actor: User | None) -> None:
    if action.held_at is None:
        action.write(held_at=timezone.now())
        record("action.held", actor=actor, target=action, kind=action.kind)


def held_on(ticket: Ticket) -> list[Action]:
    """Only a ticket whose thread has changed can have any, which spares the others a query."""
    held = _held(ticket.pk) if ticket.thread_version > 1 else []
    for action in held:
        action.ticket = ticket
    return held


@prepared_objects(Action)
def _held(ticket_id: UUID) -> QuerySet[Action]:
    return Action.objects.filter(HELD, ticket_id=ticket_id)


def unanswered(ticket: Ticket, stopped: Collection[Action]) -> str:
    """Where a ticket goes when its draft is dropped and these actions may now never run."""
    if ticket.status == Status.COMPLETED:
        reserved = any(action.needs_supervisor for action in stopped)
        return Status.ESCALATED if reserved else Status.OPEN
    return Status.IN_PROGRESS if ticket.status == Status.WAIT_CONFIRM else ticket.status


def escalate(ticket: Ticket, cause: str, *, actor: User | None = None) -> None:
    if not ticket.erased_at:  # Nobody could answer it, or close it again.
        change(ticket, Status.ESCALATED, actor=actor, cause=cause, **without_draft(ticket))


def cancel(action: Action, code: str, *, actor: User | None = None) -> None:
    fields: dict[str, Any] = {"error_code": code, "finished_at": timezone.now()}
    move_action(action, ActionStatus.CANCELLED, actor=actor, data={"code": code}, **fields)
