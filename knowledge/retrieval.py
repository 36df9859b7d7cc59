"""Finds the passages that best answer a question, and says how sure it is of them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from core.encoders.local import encoder, reranker, unit
from core.text.language import is_chinese
from knowledge.baseline import baseline
from knowledge.models import Space, Version
from knowledge.neighbours import NEAREST, Neighbour, find_neighbours
from knowledge.questions import Question, read_question
from knowledge.ranking import Hit, Ranking, rank
from knowledge.scope import Scope, Shelf

__all__ = ["Passage", "Retrieval", "Scope", "retrieve", "warm_up"]

MAX_PASSAGES = 3
BACKGROUND_WEIGHT = 0.25
# A document's second passage must beat another document's first by this much.
REPEAT_PENALTY = 0.1
FAR_BETTER = 0.15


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
    # The best three. Empty unless `reliable`.
    passages: Sequence[Passage]
    reliable: bool
    # "product" or "region", where knowing it would bring in a policy that answers.
    missing: Sequence[str] = ()
    near_misses: Sequence[Passage] = ()
    # What `reliable` was decided from; "total" had to reach the strictness setting.
    evidence: dict[str, float] = field(default_factory=dict)
    embedder: str = ""
    # The next best, after `passages` or `near_misses`.
    runners_up: Sequence[Passage] = ()
    # Every passage that applies, in a fixed order, if they are few enough to be read whole.
    everything: Sequence[Passage] = ()

    @property
    def ranked(self) -> list[Passage]:
        return [*self.passages, *self.near_misses, *self.runners_up]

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


class _Search:
    """One question, put to one set of versions after another."""

    def __init__(self, question: Question, space: Space) -> None:
        self.question = question
        self._space = space
        self._logits: dict[str, float] = {}
        texts = [question.text, *filter(None, [question.background])]
        vectors = encoder(space.model).encode(texts)
        self._vector = unit(vectors[0] + BACKGROUND_WEIGHT * vectors[1:].sum(axis=0))

    def among(self, versions: QuerySet[Version]) -> Ranking:
        ranking = self._ranked(versions)
        if not ranking.is_off_topic:
            return ranking
        # Customers name their product, and its help page then outranks the policy they ask about.
        plainer = self.question.without(ranking.hits[0].passage.title)
        if plainer.terms == self.question.terms:
            return ranking
        second = _Search(plainer, self._space)._ranked(versions)
        if second.is_off_topic or not _answers(second):
            return ranking
        best = second.hits[0]
        others = [hit for hit in ranking.hits if hit.passage.text != best.passage.text]
        return Ranking([best, *others], second.signs, ranking.near)

    def _ranked(self, versions: QuerySet[Version]) -> Ranking:
        question = self.question
        if question.text and (
            near := find_neighbours(question, self._vector, versions, self._space)
        ):
            usual = baseline(self._space.model, is_chinese(question.text))
            return rank(question, self._vector, near, usual, self._logits)
        return Ranking([], {})


def retrieve(question: str, *, scope: Scope, context: Sequence[str] = ()) -> Retrieval:
    """`question` is the newest message; `context` is the subject and earlier ones, oldest first."""
    asked = read_question(question, context)
    space = Space.current()
    shelf = Shelf(scope, asked.with_background().text)
    search = _Search(asked, space)
    ranking = search.among(shelf.applicable())
    if not _answers(ranking) and asked.background and asked.may_refer_back:
        search = _Search(asked.with_background(), space)
        ranking = search.among(shelf.applicable())
    if not _answers(ranking) and (bare := asked.only_questions()).text not in ("", asked.text):
        # A long story or a form's fields can drown the one sentence that asks.
        pointed = _Search(bare, space)
        if _answers(second := pointed.among(shelf.applicable())):
            search, ranking = pointed, second
    missing = _missing(search, shelf, ranking)
    best = tuple(map(_passage, _choose(ranking.hits)))
    reliable = _answers(ranking) and not missing
    return Retrieval(
        query=search.question.text,
        passages=best if reliable else (),
        reliable=reliable,
        missing=missing,
        near_misses=() if reliable else best,
        evidence=_rounded({**ranking.signs, "total": ranking.evidence}) if best else {},
        embedder=space.model,
        runners_up=[each for each in map(_passage, ranking.hits) if each not in best],
        everything=_if_few(ranking.near),
    )


def warm_up() -> None:
    """Load the models, so that the first question does not wait for them."""
    if settings.RERANKER_MODEL:
        reranker()
    for chinese in (False, True):
        baseline(Space.current().model, chinese)


def _answers(ranking: Ranking) -> bool:
    return bool(ranking.hits) and ranking.evidence >= settings.RETRIEVAL_STRICTNESS


def _choose(hits: Sequence[Hit]) -> list[Hit]:
    def standing(index: int) -> float:
        repeats = sum(hit.passage.slug == hits[index].passage.slug for hit in hits[:index])
        return REPEAT_PENALTY * repeats - hits[index].score

    runners_up = sorted(range(1, len(hits)), key=standing)[: MAX_PASSAGES - 1]
    return [*hits[:1], *(hits[index] for index in sorted(runners_up))]


def _if_few(near: Sequence[Neighbour]) -> list[Passage]:
    size = sum(len(f"{each.title}{each.section}{each.text}".encode()) for each in near)
    if len(near) >= NEAREST or size > settings.WHOLE_POLICY_BYTES:
        return []
    return [_passage(Hit(each, {})) for each in near]


def _missing(search: _Search, shelf: Shelf, found: Ranking) -> list[str]:
    """The unknown facts that hold back an answer, or a far better one than was found."""
    if not shelf.unknown:
        return []
    wider = search.among(shelf.if_facts_were_known())
    if not _answers(wider):
        return []
    best = wider.hits[0]
    if _answers(found) and best.score < found.hits[0].score + FAR_BETTER:
        return []
    depends_on = {"product": best.passage.products, "region": best.passage.regions}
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
