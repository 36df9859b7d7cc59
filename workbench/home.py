from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from workbench.navigation import entries_for
from workbench.oversight.checklist import steps
from workbench.pages import SignedIn


@require_safe
def home(request: SignedIn) -> HttpResponse:
    """Each role starts on the first page that it may open."""
    if request.user.is_superuser and not all(step.done for step in steps()[:2]):
        return redirect("checklist")
    entries = entries_for(request.user)
    return redirect(entries[0].url_name) if entries else render(request, "workbench/no_team.html")
