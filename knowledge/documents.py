"""What an editor does to a document. Every change of words, scope or dates is a new version."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple, TypedDict, Unpack

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import Team, User
from audit.trail import denied, record, service
from core.errors import Conflict, Invalid
from core.field_names import field_name
from core.inputs import clean_line, clean_text
from core.tasks import wake
from knowledge import scheduling
from knowledge.access import access_document, may_edit, numbered_version
from knowledge.chunking import split_passages
from knowledge.grants import grant_to, readers_of
from knowledge.lifecycle import end_version, lock_versions, put_in_place
from knowledge.models import CONTENT, WORDING, Document, Ending, Origin, Status, Version
from knowledge.timeline import Timeline, text_beneath

MAX_TEXT_LENGTH = 2_000_000
MAX_PASSAGES = 20_000
MAX_SCOPE_NAMES = 20

_SLUG = re.compile(r"[^/\\\s]*\w[^/\\\s]*")


class Terms(TypedDict, total=False):
    """Where and when a version applies. What is left out is kept from the version changed."""

    products: Sequence[str]
    regions: Sequence[str]
    internal: bool
    starts_at: datetime | None
    ends_at: datetime | None


class Published(NamedTuple):
    version: Version
    created: bool


@service
def publish_version(
    *,
    actor: User,
    slug: str,
    title: str,
    text: str,
    source_name: str = "",
    teams: Collection[Team] | None = None,
    candidate: bool = False,
    revive: bool = True,
    wake_worker: bool = True,
    based_on: int | None = None,
    then_stop: bool | None = None,
    notes: Sequence[Sequence[str]] | None = None,
    repeats: Document | None = None,
    **terms: Unpack[Terms],
) -> Published:
    """Add a version, which goes live once it is indexed. The same content again adds nothing.

    A `candidate` is indexed but waits for `release_version`. Without `revive`, unchanged content
    leaves a disabled document disabled. A caller that indexes by itself need not `wake_worker`.

    `based_on` is the number of the version that was edited; if that is still waiting, this one
    takes its place. At the end of a change the earlier text returns, unless `then_stop`.
    """
    require_anywhere(actor, Perm.EDIT_KNOWLEDGE)
    document, is_new = _document_to_edit(actor, slug)
    if teams is not None:
        grant_to(actor, document, teams, readers_of(document)[1])
    if repeats and is_new:
        document.repeats = repeats
        document.save(update_fields=["repeats"])
    candidate = candidate or is_unsettled(document)
    line = Timeline([]) if is_new else scheduling.locked_timeline(document)
    newest = max(line.versions, key=lambda version: version.number, default=None)
    words = _cleaned(title, text)
    base = _base(line, based_on, words["text"], terms)
    content: dict[str, Any] = _inherited(line, base, terms) | words
    temporary = _is_temporary(line, base, content, then_stop)

    same = newest if candidate and newest and newest.is_candidate else base
    spent = {Status.FAILED, Status.DISABLED} if revive else {Status.FAILED}
    is_comparable = same and same.status not in spent and (candidate or not same.is_candidate)
    if same and is_comparable and (_content_of(same), same.temporary) == (content, temporary):
        return Published(same, created=False)

    _check_dates(content["starts_at"], content["ends_at"])
    _check_passages(content["text"])
    if notes is None:
        notes = base.notes if base and base.text == content["text"] else []
    if base and base in line.held and based_on:
        end_version(base, Ending.REPLACED, actor=actor)
        base = base.based_on
    version = document.versions.create(
        number=newest.number + 1 if newest else 1,
        source_name=clean_line(source_name[-300:], field="file", limit=300, required=False),
        created_by=actor,
        takes_over_at=None if candidate else _from_now(content["starts_at"]),
        based_on=base,
        temporary=temporary,
        notes=notes,
        **content,
    )
    record("version.published", actor=actor, target=version, document_id=document.pk)
    if not (is_new or candidate):
        scheduling.fit_in(version, line, actor)
    if wake_worker:
        _wake_indexer()
    return Published(version, created=True)


@service
def roll_back(*, actor: User, slug: str, number: int) -> Published:
    """Publish an earlier version's words and scope again, as a new version that starts now."""
    old = numbered_version(access_document(actor, slug, edit=True, lock=True), number)
    ends_at = old.ends_at if old.ends_at and old.ends_at > timezone.now() else None
    content: dict[str, Any] = _content_of(old) | {"starts_at": None, "ends_at": ends_at}
    published = publish_version(actor=actor, slug=slug, notes=old.notes, **content)
    record("version.restored", actor=actor, target=published.version, from_version_id=old.pk)
    return published


@service
def release_version(*, actor: User, slug: str, number: int) -> Version:
    """Let a candidate go live: now, or at its start date, or as soon as it is indexed."""
    document = access_document(actor, slug, edit=True, lock=True)
    locked = lock_versions([document.pk])
    version = numbered_version(document, number)
    if not version.is_candidate or version.status not in (Status.PROCESSING, Status.READY):
        raise Conflict("NOT_A_CANDIDATE", _("This version is not waiting to be released."))
    if is_unsettled(document):
        detail = _("This nearly repeats another policy. First decide which of them to use.")
        raise Conflict("UNSETTLED", detail)
    _check_dates(version.starts_at, version.ends_at)
    line = scheduling.locked_timeline(document)
    version.write(takes_over_at=_from_now(version.starts_at), held_by=None)
    record("version.released", actor=actor, target=version)
    scheduling.fit_in(version, line, actor)
    _wake_indexer()
    if version.status == Status.READY:
        put_in_place([version], locked)
    return version


@service
def disable_document(*, actor: User, slug: str, reason: str, number: int | None = None) -> Document:
    """Withdraw every version, those still to come included, or only the numbered one."""
    document = access_document(actor, slug, edit=True, lock=True)
    reason = clean_text(reason, field="reason", limit=2000)
    only = None if number is None else numbered_version(document, number)
    versions = [each for each in lock_versions([document.pk]) if only in (None, each)]
    if not versions:
        raise Conflict("ALREADY_DISABLED", _("This is already disabled."))
    if only and only.origin == Origin.RETURNED:
        scheduling.cancel_return(only, scheduling.locked_timeline(document))
    for version in versions:
        end_version(version, Ending.WITHDRAWN, actor=actor, reason=reason)
    if only:
        scheduling.plan_returns(document, actor)
        _wake_indexer()
    return document


def is_unsettled(document: Document) -> bool:
    """Whether it nearly repeats a document that is still in use."""
    repeated = document.repeats
    return bool(repeated and repeated.versions.exclude(status=Status.DISABLED).exists())


def _wake_indexer() -> None:
    wake("knowledge.index_waiting", queue="ai_now")


def _base(line: Timeline, number: int | None, text: str, terms: Terms) -> Version | None:
    """The version that a save changes: a waiting one, else the live one, else the last one."""
    if number is None:
        edited = scheduling.version_being_changed(line, text, terms)
    else:
        edited = next((v for v in (*line.scheduled, *line.held) if v.number == number), None)
    past = [each for each in line.versions if not each.is_candidate and each.start <= line.now]
    return edited or line.current or max(past, key=lambda v: v.number, default=None)


def _inherited(line: Timeline, base: Version | None, terms: Terms) -> dict[str, Any]:
    source = base or max(line.versions, key=lambda version: version.number, default=Version())
    kept = _content_of(source)
    start = terms.get("starts_at")
    if source not in line.scheduled and start and start > line.now:
        # A later change does not end when the live version does.
        kept["ends_at"] = None
    content: dict[str, Any] = {**kept, **terms}
    return content | {name: _names(content[name], name) for name in ("products", "regions")}


def _is_temporary(
    line: Timeline, base: Version | None, content: dict[str, Any], then_stop: bool | None
) -> bool:
    """An end date ends the change that comes with it. On unchanged words, it ends the policy."""
    if base is None or not content["ends_at"] or then_stop:
        return False
    if base.temporary or (then_stop is None and content["ends_at"] == base.ends_at):
        return base.temporary
    start = _from_now(content["starts_at"])
    others = Timeline(v for v in line.versions if v != base or base not in line.scheduled)
    under = scheduling.text_displaced(others, start)
    returning = text_beneath(Version(ends_at=content["ends_at"], temporary=True, beneath=under))
    return bool(returning and any(getattr(returning, name) != content[name] for name in WORDING))


def _document_to_edit(actor: User, slug: str) -> tuple[Document, bool]:
    slug = clean_text(slug, field="slug", limit=200)
    if not (_SLUG.fullmatch(slug) and slug.isprintable()):
        detail = _("slug needs a letter or a digit, and cannot hold a space or a slash.")
        raise Invalid("INVALID_SLUG", detail, field="slug")
    document, is_new = Document.objects.select_for_update(no_key=True).get_or_create(slug=slug)
    if not may_edit(actor, document):
        refusal = Conflict("SLUG_TAKEN", _("This slug cannot be used."), field="slug")
        raise denied(refusal, actor=actor, target=document)
    return document, is_new


def _content_of(version: Version) -> dict[str, Any]:
    return {field: getattr(version, field) for field in CONTENT}


def _cleaned(title: str, text: str) -> dict[str, str]:
    # Blank first pages still count, or every page number after them would be wrong.
    blank_pages = "\f" * text[: len(text) - len(text.lstrip())].count("\f")
    return {
        "title": clean_line(title, field="title", limit=300, required=False),
        "text": blank_pages + clean_text(text, field="text", limit=MAX_TEXT_LENGTH),
    }


def _names(names: Sequence[str], field: str) -> list[str]:
    if isinstance(names, str) or len(names) > MAX_SCOPE_NAMES:
        detail = _("%(field)s must be a list of at most %(limit)d names.")
        values = {"field": field_name(field), "limit": MAX_SCOPE_NAMES}
        raise Invalid("INVALID_SCOPE", detail % values, field=field)
    return sorted({clean_line(name, field=field, limit=120) for name in names if name.strip()})


def _check_passages(text: str) -> None:
    if len(text) > MAX_PASSAGES and len(split_passages(text)) > MAX_PASSAGES:
        detail = _("text makes more than %d passages. Split it.") % MAX_PASSAGES
        raise Invalid("TOO_LONG", detail, field="text")


def _check_dates(starts_at: datetime | None, ends_at: datetime | None) -> None:
    if ends_at and ends_at <= _from_now(starts_at):
        detail = _("The end date must be in the future, and after the start date.")
        raise Invalid("INVALID_DATES", detail, field="ends_at")


def _from_now(starts_at: datetime | None) -> datetime:
    now = timezone.now()
    return max(starts_at or now, now)
