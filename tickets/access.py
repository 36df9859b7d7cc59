"""Who sees which tickets. Lists, details, search and counts all start here."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet
from guardian.shortcuts import get_objects_for_user

from accounts.access import Perm, can, teams_with
from accounts.models import User
from audit.trail import denied
from core.database.prepared import first, prepared_objects
from core.errors import Forbidden, NotFound
from tickets.models import Action, Attachment, Message, Note, Ticket

Part = TypeVar("Part", Action, Attachment, Message, Note)


def shared_with(user: User) -> list[UUID]:
    def ask_guardian() -> list[UUID]:
        own = {"use_groups": False, "with_superuser": False, "accept_global_perms": False}
        shared = get_objects_for_user(user, "view_ticket", Ticket, **own)
        return list(shared.values_list("pk", flat=True))

    return user.remembered("tickets", ask_guardian) if user.is_active else []


def reach_of(user: User, *, with_shared: bool = True) -> tuple[list[int], list[UUID]]:
    """The teams and single tickets that a user sees.

    Plain lists of ids: as subqueries, these cost up to half a second at a million tickets.
    """
    return teams_with(user, Perm.VIEW_TICKETS), shared_with(user) if with_shared else []


def within(team_ids: list[int], ticket_ids: list[UUID]) -> QuerySet[Ticket]:
    return Ticket.objects.filter(Q(team_id__in=team_ids) | Q(pk__in=ticket_ids))


def visible_tickets(user: User) -> QuerySet[Ticket]:
    return within(*reach_of(user))


@prepared_objects(Ticket)
def _visible(
    ticket_id: UUID, team_ids: list[int], shared: list[UUID], *, lock: bool
) -> QuerySet[Ticket]:
    ticket = Ticket.objects.filter(Q(team_id__among=team_ids) | Q(pk__among=shared), pk=ticket_id)
    return ticket.select_for_update(no_key=True) if lock else ticket


def access_ticket(
    actor: User, ticket_id: UUID, *, perm: str | None = None, lock: bool = False
) -> Ticket:
    """Fetch and authorise. Hidden is the same 404 as missing; visible but not allowed is 403."""
    ticket = first(_visible(ticket_id, *reach_of(actor), lock=lock))
    if ticket is None:
        raise denied(NotFound(), actor=actor, ticket_id=ticket_id)
    if perm is not None:
        require_on(actor, perm, ticket)
    return ticket


def require_on(actor: User, perm: str, ticket: Ticket) -> None:
    if not can(actor, perm, ticket.team_id):
        raise denied(Forbidden(), actor=actor, target=ticket, perm=perm)


def parts_of(ticket: Ticket, model: type[Part], joined: str = "") -> list[Part]:
    """The messages, notes, files or actions of a ticket that is already in hand."""
    parts = _reader_of(model, joined)(ticket.pk)
    for part in parts:
        part.ticket = ticket
    return parts


@cache
def _reader_of(model: Any, joined: str) -> Callable[[UUID], list[Any]]:
    as_objects = prepared_objects(model, joined=joined)
    return as_objects(lambda pk: model._default_manager.filter(ticket_id=pk))


def lock_ticket(ticket_id: UUID) -> Ticket:
    """For the system's own steps. Take this lock before that of any run, action or order."""
    if ticket := first(_locked(ticket_id)):
        return ticket
    raise Ticket.DoesNotExist


@prepared_objects(Ticket)
def _locked(ticket_id: UUID) -> QuerySet[Ticket]:
    return Ticket.objects.filter(pk=ticket_id).select_for_update(no_key=True)
