"""One query that says what a ticket has, so that the screen asks only for what exists."""

from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, Func, IntegerField, OuterRef, QuerySet, Subquery

from ai_runs.models import Confirmation
from audit.models import AuditEvent
from core.database.prepared import prepared
from tickets.models import Action, Attachment, CustomerTag, Note, Ticket


class Contents(NamedTuple):
    stamp: str
    team: str
    assignee: str | None
    customer_tags: list[str]
    has_other_tickets: bool
    has_actions: bool
    has_notes: bool
    has_files: bool
    has_decisions: bool


def contents_of(ticket: Ticket) -> Contents:
    [(changes, team, name, email, *has)] = _contents(ticket.pk)
    return Contents(_stamp(ticket, changes), team, name or email, *has)


def stamp_of(ticket: Ticket) -> str:
    """Differs whenever the screen would, since every change leaves an audit event."""
    return _stamp(ticket, _changes().filter(ticket_id=ticket.pk).count())


def _stamp(ticket: Ticket, changes: int) -> str:
    return f"{ticket.version}-{ticket.status}-{changes}"


def _changes() -> QuerySet[AuditEvent]:
    return AuditEvent.objects.filter(allowed=True).exclude(name__endswith=".read")


@prepared
def _contents(ticket_id: UUID) -> QuerySet[Ticket, Any]:
    this = OuterRef("pk")
    count = Func("pk", function="count", output_field=IntegerField())
    others = Ticket.objects.filter(customer=OuterRef("customer")).exclude(pk=this)
    parts = (Action, Note, Attachment, Confirmation)
    return Ticket.objects.filter(pk=ticket_id).values_list(
        Subquery(_changes().filter(ticket_id=this).values(count=count)),
        *("team__name", "assignee__name", "assignee__email"),
        ArraySubquery(CustomerTag.objects.filter(customer=OuterRef("customer")).values("name")),
        Exists(others),
        *(Exists(model.objects.filter(ticket=this)) for model in parts),
    )
