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
from knowledge.access import access_document, may_edit, numbered_version
from knowledge.chunking import split_passages
from knowledge.grants import grant_to, readers_of
from knowledge.lifecycle import end_version, lock_versions, put_in_place
from knowledge.models import CONTENT, Document, Ending, Status, Version

MAX_TEXT_LENGTH = 2_000_000
MAX_PASSAGES = 20_000
MAX_SCOPE_NAMES = 20

_SLUG = re.compile(r"[^/\\\s]*\w[^/\\\s]*")


class Terms(TypedDict, total=False):
    """Where and when a version applies. What is left out is kept from the version before."""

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
    **terms: Unpack[Terms],
) -> Published:
    """Add a version, which goes live once it is indexed. The same content again adds nothing.

    A `candidate` is indexed but waits for `release_version`. Without `revive`, unchanged content
    leaves a disabled document disabled. A caller that indexes by itself need not `wake_worker`.
    """
    require_anywhere(actor, Perm.EDIT_KNOWLEDGE)
    document, is_new = _document_to_edit(actor, slug)
    if teams is not None:
        grant_to(actor, document, teams, readers_of(document)[1])
    versions = Version.objects.none() if is_new else document.versions.order_by("-number")
    newest = versions.first()
    previous = newest
    if newest and newest.is_candidate:
        previous = versions.exclude(takes_over_at=None).first()
    inherited = previous or newest or Version()
    content = _cleaned(_content_of(inherited) | terms | {"title": title, "text": text})

    same = newest if candidate and newest and newest.is_candidate else previous
    spent = {Status.FAILED, Status.DISABLED} if revive else {Status.FAILED}
    if same and same.status not in spent and _content_of(same) == content:
        return Published(same, created=False)

    _check_dates(content["starts_at"], content["ends_at"])
    _check_passages(content["text"])
    version = document.versions.create(
        number=newest.number + 1 if newest else 1,
        source_name=clean_line(source_name[-300:], field="file", limit=300, required=False),
        created_by=actor,
        takes_over_at=None if candidate else _from_now(content["starts_at"]),
        **content,
    )
    record("version.published", actor=actor, target=version, document_id=document.pk)
    if wake_worker:
        wake("knowledge.index_waiting", queue="ai_now")
    return Published(version, created=True)


@service
def roll_back(*, actor: User, slug: str, number: int) -> Published:
    """Publish an earlier version's words and scope again, as a new version that starts now."""
    old = numbered_version(access_document(actor, slug, edit=True, lock=True), number)
    ends_at = old.ends_at if old.ends_at and old.ends_at > timezone.now() else None
    content: dict[str, Any] = _content_of(old) | {"starts_at": None, "ends_at": ends_at}
    published = publish_version(actor=actor, slug=slug, **content)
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
    _check_dates(version.starts_at, version.ends_at)
    version.write(takes_over_at=_from_now(version.starts_at))
    record("version.released", actor=actor, target=version)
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
    for version in versions:
        end_version(version, Ending.WITHDRAWN, actor=actor, reason=reason)
    return document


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


def _cleaned(content: dict[str, Any]) -> dict[str, Any]:
    text = content["text"]
    # Blank first pages still count, or every page number after them would be wrong.
    blank_pages = "\f" * text[: len(text) - len(text.lstrip())].count("\f")
    return content | {
        "title": clean_line(content["title"], field="title", limit=300, required=False),
        "text": blank_pages + clean_text(text, field="text", limit=MAX_TEXT_LENGTH),
        "products": _names(content["products"], "products"),
        "regions": _names(content["regions"], "regions"),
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
