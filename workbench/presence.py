"""Who else has a ticket open. Each open page reports in every few seconds."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from core.database.prepared import prepared
from desk.auto_send import note_typing
from tickets.models import Ticket
from workbench.models import Presence

GONE_AFTER = timedelta(seconds=15)


def arrive(user: User, ticket: Ticket, *, writing: bool) -> None:
    if writing:
        note_typing(ticket)
    Presence.objects.bulk_create(
        [Presence(ticket=ticket, user=user, writing=writing)],
        update_conflicts=True,
        unique_fields=["ticket", "user"],
        update_fields=["writing", "seen_at"],
    )


def leave(user: User, ticket_id: UUID) -> None:
    Presence.objects.filter(ticket_id=ticket_id, user=user).delete()


def others(user: User, ticket_ids: list[UUID]) -> list[Presence]:
    present = _present(ticket_ids, timezone.now() - GONE_AFTER)
    return [each for each in present if each.user_id != user.pk]


def _present(ticket_ids: list[UUID], since: datetime) -> QuerySet[Presence]:
    recent = Presence.objects.filter(ticket_id__in=ticket_ids, seen_at__gt=since)
    return recent.select_related("user").order_by("user_id")


def taken(user: User, ticket_ids: list[UUID]) -> set[UUID]:
    """Those of the tickets that somebody else has open."""
    rows = _open_to_others(user.pk, ticket_ids, timezone.now() - GONE_AFTER) if ticket_ids else []
    return {ticket_id for (ticket_id,) in rows}


@prepared
def _open_to_others(
    user_id: int, ticket_ids: list[UUID], since: datetime
) -> QuerySet[Presence, tuple[UUID]]:
    recent = Presence.objects.filter(ticket_id__among=ticket_ids, seen_at__gt=since)
    return recent.exclude(user_id=user_id).values_list("ticket_id")


def forget_the_gone() -> None:
    Presence.objects.filter(seen_at__lte=timezone.now() - GONE_AFTER).delete()
