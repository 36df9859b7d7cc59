from typing import Any

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.db.models.functions import Lower
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from accounts.access import Perm, require_anywhere
from ai_runs.impact import count_replies, read_impact, replies_citing
from core.errors import NotFound
from knowledge import editing
from knowledge.access import access_document, may_edit
from knowledge.changes import changed_terms, diff_versions
from knowledge.documents import is_unsettled
from knowledge.grants import readers_of
from knowledge.models import Document, Status, Version
from knowledge.readers.notes import explained
from knowledge.timeline import Timeline
from tickets.models import Action
from workbench.diffs import render_diff
from workbench.knowledge.display import render_markdown
from workbench.pages import SignedIn, read_id

PAGE_SIZE = 50
# A popular policy is cited by a share of all tickets, so a full count would grow with them.
MAX_COUNTED = 500
MAX_SHOWN_CHARACTERS = 200_000
MAX_SHOWN_LINES = 2000
MAX_PAST_VERSIONS = 3
MAX_TO_SETTLE_SHOWN = 20
LABELS = {field.name: field.verbose_name for field in Version._meta.fields}
FILTERS: dict[str, tuple[Any, list[str]]] = {
    "": (_("All"), Status.values),
    "live": (_("Live"), [Status.AVAILABLE]),
    "waiting": (_("Not live yet"), [Status.PROCESSING, Status.READY, Status.FAILED]),
    "disabled": (_("Disabled"), [Status.DISABLED]),
}


@require_safe
def document_list(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.VIEW_KNOWLEDGE)
    search, show = request.GET.get("q", "")[:200], request.GET.get("show", "")
    show = show if show in FILTERS else ""
    coming = Version.objects.filter(document=OuterRef("document"), status__in=FILTERS["waiting"][1])
    versions = editing.current_versions(request.user, search).annotate(has_next=Exists(coming))
    if show == "waiting":
        versions = versions.filter(Exists(coming))
    elif show:
        versions = versions.filter(status__in=FILTERS[show][1])
    pages = Paginator(versions.order_by(Lower("title"), "document__slug"), PAGE_SIZE)
    context = {
        "page": pages.get_page(request.GET.get("page")),
        "filters": [(name, label) for name, (label, _statuses) in FILTERS.items()],
        "search": search,
        "show": show,
        "to_settle": editing.to_settle(request.user).order_by("slug")[:MAX_TO_SETTLE_SHOWN],
        "may_edit": Perm.EDIT_KNOWLEDGE in request.user.grants,
    }
    return render(request, "knowledge/documents.html", context)


def about(request: SignedIn, slug: str, *, edit: bool = False) -> dict[str, Any]:
    """What each page of one document shows. `version` is the one asked for, or the current."""
    document = access_document(request.user, slug, edit=edit)
    versions = editing.history(document)
    current = editing.current_of(versions)
    return {
        "document": document,
        "versions": versions,
        "current": current,
        "version": numbered(versions, request.GET, "version") or current,
        "may_edit": may_edit(request.user, document),
    }


def numbered(versions: list[Version], query: QueryDict, name: str) -> Version | None:
    by_number = {str(version.number): version for version in versions}
    if query.get(name) and query[name] not in by_number:
        raise NotFound
    return by_number.get(query.get(name, ""))


@require_safe
def document(request: SignedIn, slug: str) -> HttpResponse:
    context = about(request, slug)
    version, current = context["version"], context["current"]
    text = version.text[:MAX_SHOWN_CHARACTERS].removeprefix(f"# {version.title}\n")
    teams, people = readers_of(context["document"])
    coming = [v for v in context["versions"] if v.status in FILTERS["waiting"][1] and v != version]
    context |= {
        "pages": [render_markdown(page) for page in text.split("\f")],
        "cut_short": len(version.text) > MAX_SHOWN_CHARACTERS,
        "progress": version.progress(),
        "readers": [*teams, *people],
        "coming": coming,
        "notes": explained(version.notes) if context["may_edit"] else [],
        **_timeline(context["versions"]),
        **_settling(request, context["document"], context["versions"]),
        "pending": replies_citing(request.user, current, [Action.Status.PENDING]).count(),
    }
    return render(request, "knowledge/document.html", context)


def _timeline(versions: list[Version]) -> dict[str, Any]:
    line = Timeline(versions)
    periods = line.periods()
    placed = [period.version for period in periods]
    ended = [each for each in versions if each.available_at and each not in placed]
    ended.sort(key=lambda version: version.precedence)
    waiting = [each for each in versions if each.status in FILTERS["waiting"][1]]
    return {
        "past": ended[-MAX_PAST_VERSIONS:],
        "periods": periods,
        "summary": line.summary() if len(periods) > 1 else "",
        "unplaced": [each for each in reversed(waiting) if each not in placed],
    }


def _settling(request: SignedIn, document: Document, versions: list[Version]) -> dict[str, Any]:
    if not editing.needs_settling(document, versions):
        return {}
    context: dict[str, Any] = {"unsettled": True, "is_repeat": is_unsettled(document)}
    visible = editing.current_versions(request.user)
    if context["is_repeat"] and (other := visible.filter(document=document.repeats).first()):
        lines = diff_versions(other, editing.current_of(versions))[1:MAX_SHOWN_LINES]
        context |= {"repeated": other, "repeat_lines": list(render_diff(lines))}
    return context


@require_safe
def download(request: SignedIn, slug: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{slug}.md")
    return HttpResponse(
        about(request, slug)["version"].text,
        content_type="text/markdown; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


@require_safe
def history(request: SignedIn, slug: str) -> HttpResponse:
    context = about(request, slug)
    versions = context["versions"]
    new = numbered(versions, request.GET, "version") or versions[0]
    before = next((each for each in versions if each.number < new.number), None)
    old = numbered(versions, request.GET, "against") or before
    context |= {"new": new, "old": old}
    if old:
        lines = diff_versions(old, new)[1:]
        context["lines"] = list(render_diff(lines[:MAX_SHOWN_LINES]))
        context["cut_short"] = len(lines) > MAX_SHOWN_LINES
        context["terms"] = [
            (name, LABELS[name], *values) for name, values in changed_terms(old, new).items()
        ]
    return render(request, "knowledge/history.html", context)


@require_safe
def impact(request: SignedIn, slug: str) -> HttpResponse:
    context = about(request, slug)
    replies = read_impact(actor=request.user, version=context["version"])
    context["count"] = replies.values("pk")[: MAX_COUNTED + 1].count()
    if context["may_edit"]:
        context["total"] = count_replies(context["version"], limit=MAX_COUNTED + 1)
    context["most"] = MAX_COUNTED
    if before := request.GET.get("before"):
        replies = replies.filter(pk__lt=read_id(before, field="before"))
    found = list(replies[: PAGE_SIZE + 1])
    context["page"] = found[:PAGE_SIZE]
    context["older"] = found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None
    context["sees_tickets"] = Perm.VIEW_TICKETS in request.user.grants
    return render(request, "knowledge/impact.html", context)
