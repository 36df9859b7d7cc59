from audit.published import publish
from audit.seals import seal_events
from core.tasks import task


@task(queue="scheduler", every=2)
def seal() -> None:
    publish(seal_events())
