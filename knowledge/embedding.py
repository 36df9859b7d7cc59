"""Gives passages their vectors, and moves to another embedder without ever mixing two spaces."""

from collections.abc import Callable
from itertools import islice

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from audit.trail import audited, record
from core.encoders.local import encoder
from knowledge.chunking import with_headings
from knowledge.models import Chunk, Embedding, Space, Status

# Told how many more passages are done.
Progress = Callable[[int], object]

PASSAGES_A_WRITE = 128


def embed_missing(chunks: QuerySet[Chunk], space: Space, progress: Progress) -> None:
    """Embed those without a vector in this space. Words embedded before are not embedded again."""
    waiting = iter(_missing(chunks, space).order_by("pk").values_list("pk", flat=True))
    while ids := list(islice(waiting, PASSAGES_A_WRITE)):
        rows = Chunk.objects.filter(pk__in=ids).values_list(
            "pk", "version_id", "digest", "version__title", "section", "text", named=True
        )
        known = Embedding.objects.filter(space=space, chunk__digest__in=[r.digest for r in rows])
        vectors = dict(known.distinct("chunk__digest").values_list("chunk__digest", "vector"))
        new = {
            row.digest: with_headings(row.version__title, row.section, row.text)
            for row in rows
            if row.digest not in vectors
        }
        vectors |= zip(new, encoder(space.model).encode(list(new.values())), strict=True)
        embeddings = [
            Embedding(chunk_id=r.pk, version_id=r.version_id, space=space, vector=vectors[r.digest])
            for r in rows
        ]
        Embedding.objects.bulk_create(embeddings, ignore_conflicts=True)
        progress(len(ids))


def hold_space(space: Space) -> bool:
    """True if the space is still the active one. It then stays so until the transaction ends."""
    return Space.objects.select_for_update(no_key=True).filter(pk=space.pk, active=True).exists()


def follow_configured_embedder(progress: Progress) -> None:
    """Searches keep to the old space until the new one is whole, and then switch at once."""
    # Left by an earlier call, so that the searches which were under way could finish.
    Space.objects.filter(active=False).exclude(model=settings.EMBEDDING_MODEL).delete()
    while (old := Space.current()).model != settings.EMBEDDING_MODEL:
        encoder()  # A model that cannot be loaded must not take over, even an empty index.
        new = Space.objects.get_or_create(model=settings.EMBEDDING_MODEL)[0]
        searchable = Chunk.objects.filter(version__status__in=[Status.AVAILABLE, Status.READY])
        embed_missing(searchable, new, progress)
        with audited():
            if hold_space(old) and not _missing(searchable, new).exists():
                Space.objects.filter(pk=old.pk).update(active=False)
                Space.objects.filter(pk=new.pk).update(active=True)
                record("space.activated", actor=None, target=new, was=old.pk)


def _missing(chunks: QuerySet[Chunk], space: Space) -> QuerySet[Chunk]:
    return chunks.exclude(Exists(Embedding.objects.filter(chunk=OuterRef("pk"), space=space)))
