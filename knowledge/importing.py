"""Files into versions. Whatever fails, fails alone, and leaves its live version as it was."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.access import Perm, require_anywhere
from accounts.models import User
from core.errors import Invalid, Refusal
from core.files import reading
from core.inputs import clean_text
from core.tasks import wake
from knowledge.access import may_edit
from knowledge.documents import publish_version
from knowledge.editing import teams_named
from knowledge.grants import readers_of
from knowledge.models import CONTENT, Document, Status, Version
from knowledge.readers.formats import is_document, read_file
from knowledge.readers.source import Source

# A file's name, from which its slug comes, and a way to open it.
File = tuple[str, Callable[[], IO[bytes]]]


class ImportOutcome(models.TextChoices):
    ADDED = "added", gettext_lazy("Added")
    UPDATED = "updated", gettext_lazy("New version")
    UNCHANGED = "unchanged", gettext_lazy("Unchanged")
    FAILED = "failed", gettext_lazy("Failed")


@dataclass(frozen=True)
class Imported:
    file: str
    outcome: ImportOutcome
    slug: str = ""
    version: int | None = None
    version_id: int | None = None
    code: str = ""
    # Why it failed, or a warning about what was imported.
    detail: str = ""

    @property
    def is_new(self) -> bool:
        return self.outcome in (ImportOutcome.ADDED, ImportOutcome.UPDATED)


def files_at(paths: Iterable[Path]) -> list[File]:
    """The named files, and the documents in the named folders under their paths within them."""
    found: list[File] = []
    for path in paths:
        if not path.is_dir():
            found.append((path.name, partial(_open, path)))
            continue
        for file in sorted(path.rglob("*")):
            name = file.relative_to(path).as_posix()
            if is_document(name) and file.is_file():
                found.append((name, partial(_open, file)))
    return found


def import_uploads(
    *, actor: User, uploads: Iterable[File], terms: Mapping[str, Any]
) -> list[Imported]:
    """Import now, and leave the indexing to a worker."""
    results = list(import_files(actor=actor, found=uploads, terms=terms))
    if any(result.is_new for result in results):
        wake("knowledge.index_waiting", queue="ai_now")
    return results


def import_files(
    *, actor: User, found: Iterable[File], terms: Mapping[str, Any]
) -> Iterator[Imported]:
    """Publish each document for indexing. `terms` apply to all, over what a file says itself."""
    require_anywhere(actor, Perm.EDIT_KNOWLEDGE)
    teams_named(terms.get("teams", []))
    taken: dict[str, str] = {}
    for given_name, opener in found:
        name = given_name.encode(errors="replace").decode()
        for source in _read(name, opener):
            if isinstance(source, Refusal):
                yield Imported(name, ImportOutcome.FAILED, code=source.code, detail=source.detail)
                continue
            try:
                _claim(source.slug, name, taken)
                yield _publish(actor, name, source, terms)
            except Refusal as refusal:
                slug = source.slug[:200].encode(errors="replace").decode()
                yield Imported(
                    name, ImportOutcome.FAILED, slug, code=refusal.code, detail=refusal.detail
                )


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _read(name: str, opener: Callable[[], IO[bytes]]) -> Sequence[Source | Refusal]:
    try:
        with opener() as file:
            return read_file(name, reading.read_limited(file))
    except OSError as error:
        return [Invalid("FILE_UNREADABLE", error.strerror)]
    except Refusal as refusal:
        return [refusal]


def _claim(slug: str, name: str, taken: dict[str, str]) -> None:
    """Otherwise the second would silently replace the first."""
    if slug in taken:
        detail = _("%s has already given a document with this slug. Rename one of them.")
        raise Invalid("DUPLICATE_SLUG", detail % taken[slug])
    taken[slug] = name


def _publish(actor: User, name: str, source: Source, given: Mapping[str, Any]) -> Imported:
    terms = {**source.terms, **given}
    if "teams" in terms:
        terms["teams"] = teams_named(terms["teams"])
    version, created = _imported_before(actor, source, terms), False
    if version is None:
        version, created = publish_version(
            actor=actor,
            slug=source.slug,
            title=source.title,
            text=source.text,
            source_name=name,
            revive=False,
            wake_worker=False,
            **terms,
        )
    outcome, detail = ImportOutcome.UNCHANGED, source.warning
    if created:
        outcome = ImportOutcome.ADDED if version.number == 1 else ImportOutcome.UPDATED
    elif version.status == Status.DISABLED:
        detail = _("This is version %d, which is no longer used. To use it, restore it.")
        detail %= version.number
    return Imported(name, outcome, source.slug, version.number, version.pk, detail=detail)


def _imported_before(actor: User, source: Source, terms: Mapping[str, Any]) -> Version | None:
    """The version that this file gave last time, if the file has not changed since.

    Comparing with the live version would let an untouched file undo an edit or a rollback.
    """
    slug = clean_text(source.slug, field="slug", limit=200)
    document = Document.objects.filter(slug=slug).first()
    if document is None or not may_edit(actor, document):
        return None
    last = document.versions.exclude(source_name="").order_by("-number").first()
    if last is None or last.status == Status.FAILED:
        return None
    if "teams" in terms and set(terms["teams"]) != set(readers_of(document)[0]):
        return None
    if last.is_candidate and not terms.get("candidate"):
        return None
    stated = {**terms, "title": " ".join(source.title.split()), "text": source.text}
    names = stated.keys() & CONTENT
    return last if all(_plain(stated[n]) == _plain(getattr(last, n)) for n in names) else None


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return set(value)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value
