from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django.http import FileResponse, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import resolve
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Perm
from audit.trail import audited
from core.errors import Conflict, NotFound, Refusal
from desk.assistant.conversation import switch_to
from desk.attachments import download_attachment
from desk.photos import show_photo
from desk.runs import latest_run
from desk.settling import withdraw_action
from desk.working import read_ticket
from tickets.access import access_ticket
from tickets.models import Ticket
from workbench import presence
from workbench.inbox.selection import Selection
from workbench.links import ticket_url
from workbench.pages import SignedIn, go_to
from workbench.stores.freshness import freshness
from workbench.ticket import typed
from workbench.ticket.action_forms import with_first_values
from workbench.ticket.changes import Seen
from workbench.ticket.commands import Call, Command
from workbench.ticket.composer import Composer
from workbench.ticket.contents import stamp_of
from workbench.ticket.dialogs import DIALOGS
from workbench.ticket.screen import checked, may_work_on, screen

View = Callable[..., HttpResponse]


def saves_text(view: View) -> View:
    """Tell the page that the server has its text, so that it can drop its own copy."""

    @wraps(view)
    def answer(*args: Any, **kwargs: Any) -> HttpResponse:
        response = view(*args, **kwargs)
        response["X-Text-Saved"] = "yes"
        return response

    return answer


@never_cache
@require_safe
def ticket_page(request: SignedIn, ticket_id: UUID) -> HttpResponse:
    return _page(request, ticket_id, Selection.of(request.GET))


def _page(request: SignedIn, ticket_id: UUID, selection: Selection) -> HttpResponse:
    with audited():  # One wait for the disk, for all that opening a ticket records.
        ticket = read_ticket(actor=request.user, ticket_id=ticket_id)
        if may_work_on(request.user, ticket):
            switch_to(actor=request.user, ticket_id=ticket_id)
        composer = typed.load(request.user, ticket)
        context = screen(request.user, ticket, composer, Seen.now(ticket))
    return render(request, "ticket/ticket.html", context | {"selection": selection})


def _with_next_page(request: SignedIn, leaving: HttpResponse) -> HttpResponse:
    """Send the next ticket along, for a page that can show it without asking again."""
    url = urlsplit(leaving.get("HX-Redirect", ""))
    if "X-Takes-Next" not in request.headers or not url.path:
        return leaving
    if (match := resolve(url.path)).url_name != "ticket":
        return leaving
    try:
        page = _page(request, match.kwargs["ticket_id"], Selection.of(QueryDict(url.query)))
    except NotFound:  # It has just been moved away, but the command itself succeeded.
        return leaving
    page["X-Next"] = url.geturl()
    return page


@require_POST
@saves_text
def refresh(request: SignedIn, ticket_id: UUID) -> HttpResponse:
    """The screen as it is now, around what has been typed. `noted` takes the changes in."""
    ticket = read_ticket(actor=request.user, ticket_id=ticket_id)
    composer, seen = Composer(), Seen.now(ticket)
    if may_work_on(request.user, ticket):
        composer = Composer.read(request.POST)
        composer = with_first_values(ticket, composer, request.POST)
        if "own_text" in request.POST:
            composer = composer.as_own_text()
        if request.POST.get("noted") != str(ticket.version):
            seen = Seen.read(request.POST)
        composer = _save(request, ticket, composer)
    return _render(request, "ticket/updated.html", screen(request.user, ticket, composer, seen))


@require_POST
@saves_text
def check(request: SignedIn, ticket_id: UUID) -> HttpResponse:
    """Save the text, and answer with its findings and what the button would now do."""
    ticket = access_ticket(request.user, ticket_id, perm=Perm.WORK_TICKETS)
    composer = _save(request, ticket, Composer.read(request.POST))
    context = checked(request.user, ticket, composer, latest_run(ticket), None)
    context |= {"url": ticket_url(ticket_id), "composer": composer}
    return _render(request, "ticket/checked.html", context)


@require_POST
def pulse(request: SignedIn, ticket_id: UUID) -> HttpResponse:
    """Say that this page is still open, and hear who else is here and whether anything changed."""
    ticket = access_ticket(request.user, ticket_id)
    if "leaving" in request.POST:
        presence.leave(request.user, ticket_id)
        return HttpResponse(status=204)
    if may_work_on(request.user, ticket):
        presence.arrive(request.user, ticket, writing=request.POST.get("writing") == "true")
    others = presence.others(request.user, [ticket.pk])
    context = {"others": others, "stores": freshness(ticket)}
    response = render(request, "ticket/presence.html", context)
    if request.POST.get("stamp") != stamp_of(ticket):
        response["HX-Trigger"] = "ticket-changed"
    return response


@require_POST
@saves_text
def command(request: SignedIn, ticket_id: UUID, perform: Command) -> HttpResponse:
    """The typed text is saved before anything is tried, so no refusal can lose it."""
    user = request.user
    before = access_ticket(user, ticket_id, perm=Perm.WORK_TICKETS)
    composer, seen = _save(request, before, Composer.read(request.POST)), Seen.read(request.POST)
    try:
        result = perform(Call(request, before, composer, seen))
    except NotFound:
        raise
    except Refusal as refusal:
        return _refused(request, refusal, ticket_id, composer, seen)
    if isinstance(result, HttpResponse):
        return _with_next_page(request, result)
    ticket = read_ticket(actor=user, ticket_id=ticket_id)
    if result is not None:
        composer = typed.keep(user, ticket, result)
    if ticket.active_run_id != before.active_run_id:  # They asked for another draft themselves.
        composer = composer.without_draft()
    # A person's own change is no news to them, but someone else's still is.
    seen = Seen.now(ticket) if before.version == seen.version else seen
    return _render(request, "ticket/updated.html", screen(user, ticket, composer, seen))


@require_safe
def dialog(request: SignedIn, ticket_id: UUID, name: str) -> HttpResponse:
    ticket = access_ticket(request.user, ticket_id, perm=Perm.WORK_TICKETS)
    context = {"ticket": ticket, "url": ticket_url(ticket_id)} | DIALOGS[name](request, ticket)
    context["action_id"] = request.GET.get("action_id", "")
    return _render(request, f"ticket/dialogs/{name}.html", context)


@require_POST
def undo(request: SignedIn, ticket_id: UUID, action_id: UUID) -> HttpResponse:
    """Stop an approval and go back to its ticket, with the reply in the composer again."""
    action = withdraw_action(actor=request.user, ticket_id=ticket_id, action_id=action_id)
    reply = [action, *action.later][-1]
    composer = typed.load(request.user, action.ticket)
    if not composer.edited and reply.kind == reply.Kind.REPLY:
        typed.keep(request.user, action.ticket, composer.reusing(reply))
    return go_to(request, ticket_url(ticket_id) + Selection.of(request.GET).query)


@require_safe
def neighbour(request: SignedIn, ticket_id: UUID, step: int) -> HttpResponse:
    access_ticket(request.user, ticket_id)
    return redirect(Selection.of(request.GET).neighbour_url(request.user, ticket_id, step))


@require_safe
def attachment(request: SignedIn, ticket_id: UUID, attachment_id: UUID) -> FileResponse:
    return download_attachment(actor=request.user, ticket_id=ticket_id, attachment_id=attachment_id)


@require_safe
def photo(request: SignedIn, **ids: UUID) -> HttpResponse:
    return show_photo(actor=request.user, etag=request.headers.get("If-None-Match", ""), **ids)


def _refused(
    request: SignedIn, refusal: Refusal, ticket_id: UUID, composer: Composer, seen: Seen
) -> HttpResponse:
    ticket = read_ticket(actor=request.user, ticket_id=ticket_id)
    context = screen(request.user, ticket, composer, seen) | {"refusal": refusal}
    if isinstance(refusal, Conflict):
        # This answer shows what changed, so the next try is an informed one.
        context["seen"] = Seen.now(ticket)
    return _render(request, "ticket/updated.html", context, status=refusal.status)


def _save(request: SignedIn, ticket: Ticket, composer: Composer) -> Composer:
    """A save that was overtaken by the confirmation must not bring the sent text back."""
    if composer.unsaved_parts() and _already_approved(request, ticket, composer):
        return composer
    return typed.keep(request.user, ticket, composer)


def _already_approved(request: SignedIn, ticket: Ticket, composer: Composer) -> bool:
    seen = Seen.read(request.POST)
    if seen.version == ticket.version:
        return False
    own = ticket.actions.filter(approved_by=request.user, created_at__gte=seen.at)
    return own.filter(payload__body=composer.body.strip()).exists()


def _render(
    request: SignedIn, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    whole = "whole" in request.POST and context.get("entries")
    context = {"selection": Selection.of(request.GET), "whole": whole} | context
    return render(request, template, context, status=status)
