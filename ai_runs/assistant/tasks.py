from datetime import timedelta

from django.utils import timezone

from ai_runs.assistant import worker
from ai_runs.assistant.models import Turn, TurnStatus
from core import leases
from core.tasks import task, wake

SWEEP_SECONDS = 5
SWEEP_ROWS = 200


@task(queue="ai_now")
def answer_turn(turn_id: str) -> None:
    worker.answer_turn(turn_id)


@task(queue="scheduler", every=SWEEP_SECONDS)
def sweep_turns() -> None:
    """End the turns of dead workers, and wake those whose message was lost."""
    ids = Turn.objects.values_list("pk", flat=True)
    for turn_id in ids.filter(leases.expired(), status=TurnStatus.RUNNING)[:SWEEP_ROWS]:
        worker.give_up(turn_id)
    overdue = timezone.now() - timedelta(seconds=SWEEP_SECONDS)
    for turn_id in ids.filter(status=TurnStatus.QUEUED, due_at__lte=overdue)[:SWEEP_ROWS]:
        wake("ai_runs.answer_turn", str(turn_id))
