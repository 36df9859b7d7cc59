"""Telling a person about a ticket. They are shown only those that they may still see."""

import re
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from accounts.access import Perm, can
from accounts.models import User
from audit.models import AuditEvent
from core.database.prepared import insert_together
from core.text.folding import fold
from tickets.access import reach_of, shared_with
from tickets.models import Notification, Ticket


def notify(user_id: int | None, ticket: Ticket, kind: str, *, by: User | None = None) -> None:
    """Nobody is told of what they did themselves."""
    if user_id and not (by and by.pk == user_id):
        insert_together(Notification(user_id=user_id, ticket=ticket, kind=kind, by=by))


def notify_woken(ticket: Ticket, *, by: User | None) -> None:
    """Its assignee, or else whoever put it aside."""
    snoozes = AuditEvent.objects.filter(ticket_id=ticket.pk, name="ticket.snoozed").order_by("at")
    user_id = ticket.assignee_id or snoozes.values_list("actor_id", flat=True).last()
    notify(user_id, ticket, Notification.Kind.WOKEN, by=by if by and not by.is_system else None)


def notifications_of(user: User) -> QuerySet[Notification]:
    team_ids, shared = reach_of(user)
    visible = Q(ticket__team_id__in=team_ids) | Q(ticket_id__in=shared)
    return Notification.objects.filter(visible, user=user)


def readers_of(ticket: Ticket) -> list[User]:
    """The colleagues who can be mentioned on a ticket."""
    related = Q(memberships__team=ticket.team_id) | Q(is_superuser=True)
    related |= Q(pk__in=ticket.grants.values("user_id"))
    people = User.objects.people().filter(related, is_active=True).distinct()
    return [
        each
        for each in people.order_by("name", "email")
        if can(each, Perm.VIEW_TICKETS, ticket.team_id) or ticket.pk in shared_with(each)
    ]


def mentioned_on(ticket: Ticket, note: str) -> list[User]:
    return mentioned_in(note, readers_of(ticket)) if "@" in fold(note) else []


def mentioned_in(text: str, people: Iterable[User]) -> list[User]:
    """`@` and a name, a first name, an address or its part before the @. The longest wins."""
    named: dict[str, list[User]] = {}
    for each in people:
        name = " ".join(fold(each.name).split())
        for handle in {name, name.partition(" ")[0], each.email, each.email.partition("@")[0]}:
            named.setdefault(handle, []).append(each)
    handles = sorted(filter(None, named), key=len, reverse=True)
    # Chinese has no spaces, so only a Latin letter or a digit carries a word on.
    pattern = rf"(?<![a-z0-9._+-])@({'|'.join(map(re.escape, handles))})(?![.@_-]?[a-z0-9])"
    found = re.findall(pattern, fold(text)) if handles else []
    return list(dict.fromkeys(each for handle in found for each in named[handle]))
