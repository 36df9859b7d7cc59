"""The inbox's commands on the ticked rows."""

from datetime import datetime
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Perm, require_anywhere
from accounts.models import Team
from core.errors import Invalid
from desk.bulk import Skipped, change_tickets
from tickets.access import visible_tickets
from workbench.inbox.selection import Selection
from workbench.pages import SignedIn, go_to, read_id, whole_number


@require_POST
def change_selected(request: SignedIn) -> HttpResponse:
    user, given = request.user, request.POST
    result = change_tickets(
        actor=user,
        command=given.get("command", ""),
        versions=dict(map(_id_and_version, given.getlist("seen"))),
        tags=given.getlist("tags"),
        team=given.get("to_team", ""),
        until=_time(given.get("until", "")),
    )
    count = len(result.done)
    if not result.skipped:
        done = ngettext("%d ticket updated.", "%d tickets updated.", count)
        messages.success(request, done % count)
        return go_to(request, Selection.of(given).url)
    tickets = visible_tickets(user).in_bulk([each.id for each in result.skipped])
    skipped = [(tickets.get(each.id), _why(each)) for each in result.skipped]
    return render(request, "tidying/bulk_result.html", {"done": count, "skipped": skipped})


@require_safe
def teams(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.WORK_TICKETS)
    return render(request, "tidying/teams.html", {"teams": Team.objects.all()})


def _id_and_version(seen: str) -> tuple[UUID, int]:
    ticket_id, _colon, version = seen.partition(":")
    return read_id(ticket_id, field="tickets"), whole_number(version, field="tickets")


def _time(sent: str) -> datetime | None:
    """The page sends it with its offset."""
    try:
        return datetime.fromisoformat(sent).astimezone() if sent else None
    except (ValueError, OverflowError):
        raise Invalid("INVALID_TIME", _("Choose a time."), field="until") from None


def _why(skipped: Skipped) -> str:
    plainer = {
        "STALE_VERSION": _("It changed after you selected it."),
        "NOT_FOUND": _("This ticket is no longer open to you."),
    }
    return plainer.get(skipped.code, skipped.detail)
