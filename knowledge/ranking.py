"""Scores the passages near a question, and weighs the evidence that the best one answers it.

docs/retrieval.md says how the weights were chosen.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import fmean

import numpy as np
from django.conf import settings

from core.encoders.local import Floats, reranker, unit
from core.text.language import is_chinese
from knowledge.baseline import Baseline
from knowledge.chunking import with_headings
from knowledge.neighbours import Neighbour
from knowledge.questions import Question
from knowledge.topics import coverage, topics_of

WEIGHTS = {
    "vector": 1.0,
    "bm25": 0.5,
    "entity": 0.05,
    "rare_topic": 0.14,
    "translation": -0.08,
    "crowding": -0.3,
    "reranker": 0.015,
}
# Their sum is the log-odds that the passages hold the answer.
EVIDENCE_WEIGHTS = {
    "prior": -3.4,
    "meaning": 9.8,
    "lead": 6.8,
    "topic": 3.1,
    "topic_absent": -0.7,
    "entity": 1.0,
    "reranker": 0.11,
}

PASSAGES_READ = 8
CROWD = 10
UNRELATED_LOGIT = -7.0
BM25_K1, BM25_B = 1.2, 0.75


@dataclass(frozen=True)
class Hit:
    passage: Neighbour
    scores: dict[str, float]

    @property
    def score(self) -> float:
        return _weighted(self.scores, WEIGHTS)


@dataclass(frozen=True)
class Ranking:
    hits: Sequence[Hit]
    signs: dict[str, float]
    near: Sequence[Neighbour] = ()  # all that were scored

    @property
    def evidence(self) -> float:
        return _weighted(self.signs, EVIDENCE_WEIGHTS)

    @property
    def is_off_topic(self) -> bool:
        """The best passage lacks the question's topic, though another has it."""
        return bool(self.hits) and self.hits[0].scores["topic"] == 0 < self.signs["topic"]


def rank(
    question: Question,
    vector: Floats,
    neighbours: Sequence[Neighbour],
    usual: Baseline,
    logits: dict[str, float],
) -> Ranking:
    """The passages that the reranker has read, best first. `logits` remembers what it said."""
    # Policies about nothing give even a knowledge base of one passage something to stand out from.
    vectors = np.vstack([*(each.vector for each in neighbours), usual.policies])
    crowding = np.sort(vectors @ vectors.T, axis=1)[:, -CROWD - 1 : -1].mean(axis=1)
    meaning = unit(vectors - vectors.mean(axis=0)) @ unit(vector - usual.question)
    by_vector = [
        {"vector": float(similarity), "crowding": float(crowd), "meaning": float(centred)}
        for similarity, crowd, centred in zip(vectors @ vector, crowding, meaning, strict=True)
    ]
    by_words = _word_scores(question, neighbours)
    hits = [Hit(each, by_vector[i] | by_words[i]) for i, each in enumerate(neighbours)]
    read = _read(question, _best(hits), logits)

    unrelated = {"reranker": UNRELATED_LOGIT} if settings.RERANKER_MODEL else {}
    blanks = [scores | unrelated for scores in by_vector[len(neighbours) :]]
    rivals = [hit.score for hit in read[1:]] + [_weighted(blank, WEIGHTS) for blank in blanks]
    topic = max(hit.scores["topic"] for hit in read)
    signs = {
        "prior": 1.0,
        "meaning": max(hit.scores["meaning"] for hit in read),
        "lead": read[0].score - fmean(rivals[: PASSAGES_READ - 1]),
        "topic": topic,
        "topic_absent": float(not topic and bool(topics_of(question.text))),
        "entity": read[0].scores["entity"],
        "reranker": read[0].scores.get("reranker", 0),
    }
    return Ranking(read, signs, neighbours)


def _read(question: Question, hits: list[Hit], logits: dict[str, float]) -> list[Hit]:
    if not settings.RERANKER_MODEL:
        return hits
    texts = [with_headings(h.passage.title, h.passage.section, h.passage.text) for h in hits]
    unread = [text for text in dict.fromkeys(texts) if text not in logits]
    scores = reranker().score([(question.text, text) for text in unread])
    logits.update(zip(unread, scores.tolist(), strict=True))
    for hit, text in zip(hits, texts, strict=True):
        hit.scores["reranker"] = logits[text]
    return _best(hits)


def _best(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: -hit.score)[:PASSAGES_READ]


def _word_scores(question: Question, neighbours: Sequence[Neighbour]) -> list[dict[str, float]]:
    terms = question.terms
    matches = [Counter(term for term in each.terms if term in terms) for each in neighbours]
    entities = question.entities & {term for match in matches for term in match}
    topics = topics_of(question.text) or topics_of(question.subject)
    marks = coverage(topics, [(f"{each.title}\n{each.section}", each.text) for each in neighbours])
    # A topic that most passages mention shows that there is an answer, but not which it is.
    rare = marks * (1 - marks.sum(axis=0) / (len(marks) + PASSAGES_READ)) ** 2
    bm25 = _bm25(terms, matches, [len(each.terms) for each in neighbours])
    own_language = [is_chinese(each.text) == is_chinese(question.text) for each in neighbours]
    in_own_language = {each.slug for each in compress(neighbours, own_language)}
    return [
        {
            "translation": float(not own_language[index] and each.slug in in_own_language),
            "bm25": bm25[index],
            "entity": len(entities & matches[index].keys()) / max(len(entities), 1),
            "topic": float(marks[index].max() + marks[index].mean()) / 2,
            "rare_topic": float(rare[index].max() + rare[index].mean()) / 2,
        }
        for index, each in enumerate(neighbours)
    ]


def _bm25(terms: set[str], matches: list[Counter[str]], lengths: list[int]) -> list[float]:
    """BM25 over the question's summed IDF, so that long and short questions compare.

    Rarity is counted among these passages alone. That needs no statistics to be kept, and nothing
    outside the scope can sway a score.
    """
    holders = Counter(term for match in matches for term in match)
    idf = {t: math.log(1 + (len(matches) - holders[t] + 0.5) / (holders[t] + 0.5)) for t in terms}
    # As if two more rare words were unmatched, so that a one-word question earns no full score.
    total = sum(idf.values()) + 2 * math.log(2 * len(matches) + 2)
    usual_length = fmean(lengths) or 1
    scores = []
    for length, match in zip(lengths, matches, strict=True):
        damping = BM25_K1 * (1 - BM25_B + BM25_B * length / usual_length)
        gain = sum(idf[t] * n * (BM25_K1 + 1) / (n + damping) for t, n in match.items())
        scores.append(gain / total)
    return scores


def _weighted(values: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weight * values.get(name, 0) for name, weight in weights.items())
