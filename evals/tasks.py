from core.tasks import task, wake
from evals.models import EvalRun, Status
from evals.runner import fail_abandoned, perform_queued


@task(queue="ai")
def perform_run(run_id: str) -> None:
    perform_queued(run_id)


@task(queue="scheduler", every=60)
def sweep_eval_runs() -> None:
    fail_abandoned()
    for run_id in EvalRun.objects.filter(status=Status.QUEUED).values_list("pk", flat=True):
        wake("evals.perform_run", str(run_id))
