"""Files into versions. Whatever fails, fails alone, and leaves its live version as it was."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import record, service
from core.errors import Invalid, Refusal
from core.files import reading
from core.inputs import clean_text
from core.tasks import wake
from knowledge.access import for_user, may_edit
from knowledge.documents import is_unsettled, publish_version
from knowledge.editing import summary_of, teams_named
from knowledge.grants import readers_of
from knowledge.models import CONTENT, Document, Status, Version
from knowledge.readers.formats import is_document, read_file
from knowledge.readers.source import Source
from knowledge.repeats import Repeats
from knowledge.timeline import Timeline


class File(NamedTuple):
    # Its slug comes from this.
    name: str
    open: Callable[[], IO[bytes]]
    # Set when the whole of that folder is being imported.
    folder: str = ""


class ImportOutcome(models.TextChoices):
    ADDED = "added", gettext_lazy("Added")
    UPDATED = "updated", gettext_lazy("New version")
    UNCHANGED = "unchanged", gettext_lazy("Unchanged")
    FAILED = "failed", gettext_lazy("Failed")
    MISSING = "missing", gettext_lazy("File gone")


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
    # For a new version, what customers will be told and from when.
    summary: str = ""
    # Whether the owner has to decide: it repeats another document, or its file has gone.
    unsettled: bool = False

    @property
    def is_new(self) -> bool:
        return self.outcome in (ImportOutcome.ADDED, ImportOutcome.UPDATED)


def files_at(paths: Iterable[Path]) -> list[File]:
    """The named files, and the documents in the named folders under their paths within them."""
    found: list[File] = []
    for path in paths:
        if not path.is_dir():
            found.append(File(path.name, partial(_open, path)))
            continue
        for file in sorted(path.rglob("*")):
            name = file.relative_to(path).as_posix()
            if is_document(name) and file.is_file():
                found.append(File(name, partial(_open, file), _storable(str(path.resolve()))))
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
    files = [file._replace(name=_storable(file.name)) for file in found]
    earlier = _imported_from(actor, {file.folder for file in files if file.folder})
    present = {(file.folder, file.name) for file in files}
    gone = {each.slug for each in earlier if (each.folder, each.source_file) not in present}
    taken: dict[str, str] = {}
    repeats, unread = Repeats(actor), set()
    for file in files:
        slugs = []
        for source in _read(file.name, file.open):
            if isinstance(source, Refusal):
                result = _failure(file.name, "", source)
            else:
                try:
                    _claim(source.slug, file.name, taken)
                    result = _publish(actor, file.name, source, terms, repeats, gone)
                    slugs.append(source.slug)
                except Refusal as refusal:
                    result = _failure(file.name, source.slug, refusal)
            if result.outcome == ImportOutcome.FAILED:
                unread.add((file.folder, file.name))
            yield result
        place = {"folder": file.folder, "source_file": file.name} if file.folder else {}
        Document.objects.filter(slug__in=slugs).update(file_gone=False, **place)
    for document in earlier:
        if document.slug not in taken and (document.folder, document.source_file) not in unread:
            yield _mark_gone(actor, document)


def _storable(name: str) -> str:
    return name.encode(errors="replace").decode().replace("\0", "?")


def _failure(name: str, slug: str, refusal: Refusal) -> Imported:
    slug = _storable(slug[:200])
    return Imported(name, ImportOutcome.FAILED, slug, code=refusal.code, detail=refusal.detail)


def _imported_from(actor: User, folders: set[str]) -> QuerySet[Document]:
    in_use = Version.objects.filter(document=OuterRef("pk")).exclude(status=Status.DISABLED)
    editable = Document.objects.filter(for_user(actor, Perm.EDIT_KNOWLEDGE))
    return editable.filter(Exists(in_use), folder__in=folders).order_by("slug")


@service
def _mark_gone(actor: User, document: Document) -> Imported:
    if Document.objects.filter(pk=document.pk, file_gone=False).update(file_gone=True):
        record("document.file_gone", actor=actor, target=document)
    detail = _("It is no longer in the folder, but still in use. Keep or disable it on its page.")
    return Imported(
        document.source_file, ImportOutcome.MISSING, document.slug, detail=detail, unsettled=True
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


def _publish(
    actor: User,
    name: str,
    source: Source,
    given: Mapping[str, Any],
    repeats: Repeats,
    gone: set[str],
) -> Imported:
    terms = {**source.terms, **given}
    if "teams" in terms:
        terms["teams"] = teams_named(terms["teams"])
    document = Document.objects.filter(
        slug=clean_text(source.slug, field="slug", limit=200)
    ).first()
    last = _last_from_a_file(actor, document)
    if last and _is_unchanged(last, source, terms):
        return _result(name, source, last, created=False)
    # A file that names another start has moved its own scheduled change.
    moves = last and terms.get("starts_at") and terms["starts_at"] > timezone.now()
    # Rows have ids of their own, and those of one file often differ by only a word.
    is_compared = document is None and not source.is_row
    version, created = publish_version(
        actor=actor,
        slug=source.slug,
        title=source.title,
        text=source.text,
        source_name=name,
        revive=False,
        wake_worker=False,
        notes=source.notes,
        based_on=_scheduled_by_a_file(last.document) if last and moves else None,
        repeats=repeats.repeated_by(source, terms, gone) if is_compared else None,
        **terms,
    )
    return _result(name, source, version, created=created)


def _result(name: str, source: Source, version: Version, *, created: bool) -> Imported:
    outcome, detail, summary = ImportOutcome.UNCHANGED, source.warning, ""
    if created and version.number == 1:
        outcome, summary = ImportOutcome.ADDED, Timeline([version]).summary(version)
    elif created:
        outcome, summary = ImportOutcome.UPDATED, summary_of(version.document, version)
    repeated = version.document.repeats
    unsettled = version.status != Status.DISABLED and is_unsettled(version.document)
    if repeated and unsettled:
        held = _("It nearly repeats “%s”, so it is held. Decide on its page which to use.")
        detail = f"{held % repeated.slug} {detail}".strip()
    elif version.status == Status.DISABLED:
        detail = _("This is version %d, which is no longer used. To use it, restore it.")
        detail %= version.number
    found = (name, outcome, source.slug, version.number, version.pk)
    return Imported(*found, detail=detail, summary=summary, unsettled=unsettled)


def _scheduled_by_a_file(document: Document) -> int | None:
    for version in reversed(Timeline(document.versions.defer("text")).declared):
        written = version
        while written.origin and written.based_on:
            written = written.based_on
        if written.source_name:
            return version.number
    return None


def _last_from_a_file(actor: User, document: Document | None) -> Version | None:
    if document is None or not may_edit(actor, document):
        return None
    return document.versions.exclude(source_name="").order_by("-number").first()


def _is_unchanged(last: Version, source: Source, terms: Mapping[str, Any]) -> bool:
    """Whether the file still says what it did when it was last imported.

    Comparing with the live version would let an untouched file undo an edit or a rollback.
    """
    if last.status == Status.FAILED:
        return False
    if "teams" in terms and set(terms["teams"]) != set(readers_of(last.document)[0]):
        return False
    if last.is_candidate and not (terms.get("candidate") or last.held_by):
        return False
    stated = {**terms, "title": " ".join(source.title.split()), "text": source.text}
    return all(_plain(stated[n]) == _plain(getattr(last, n)) for n in stated.keys() & CONTENT)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return set(value)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value
