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
from knowledge import documents, grants
from knowledge.editing import people_named, save_document
from knowledge.models import CONTENT, Version
from workbench.knowledge.forms import AccessForm, EditForm, WriteForm
from workbench.knowledge.reading import about, numbered
from workbench.pages import SignedIn, require_form, show_refusal


@require_form
def write(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.EDIT_KNOWLEDGE)
    return _save(request, WriteForm(request.POST or None), {})


@require_form
def edit(request: SignedIn, slug: str) -> HttpResponse:
    context = about(request, slug, edit=True)
    version = context["version"]
    initial = {name: getattr(version, name) for name in CONTENT}
    initial["expected_number"] = context["versions"][0].number
    initial["candidate"] = version.is_candidate
    return _save(request, EditForm(request.POST or None, initial=initial), context, slug)


def _save(
    request: SignedIn, form: EditForm, context: dict[str, Any], slug: str = ""
) -> HttpResponse:
    """Whatever is refused, the form comes back with all that was typed."""
    status = 400 if form.is_bound else 200
    if form.is_valid():
        given = form.cleaned_data
        given["slug"] = slug or given["slug"] or slugify(given["title"], allow_unicode=True)[:200]
        try:
            return _show(request, save_document(actor=request.user, **given))
        except (Invalid, Conflict) as refusal:
            status = refusal.status
            if refusal.code == "STALE_VERSION":
                context["newer"] = refusal.extra["number"]
                form.data = {**request.POST.dict(), "expected_number": context["newer"]}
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
    documents.disable_document(actor=request.user, slug=slug, reason=reason, number=number)
    messages.success(request, _("Disabled. No draft will use it from now on."))
    return redirect("document", slug)


@require_POST
def restore(request: SignedIn, slug: str) -> HttpResponse:
    number = _posted_version(request, slug).number
    return _show(request, documents.roll_back(actor=request.user, slug=slug, number=number))


@require_POST
def release(request: SignedIn, slug: str) -> HttpResponse:
    number = _posted_version(request, slug).number
    documents.release_version(actor=request.user, slug=slug, number=number)
    messages.success(request, _("Version %d is released.") % number)
    return redirect("document", slug)


def _posted_version(request: SignedIn, slug: str) -> Version:
    version = numbered(about(request, slug, edit=True)["versions"], request.POST, "version")
    if version is None:
        raise NotFound
    return version


def _show(request: SignedIn, published: documents.Published) -> HttpResponse:
    version = published.version
    if published.created:
        messages.success(request, _("Saved as version %d.") % version.number)
    else:
        messages.info(request, _("Nothing has changed, so there is no new version."))
    return redirect(
        reverse("document", args=[version.document.slug], query={"version": version.number})
    )
