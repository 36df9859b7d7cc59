from core.tasks import task
from tickets import search


@task(queue="scheduler", every=5)
def merge_recent_terms() -> None:
    search.merge_recent_terms()
