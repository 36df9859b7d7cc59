"""Finds at most three passages that answer a question, or says that there is no source."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from core.encoders import Floats, encoder, reranker, unit
from knowledge.baseline import baseline
from knowledge.models import Space, Version
from knowledge.neighbours import find_neighbours
from knowledge.questions import Question, read_question
from knowledge.ranking import Hit, Ranking, rank
from knowledge.scope import Scope, Shelf

__all__ = ["Passage", "Retrieval", "Scope", "retrieve", "warm_up"]

MAX_PASSAGES = 3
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
    # What `reliable` was decided from; "total" had to reach the strictness setting.
    evidence: dict[str, float] = field(default_factory=dict)
    embedder: str = ""

    def snapshot(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "reliable": self.reliable,
            "missing": list(self.missing),
            "passages": [asdict(passage) for passage in self.passages],
            "near_misses": [asdict(passage) for passage in self.near_misses],
            "evidence": self.evidence,
            "embedder": self.embedder,
            "reranker": settings.RERANKER_MODEL,
            "strictness": settings.RETRIEVAL_STRICTNESS,
        }


def retrieve(question: str, *, scope: Scope, context: Sequence[str] = ()) -> Retrieval:
    """`question` is the newest message; `context` is the subject and earlier ones, oldest first."""
    asked = read_question(question, context)
    space = Space.current()
    shelf = Shelf(scope, asked.with_background().text)
    ranking = _search(asked, shelf.applicable(), space)
    if not _answers(ranking) and asked.background and asked.may_refer_back:
        asked = asked.with_background()
        ranking = _search(asked, shelf.applicable(), space)
    best = tuple(map(_passage, _choose(ranking.hits)))
    reliable = _answers(ranking)
    return Retrieval(
        query=asked.text,
        passages=best if reliable else (),
        reliable=reliable,
        missing=() if reliable else _missing(asked, shelf, space),
        near_misses=() if reliable else best,
        evidence=_rounded({**ranking.signs, "total": ranking.evidence}) if best else {},
        embedder=space.model,
    )


def warm_up() -> None:
    """Load the models, so that the first question does not wait for them."""
    reranker()
    for chinese in (False, True):
        baseline(Space.current().model, chinese)


def _search(question: Question, versions: QuerySet[Version], space: Space) -> Ranking:
    if not question.text:
        return Ranking([], {})
    vector = _vector(question, space.model)
    neighbours = find_neighbours(question, vector, versions, space)
    if not neighbours:
        return Ranking([], {})
    return rank(question, vector, neighbours, baseline(space.model, question.is_chinese))


def _vector(question: Question, embedder: str) -> Floats:
    vectors = encoder(embedder).encode([t for t in (question.text, question.background) if t])
    return unit(vectors[0] + BACKGROUND_WEIGHT * vectors[1:].sum(axis=0))


def _answers(ranking: Ranking) -> bool:
    return bool(ranking.hits) and ranking.evidence >= settings.RETRIEVAL_STRICTNESS


def _choose(hits: Sequence[Hit]) -> list[Hit]:
    def standing(index: int) -> float:
        repeats = sum(hit.passage.slug == hits[index].passage.slug for hit in hits[:index])
        return REPEAT_PENALTY * repeats - hits[index].score

    return [hits[index] for index in sorted(sorted(range(len(hits)), key=standing)[:MAX_PASSAGES])]


def _missing(question: Question, shelf: Shelf, space: Space) -> list[str]:
    if not shelf.unknown:
        return []
    ranking = _search(question, shelf.if_facts_were_known(), space)
    if not _answers(ranking):
        return []
    best = ranking.hits[0].passage
    depends_on = {"product": best.products, "region": best.regions}
    return [fact for fact in shelf.unknown if depends_on[fact]]


def _passage(hit: Hit) -> Passage:
    found = hit.passage
    return Passage(
        chunk_id=found.key,
        version_id=found.version_id,
        document=found.slug,
        version=found.number,
        title=found.title or found.slug,
        section=found.section,
        page=found.page,
        text=found.text,
        internal=found.internal,
        score=round(hit.score, 4),
        scores=_rounded(hit.scores),
    )


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(score, 4) for name, score in scores.items()}
