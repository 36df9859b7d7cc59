"""Who else has a ticket open. Each open page reports in every few seconds."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from tickets.models import Ticket
from workbench.models import Presence

GONE_AFTER = timedelta(seconds=15)


def arrive(user: User, ticket: Ticket, *, writing: bool) -> None:
    Presence.objects.bulk_create(
        [Presence(ticket=ticket, user=user, writing=writing)],
        update_conflicts=True,
        unique_fields=["ticket", "user"],
        update_fields=["writing", "seen_at"],
    )


def leave(user: User, ticket_id: UUID) -> None:
    Presence.objects.filter(ticket_id=ticket_id, user=user).delete()


def others(user: User) -> QuerySet[Presence]:
    return Presence.objects.filter(seen_at__gt=timezone.now() - GONE_AFTER).exclude(user=user)


def forget_the_gone() -> None:
    Presence.objects.filter(seen_at__lte=timezone.now() - GONE_AFTER).delete()
