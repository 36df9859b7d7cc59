"""Carrying a source's threads into the desk, a batch at a time. One bad record stops nothing."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from django.db import InterfaceError, OperationalError

from accounts.access import require_admin
from accounts.models import User
from audit.trail import record
from intake.history.plans import Plan, plan
from intake.history.records import ON_PURPOSE, Kind, LeftOut, Link, Position, Source, Thread, Why
from intake.history.storing import store
from integrations.models import Mailbox
from integrations.problems import Trouble

logger = logging.getLogger(__name__)

MAX_BATCH_PARTS = 600  # messages and notes; an attachment counts as ten
MAX_BATCH_BYTES = 16 * 2**20
MAX_BATCH_SECONDS = 2
# Saves a link's content at the path, or says why not.
Fetch = Callable[[Link, Path], Why | None]


@dataclass(frozen=True)
class Result:
    place: str
    ticket_id: UUID | None  # None for a new one in a dry run
    new: bool


@dataclass
class Step:
    """What one batch did, or would do."""

    position: Position
    results: list[Result] = field(default_factory=list)
    problems: list[LeftOut] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def leave_out(self, each: LeftOut) -> None:
        self.counts[each.why.value] += 1
        if each.why not in ON_PURPOSE:
            self.problems.append(each)


def import_history(
    *, actor: User, mailbox: Mailbox, source: Source, fetch: Fetch, dry_run: bool = False
) -> Iterator[Step]:
    """Each step is committed before it is yielded, so the caller may stop at any of them."""
    require_admin(actor)
    counts: Counter[str] = Counter()
    for threads, step in _batches(source):
        if dry_run:
            plans = plan(mailbox, threads)
            step.counts["files"] += sum(len(each.links) for each in plans)
        else:
            with TemporaryDirectory(prefix="signoff-import-") as folder:
                fetched = _download(mailbox, threads, fetch, Path(folder), step)
                plans = _store(actor, mailbox, threads, fetched, step)
            step.counts["files"] += len(fetched)
        _count(plans, step)
        counts += step.counts
        yield step
    if not dry_run:
        record("history.finished", actor=actor, target=mailbox, counts=dict(counts))


def _batches(source: Source) -> Iterator[tuple[list[Thread], Step]]:
    threads: list[Thread] = []
    keys: set[str] = set()
    step, parts, size, began = Step(Position(0)), 0, 0, time.monotonic()
    for item in _until_trouble(source):
        if isinstance(item, Trouble):  # what was read before it need not be asked for again
            yield threads, step
            raise item
        late = time.monotonic() - began > MAX_BATCH_SECONDS
        full = parts >= MAX_BATCH_PARTS or size >= MAX_BATCH_BYTES or late
        # A thread that continues one of this batch must find it stored.
        if not keys.isdisjoint(item.keys) if isinstance(item, Thread) else full:
            yield threads, step
            threads, keys = [], set()
            step, parts, size, began = Step(step.position), 0, 0, time.monotonic()
        if isinstance(item, Position):
            step.position = item
        elif isinstance(item, LeftOut):
            step.leave_out(item)
        else:
            threads.append(item)
            keys.update(item.keys, item.aliases)
            parts += 1 + sum(1 + 10 * (len(e.links) + len(e.files)) for e in item.entries)
            size += sum(entry.size for entry in item.entries)
    yield threads, step


def _until_trouble(source: Source) -> Iterator[Thread | LeftOut | Position | Trouble]:
    try:
        yield from source
    except Trouble as trouble:
        yield trouble


def _download(
    mailbox: Mailbox, threads: Sequence[Thread], fetch: Fetch, folder: Path, step: Step
) -> dict[str, Path]:
    """Before the transaction, which must not wait for another server."""
    linking = [each for each in threads if any(entry.links for entry in each.entries)]
    fetched: dict[str, Path] = {}
    for each in plan(mailbox, linking) if linking else ():
        for _entry, link in each.links:
            path = folder / str(len(fetched))
            if why := fetch(link, path):
                step.leave_out(LeftOut(each.thread.place, why))
            else:
                fetched[link.key] = path
    return fetched


def _store(
    actor: User, mailbox: Mailbox, threads: Sequence[Thread], fetched: dict[str, Path], step: Step
) -> list[Plan]:
    try:
        return store(actor, mailbox, threads, fetched) if threads else []
    except InterfaceError:
        raise
    except Exception as error:
        # SQLSTATE class 54 is a record past one of PostgreSQL's limits. The rest of these are
        # no record's fault, and the next run takes up from here.
        code = getattr(error.__cause__, "sqlstate", None) or ""
        if isinstance(error, OSError | OperationalError) and not code.startswith(("54", "40")):
            raise
        if len(threads) == 1:
            logger.error("%s could not be stored: %s", threads[0].place, type(error).__name__)
            step.leave_out(LeftOut(threads[0].place, Why.NOT_STORED))
            return []
    halves = threads[: len(threads) // 2], threads[len(threads) // 2 :]
    return [each for half in halves for each in _store(actor, mailbox, half, fetched, step)]


def _count(plans: Sequence[Plan], step: Step) -> None:
    counts = step.counts
    for each in plans:
        thread = each.thread
        if each.left_out:
            step.leave_out(LeftOut(thread.place, each.left_out))
            continue
        counts["new" if each.is_new else "continued" if each.entries else "known"] += 1
        counts["open"] += each.is_new and not thread.completed_at
        for entry in each.entries:
            counts["notes" if entry.kind == Kind.NOTE else "messages"] += 1
            counts["files"] += len(entry.files)
        step.results.append(
            Result(thread.place, each.ticket.pk if each.ticket else None, each.is_new)
        )
