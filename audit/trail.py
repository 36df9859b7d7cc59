"""Writing the record. A service's events commit with its work; its denials outlive a rollback."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import models, transaction

from audit.models import AuditEvent
from core.context import origin
from core.database.prepared import insert_together
from core.errors import Refusal
from core.states import Stateful

P = ParamSpec("P")
R = TypeVar("R")

DENIED = "access.denied"
_CODE = re.compile(r"[\w.:/+-]{0,120}", re.ASCII)
_unwritten: ContextVar[list[AuditEvent] | None] = ContextVar("unwritten", default=None)
_undos: ContextVar[list[Callable[[], object]] | None] = ContextVar("undos", default=None)


@contextmanager
def audited(*, joining: bool = False) -> Iterator[None]:
    """One transaction, whose events are written just before it commits.

    Inside another it is a savepoint, unless it is `joining` that one: then they fail together.
    """
    enclosing = _unwritten.get()
    if joining and enclosing is not None:
        yield
        return
    events: list[AuditEvent] = []
    token = _unwritten.set(events)
    try:
        with transaction.atomic(), _undoing():
            yield
            if enclosing is None:
                insert_together(*events)
    except BaseException:
        events = [event for event in events if not event.allowed]
        if enclosing is None:
            insert_together(*events)
        raise
    finally:
        _unwritten.reset(token)
        if enclosing is not None:
            enclosing.extend(events)


def on_failure(undo: Callable[[], object]) -> None:
    """Undo something outside the database if the enclosing service fails before its commit."""
    if (undos := _undos.get()) is not None:
        undos.append(undo)


def service(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        with audited():
            return function(*args, **kwargs)

    return run


def record(
    name: str, *, actor: models.Model | None, target: models.Model | None = None, **data: Any
) -> AuditEvent:
    """Record that something happened. `actor` is None for the system's own steps.

    `team_id`, `ticket_id` and `run_id` are read from the target unless `data` gives them.
    """
    return _keep(_event(name, actor, target, data))


def denied(
    refusal: Refusal, *, actor: models.Model | None, target: models.Model | None = None, **data: Any
) -> Refusal:
    """Record a denial and hand the refusal back: `raise denied(Forbidden(), actor=actor)`."""
    event = _event(DENIED, actor, target, {"code": refusal.code, **data})
    event.allowed = False
    _keep(event)
    return refusal


def move(
    row: Stateful,
    to: str,
    *,
    actor: models.Model | None = None,
    data: Mapping[str, Any] | None = None,
    **fields: Any,
) -> AuditEvent:
    """Take one edge of the row's machine, write `fields` with it, and record "model.state"."""
    source = row.status
    row.machine.check(source, to)
    row.write(status=to, **fields)
    name = f"{row._meta.model_name}.{to.lower()}"
    return record(name, actor=actor, target=row, was=source, **(data or {}))


@contextmanager
def _undoing() -> Iterator[None]:
    """Inside the transaction: a commit that raises may have happened, so it undoes nothing."""
    undos: list[Callable[[], object]] = []
    token = _undos.set(undos)
    try:
        yield
    except BaseException:
        for undo in undos:
            with suppress(Exception):
                undo()
        raise
    finally:
        _undos.reset(token)
    for undo in undos:
        on_failure(undo)


def _event(
    name: str, actor: models.Model | None, target: models.Model | None, data: dict[str, Any]
) -> AuditEvent:
    kind = str(target._meta.model_name) if target else ""

    def related(model_name: str, column: str) -> Any:
        own = target.pk if target and kind == model_name else getattr(target, column, None)
        return data.pop(column, None) or own

    return AuditEvent(
        name=name,
        actor_id=actor.pk if actor else None,
        target_type=kind,
        target_id=str(target.pk) if target else "",
        team_id=related("team", "team_id"),
        ticket_id=related("ticket", "ticket_id"),
        run_id=related("airun", "run_id") or origin().run_id,
        request_id=origin().request_id,
        data=_codes_only(data),
    )


def _codes_only(value: Any) -> Any:
    """The log can never be edited, so a sentence or an address must not get in by mistake."""
    if isinstance(value, Mapping):
        return {key: _codes_only(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_codes_only(inner) for inner in value]
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, UUID):
        return str(value)
    text = value.isoformat() if hasattr(value, "isoformat") else str(value)
    return text if _CODE.fullmatch(text) else "[withheld]"


def _keep(event: AuditEvent) -> AuditEvent:
    events = _unwritten.get()
    if events is None:
        insert_together(event)
    else:
        events.append(event)
    return event
