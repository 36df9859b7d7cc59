"""The little SQL that the ORM has no words for."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection


def execute(sql: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
    """Run one statement, and return its rows if it has any."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if cursor.description else []


def advisory_lock(name: str) -> None:
    """Wait for any other transaction that holds this name, and keep it until ours ends."""
    execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
