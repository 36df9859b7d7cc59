from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import Team
from knowledge import editing, gaps
from knowledge.retrieval import Passage
from workbench.knowledge.display import render_markdown
from workbench.pages import SignedIn, require_form

# The scores that mean something to an editor, each from 0 to about 1. The rest are folded away.
SIGNALS = {"vector": _("Meaning"), "bm25": _("Shared words"), "entity": _("Model or error code")}


@require_form
def try_question(request: SignedIn) -> HttpResponse:
    """Questions are posted, because they may quote a customer and addresses end up in logs."""
    require_anywhere(request.user, Perm.VIEW_KNOWLEDGE)
    asked = {name: request.POST.get(name, "") for name in ("question", "team", "product", "region")}
    teams = Team.objects.filter(pk__in=teams_with(request.user, Perm.VIEW_KNOWLEDGE))
    teams = teams.order_by("pk")
    asked["team"] = asked["team"] or next((team.slug for team in teams), "")
    upcoming = "upcoming" in request.POST
    context = {**asked, "teams": teams, "upcoming": upcoming}
    if request.method == "POST":
        found = editing.try_question(actor=request.user, upcoming=upcoming, **asked)
        context["found"] = found
        context["hits"] = list(map(_hit, found.passages or found.near_misses))
    template = "_found" if "HX-Request" in request.headers else "try"
    return render(request, f"knowledge/{template}.html", context)


@require_safe
def gap_list(request: SignedIn) -> HttpResponse:
    may_edit = Perm.EDIT_KNOWLEDGE in request.user.grants
    require_anywhere(request.user, Perm.EDIT_KNOWLEDGE if may_edit else Perm.VIEW_REPORTS)
    groups = [
        (group, list(dict.fromkeys(gap.question for gap in group.examples)))
        for group in gaps.gap_groups(request.user)
    ]
    return render(request, "knowledge/gaps.html", {"groups": groups, "may_edit": may_edit})


@require_POST
def dismiss_gap(request: SignedIn, topic: UUID) -> HttpResponse:
    gaps.dismiss_gaps(actor=request.user, topic=topic)
    messages.success(request, _("Dismissed. It comes back if someone asks again."))
    return redirect("gaps")


def _hit(passage: Passage) -> dict[str, object]:
    return {
        "passage": passage,
        "html": render_markdown(passage.text),
        "signals": [(label, passage.scores.get(name, 0)) for name, label in SIGNALS.items()],
    }
