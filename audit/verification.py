"""Recomputing every seal, outside the database, from the rows as they are now."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import connection, transaction

from audit.models import Seal
from audit.retention import pruned_through
from audit.seals import EVENT_TEXT, chain_digest, events_digest

Batch = tuple[int, list[str]]
Kept = tuple[int | None, str]


class Tampered(Exception):
    def __init__(self, batch: int | None, problem: str) -> None:
        self.batch = batch
        super().__init__(problem if batch is None else f"Batch {batch}: {problem}")


@dataclass(frozen=True)
class Verified:
    last: Seal | None
    events: int
    pruned_through: int


def verify(kept: Sequence[Kept] = ()) -> Verified:
    """Raise Tampered for the first bad batch. `kept` are (number, digest) pairs held elsewhere."""
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        seals: Any = Seal.objects.order_by("number").iterator()
        # Server-side cursors, left to the garbage collector, would close in mid-query.
        with closing(seals), closing(_batches()) as batches:
            return _verify(seals, batches, kept)


def _verify(seals: Iterator[Seal], batches: Iterator[Batch], kept: Sequence[Kept]) -> Verified:
    unmatched = defaultdict(set)
    for kept_number, digest in kept:
        unmatched[kept_number].add(digest)
    pruned = pruned_through()
    batch = next(batches, None)
    last, events = None, 0

    for number, seal in enumerate(seals, start=1):
        if batch and batch[0] < number:
            break
        if seal.number != number:
            raise Tampered(min(number, seal.number), "a seal was removed or added.")
        if seal.digest != chain_digest(last.digest if last else "", seal):
            raise Tampered(number, "its seal was changed, or does not follow the one before.")
        texts: list[str] = []
        if batch and batch[0] == number:
            texts, batch = batch[1], next(batches, None)
        if texts or number > pruned:
            _compare(seal, texts)
        if unmatched.pop(number, set()) - {seal.digest}:
            raise Tampered(
                number, "its digest is not the one kept: it or an earlier batch was rewritten."
            )
        unmatched[None].discard(seal.digest)
        last, events = seal, events + len(texts)

    if batch:
        raise Tampered(batch[0], "it has events but no seal.")
    if missing := [number for number in unmatched if number is not None]:
        first = last.number + 1 if last else 1
        raise Tampered(first, f"it was removed: a digest was kept for batch {max(missing)}.")
    if unmatched[None]:
        raise Tampered(None, f"No batch has the kept digest {min(unmatched[None])}.")
    return Verified(last, events, pruned)


def _compare(seal: Seal, texts: list[str]) -> None:
    if len(texts) != seal.event_count:
        change = "added" if len(texts) > seal.event_count else "removed"
        counts = f"{seal.event_count} sealed, {len(texts)} found"
        raise Tampered(seal.number, f"an event was {change} ({counts}).")
    if events_digest(texts) != seal.events_digest:
        raise Tampered(seal.number, "an event was changed or replaced.")


def _batches() -> Generator[Batch, None, None]:
    with connection.chunked_cursor() as cursor:
        cursor.execute(
            f"SELECT seal_id, {EVENT_TEXT} FROM audit_auditevent"
            " WHERE seal_id IS NOT NULL ORDER BY seal_id, id"
        )
        rows = (row for page in iter(lambda: cursor.fetchmany(5000), []) for row in page)
        for number, batch in groupby(rows, key=itemgetter(0)):
            yield number, [text for _, text in batch]
