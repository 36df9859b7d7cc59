"""What has happened to a ticket since a page showed it, read from the audit log."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from audit.models import AuditEvent
from core.errors import Invalid
from tickets.models import Ticket
from workbench.pages import whole_number

SENTENCES = {
    "message.received": _("The customer wrote again."),
    "message.from_other": _("Somebody other than the customer wrote."),
    "side_mail.approved": _("%(who)s wrote to someone else."),
    "reply.approved": _("%(who)s approved a reply."),
    "airun.rejected": _("%(who)s rejected the draft."),
    "action.cancelled": _("An approved action was cancelled."),
    "action.released": _("%(who)s released an action that was on hold."),
    "action.failed": _("An action failed."),
    "action.unknown": _("The outcome of an action is unknown."),
    "action.done_elsewhere": _("%(who)s recorded an action as done elsewhere."),
    "note.added": _("%(who)s added a note."),
    "ticket.assigned": _("%(who)s changed the assignee."),
    "ticket.triaged": _("%(who)s changed the category or priority."),
    "ticket.facts_changed": _("%(who)s changed the order, product or region."),
    "ticket.flags_cleared": _("%(who)s cleared the risk flags."),
    "ticket.vouched": _("%(who)s vouched for the sender."),
    "ticket.customer_changed": _("%(who)s changed the customer."),
    "action.retried": _("%(who)s approved a failed action again."),
    "ticket.moved": _("%(who)s moved the ticket to another team."),
    "ticket.tagged": _("%(who)s changed the tags."),
    "ticket.merged": _("%(who)s merged this ticket into another."),
    "ticket.absorbed": _("%(who)s merged another ticket into this one."),
    "ticket.marked_spam": _("%(who)s changed whether this is spam."),
    "ticket.sorted": _("A rule sorted the ticket."),
    "ticket.snoozed": _("%(who)s snoozed the ticket."),
    "ticket.follow_up_dropped": _("%(who)s dropped the reminder to follow up."),
    "ticket.woken": _("The ticket is back in the queue."),
    "ticket.escalated": _("The ticket went to a supervisor."),
    "ticket.completed": _("The ticket is now done."),
    "ticket.open": _("The ticket was reopened."),
}


@dataclass(frozen=True)
class Seen:
    """The version that a person has taken in. A live update shows more, but doesn't raise it."""

    version: int
    at: datetime

    @classmethod
    def now(cls, ticket: Ticket) -> Self:
        return cls(ticket.version, timezone.now())

    @classmethod
    def read(cls, data: QueryDict) -> Self:
        version = whole_number(data.get("expected_version", ""), field="expected_version")
        try:
            return cls(version, datetime.fromisoformat(data.get("seen_at", "")).astimezone())
        except (ValueError, OverflowError):
            raise Invalid("INVALID_TIME", _("seen_at is not a time."), field="seen_at") from None


def changes_since(seen: Seen, ticket: Ticket) -> list[str]:
    if seen.version == ticket.version:
        return []
    recent = AuditEvent.objects.filter(ticket_id=ticket.pk, at__gte=seen.at, name__in=SENTENCES)
    events = list(recent.order_by("at").values_list("name", "actor_id"))
    people = User.objects.in_bulk({actor_id for _name, actor_id in events if actor_id})
    lines = [SENTENCES[name] % {"who": people.get(actor, "Signoff")} for name, actor in events]
    return list(dict.fromkeys(lines)) or [str(_("The ticket was updated."))]
