"""The page on which a customer rates a reply, and the dashboard's switch for it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from accounts.access import Perm, access_team, can, teams_with
from accounts.models import Team
from core.errors import Conflict, Invalid, NotFound
from delivery import ratings
from delivery.models import Rating
from workbench.pages import SignedIn, require_form

MAX_BAD_SHOWN = 5


@login_not_required
@csrf_exempt  # The link is the only credential, and no cookie adds to it.
@never_cache
@require_form
def rate(request: HttpRequest, token: str) -> HttpResponse:
    """Mail scanners open links, and some run scripts, so only pressing a button rates."""
    chosen, status = "", 200
    try:
        rating = ratings.rating_for(token)
        if request.method == "POST":
            chosen = ratings.rate(token=token, score=request.POST.get("score", "")).score
    except NotFound:
        return _page(translation.get_language(), 404)
    except Invalid:
        status = 400
    return _page(rating.language, status, scores=Rating.Score.choices, chosen=chosen)


def _page(language: str | None, status: int, **context: object) -> HttpResponse:
    with translation.override(language):
        page = render_to_string("oversight/rate.html", context)
    headers = {"Content-Language": language, "X-Robots-Tag": "noindex"}
    return HttpResponse(page, status=status, headers=headers)


@require_form
def switch(request: SignedIn) -> HttpResponse:
    user = request.user
    if request.method == "POST":
        team = access_team(user, Perm.SUPERVISE, request.POST.get("team", ""))
        try:
            ratings.set_ratings(actor=user, team_id=team.pk, enabled="enable" in request.POST)
        except Conflict as refusal:
            messages.error(request, refusal.detail)
        return redirect("dashboard")
    bad = ratings.ratings_for(user, scores=[Rating.Score.BAD])
    own = Team.objects.filter(pk__in=teams_with(user, Perm.VIEW_REPORTS))
    teams = {team.pk: team for team in own if request.GET.get("team", "") in ("", team.slug)}
    rated = ratings.rated_teams(teams)
    context = {
        "teams": [(team, pk in rated, can(user, Perm.SUPERVISE, pk)) for pk, team in teams.items()],
        "bad": bad.filter(reply__ticket__team_id__in=teams)[:MAX_BAD_SHOWN],
        "unreachable": rated and not ratings.customers_can_reach_us(),
    }
    return render(request, "oversight/_ratings.html", context)
