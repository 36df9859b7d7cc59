"""Imports run in the delivery role, which alone can open a helpdesk's secret."""

from core.tasks import task, wake
from intake.history.models import Import


@task(queue="delivery")
def run_import(import_id: str) -> None:
    from intake.history import worker

    worker.run_import(import_id)


@task(queue="delivery", every=15)
def sweep_imports() -> None:
    if not Import.objects.exclude(file="", secret="").exists():
        return  # before the imports below, which an idle worker can spare its memory
    from intake.history import jobs, worker

    jobs.discard_dry_runs()
    for job in worker.next_import():
        wake("intake.run_import", str(job.pk))
