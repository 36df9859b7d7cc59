"""A ticket that was escalated only over an action goes back once that approval is carried out."""

from audit.models import AuditEvent
from desk import lifecycle
from tickets.models import Action, Note, Ticket
from tickets.states import UNSETTLED, ActionStatus, Status

RECOVERED = "RECOVERED"


def after_reply(ticket: Ticket, reply: Action) -> None:
    """For a locked, escalated ticket whose reply has just left."""
    escalations = AuditEvent.objects.filter(ticket_id=ticket.pk, name="ticket.escalated")
    last = escalations.order_by("-at").first()
    if last is None or last.data.get("cause") not in ("ACTION_UNKNOWN", "ACTION_FAILED"):
        return
    # After a restore, the ticket may lack messages that a person has to look for.
    if reply.thread_version != ticket.thread_version or ticket.restored_at or ticket.is_hazardous:
        return
    stuck = ticket.actions.filter(status__in=[*UNSETTLED, ActionStatus.FAILED])
    handed_off = ticket.notes.filter(kind=Note.Kind.HANDOFF, created_at__gt=last.at)
    if not (stuck.exists() or handed_off.exists()):
        done = last.data["was"] == Status.COMPLETED
        to = Status.COMPLETED if done else Status.IN_PROGRESS
        lifecycle.change(ticket, to, actor=None, cause=RECOVERED, **lifecycle.without_draft(ticket))
