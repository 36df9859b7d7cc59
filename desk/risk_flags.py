"""Clearing a risk flag that the rules raised by mistake."""

from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm
from accounts.models import User
from audit.trail import record, service
from core.errors import Conflict
from desk.lifecycle import change, ticket_to_change, without_draft
from desk.working import keep_note
from tickets.access import require_on
from tickets.choices import Priority, RiskFlag, RiskLevel
from tickets.models import Note, Ticket
from tickets.states import Status


@service
def clear_flags(*, actor: User, ticket_id: UUID, expected_version: int, reason: str) -> Ticket:
    """As a supervisor, clear the risk flags and give the ticket back to its team.

    What the customer has written so far raises none again. What they write later still does.
    """
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    require_on(actor, Perm.SUPERVISE, ticket)
    if not (flags := ticket.risk_flags):
        raise Conflict("NOT_FLAGGED", _("This ticket has no flag to clear."))
    keep_note(actor, ticket, Note.Kind.CLEAR, reason)
    record("ticket.flags_cleared", actor=actor, target=ticket, risk_flags=flags)
    was_hurried = RiskFlag.SAFETY in flags and ticket.priority == Priority.URGENT
    change(
        ticket,
        Status.IN_PROGRESS if ticket.status == Status.ESCALATED else "",
        actor=actor,
        cause="FLAGS_CLEARED",
        risk_flags=[],
        risk_level=RiskLevel.LOW,
        priority=Priority.NORMAL if was_hurried else ticket.priority,
        flags_cleared_at=timezone.now(),
        # A run that is under way has read the old flags, and would hand the ticket off.
        **({} if ticket.status == Status.WAIT_CONFIRM else without_draft(ticket)),
    )
    return ticket
