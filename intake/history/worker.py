"""Carrying out a queued import, in the delivery role. After a crash it reads its source again."""

import logging
import shutil
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import InterfaceError, OperationalError
from django.db.models import Q, QuerySet

from audit.trail import audited, move
from core import leases
from core.errors import Conflict, Refusal
from core.tasks import stopping
from intake.history import sources
from intake.history.helpdesk import Helpdesk
from intake.history.importing import import_history
from intake.history.jobs import let_go
from intake.history.models import Import
from intake.history.summary import ADDED
from integrations.problems import Problem, Trouble
from integrations.vault import unseal

logger = logging.getLogger(__name__)

LEASE_SECONDS = 180
RENEW_SECONDS = 5
MAX_ATTEMPTS = 20
MAX_PROBLEMS_KEPT = 100


class _Stopping(Exception):
    """The process is shutting down."""


def next_import() -> QuerySet[Import]:
    """One at a time, which leaves the role's other threads to replies."""
    running = Import.objects.filter(status=Import.Status.RUNNING)
    if running.exclude(leases.expired()).exists():
        return Import.objects.none()
    waiting = Q(status=Import.Status.QUEUED) | Q(status=Import.Status.RUNNING)
    return Import.objects.filter(waiting).order_by("pk")[:1]


def run_import(import_id: str) -> None:
    job = next((each for each in next_import() if str(each.pk) == import_id), None)
    # A conflict means that it was cancelled, or that another worker has it.
    with suppress(Conflict):
        if job:
            _claim(job)
            _attempt(job)


def _claim(job: Import) -> None:
    with audited():
        if job.status == Import.Status.QUEUED:
            move(job, Import.Status.RUNNING, **job.lease(LEASE_SECONDS))
        else:
            job.write(**job.lease(LEASE_SECONDS))


def _attempt(job: Import) -> None:
    try:
        if job.attempt > MAX_ATTEMPTS:
            raise Trouble(Problem.INTERRUPTED)
        _Run(job).run()
    except _Stopping:
        _end(job, Import.Status.QUEUED, lease_until=None)
    except (Conflict, OperationalError, InterfaceError):
        raise  # if it is still ours, its lease runs out and it is taken up again
    except Trouble as trouble:
        _end(job, Import.Status.FAILED, error_code=trouble.problem.value)
    except Refusal as refusal:
        _end(job, Import.Status.FAILED, error_code=refusal.code)
    except Exception:
        logger.exception("Import %s failed", job.pk)
        _end(job, Import.Status.FAILED, error_code=Problem.INTERNAL_ERROR.value)
    else:
        _end(job, Import.Status.TRIED if job.dry_run else Import.Status.DONE, lease_until=None)


def _end(job: Import, status: str, **fields: Any) -> None:
    with audited():
        kept = status in (Import.Status.QUEUED, Import.Status.TRIED)
        data = {"code": fields["error_code"]} if "error_code" in fields else {}
        move(job, status, data=data, **fields | ({} if kept else let_go(job)))


class _Run:
    def __init__(self, job: Import) -> None:
        self.job, self.renewed = job, time.monotonic()

    def run(self) -> None:
        job = self.job
        # What an earlier attempt added is now found to be here already.
        earlier = Counter({} if job.dry_run else {n: job.counts.get(n, 0) for n in ADDED})
        counts = earlier + Counter()
        counts["known"] = -earlier["new"] - earlier["continued"]
        problems: list[list[str]] = []
        with ExitStack() as stack:
            if job.source == Import.From.FILE:
                helpdesk = Helpdesk("zendesk", "", "", self.pause)
                path = self._copied(Path(stack.enter_context(TemporaryDirectory())))
                source = sources.from_files({path: job.name}, job.mailbox, ours=job.ours)
            else:
                secret = unseal(job.secret, destination=job.name)
                helpdesk = Helpdesk(job.source, job.name, secret, self.pause)
                source = sources.from_api(helpdesk)
            for step in import_history(
                actor=job.started_by,
                mailbox=job.mailbox,
                source=stack.enter_context(closing(source)),
                fetch=helpdesk.fetch,
                dry_run=job.dry_run,
            ):
                counts.update(step.counts)
                problems += [[place, why.value] for place, why in step.problems]
                del problems[MAX_PROBLEMS_KEPT:]
                self._renew(counts=dict(+counts), problems=problems, **step.position._asdict())
                self.pause(0)

    def pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while True:
            if stopping.wait(min(max(until - time.monotonic(), 0), RENEW_SECONDS)):
                raise _Stopping
            if time.monotonic() - self.renewed >= RENEW_SECONDS:
                self._renew()
            if time.monotonic() >= until:
                return

    def _renew(self, **fields: Any) -> None:
        self.job.write(lease_until=self.job.lease(LEASE_SECONDS)["lease_until"], **fields)
        self.renewed = time.monotonic()

    def _copied(self, folder: Path) -> Path:
        """Storage may be another machine's. The name tells a mail folder, such as Sent."""
        name = Path(self.job.name)
        path = folder / f"{name.stem[:40]}{name.suffix[:10]}"
        with self.job.file.open("rb") as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        return path
