"""The little SQL that the ORM has no words for."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection

from core.database.prepared import run_prepared


def execute(sql: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
    """Run one statement, and return its rows if it has any."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if cursor.description else []


def advisory_lock(name: str) -> None:
    """Wait for any other transaction that holds this name, and keep it until ours ends."""
    run_prepared("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", [name])


@contextmanager
def advisory_session_lock(name: str) -> Iterator[None]:
    """The same for work of several transactions: kept until the block or the connection ends."""
    execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [name])
    try:
        yield
    finally:
        if connection.is_usable():
            execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])
