"""Turns waiting versions into searchable passages, a leased batch at a time."""

import hashlib
import logging
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext_noop

from audit.trail import move, service
from core.encoders.local import encoder
from core.encoders.model_cache import ModelMissing, prepared_model
from core.leases import due, expired
from core.reasons import Wording
from core.text.terms import search_terms
from knowledge.chunking import split_passages, with_headings
from knowledge.embedding import Progress, embed_missing, follow_configured_embedder, hold_space
from knowledge.lifecycle import lock_versions, put_in_place
from knowledge.models import Chunk, Space, Status, Version

logger = logging.getLogger(__name__)
INTERRUPTED = Wording("INDEXING_INTERRUPTED", gettext_noop("Indexing was interrupted too often."))
FAILED = Wording("INDEXING_FAILED", gettext_noop("Indexing failed (%s)."))

LEASE_SECONDS = 60
MAX_ATTEMPTS = 3
BATCH_VERSIONS = 128
BATCH_CHARACTERS = 200_000
# After this many versions, the query planner's statistics are too old to choose well.
ANALYSE_AFTER = 500


def index_versions(progress: Progress = lambda passages: None, *, wait: bool = False) -> int:
    """Index every version that is due, and say how many this call took on.

    With `wait`, return only when none is left, whoever else is working on them.
    """
    try:
        follow_configured_embedder(progress)
        return _index_waiting(progress, wait)
    except ModelMissing as missing:
        _processing().exclude(error=missing.detail).update(error=missing.detail)
        raise


def _index_waiting(progress: Progress, wait: bool) -> int:
    count = 0
    while _processing().filter(Q() if wait else due() | expired()).exists():
        space = Space.current()
        # Before anything is claimed, so that a missing model uses up no attempts.
        encoder(space.model)
        if settings.RERANKER_MODEL:
            prepared_model(settings.RERANKER_MODEL)
        if batch := claim_batch():
            index_batch(batch, space, progress)
            count += len(batch)
        elif wait:
            time.sleep(0.1)
        else:
            break
    if count >= ANALYSE_AFTER:
        with connection.cursor() as cursor:
            tables = ("document", "version", "chunk", "embedding")
            cursor.execute("ANALYZE " + ", ".join(f"knowledge_{table}" for table in tables))
    return count


@service
def claim_batch() -> list[Version]:
    """A version that was tried before is taken alone, so that it can only fail by itself."""
    waiting = _processing().filter(due() | expired()).order_by("pk")
    rows = waiting.select_for_update(skip_locked=True, no_key=True, of=["self"])
    sizes = rows.annotate(size=Length("text")).values_list("pk", "attempt", "size")
    ids: list[int] = []
    characters = 0
    for pk, attempt, size in sizes[:BATCH_VERSIONS]:
        if ids and (attempt or characters + size > BATCH_CHARACTERS):
            break
        ids.append(pk)
        characters += size
        if attempt:
            break
    Version.objects.filter(pk__in=ids).update(attempt=F("attempt") + 1, lease_until=_lease_end())
    return list(Version.objects.filter(pk__in=ids).select_related("document").order_by("pk"))


def index_batch(batch: list[Version], space: Space, progress: Progress) -> None:
    def advance(passages: int) -> None:
        _held(batch).update(lease_until=_lease_end())
        progress(passages)

    # Only a worker that died gets this far: one that met an error has said so already.
    if batch[0].attempt > MAX_ATTEMPTS:
        _give_up(batch, INTERRUPTED())
        return
    try:
        chunks = (chunk for version in batch for chunk in _chunks(version))
        Chunk.objects.bulk_create(chunks, batch_size=500, ignore_conflicts=True)
        embed_missing(Chunk.objects.filter(version__in=batch), space, advance)
        _finish(batch, space)
    except Exception as error:
        logger.exception("Could not index versions %s", [version.pk for version in batch])
        _give_up(batch, FAILED(type(error).__name__))


def _processing() -> QuerySet[Version]:
    return Version.objects.filter(status=Status.PROCESSING)


def _chunks(version: Version) -> Iterator[Chunk]:
    seen: Counter[tuple[str, str]] = Counter()
    for position, piece in enumerate(split_passages(version.text, title=version.title)):
        seen[piece.section, piece.text] += 1
        identity = (
            version.document.slug,
            piece.section,
            piece.text,
            seen[piece.section, piece.text],
        )
        searched = with_headings(version.title, piece.section, piece.text)
        yield Chunk(
            version=version,
            position=position,
            key=_digest("\0".join(map(str, identity))).hex[:16],
            section=piece.section,
            page=piece.page,
            text=piece.text,
            terms=search_terms(searched),
            digest=_digest(searched),
        )


def _digest(text: str) -> UUID:
    return UUID(bytes=hashlib.sha256(text.encode()).digest()[:16])


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)


def _held(batch: list[Version]) -> QuerySet[Version]:
    """Those still ours. A batch's versions all have the same attempt."""
    return _processing().filter(pk__in=[each.pk for each in batch], attempt=batch[0].attempt)


@service
def _finish(batch: list[Version], space: Space) -> None:
    space_unchanged = hold_space(space)
    locked = lock_versions({version.document_id for version in batch})
    if space_unchanged:
        held = set(_held(batch).values_list("pk", flat=True))
        put_in_place([version for version in locked if version.pk in held], locked)
    else:
        _held(batch).update(lease_until=None)


@service
def _give_up(batch: list[Version], error: str) -> None:
    for version in _held(batch).defer("text").order_by("pk").select_for_update(no_key=True):
        if version.attempt < MAX_ATTEMPTS:
            version.write(error=error, **version.backoff())
        else:
            move(version, Status.FAILED, error=error, lease_until=None)
