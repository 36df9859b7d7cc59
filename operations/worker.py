"""A worker process: a Celery worker for each of its role's queues, and their periodic tasks."""

import os
import signal
import threading
from typing import Any

from celery.worker import state
from celery.worker.consumer import Consumer
from django.conf import settings

from ai_runs.providers import intents
from core.tasks import QueueName, Task, all_tasks, celery_app, publisher, stopping
from knowledge import retrieval
from operations.heartbeats import BEAT_SECONDS, beat


def threads_by_queue(role: str) -> dict[QueueName, int]:
    roles: dict[str, dict[QueueName, int]] = {
        "ai": {"ai": settings.AI_THREADS, "ai_now": 8},
        "delivery": {"delivery": 8},
        "scheduler": {"scheduler": 2},
    }
    return roles[role]


class ThreadSafeConsumer(Consumer):
    """Pool threads acknowledge messages themselves, and an AMQP socket takes one at a time."""

    _acknowledging = threading.Lock()

    def call_soon_ack(self, *args: Any, **kwargs: Any) -> Any:
        with self._acknowledging:
            return super().call_soon_ack(*args, **kwargs)


def work(role: str) -> None:
    """Run until SIGTERM, then finish the tasks in hand."""
    queues = threads_by_queue(role)
    # One process holds the models, and each queue has its own threads, so that a backlog in one
    # delays nothing in another.
    threads = [threading.Thread(target=consumer(*each).start) for each in queues.items()]
    # Periodic tasks run here and not through the broker: they are what recovers from its faults.
    periodic = [each for each in all_tasks().values() if each.every and each.queue in queues]
    periodic.append(Task("heartbeat", lambda: beat(role), "scheduler", BEAT_SECONDS))
    threads += [threading.Thread(target=repeat, args=(each, stopping)) for each in periodic]

    asked: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, frame: asked.append(number))
    for thread in threads:
        thread.start()
    if role == "ai":
        threading.Thread(target=Task("warm_up", warm_up, "ai", None).run, daemon=True).start()
    while not asked and all(thread.is_alive() for thread in threads):
        stopping.wait(0.1)

    stopping.set()
    state.should_stop = 0
    for thread in threads:
        thread.join()
    publisher.flush()
    # Not a normal exit, which would wait for a model that is still loading.
    os._exit(0 if asked else 1)


def consumer(queue: QueueName, threads: int) -> Any:
    app = celery_app()
    app.set_default()
    return app.WorkController(
        hostname=f"{queue}-{os.getpid()}@%h",
        queues=[queue],
        pool_cls="threads",
        concurrency=threads,
        consumer_cls=ThreadSafeConsumer,
        use_eventloop=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )


def repeat(task: Task, stopping: threading.Event) -> None:
    while not stopping.is_set():
        task.run()
        stopping.wait(task.every)


def warm_up() -> None:
    retrieval.warm_up()
    intents.warm_up()
