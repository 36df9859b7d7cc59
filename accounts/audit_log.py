"""Reading the audit log. It lives here because `audit` knows nothing of users and teams."""

from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import User
from audit.models import AuditEvent
from audit.trail import DENIED, record
from core.ids import first_id_at

# Hops from name to name in their index, where DISTINCT would read every event.
_NAMES = """
    WITH RECURSIVE names AS (
        SELECT min(name) AS name FROM audit_auditevent
        UNION ALL
        SELECT (SELECT min(name) FROM audit_auditevent WHERE name > names.name)
        FROM names WHERE name IS NOT NULL
    )
    SELECT name FROM names WHERE name IS NOT NULL
"""


def event_names(actor: User) -> list[str]:
    require_anywhere(actor, Perm.VIEW_AUDIT)
    with connection.cursor() as cursor:
        cursor.execute(_NAMES)
        return [name for (name,) in cursor.fetchall()]


def read_events(
    *, actor: User, since: datetime | None = None, until: datetime | None = None, **exact: Any
) -> QuerySet[AuditEvent]:
    """The events of the actor's teams, and those that are about no team and no ticket."""
    require_anywhere(actor, Perm.VIEW_AUDIT)
    record("audit.read", actor=actor)
    if exact.get("allowed") is False:
        exact = {"name": DENIED} | exact  # The same rows, by a column that has an index.
    events = AuditEvent.objects.filter(**exact).order_by("-pk")
    # Ids sort by time, so the primary key serves as the time index.
    if since:
        events = events.filter(pk__gte=first_id_at(since))
    if until:
        events = events.filter(pk__lt=first_id_at(until))
    if actor.is_superuser:
        return events
    own = Q(team_id__in=teams_with(actor, Perm.VIEW_AUDIT))
    return events.filter(own | Q(team_id=None, ticket_id=None))
