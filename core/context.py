"""The request and run that the current thread works for. Logs and audit events carry both."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True)
class Origin:
    request_id: str = ""
    run_id: UUID | None = None
    # Nobody is waiting for this work, so it gives way to work that somebody is waiting for.
    patient: bool = False


_origin: ContextVar[Origin | None] = ContextVar("origin", default=None)


def origin() -> Origin:
    return _origin.get() or Origin()


@contextmanager
def working_for(
    request_id: str, run_id: UUID | None = None, *, patient: bool = False
) -> Iterator[None]:
    token = _origin.set(Origin(request_id, run_id, patient))
    try:
        yield
    finally:
        _origin.reset(token)
