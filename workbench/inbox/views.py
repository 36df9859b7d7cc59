from typing import Any
from urllib.parse import urlencode
from zlib import crc32

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext, pgettext_lazy
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Perm, teams_with
from accounts.models import Team
from desk.saved_views import may_delete, views_of
from desk.working import assign_tickets
from tickets.choices import Category, Priority, RiskLevel
from tickets.inbox import COUNT_LIMIT, Inbox
from tickets.tags import tags_in_use
from workbench.inbox.rows import render_rows
from workbench.inbox.selection import Selection
from workbench.links import route
from workbench.pages import SignedIn, go_to, read_id
from workbench.people import chosen_assignee, names_of, workers_in

TABS = {
    "queue": _("Queue"),
    "review": _("To review"),
    "mine": _("Mine"),
    "unassigned": _("Unassigned"),
    "waiting": pgettext_lazy("inbox tab", "Waiting"),
    "escalated": _("Escalated"),
    "tasks": _("To do by hand"),
    "open": _("All open"),
    "done": _("Done"),
}


@require_safe
def inbox(request: SignedIn) -> HttpResponse:
    return render(request, "inbox/inbox.html", _listing(request))


@require_safe
def inbox_list(request: SignedIn) -> HttpResponse:
    """The tabs and rows alone, for typing in the search box and for live updates."""
    listing = _listing(request)
    if "shown" not in request.GET:
        response = render(request, "inbox/list.html", listing)
        response["HX-Replace-Url"] = listing["selection"].url
        return response
    if request.GET["shown"] == listing["digest"]:
        return HttpResponse(status=204)
    return render(request, "inbox/list.html", listing)


@require_safe
def inbox_filters(request: SignedIn) -> HttpResponse:
    """Fetched when the filter menu opens, so that the inbox itself doesn't pay for the lists."""
    team_ids = teams_with(request.user, Perm.VIEW_TICKETS)
    tags = {*tags_in_use(request.user), request.GET.get("tag", "")} - {""}
    choices = [
        ("priority", _("Priority"), Priority.choices),
        ("risk_level", _("Risk"), RiskLevel.choices),
        ("due", _("Deadline"), [("overdue", _("Overdue"))]),
        ("category", _("Category"), Category.choices),
        ("tag", _("Tag"), [(tag, tag) for tag in sorted(tags)]),
        ("assignee", _("Assignee"), [(str(each.pk), each) for each in workers_in(team_ids)]),
        ("team", _("Team"), Team.objects.filter(pk__in=team_ids).values_list("slug", "name")),
    ]
    fields = [(name, label, options, request.GET.get(name)) for name, label, options in choices]
    return render(request, "inbox/filters.html", {"fields": fields})


@require_safe
def inbox_assignees(request: SignedIn) -> HttpResponse:
    workers = workers_in(teams_with(request.user, Perm.WORK_TICKETS))
    return render(request, "inbox/assignees.html", {"workers": workers})


@require_POST
def assign_selected(request: SignedIn) -> HttpResponse:
    ticket_ids = [read_id(value, field="tickets") for value in request.POST.getlist("tickets")]
    assignee = chosen_assignee(request.user, request.POST.get("assign_to", ""))
    count = assign_tickets(actor=request.user, ticket_ids=ticket_ids, assignee=assignee)
    messages.success(request, ngettext("%d ticket updated.", "%d tickets updated.", count) % count)
    return go_to(request, Selection.of(request.POST).url)


def _listing(request: SignedIn) -> dict[str, Any]:
    selection = Selection.of(request.GET)
    tickets, cursor = Inbox(request.user), selection.cursor
    page = tickets.page(selection.searched_view, selection.filters, cursor=cursor)
    searching = "q" in selection.filters
    counts = {} if searching else tickets.counts()
    selectable = bool(teams_with(request.user, Perm.WORK_TICKETS))
    rows = render_rows(
        page.rows,
        names=names_of(row["assignee_id"] for row in page.rows),
        view=selection.searched_view,
        query=selection.query,
        selectable=selectable,
    )
    params = {"view": selection.view, **selection.filters}
    saved = [(each, Selection(each.view, each.filters)) for each in views_of(request.user)]
    shown = Selection(selection.searched_view, selection.filters)
    current = next((each for each, chosen in saved if chosen == shown), None)
    digest = str(crc32(f"{counts}{rows}".encode()))
    return {
        "selection": selection,
        "searching": searching,
        "narrowed": {name: value for name, value in selection.filters.items() if name != "q"},
        "tabs": [
            *(_tab(selection, view, count, plain=bool(current)) for view, count in counts.items()),
            *((chosen.url, each.name, "", each == current) for each, chosen in saved),
        ],
        "saved": current,
        "may_delete": current and may_delete(request.user, current),
        "rows": rows,
        "selectable": selectable,
        "can_file": Perm.FILE_TICKETS in request.user.grants,
        "cursor": cursor,
        "digest": digest,
        "poll_query": urlencode(params | {"cursor": cursor, "shown": digest}),
        "next_query": page.next_cursor and urlencode(params | {"cursor": page.next_cursor}),
        "inbox_url": route("inbox"),
    }


def _tab(
    selection: Selection, view: str, count: int, *, plain: bool
) -> tuple[str, object, str, bool]:
    """Filters stay on from tab to tab, unless they are a saved view's."""
    shown = f"{COUNT_LIMIT - 1}+" if count >= COUNT_LIMIT else str(count)
    url = Selection(view, {} if plain else selection.filters).url
    return url, TABS[view], shown, view == selection.view and not plain
