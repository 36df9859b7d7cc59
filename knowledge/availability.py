"""Whether a version may still be used, for whoever is about to rely on it."""

from collections.abc import Iterable
from datetime import datetime

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from core.database.prepared import prepared, run_prepared
from knowledge.access import for_teams
from knowledge.models import Document, Status, Version


def in_force(now: datetime | None = None) -> Q:
    """The end date counts from its very moment, without waiting for the sweep."""
    return Q(status=Status.AVAILABLE) & (Q(ends_at=None) | Q(ends_at__gt=now or timezone.now()))


def withdrawn_versions(ids: Iterable[int], *, team_id: int | None = None) -> set[int]:
    """Those that are no longer in force, or that the team may no longer read."""
    wanted = set(ids)
    return wanted - {pk for (pk,) in _usable(list(wanted), timezone.now(), team_id=team_id)}


def hold_versions(ids: Iterable[int], *, team_id: int | None = None) -> bool:
    """True if all are usable. They then stay so until the caller's transaction ends."""
    wanted = sorted(set(ids))
    if not wanted:
        return True
    if not connection.in_atomic_block:
        raise RuntimeError("Versions can only be held inside a transaction.")
    run_prepared("SELECT FROM knowledge_version WHERE id = ANY($1) ORDER BY id FOR SHARE", [wanted])
    # A statement of its own, to see what was committed while the first one waited.
    return not withdrawn_versions(wanted, team_id=team_id)


@prepared
def _usable(ids: list[int], now: datetime, *, team_id: int | None) -> QuerySet[Version, tuple[int]]:
    versions = Version.objects.filter(in_force(now), pk__among=ids)
    if team_id is not None:
        versions = versions.filter(document__in=Document.objects.filter(for_teams([team_id])))
    return versions.values_list("pk")
