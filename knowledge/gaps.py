"""Questions that no policy answered, grouped by meaning for the editor."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, F, Max, QuerySet, Window
from django.db.models.functions import RowNumber
from pgvector import HalfVector
from pgvector.django import CosineDistance

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import User
from audit.trail import denied, record, service
from core.encoders.local import encoder
from core.encoders.model_cache import ModelMissing
from core.errors import NotFound
from core.ids import new_id
from core.text.masking import mask
from knowledge.models import Gap, Space
from knowledge.questions import essence

SAME_MEANING = 0.8
RECENT_GAPS_COMPARED = 5000
EXAMPLES = 5


@dataclass(frozen=True)
class GapGroup:
    topic: UUID
    count: int
    last_asked_at: datetime
    examples: list[Gap]


def record_gap(*, question: str, team_id: int, ticket_id: UUID) -> Gap | None:
    """Note a ticket's unanswered question, masked. A ticket counts once, however often retried."""
    question = essence(mask(question))
    if not question:
        return None
    embedder = Space.current().model
    try:
        vector = HalfVector(encoder(embedder).encode([question])[0])
    except ModelMissing:
        embedder, vector = "", None
    fields = {"team_id": team_id, "question": question, "embedder": embedder, "vector": vector}
    topic = _topic(embedder, vector) if vector else None
    return Gap.objects.update_or_create(
        ticket_id=ticket_id, defaults={**fields, "topic": topic or new_id()}
    )[0]


def close_gap(*, question: str, ticket_id: UUID) -> None:
    """An answer to the ticket's next question leaves the gap of an earlier one open."""
    Gap.objects.filter(ticket_id=ticket_id, question=essence(mask(question))).delete()


def erase_gaps(ticket_ids: Iterable[UUID]) -> int:
    return Gap.objects.filter(ticket_id__in=ticket_ids).delete()[0]


def gap_groups(user: User, *, limit: int = 100) -> list[GapGroup]:
    """The gaps of the teams that the user edits or supervises for, most frequent first."""
    gaps = _gaps_of(user, Perm.EDIT_KNOWLEDGE, Perm.VIEW_REPORTS)
    topics = gaps.values("topic").annotate(count=Count("pk"), last_asked_at=Max("created_at"))
    ranked = topics.order_by("-count", "-last_asked_at")[:limit]
    groups = {row["topic"]: GapGroup(**row, examples=[]) for row in ranked}
    place = Window(RowNumber(), partition_by=F("topic"), order_by="-pk")
    examples = gaps.filter(topic__in=groups).annotate(place=place).filter(place__lte=EXAMPLES)
    for gap in examples.defer("vector").order_by("-pk"):
        groups[gap.topic].examples.append(gap)
    return list(groups.values())


@service
def dismiss_gaps(*, actor: User, topic: UUID) -> None:
    require_anywhere(actor, Perm.EDIT_KNOWLEDGE)
    count = _gaps_of(actor, Perm.EDIT_KNOWLEDGE).filter(topic=topic).delete()[0]
    if not count:
        raise denied(NotFound(), actor=actor)
    record("gaps.dismissed", actor=actor, topic=topic, count=count)


def _gaps_of(user: User, *perms: str) -> QuerySet[Gap]:
    return Gap.objects.filter(team__in=[team for perm in perms for team in teams_with(user, perm)])


def _topic(embedder: str, vector: HalfVector) -> UUID | None:
    recent = Gap.objects.filter(embedder=embedder).order_by("-pk")[:RECENT_GAPS_COMPARED]
    gaps = Gap.objects.filter(pk__in=recent.values("pk"), embedder=embedder)
    distances = gaps.annotate(distance=CosineDistance("vector", vector)).order_by("distance")
    nearest = distances.values_list("topic", "distance").first()
    return nearest[0] if nearest and 1 - nearest[1] >= SAME_MEANING else None
