"""Grading a case for the gate, and a supervisor's two answers to a regression."""

from dataclasses import asdict
from datetime import date
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, require, require_anywhere, teams_with
from accounts.models import User
from ai_runs.drafting.case import Setup
from ai_runs.drafting.pipeline import draft
from ai_runs.providers.scripted import ScriptedProvider
from audit.trail import denied, record, service
from core.errors import Conflict, Forbidden, Invalid
from core.inputs import clean_line, clean_text
from evals.access import access_result, access_run
from evals.baseline import Baseline
from evals.cases import Waiver
from evals.comparison import Verdict, change_between
from evals.drafting import Drafter, case_of, error_of, seen_in, shown_to_model
from evals.grading import grade
from evals.models import Change, GrantedWaiver, Result, Status
from evals.suite import Entry


def run_case(entry: Entry, setup: Setup, drafter: Drafter, repeats: int = 1) -> Result:
    """A case passes only if every repeat does. The first that failed is the one kept."""
    tries = [_once(entry, setup, drafter) for _each in range(1 if entry.case.script else repeats)]
    result = max(tries, key=lambda each: (bool(each.error), bool(each.misses)))
    result.unstable = len({each.passed for each in tries if not each.error}) > 1
    return result


def compare(result: Result, baseline: Baseline, waiver: Waiver | None) -> None:
    before = result.baseline_misses = baseline.cases.get(result.case_id)
    if not result.error:
        result.change = change_between(before, result.misses)
    elif before == []:
        result.change = Change.REGRESSED
    if result.case_id in baseline.unstable:
        result.unstable = True
        if result.change == Change.IMPROVED:
            result.change = Change.UNCHANGED
    if waiver and result.waivable:
        result.waiver = waiver.model_dump(mode="json")


def _once(entry: Entry, setup: Setup, drafter: Drafter) -> Result:
    case = entry.case
    given = case_of(case.ticket, entry.team_id, entry.asked_by)
    if case.script:
        outcome = draft(given, setup, provider=ScriptedProvider(case.script))
        error = "" if outcome.attempts else error_of(outcome)
    else:
        outcome = drafter.draft(given, setup)
        error = error_of(outcome)
    seen = seen_in(outcome, given)
    return Result(
        team_id=entry.team_id,
        ticket_id=entry.ticket_id,
        case_id=case.id,
        question=f"{case.ticket.subject}\n{case.ticket.body}",
        failure=case.failure,
        critical=case.critical,
        scripted=bool(case.script),
        seen=asdict(seen),
        misses=[] if error else grade(case, seen, shown_to_model(outcome)),
        error=error,
    )


@service
def accept_run(*, actor: User, run_id: UUID) -> int:
    """Make the run the baseline for the cases of the teams that the actor supervises."""
    run = access_run(actor, run_id)
    require_anywhere(actor, Perm.SUPERVISE)
    results = run.results.filter(team__in=teams_with(actor, Perm.SUPERVISE))
    if run.status != Status.FINISHED or not run.results.exists():
        raise Conflict("NOT_FINISHED", _("Only a finished run of the gate can be accepted."))
    verdict = Verdict(list(results))
    if not verdict.results:
        raise denied(Forbidden(), actor=actor, target=run, perm=Perm.SUPERVISE)
    if not verdict.acceptable:
        detail = _("A run with an error or a critical failure cannot become the baseline.")
        raise Conflict("CRITICAL_FAILURE", detail)
    count = results.update(accepted_at=timezone.now())
    record("evalrun.accepted", actor=actor, target=run, cases=count)
    return count


@service
def waive_regression(
    *, actor: User, run_id: UUID, case_id: str, owner: str, plan: str, expires: date
) -> Result:
    """The waiver covers this run, and later ones until it expires."""
    result = access_result(actor, access_run(actor, run_id), case_id)
    case_id = result.case_id
    require(actor, Perm.SUPERVISE, result.team_id)
    if not result.waivable:
        detail = _("Only a regression can be waived, and never an error or a critical case.")
        raise Conflict("NOT_WAIVABLE", detail)
    if expires < timezone.localdate():
        raise Invalid("INVALID_DATE", _("The expiry date has passed."), field="expires")
    owner = clean_line(owner, field="owner", limit=120)
    waiver = Waiver(
        case=case_id, owner=owner, plan=clean_text(plan, field="plan", limit=2000), expires=expires
    )
    granted = GrantedWaiver.objects.create(
        case_id=case_id,
        ticket_id=result.ticket_id,
        granted_by=actor,
        **waiver.model_dump(exclude={"case"}),
    )
    result.waiver = waiver.model_dump(mode="json")
    result.save(update_fields=["waiver"])
    data = {"team_id": result.team_id, "case": case_id, "expires": expires}
    record("waiver.granted", actor=actor, target=granted, **data)
    return result
