"""Who sees which runs. A row made from a real ticket is only for those who may read the ticket."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.access import Perm, teams_with
from accounts.models import Team, User
from audit.trail import denied
from core.errors import Forbidden, NotFound
from core.inputs import clean_line
from evals.models import EvalRun, LearnedCase, Replayed, Result
from knowledge.access import visible_documents

READERS = (Perm.VIEW_REPORTS, Perm.EDIT_KNOWLEDGE)
STARTERS = (Perm.SUPERVISE, Perm.EDIT_KNOWLEDGE)


def teams_for(user: User, perms: tuple[Perm, ...]) -> list[int]:
    """Refuses someone who holds none of `perms` anywhere."""
    if not any(perm in user.grants for perm in perms):
        raise denied(Forbidden(), actor=user, perm=perms[0])
    return sorted({team_id for perm in perms for team_id in teams_with(user, perm)})


def visible_runs(user: User) -> QuerySet[EvalRun]:
    readable = Q(candidate=None) | Q(candidate__document__in=visible_documents(user))
    return EvalRun.objects.filter(readable, team_ids__overlap=teams_for(user, READERS))


def access_run(user: User, run_id: UUID) -> EvalRun:
    runs = visible_runs(user).select_related("requested_by", "candidate__document")
    run = runs.filter(pk=run_id).first()
    if run is None:
        raise denied(NotFound(), actor=user)
    return run


def visible_results(user: User) -> QuerySet[Result]:
    return Result.objects.filter(_rows_of(user))


def results_of(user: User, run: EvalRun) -> list[Result]:
    return list(visible_results(user).filter(run=run).order_by("case_id"))


def access_result(user: User, run: EvalRun, case_id: str) -> Result:
    case_id = clean_line(case_id, field="case", limit=80)
    result = visible_results(user).filter(run=run, case_id=case_id).first()
    if result is None:
        raise NotFound
    return result


def replayed_in(user: User, run: EvalRun) -> list[Replayed]:
    return list(run.replayed.filter(_rows_of(user)).order_by("case_id"))


def visible_learned(user: User) -> QuerySet[LearnedCase]:
    return LearnedCase.objects.filter(ticket__team__in=teams_for(user, (Perm.VIEW_REPORTS,)))


def visible_conditions(user: User, *tables: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Without the names of documents and teams that the user does not know of."""
    teams = Team.objects.filter(pk__in=teams_for(user, READERS)).values_list("slug", flat=True)
    known = {f"policy:{slug}" for slug in visible_documents(user).values_list("slug", flat=True)}
    known |= {f"{topic}:{slug}" for slug in teams for topic in ("rules", "pinned")}
    private = ("policy:", "rules:", "pinned:")
    return [
        {name: table[name] for name in table if name in known or not name.startswith(private)}
        for table in tables
    ]


def _rows_of(user: User) -> Q:
    own_ticket = Q(ticket__team__in=teams_with(user, Perm.VIEW_TICKETS))
    return Q(team__in=teams_for(user, READERS)) & (Q(ticket=None) | own_ticket)
