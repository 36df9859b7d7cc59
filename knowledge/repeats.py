"""Notices a new file that nearly repeats a document, such as last year's under another name."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from heapq import nsmallest
from typing import Any

from django.db.models.functions import Left

from accounts.models import User
from core.text.folding import fold
from knowledge.editing import current_versions
from knowledge.grants import readers_of
from knowledge.models import Document, Status
from knowledge.readers.source import Source

MAX_CHARS_COMPARED = 20_000
# The share of their word pairs that two texts have in common, with every figure taken as alike.
NEARLY_THE_SAME = 0.7
# Enough where the names are alike too, or the other's file has just gone.
RELATED = 0.3
# Two texts that share most pairs almost surely share one of their smallest hashes.
SKETCH_SIZE = 16
_EDITION = re.compile(r"\b(v?\d+|copy|final|new|old|draft|updated)\b|\d+年?|副本|[新旧]版|[\W_]")


@dataclass(eq=False)
class _Known:
    slug: str
    pairs: set[int]
    products: list[str]
    regions: list[str]
    starts_at: datetime | None
    ends_at: datetime | None
    is_new: bool = False


class Repeats:
    """The documents in use that one import's new files are compared with."""

    def __init__(self, actor: User) -> None:
        self._actor = actor
        self._by_key: dict[int | str, list[_Known]] | None = None

    def repeated_by(
        self, source: Source, terms: Mapping[str, Any], gone: set[str]
    ) -> Document | None:
        """`gone` holds the slugs whose file has left this file's folder."""
        scope = [terms.get(name, []) for name in ("products", "regions")]
        dates = [terms.get(name) for name in ("starts_at", "ends_at")]
        new = _Known(source.slug, _pairs(source.text), scope[0], scope[1], dates[0], dates[1], True)
        index = self._index()
        near = dict.fromkeys(known for key in _keys(new) for known in index.get(key, []))
        self._add(new)
        for known in sorted(near, key=lambda known: -_likeness(new, known)):
            if _is_repeat(new, known, known.slug in gone) and _can_meet(new, known):
                document = Document.objects.filter(slug=known.slug).first()
                if document and _overlap(terms.get("teams", []), readers_of(document)[0]):
                    return document
        return None

    def _index(self) -> dict[int | str, list[_Known]]:
        if self._by_key is None:
            self._by_key = {}
            in_use = current_versions(self._actor).exclude(status=Status.DISABLED)
            starts = in_use.annotate(opening=Left("text", MAX_CHARS_COMPARED))
            columns = ("document__slug", "opening", "products", "regions", "starts_at", "ends_at")
            for slug, text, *terms in starts.values_list(*columns).iterator():
                self._add(_Known(slug, _pairs(text), *terms))
        return self._by_key

    def _add(self, known: _Known) -> None:
        for key in _keys(known):
            self._index().setdefault(key, []).append(known)


def _is_repeat(new: _Known, known: _Known, file_gone: bool) -> bool:
    likeness, same_name = _likeness(new, known), _name(new.slug) == _name(known.slug) != ""
    if known.is_new:
        # Files that arrive together are often made from one pattern, each for its own product.
        return same_name and likeness >= NEARLY_THE_SAME
    if file_gone and same_name:
        return True
    return likeness >= (RELATED if file_gone or same_name else NEARLY_THE_SAME)


def _can_meet(one: _Known, other: _Known) -> bool:
    """Whether one ticket could be given both."""
    apart = any(
        first.ends_at and second.starts_at and first.ends_at <= second.starts_at
        for first, second in ((one, other), (other, one))
    )
    shared = _overlap(one.products, other.products) and _overlap(one.regions, other.regions)
    return shared and not apart


def _overlap(one: list[Any], other: list[Any]) -> bool:
    """An empty list means all."""
    return not (one and other) or not {fold(str(n)) for n in one}.isdisjoint(
        fold(str(n)) for n in other
    )


def _pairs(text: str) -> set[int]:
    plain = re.sub(r"\d[\d.,]*", "0", fold(text[:MAX_CHARS_COMPARED]))
    words = re.findall(r"[a-z0-9]+|\w", plain)
    pairs = zip(words, [*words[1:], ""], strict=False)
    return {zlib.crc32(" ".join(pair).encode(errors="replace")) for pair in pairs}


def _keys(known: _Known) -> list[int | str]:
    return [_name(known.slug), *nsmallest(SKETCH_SIZE, known.pairs)]


def _name(slug: str) -> str:
    """A name without its year or edition."""
    return _EDITION.sub("", slug.replace("_", "-"))


def _likeness(one: _Known, other: _Known) -> float:
    shared = len(one.pairs & other.pairs)
    return shared / (len(one.pairs) + len(other.pairs) - shared or 1)
