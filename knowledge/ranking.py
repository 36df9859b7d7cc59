"""Scores the passages near a question, and judges whether the best of them answers it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from core.encoders import reranker
from core.terms import is_code, search_terms
from knowledge.chunking import with_headings
from knowledge.questions import Question

# docs/retrieval.md says how these were chosen.
WEIGHTS = {"vector": 1.0, "bm25": 0.2, "entity": 0.05, "credential": 0.05, "reranker": 0.015}
PASSAGES_READ = 8
BM25_K1, BM25_B = 1.2, 0.75

_CREDENTIALS = frozenset(search_terms("password passcode otp cvv 密码 证码 口令"))


@dataclass
class Hit:
    row: Any
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(weight * self.scores.get(name, 0) for name, weight in WEIGHTS.items())


def rank(question: Question, rows: Sequence[Any]) -> list[Hit]:
    """The passages that the reranker has read, best first, each with its `evidence`."""
    if not rows:
        return []
    terms = question.terms
    matches = [Counter(term for term in row.terms if term in terms) for row in rows]
    codes = {term for match in matches for term in match if is_entity(term)}
    hits = []
    for row, match, bm25 in zip(rows, matches, _bm25(terms, matches, rows), strict=True):
        credential = bool(terms & _CREDENTIALS) and not _CREDENTIALS.isdisjoint(row.terms)
        entity = len(codes & match.keys()) / len(codes) if codes else 0.0
        scores = {"vector": row.similarity, "bm25": bm25, "entity": entity}
        hits.append(Hit(row, scores | {"credential": float(credential)}))

    read = sorted(hits, key=lambda hit: -hit.score)[:PASSAGES_READ]
    pairs = [(question.text, with_headings(h.row.title, h.row.section, h.row.text)) for h in read]
    for hit, logit in zip(read, reranker().score(pairs), strict=True):
        hit.scores["reranker"] = float(logit)
        hit.scores["evidence"] = hit.score - 0.6
    return sorted(read, key=lambda hit: -hit.score)


def is_entity(term: str) -> bool:
    """A model number or an error code, as against "2nd" or "10am"."""
    return is_code(term) and (term[0].isalpha() or len(term) > 4)


def _bm25(terms: set[str], matches: list[Counter[str]], rows: Sequence[Any]) -> list[float]:
    """BM25 over the question's summed IDF, so that about 1 means "has every word".

    Rarity is counted among these passages alone. That needs no statistics to be kept, and nothing
    outside the scope can sway a score.
    """
    holders = Counter(term for match in matches for term in match)
    idf = {t: math.log(1 + (len(rows) - holders[t] + 0.5) / (holders[t] + 0.5)) for t in terms}
    total = sum(idf.values()) or 1
    usual_length = fmean(len(row.terms) for row in rows) or 1
    scores = []
    for row, match in zip(rows, matches, strict=True):
        damping = BM25_K1 * (1 - BM25_B + BM25_B * len(row.terms) / usual_length)
        gain = sum(idf[t] * n * (BM25_K1 + 1) / (n + damping) for t, n in match.items())
        scores.append(gain / total)
    return scores
