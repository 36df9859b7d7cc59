"""The replies that relied on a policy version, among the tickets that the viewer may see."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import QuerySet

from accounts.models import User
from audit.trail import record
from core.database import execute
from core.ids import first_id_at
from knowledge.models import Version
from tickets.access import visible_tickets
from tickets.models import Action

# A send whose result is unknown may have reached the customer.
SENT = (Action.Status.SUCCEEDED, Action.Status.RUNNING, Action.Status.UNKNOWN)
# An id holds the time on its machine's clock, which may be ahead of the one that ended a version.
CLOCK_MARGIN = timedelta(hours=1)
FEW = 1000
# Materialised, so that the limit does not tempt PostgreSQL to pass the index by.
_SOME_CITING = """
    WITH citing AS MATERIALIZED (SELECT id FROM tickets_action WHERE source_ids && %s::bigint[])
    SELECT id FROM citing LIMIT %s
"""


def replies_citing(
    user: User, version: Version, statuses: Collection[str] = SENT
) -> QuerySet[Action]:
    replies = Action.objects.filter(
        kind=Action.Kind.REPLY,
        status__in=statuses,
        source_ids__overlap=[version.pk],
        ticket__in=visible_tickets(user),
    )
    if version.disabled_at:
        # Nothing later can cite it, and the newest would be found only by reading all of that.
        return replies.filter(pk__lt=first_id_at(version.disabled_at + CLOCK_MARGIN))
    return replies


def read_impact(*, actor: User, version: Version) -> QuerySet[Action]:
    record("version.impact_read", actor=actor, target=version)
    replies = _among_few(replies_citing(actor, version), version)
    return replies.select_related("ticket", "approved_by").order_by("-pk")


def count_replies(version: Version, *, limit: int) -> int:
    """In every ticket, for the policy's editors. They learn a number and nothing else."""
    sent = Action.objects.filter(kind=Action.Kind.REPLY, status__in=SENT)
    return _among_few(sent.filter(source_ids__overlap=[version.pk]), version)[:limit].count()


def _among_few(replies: QuerySet[Action], version: Version) -> QuerySet[Action]:
    """Asked for some of so few, PostgreSQL would read every action to fill one page."""
    citing = [pk for (pk,) in execute(_SOME_CITING, [[version.pk], FEW + 1])]
    return replies.filter(pk__in=citing) if len(citing) <= FEW else replies
