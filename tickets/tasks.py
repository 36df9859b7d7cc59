from audit.trail import audited
from core.tasks import task
from tickets import search
from tickets.actions import abandon, lock_action
from tickets.authority import objection
from tickets.models import Action
from tickets.states import ActionStatus


@task(queue="scheduler", every=5)
def merge_recent_terms() -> None:
    search.merge_recent_terms()


@task(queue="scheduler")
def recheck_approvals(user_id: int) -> None:
    """Cancel what someone approved but no longer could. The executor would refuse it anyway."""
    pending = Action.objects.filter(status=ActionStatus.PENDING, approved_by_id=user_id)
    for action_id in pending.values_list("pk", flat=True):
        with audited():
            action = lock_action(action_id)
            approver = action.approved_by
            if action.status == ActionStatus.PENDING and approver and objection(approver, action):
                abandon(action, "AUTHORITY_LOST")
