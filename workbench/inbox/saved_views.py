from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import Team
from desk import saved_views
from workbench.inbox.selection import Selection
from workbench.links import route
from workbench.pages import SignedIn, go_to, require_form, whole_number


@require_form
def saved_view(request: SignedIn) -> HttpResponse:
    """The dialog that saves the present list, and what it and the Delete button post to."""
    user, given = request.user, request.POST
    require_anywhere(user, Perm.WORK_TICKETS)
    if request.method != "POST":
        teams = Team.objects.filter(pk__in=teams_with(user, Perm.SUPERVISE))
        return render(request, "inbox/save_view.html", {"teams": teams})
    if "delete" in given:
        saved_views.delete_view(actor=user, view_id=whole_number(given["delete"], field="delete"))
        messages.success(request, _("View deleted."))
        return go_to(request, route("inbox"))
    selection = Selection.of(given)
    saved_views.save_view(
        actor=user,
        name=given.get("name", ""),
        view=selection.searched_view,
        filters=selection.filters,
        team=given.get("shared_with", ""),
    )
    messages.success(request, _("View saved."))
    return go_to(request, Selection(selection.searched_view, selection.filters).url)
