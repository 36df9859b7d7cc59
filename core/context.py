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


_origin: ContextVar[Origin | None] = ContextVar("origin", default=None)


def origin() -> Origin:
    return _origin.get() or Origin()


@contextmanager
def working_for(request_id: str, run_id: UUID | None = None) -> Iterator[None]:
    token = _origin.set(Origin(request_id, run_id))
    try:
        yield
    finally:
        _origin.reset(token)
