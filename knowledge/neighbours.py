"""The database's part of a search: the passages in scope that are near a question."""

from typing import NamedTuple

import numpy as np
from django.db.models import BinaryField, F, Func, QuerySet, Subquery
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from core.encoders.local import Floats
from knowledge.models import Chunk, Embedding, Space, Version
from knowledge.questions import Question

NEAREST = 200
WORD_MATCHES = 20
# A word that more passages hold, and none of the nearest, is not what the question is about.
RARE_WORD_HOLDERS = 1000


class Neighbour(NamedTuple):
    slug: str
    key: str
    version_id: int
    number: int
    title: str
    internal: bool
    products: list[str]
    regions: list[str]
    section: str
    page: int | None
    text: str
    terms: list[str]
    vector: Floats


_COLUMNS: tuple[str | Func, ...] = (
    "version__document__slug",
    "chunk__key",
    "version_id",
    *(f"version__{name}" for name in ("number", "title", "internal", "products", "regions")),
    *(f"chunk__{name}" for name in ("section", "page", "text", "terms")),
    # Far quicker to read than the same numbers as text.
    Func(F("vector"), function="halfvec_send", output_field=BinaryField()),
)


class _Closest(Subquery):
    # Without OFFSET 0, PostgreSQL sorts every vector, on disk, before it looks at the scope.
    template = "(SELECT id FROM (%(subquery)s OFFSET 0) s ORDER BY distance, id LIMIT %(limit)d)"


class _Some(Subquery):
    # Without OFFSET 0, the limit tempts PostgreSQL to pass the index by.
    template = "(SELECT id FROM (%(subquery)s OFFSET 0) s ORDER BY id DESC LIMIT %(limit)d)"


def find_neighbours(
    question: Question, vector: Floats, versions: QuerySet[Version], space: Space
) -> list[Neighbour]:
    """The nearest by meaning, and those with an entity or a word that the nearest lack.

    Status, scope and grants are conditions of the search itself, and the search is exact, so a
    narrow scope in a large knowledge base loses nothing.
    """
    in_scope = Embedding.objects.filter(space=space, version__in=versions)
    found = _nearest(in_scope, vector, NEAREST)
    if len(found) == NEAREST:
        unseen = question.terms.difference(question.entities, *(each.terms for each in found))
        if entities := sorted(question.entities):
            found += _nearest(in_scope.filter(chunk__terms__overlap=entities), vector, WORD_MATCHES)
        if unseen:
            holders = Chunk.objects.filter(terms__overlap=sorted(unseen)).values("id")
            some = in_scope.filter(chunk__in=_Some(holders, limit=RARE_WORD_HOLDERS))
            found += _nearest(some, vector, WORD_MATCHES)
    # A fixed order, so that equal scores always fall the same way.
    distinct = {(each.slug, each.key): each for each in found}
    return [distinct[key] for key in sorted(distinct)]


def _nearest(embeddings: QuerySet[Embedding], vector: Floats, limit: int) -> list[Neighbour]:
    scored = embeddings.values("id", distance=MaxInnerProduct("vector", HalfVector(vector)))
    rows = Embedding.objects.filter(pk__in=_Closest(scored, limit=limit)).values_list(*_COLUMNS)
    return [
        Neighbour._make([*row, HalfVector.from_binary(bytes(sent)).to_numpy().astype(np.float32)])
        for *row, sent in rows
    ]
