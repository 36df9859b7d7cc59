"""What the pages, the REST API and the admin need around the document services."""

from collections.abc import Collection
from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, When
from django.utils.translation import gettext as _

from accounts.access import Perm, access_team, require_anywhere
from accounts.members import team_with_slug
from accounts.models import Team, User
from audit.trail import service
from core.errors import Conflict, Invalid
from core.inputs import clean_line, clean_text
from knowledge.access import visible_documents
from knowledge.documents import Published, is_unsettled, publish_version
from knowledge.models import Document, Origin, Status, Version
from knowledge.retrieval import Retrieval, Scope, retrieve
from knowledge.timeline import Timeline

MAX_QUESTION_LENGTH = 5000
_STANDING: dict[str, int] = {Status.AVAILABLE: 0, Status.DISABLED: 2}


@service
def save_document(
    *, actor: User, slug: str, expected_number: int | None = None, **content: Any
) -> Published:
    """Publish, unless someone added a version after `expected_number` (0 for a new document)."""
    published = publish_version(actor=actor, slug=slug, **content)
    # Checked afterwards, under the document's lock. Raising undoes the publishing.
    if published.created and expected_number not in (None, published.version.number - 1):
        newest = published.version.number - 1
        if not expected_number:
            raise Conflict("SLUG_TAKEN", _("A document already has this slug."), field="slug")
        detail = _("Someone saved version %d while you were editing.") % newest
        raise Conflict("STALE_VERSION", detail, number=newest)
    return published


def current_versions(user: User, search: str = "") -> QuerySet[Version]:
    """For each visible document, its live version, or else the newest that may yet go live."""
    standing = Case(*(When(status=status, then=n) for status, n in _STANDING.items()), default=1)
    best = Version.objects.filter(document=OuterRef("pk")).order_by(standing, "-number")
    ids = visible_documents(user).annotate(current=Subquery(best.values("pk")[:1]))
    versions = Version.objects.filter(pk__in=ids.values("current"))
    for word in search.split()[:10]:
        versions = versions.filter(Q(title__icontains=word) | Q(document__slug__icontains=word))
    return versions.select_related("document").defer("text")


def history(document: Document) -> list[Version]:
    return list(document.versions.select_related("created_by").defer("text").order_by("-number"))


def summary_of(document: Document, saved: Version | None = None) -> str:
    return Timeline(history(document)).summary(saved)


def needs_settling(document: Document, versions: list[Version]) -> bool:
    in_use = any(version.status != Status.DISABLED for version in versions)
    return in_use and (document.file_gone or is_unsettled(document))


def to_settle(user: User) -> QuerySet[Document]:
    """The documents in use that an import left for their owner to decide on."""
    in_use = Version.objects.exclude(status=Status.DISABLED)
    repeating = Exists(in_use.filter(document=OuterRef("repeats")))
    noticed = visible_documents(user).filter(Q(file_gone=True) | repeating)
    return noticed.filter(Exists(in_use.filter(document=OuterRef("pk"))))


def current_of(versions: list[Version]) -> Version:
    """The version of a history that `current_versions` would list."""
    return min(versions, key=lambda version: (_STANDING.get(version.status, 1), -version.number))


def try_question(
    *,
    actor: User,
    question: str,
    team: str = "",
    product: str = "",
    region: str = "",
    upcoming: bool = False,
) -> Retrieval:
    """What a run would retrieve. With `upcoming`, scheduled and held versions count as live."""
    require_anywhere(actor, Perm.VIEW_KNOWLEDGE)
    waiting = Version.objects.filter(status=Status.READY, document__in=visible_documents(actor))
    waiting = waiting.exclude(origin=Origin.RETURNED)
    newest = waiting.order_by("document", "-number").distinct("document")
    scope = Scope(
        team_id=access_team(actor, Perm.VIEW_KNOWLEDGE, team).pk if team else None,
        user=actor,
        product=clean_line(product, field="product", limit=120, required=False),
        region=clean_line(region, field="region", limit=120, required=False),
        candidate_version_ids=list(newest.values_list("pk", flat=True)) if upcoming else (),
    )
    return retrieve(clean_text(question, field="question", limit=MAX_QUESTION_LENGTH), scope=scope)


def teams_named(slugs: Collection[str]) -> list[Team]:
    teams = []
    for slug in sorted({clean_line(slug, field="teams", limit=200) for slug in slugs}):
        team = team_with_slug(slug)
        if team is None:
            detail = _("There is no team with the slug “%s”.") % slug
            raise Invalid("UNKNOWN_TEAM", detail, field="teams")
        teams.append(team)
    return list(dict.fromkeys(teams))


def people_named(emails: Collection[str]) -> list[User]:
    wanted = {clean_line(email, field="users", limit=254).lower() for email in emails}
    people = list(User.objects.people().filter(email__in=wanted))
    if unknown := wanted - {person.email for person in people}:
        raise Invalid("UNKNOWN_USER", _("Nobody has the address %s.") % min(unknown), field="users")
    return people
