"""Background tasks. The database row is the truth, and a message only wakes a worker.

So a wake-up may be lost or doubled: tasks claim their row, and periodic sweeps find the rest.
"""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from queue import Full, Queue
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from django.db import connections, transaction
from django.utils.module_loading import autodiscover_modules

if TYPE_CHECKING:
    from celery import Celery

logger = logging.getLogger(__name__)

HEAD_START_SECONDS = 0.005
MAX_WAITING = 10_000

# "ai_now" has threads of its own, for work that a person is waiting on.
QueueName = Literal["ai", "ai_now", "delivery", "scheduler"]
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Task:
    name: str
    function: Callable[..., Any]
    queue: QueueName
    every: float | None

    def run(self, *args: Any) -> None:
        """Run in a worker's thread, which must outlive any failure and keep no connection."""
        try:
            self.function(*args)
        except Exception:
            logger.exception("Task %s failed", self.name)
        finally:
            connections.close_all()


@dataclass(frozen=True)
class WakeUp:
    name: str
    args: tuple[Any, ...] = ()
    queue: QueueName | None = None
    after: float | None = None


_tasks: dict[str, Task] = {}
# Set when this worker is asked to stop, so that a long task can hand its work back.
stopping = threading.Event()
_waking = ContextVar("waking", default=True)


def task(*, queue: QueueName, every: float | None = None) -> Callable[[Function], Function]:
    """Name a function in APP/tasks.py "APP.function", and run it `every` so many seconds."""

    def register(function: Function) -> Function:
        name = f"{function.__module__.partition('.')[0]}.{function.__name__}"
        _tasks[name] = Task(name, function, queue, every)
        return function

    return register


def all_tasks() -> dict[str, Task]:
    autodiscover_modules("tasks")
    return _tasks


def wake(name: str, *args: Any, queue: QueueName | None = None, after: float | None = None) -> None:
    """Ask for a task once this transaction commits. Never blocks and never raises."""
    if _waking.get():
        transaction.on_commit(partial(publisher.submit, WakeUp(name, args, queue, after)))


@contextmanager
def without_waking() -> Iterator[None]:
    """For callers that do the work themselves, or whose rows no worker can see."""
    token = _waking.set(False)
    try:
        yield
    finally:
        _waking.reset(token)


def celery_app() -> "Celery":
    from celery import Celery

    # Celery's Django fix-up puts the working folder first on the import path. `Task.run` does
    # the one thing that is needed of it.
    app = Celery("signoff", fixups=[], set_as_current=False)
    app.config_from_object("django.conf:settings", namespace="CELERY")
    for each in all_tasks().values():
        app.task(name=each.name, queue=each.queue, shared=False)(_as_function(each))
    return app


def _as_function(task: Task) -> Callable[..., None]:
    def run(*args: Any) -> None:
        task.run(*args)

    return run


class Publisher:
    """Talks to the broker from a thread of its own, so a dead broker delays no request."""

    def __init__(self) -> None:
        self._waiting: Queue[WakeUp] = Queue(maxsize=MAX_WAITING)
        self._started = threading.Lock()

    def submit(self, wake_up: WakeUp) -> None:
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._run, name="publisher", daemon=True).start()
            atexit.register(self.flush)
        try:
            self._waiting.put_nowait(wake_up)
        except Full:
            logger.warning("Too many wake-ups are waiting; %s is left to the sweep", wake_up.name)

    def flush(self, seconds: float = 2) -> None:
        """Give a command that is about to exit a moment to publish what it asked for."""
        with self._waiting.all_tasks_done:
            self._waiting.all_tasks_done.wait_for(
                lambda: not self._waiting.unfinished_tasks, seconds
            )

    def _run(self) -> None:
        app = celery_app()
        while True:
            idle, wake_up = self._waiting.empty(), self._waiting.get()
            if idle:
                # Let the request that asked finish first, or the two would share the interpreter.
                time.sleep(HEAD_START_SECONDS)
            try:
                app.send_task(
                    wake_up.name,
                    wake_up.args,
                    queue=wake_up.queue or _tasks[wake_up.name].queue,
                    countdown=wake_up.after,
                )
            except Exception as error:
                logger.warning("Could not wake %s: %s", wake_up.name, type(error).__name__)
            finally:
                self._waiting.task_done()


publisher = Publisher()
