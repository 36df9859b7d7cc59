"""Who sees which tickets. Lists, details, search and counts all start here."""

from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.access import Perm, can, teams_with
from accounts.models import User
from audit.trail import denied
from core.errors import Forbidden, NotFound
from core.prepared import first, prepared
from tickets.models import Action, Attachment, Message, Note, Ticket, TicketGrant

Part = TypeVar("Part", Action, Attachment, Message, Note)


def shared_with(user: User) -> list[UUID]:
    return _shared(user.pk) if user.is_active else []


@prepared
def _shared(user_id: int) -> QuerySet[TicketGrant, UUID]:
    return TicketGrant.objects.filter(user_id=user_id).values_list("content_object_id", flat=True)


def reach_of(user: User, *, with_shared: bool = True) -> tuple[list[int], list[UUID]]:
    """The teams and single tickets that a user sees.

    Plain lists of ids: as subqueries, these cost up to half a second at a million tickets.
    """
    return teams_with(user, Perm.VIEW_TICKETS), shared_with(user) if with_shared else []


def within(team_ids: list[int], ticket_ids: list[UUID]) -> QuerySet[Ticket]:
    return Ticket.objects.filter(Q(team_id__among=team_ids) | Q(pk__among=ticket_ids))


def visible_tickets(user: User) -> QuerySet[Ticket]:
    return within(*reach_of(user))


@prepared
def _one(
    ticket_id: UUID, team_ids: list[int], shared: list[UUID], *, lock: bool = False
) -> QuerySet[Ticket]:
    ticket = within(team_ids, shared).filter(pk=ticket_id)
    return ticket.select_for_update(no_key=True) if lock else ticket


def access_ticket(
    actor: User, ticket_id: UUID, *, perm: str | None = None, lock: bool = False
) -> Ticket:
    """Fetch and authorise. Hidden is the same 404 as missing; visible but not allowed is 403."""
    own = _one(ticket_id, teams_with(actor, Perm.VIEW_TICKETS), [], lock=lock)
    ticket = first(own or _one(ticket_id, [], shared_with(actor)))
    if ticket is None:
        raise denied(NotFound(), actor=actor, ticket_id=ticket_id)
    if perm is not None:
        require_on(actor, perm, ticket)
    return ticket


def require_on(actor: User, perm: str, ticket: Ticket) -> None:
    if not can(actor, perm, ticket.team_id):
        raise denied(Forbidden(), actor=actor, target=ticket, perm=perm)


def parts_of(ticket: Ticket, model: type[Part], *related: str) -> list[Part]:
    """The messages, notes, files or actions of a ticket that is already in hand."""
    parts: list[Part] = _parts(ticket.pk, model=model, related=related)
    for part in parts:
        part.ticket = ticket
    return parts


@prepared
def _parts(ticket_id: UUID, *, model: Any, related: tuple[str, ...]) -> QuerySet[Any]:
    parts: QuerySet[Any] = model.objects.filter(ticket_id=ticket_id)
    return parts.select_related(*related) if related else parts


def lock_ticket(ticket_id: UUID) -> Ticket:
    """For the system's own steps. Take this lock before that of any run, action or order."""
    return Ticket.objects.select_for_update(no_key=True).get(pk=ticket_id)
