"""Finds at most three passages that answer a question, or says that there is no source."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from django.conf import settings
from django.db.models import F, QuerySet
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from core.encoders import Floats, encoder, reranker
from knowledge.models import Embedding, Space, Version
from knowledge.questions import Question, read_question
from knowledge.ranking import Hit, is_entity, rank
from knowledge.scope import Scope, Shelf

__all__ = ["Passage", "Retrieval", "Scope", "retrieve", "warm_up"]

MAX_PASSAGES = 3
NEIGHBOURS = 200
WORD_MATCHES = 20
BACKGROUND_WEIGHT = 0.25
# A document's second passage must beat another document's first by this much.
REPEAT_PENALTY = 0.1


@dataclass(frozen=True)
class Passage:
    chunk_id: str
    version_id: int
    document: str
    version: int
    title: str
    section: str
    page: int | None
    text: str
    internal: bool
    score: float
    scores: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Retrieval:
    query: str
    # Empty unless `reliable`, so that nothing doubtful can be drafted from by mistake.
    passages: Sequence[Passage]
    reliable: bool
    # "product" or "region", where knowing it would bring in a policy that answers.
    missing: Sequence[str] = ()
    near_misses: Sequence[Passage] = ()
    embedder: str = ""

    def snapshot(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "reliable": self.reliable,
            "missing": list(self.missing),
            "passages": [asdict(passage) for passage in self.passages],
            "near_misses": [asdict(passage) for passage in self.near_misses],
            "embedder": self.embedder,
            "reranker": settings.RERANKER_MODEL,
            "strictness": settings.RETRIEVAL_STRICTNESS,
        }


def retrieve(question: str, *, scope: Scope, context: Sequence[str] = ()) -> Retrieval:
    """`question` is the newest message; `context` is the subject and earlier ones, oldest first."""
    asked = read_question(question, context)
    space = Space.current()
    shelf = Shelf(scope, asked.with_background().text)
    hits = _search(asked, shelf.applicable(), space)
    # A statement that matches nothing may only add detail to what was asked before.
    if not _answers(hits) and asked.background and not {"?", "？"} & set(asked.text):
        asked = asked.with_background()
        hits = _search(asked, shelf.applicable(), space)
    best = tuple(map(_passage, _choose(hits)))
    if _answers(hits):
        return Retrieval(asked.text, best, True, embedder=space.model)
    return Retrieval(asked.text, (), False, _missing(asked, shelf, space), best, space.model)


def warm_up() -> None:
    """Load the models, so that the first question does not wait for them."""
    encoder(Space.current().model)
    reranker()


def _search(question: Question, versions: QuerySet[Version], space: Space) -> list[Hit]:
    if not question.text:
        return []
    # Status, scope and grants are conditions of the search itself, and the search is exact.
    in_scope = Embedding.objects.filter(space=space, version__in=versions)
    vector = _vector(question, space)
    rows = _nearest(in_scope, vector, NEIGHBOURS)
    if len(rows) == NEIGHBOURS:
        terms = question.terms
        seen = {term for row in rows.values() for term in terms.intersection(row.terms)}
        entities = set(filter(is_entity, terms))
        for wanted in filter(None, (entities, terms - seen - entities)):
            holding = in_scope.filter(chunk__terms__overlap=sorted(wanted))
            rows |= _nearest(holding, vector, WORD_MATCHES)
    return rank(question, list(rows.values()))


def _vector(question: Question, space: Space) -> Floats:
    vectors = encoder(space.model).encode([t for t in (question.text, question.background) if t])
    vector = vectors[0] + BACKGROUND_WEIGHT * vectors[1:].sum(axis=0)
    return np.asarray(vector / np.linalg.norm(vector))


def _nearest(embeddings: QuerySet[Embedding], vector: Floats, limit: int) -> dict[int, Any]:
    distance = MaxInnerProduct("vector", HalfVector(vector))
    nearest = Embedding.objects.filter(pk__in=embeddings.order_by(distance).values("pk")[:limit])
    columns = {
        "similarity": -distance,
        **{name: F(f"chunk__{name}") for name in ("key", "section", "page", "text", "terms")},
        **{n: F(f"version__{n}") for n in ("number", "title", "internal", "products", "regions")},
        "slug": F("version__document__slug"),
    }
    rows = nearest.annotate(**columns).values_list("id", "version_id", *columns, named=True)
    return {row.id: row for row in sorted(rows, key=lambda row: (row.slug, row.key))}


def _answers(hits: list[Hit]) -> bool:
    return any(hit.scores["evidence"] >= settings.RETRIEVAL_STRICTNESS for hit in hits)


def _choose(hits: list[Hit]) -> list[Hit]:
    def standing(index: int) -> float:
        repeats = sum(hit.row.slug == hits[index].row.slug for hit in hits[:index])
        return REPEAT_PENALTY * repeats - hits[index].score

    return [hits[index] for index in sorted(sorted(range(len(hits)), key=standing)[:MAX_PASSAGES])]


def _missing(question: Question, shelf: Shelf, space: Space) -> list[str]:
    hits = _search(question, shelf.held_back(), space) if shelf.unknown else []
    answering = [hit.row for hit in hits if _answers([hit])]
    return [fact for fact in shelf.unknown if any(getattr(row, f"{fact}s") for row in answering)]


def _passage(hit: Hit) -> Passage:
    row = hit.row
    return Passage(
        chunk_id=row.key,
        version_id=row.version_id,
        document=row.slug,
        version=row.number,
        title=row.title or row.slug,
        section=row.section,
        page=row.page,
        text=row.text,
        internal=row.internal,
        score=round(hit.score, 4),
        scores={name: round(score, 4) for name, score in hit.scores.items()},
    )
