import threading

from core.tasks import task
from knowledge import lifecycle

_indexing = threading.Lock()


@task(queue="ai", every=15)
def index_waiting() -> None:
    """One thread a process indexes, leaving the others, and a share of the model, to drafts."""
    from knowledge.indexing import index_versions

    if _indexing.acquire(blocking=False):
        try:
            index_versions()
        finally:
            _indexing.release()


@task(queue="scheduler", every=5)
def follow_schedule() -> None:
    lifecycle.follow_schedule()
