"""Performs a run, in a worker or in a command."""

import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from ai_runs.routing import setup_for
from audit.trail import audited, move, service
from core.errors import Conflict, Refusal
from core.leases import expired
from core.reasons import Wording
from evals import gate, replay
from evals.baseline import current_baseline
from evals.conditions import current_conditions
from evals.drafting import JOBS, Drafter, in_parallel
from evals.models import EvalRun, Kind, Rehearsed, Replayed, Result, Status
from evals.planning import Plan, entries_of, save_run, ticket_teams
from evals.rehearsal.past import sample_of
from evals.rehearsal.rehearsing import rehearse_all
from evals.suite import Entry, default_folder, waivers_in_force
from knowledge.models import Status as VersionStatus
from tickets.access import lock_ticket

logger = logging.getLogger(__name__)
INTERRUPTED = Wording("EVAL_INTERRUPTED", gettext_noop("The run was interrupted."))

# Renewed after each case.
LEASE_SECONDS = 900
# In a worker, a run shares the processor with real tickets.
WORKER_JOBS = 2

Progress = Callable[[int], object]


def perform_now(
    plan: Plan, folder: Path | None, *, jobs: int = JOBS, progress: Progress = lambda done: None
) -> EvalRun:
    with audited():
        save_run(plan)
        move(plan.run, Status.RUNNING, **plan.run.lease(LEASE_SECONDS))
    try:
        _perform(plan.run, plan.entries, folder, jobs, progress)
    except BaseException as error:
        _fail(plan.run, error)
        raise
    return plan.run


def perform_queued(run_id: UUID | str) -> None:
    run = _claim(run_id)
    if run is None:
        return
    try:
        folder = default_folder()
        _perform(run, entries_of(run, folder), folder, WORKER_JOBS, lambda done: None)
    except Exception as error:
        if not isinstance(error, Refusal):
            logger.exception("Eval run %s broke off", run.pk)
        _fail(run, error)


def fail_abandoned() -> None:
    for run in EvalRun.objects.filter(expired(), status=Status.RUNNING):
        _fail(run)


@service
def _claim(run_id: UUID | str) -> EvalRun | None:
    run = EvalRun.objects.select_for_update().filter(pk=run_id, status=Status.QUEUED).first()
    if run:
        move(run, Status.RUNNING, **run.lease(LEASE_SECONDS))
    return run


@service
def _fail(run: EvalRun, error: BaseException | None = None) -> None:
    detail = error.detail if isinstance(error, Refusal) else INTERRUPTED()
    if EvalRun.objects.select_for_update().filter(pk=run.pk, status=Status.RUNNING).first():
        move(run, Status.FAILED, error=detail, lease_until=None, finished_at=timezone.now())


def _perform(
    run: EvalRun, entries: Sequence[Entry], folder: Path | None, jobs: int, progress: Progress
) -> None:
    run.write(conditions=current_conditions(run))
    drafter = Drafter()
    rows: Iterator[Result | Replayed | Rehearsed]
    if run.kind == Kind.GATE:
        rows = _graded(run, entries, folder, drafter, jobs)
    elif run.kind == Kind.REHEARSAL:
        rows = rehearse_all(sample_of(ticket_teams(run), run.total), run, drafter, jobs)
    else:
        rows = _replayed(run, entries, drafter, jobs)
    for row in rows:
        row.run = run
        with transaction.atomic():
            # Its customer may have been erased while it was being drafted.
            if not (row.ticket_id and lock_ticket(row.ticket_id).erased_at):
                row.save(force_insert=True)
            until = timezone.now() + timedelta(seconds=LEASE_SECONDS)
            run.write(done=run.done + 1, cost=drafter.cost, lease_until=until)
        progress(1)
    with audited():
        move(run, Status.FINISHED, total=run.done, lease_until=None, finished_at=timezone.now())


def _graded(
    run: EvalRun, entries: Sequence[Entry], folder: Path | None, drafter: Drafter, jobs: int
) -> Iterator[Result]:
    baseline, waivers = current_baseline(folder), waivers_in_force(folder)
    run.write(baseline_conditions=baseline.conditions)
    setups = {team_id: run.tried_on(setup_for(team_id)) for team_id in run.team_ids}

    def grade(entry: Entry) -> Result:
        result = gate.run_case(entry, setups[entry.team_id], drafter, run.repeats)
        gate.compare(result, baseline, waivers.get(result.case_id))
        return result

    return in_parallel(grade, entries, jobs)


def _replayed(
    run: EvalRun, entries: Sequence[Entry], drafter: Drafter, jobs: int
) -> Iterator[Replayed]:
    _check_candidate(run)
    own = {team_id: setup_for(team_id) for team_id in run.team_ids}
    sent = replay.recently_sent(ticket_teams(run), run.recent_tickets)
    questions = [*map(replay.from_case, entries), *map(replay.from_confirmation, sent)]
    yield from in_parallel(
        lambda question: replay.replay(question, run, own[question.team_id], drafter),
        questions,
        jobs,
    )
    _check_candidate(run)


def _check_candidate(run: EvalRun) -> None:
    """Otherwise both sides would be the same, and the replay would report no change."""
    ready = EvalRun.objects.filter(pk=run.pk, candidate__status=VersionStatus.READY)
    if run.candidate_id and not ready.exists():
        raise Conflict("NOT_A_CANDIDATE", _("The version went live or was disabled meanwhile."))
