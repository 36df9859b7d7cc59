from core.tasks import task
from workbench import presence


@task(queue="scheduler", every=600)
def sweep_presence() -> None:
    presence.forget_the_gone()
