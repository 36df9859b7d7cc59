"""Drafts and approvals whose ground has gone. Confirming or sending would refuse them anyway."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import F, Func, QuerySet

from ai_runs.models import AIRun, RunStatus
from audit.trail import audited, service
from desk import actions
from desk.authority import approval_error
from desk.runs import lock_run, replace_for_lost_source
from knowledge.availability import withdrawn_versions
from tickets.models import Action
from tickets.states import ActionStatus


def retire_withdrawn_sources() -> None:
    """Retire the waiting drafts and pending sends that cite a version no longer in force."""
    for run_id in _citing_withdrawn(AIRun.objects.filter(status=RunStatus.WAIT_CONFIRM)):
        with audited():
            run = lock_run(run_id)
            if run.current_status == RunStatus.WAIT_CONFIRM:
                replace_for_lost_source(run)
    for action_id in _citing_withdrawn(Action.objects.filter(status=ActionStatus.PENDING)):
        _recheck(action_id)


def _citing_withdrawn(rows: QuerySet[AIRun] | QuerySet[Action]) -> Iterator[UUID]:
    team = "team_id" if rows.model is AIRun else "ticket__team_id"
    cited: dict[int, list[int]] = {}
    pairs = rows.order_by().values_list(team, Func(F("source_ids"), function="unnest"))
    for team_id, version_id in pairs.distinct():
        cited.setdefault(team_id, []).append(version_id)
    for team_id, version_ids in cited.items():
        if gone := withdrawn_versions(version_ids, team_id=team_id):
            stale = rows.filter(**{team: team_id}, source_ids__overlap=list(gone))
            yield from stale.order_by("pk").values_list("pk", flat=True)


def cancel_without_authority() -> None:
    pending = Action.objects.filter(status=ActionStatus.PENDING, approved_by__isnull=False)
    for seen in pending.select_related("approved_by", "ticket"):
        if seen.approver and approval_error(seen.approver, seen):
            _recheck(seen.pk)


def cancel_automatic_replies() -> None:
    """Those that are still waiting, where auto-send has been turned off."""
    waiting = Action.objects.filter(status=ActionStatus.PENDING, approved_by=None, retried_by=None)
    for action_id in waiting.values_list("pk", flat=True):
        _recheck(action_id)


@service
def _recheck(action_id: UUID) -> None:
    action = actions.lock_action(action_id)
    if action.status == ActionStatus.PENDING:
        actions.still_holds(action)
