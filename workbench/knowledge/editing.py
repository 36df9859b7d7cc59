from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.access import Perm, require_anywhere
from core.errors import Conflict, Invalid, NotFound
from knowledge import documents, gaps, grants, settling
from knowledge.editing import people_named, save_document, summary_of
from knowledge.models import CONTENT, Version
from knowledge.timeline import Timeline
from workbench.knowledge.forms import AccessForm, EditForm, WriteForm
from workbench.knowledge.reading import about, numbered
from workbench.pages import SignedIn, require_form, show_refusal


@require_form
def write(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.EDIT_KNOWLEDGE)
    gap = _gap(request)
    questions = list(dict.fromkeys(each.question for each in gap.examples)) if gap else []
    initial = {"text": f"## {' '.join(questions[0].split())}\n\n"} if questions else {}
    form = WriteForm(request.POST or None, initial=initial)
    response = _save(request, form, {"questions": questions})
    if gap and response.status_code == 302:
        # Its questions may have come from a team that the writer only supervises.
        with suppress(NotFound):
            gaps.dismiss_gaps(actor=request.user, topic=gap.topic)
    return response


def _gap(request: SignedIn) -> gaps.GapGroup | None:
    """By its id, because the question quotes a customer and addresses end up in logs."""
    topic = request.GET.get("gap")
    groups = gaps.gap_groups(request.user) if topic else []
    return next((group for group in groups if str(group.topic) == topic), None)


@require_form
def edit(request: SignedIn, slug: str) -> HttpResponse:
    context = about(request, slug, edit=True)
    version, line = context["version"], Timeline(context["versions"])
    is_waiting = version in (*line.scheduled, *line.held)
    initial = {name: getattr(version, name) for name in CONTENT}
    initial["expected_number"] = context["versions"][0].number
    initial["candidate"] = version.is_candidate and not version.held_by
    initial["then_stop"] = is_waiting and version.ends_at and not version.temporary
    initial["live_number"] = live = line.current and line.current.number
    context |= {"summary": line.summary(), "is_waiting": is_waiting, "live_number": live}
    return _save(request, EditForm(request.POST or None, initial=initial), context, slug)


def _save(
    request: SignedIn, form: EditForm, context: dict[str, Any], slug: str = ""
) -> HttpResponse:
    """Whatever is refused, the form comes back with all that was typed."""
    status = 400 if form.is_bound else 200
    if form.is_valid():
        given = form.cleaned_data
        given["slug"] = slug or given["slug"] or slugify(given["title"], allow_unicode=True)[:200]
        given["based_on"] = context["version"].number if slug else None
        seen_live, live = given.pop("live_number"), context.get("live_number")
        try:
            if seen_live and live and seen_live != live <= given["expected_number"]:
                # Saving would undo a scheduled change that has started meanwhile.
                raise Conflict("STALE_VERSION", number=context["versions"][0].number)
            return _show(request, save_document(actor=request.user, **given))
        except (Invalid, Conflict) as refusal:
            status = refusal.status
            if refusal.code == "STALE_VERSION":
                context["newer"] = refusal.extra["number"]
                seen = {"expected_number": context["newer"], "live_number": live}
                form.data = request.POST.dict() | seen
                context["went_live"] = (
                    live if context["newer"] == given["expected_number"] else None
                )
            else:
                show_refusal(form, refusal)
    return render(request, "knowledge/edit.html", {**context, "form": form}, status=status)


@require_form
def access(request: SignedIn, slug: str) -> HttpResponse:
    context = about(request, slug, edit=True)
    teams, people = grants.readers_of(context["document"])
    initial = {"teams": teams, "users": [person.email for person in people]}
    form = AccessForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            people = people_named(form.cleaned_data["users"])
            teams = list(form.cleaned_data["teams"])
            grants.set_readers(actor=request.user, slug=slug, teams=teams, users=people)
        except Invalid as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, _("Access is saved."))
            return redirect("document", slug)
    status = 400 if form.errors else 200
    return render(request, "knowledge/access.html", {**context, "form": form}, status=status)


@require_POST
def disable(request: SignedIn, slug: str) -> HttpResponse:
    only = numbered(about(request, slug, edit=True)["versions"], request.POST, "version")
    reason, number = request.POST.get("reason", ""), only.number if only else None
    document = documents.disable_document(
        actor=request.user, slug=slug, reason=reason, number=number
    )
    disabled = _("Disabled. No draft will use it from now on.")
    messages.success(request, f"{disabled} {summary_of(document)}" if only else disabled)
    return redirect("document", slug)


@require_POST
def restore(request: SignedIn, slug: str) -> HttpResponse:
    number = _posted_version(request, slug).number
    return _show(request, documents.roll_back(actor=request.user, slug=slug, number=number))


@require_POST
def release(request: SignedIn, slug: str) -> HttpResponse:
    number = _posted_version(request, slug).number
    version = documents.release_version(actor=request.user, slug=slug, number=number)
    released = _("Version %d is released.") % number
    messages.success(request, f"{released} {summary_of(version.document, version)}")
    return redirect("document", slug)


@require_POST
def settle(request: SignedIn, slug: str) -> HttpResponse:
    decision = request.POST.get("decision", "")
    document = settling.settle_document(actor=request.user, slug=slug, decision=decision)
    messages.success(request, summary_of(document))
    return redirect("document", slug)


def _posted_version(request: SignedIn, slug: str) -> Version:
    version = numbered(about(request, slug, edit=True)["versions"], request.POST, "version")
    if version is None:
        raise NotFound
    return version


def _show(request: SignedIn, published: documents.Published) -> HttpResponse:
    version = published.version
    if published.created:
        saved = _("Saved as version %d.") % version.number
        messages.success(request, f"{saved} {summary_of(version.document, version)}")
    else:
        messages.info(request, _("Nothing has changed, so there is no new version."))
    return redirect(
        reverse("document", args=[version.document.slug], query={"version": version.number})
    )
