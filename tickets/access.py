"""Who sees which tickets. Lists, details, search and counts all start here."""

from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.access import Perm, can, teams_with
from accounts.models import User
from audit.trail import denied
from core.errors import Forbidden, NotFound
from tickets.models import Ticket, TicketGrant


def shared_with(user: User) -> list[UUID]:
    if not user.is_active:
        return []
    return list(TicketGrant.objects.filter(user=user).values_list("content_object_id", flat=True))


def visibility(user: User) -> Q:
    # Plain lists of ids: as subqueries, these cost up to half a second at a million tickets.
    # No team has id 0; it keeps the condition valid SQL for someone who is in none.
    visible = Q(team_id__in=teams_with(user, Perm.VIEW_TICKETS) or [0])
    shared = shared_with(user)
    return visible | Q(pk__in=shared) if shared else visible


def visible_tickets(user: User) -> QuerySet[Ticket]:
    return Ticket.objects.filter(visibility(user))


def access_ticket(
    actor: User, ticket_id: UUID, *, perm: str | None = None, lock: bool = False
) -> Ticket:
    """Fetch and authorise. Hidden is the same 404 as missing; visible but not allowed is 403."""
    tickets = Ticket.objects.filter(pk=ticket_id)
    own = tickets.filter(team_id__in=teams_with(actor, Perm.VIEW_TICKETS))
    ticket = next(iter(own.select_for_update(no_key=True) if lock else own), None)
    ticket = ticket or tickets.filter(pk__in=shared_with(actor)).first()
    if ticket is None:
        raise denied(NotFound(), actor=actor, ticket_id=ticket_id)
    if perm is not None:
        require_on(actor, perm, ticket)
    return ticket


def require_on(actor: User, perm: str, ticket: Ticket) -> None:
    if not can(actor, perm, ticket.team_id):
        raise denied(Forbidden(), actor=actor, target=ticket, perm=perm)


def lock_ticket(ticket_id: UUID) -> Ticket:
    """For the system's own steps. Take this lock before that of any run, action or order."""
    return Ticket.objects.select_for_update(no_key=True).get(pk=ticket_id)
