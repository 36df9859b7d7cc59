from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from workbench.navigation import entries_for
from workbench.pages import SignedIn


@require_safe
def home(request: SignedIn) -> HttpResponse:
    """Each role starts on the first page that it may open."""
    entries = entries_for(request.user)
    return redirect(entries[0].url_name) if entries else render(request, "workbench/no_team.html")
