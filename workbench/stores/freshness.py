"""How old a ticket's order facts are. The page's pulse asks, so opening it costs no query."""

from datetime import timedelta
from typing import Any

from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Greatest
from django.utils import timezone

from integrations.models import StoreLink, StoreLookup
from tickets.models import Ticket

# The sync runs every minute, so older facts mean that something has stopped.
STALE_AFTER = timedelta(minutes=10)


def freshness(ticket: Ticket) -> list[dict[str, Any]]:
    own = StoreLookup.objects.filter(link=OuterRef("pk"), customer=ticket.customer_id)
    links = StoreLink.objects.values(
        "enabled",
        "problem",
        name=F("store__name"),
        as_of=Greatest("synced_at", Subquery(own.values("answered_at"))),
    )
    limit = timezone.now() - STALE_AFTER
    return [dict(each, stale=bool(each["as_of"] and each["as_of"] < limit)) for each in links]
