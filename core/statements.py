"""SQL whose plan PostgreSQL keeps, and writes that share one trip to the database."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import JSONField, Model
from psycopg import RawCursor

ROWS_A_STATEMENT = 50
_SENT_AS_THEY_ARE = frozenset({type(None), str, int, bool, UUID, datetime})


class _Insert(NamedTuple):
    row: Model
    values: dict[str, Any]  # by column
    unless_present: bool


_held: ContextVar[list[_Insert] | None] = ContextVar("held", default=None)


class _Cursor(RawCursor):
    keeps_plan = True

    def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        return super().execute(query, params, prepare=self.keeps_plan)


def execute(sql: str, params: Sequence[Any], *, replan: bool = False) -> list[Any]:
    """Run a fixed statement with parameters $1, $2 and so on, and return any rows."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    if connection.connection is None:
        connection.ensure_connection()
    # With no threshold psycopg never prepares. Django's own cursors ignore it.
    connection.connection.prepare_threshold = 0
    with connection.wrap_database_errors:
        cursor = _Cursor(connection.connection)
        cursor.keeps_plan = not replan
        connection._prepare_cursor(cursor).execute(sql, params)
        return cursor.fetchall() if cursor.rownumber is not None else []


def take_turn(name: str) -> None:
    """Wait for any other transaction that has taken this name, and keep it until ours ends."""
    execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", [name])


@contextmanager
def holding_inserts() -> Iterator[None]:
    """Within a transaction, `insert` waits for the next statement or the end of this block.

    So every query still finds the rows, and a run of inserts costs one statement.
    """
    _send_held()
    token = _held.set([])
    try:
        with connections[DEFAULT_DB_ALIAS].execute_wrapper(_after_held):
            yield
        _send_held()
    finally:
        _held.reset(token)


def insert(*rows: Model, unless_present: bool = False) -> None:
    """Save new rows whose primary keys are already set."""
    new = []
    for row in rows:
        fields: Any = row._meta.concrete_fields
        values = {each.column: _stored(each, each.pre_save(row, True)) for each in fields}
        new.append(_Insert(row, values, unless_present))
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    if (held := _held.get()) is None:
        _send(new)
    else:
        held.extend(new)


def update(row: Model, changes: Mapping[str, Any], *, where: Mapping[str, Any]) -> bool:
    """Set plain values on the stored row, if it holds all of `where`."""
    changed, expected = _by_column(row, changes), _by_column(row, where)
    for each in _held.get() or ():
        if each.row is row and not each.unless_present:
            if unchanged := expected.items() <= each.values.items():
                each.values.update(changed)
            return unchanged
    places = [f'"{column}" = ${at}' for at, column in enumerate([*changed, *expected], 1)]
    sets, conditions = ", ".join(places[: len(changed)]), " AND ".join(places[len(changed) :])
    sql = f"UPDATE {row._meta.db_table} SET {sets} WHERE {conditions} RETURNING 1"
    return bool(execute(sql, [*changed.values(), *expected.values()]))


def _by_column(row: Model, values: Mapping[str, Any]) -> dict[str, Any]:
    fields: Any = (row._meta.pk if name == "pk" else row._meta.get_field(name) for name in values)
    return {
        field.column: _stored(field, getattr(value, "pk", value))
        for field, value in zip(fields, values.values(), strict=True)
    }


def _stored(field: Any, value: Any) -> Any:
    if type(value) in _SENT_AS_THEY_ARE and not isinstance(field, JSONField):
        return value
    return field.get_db_prep_save(value, connections[DEFAULT_DB_ALIAS])


def _after_held(run: Callable[..., Any], *statement: Any) -> Any:
    _send_held()
    return run(*statement)


def _send_held() -> None:
    if held := _held.get():
        due, held[:] = held[:], []
        _send(due)


def _send(inserts: Sequence[_Insert]) -> None:
    for start in range(0, len(inserts), ROWS_A_STATEMENT):
        tables: dict[tuple[type[Model], bool], list[_Insert]] = {}
        for each in inserts[start : start + ROWS_A_STATEMENT]:
            tables.setdefault((type(each.row), each.unless_present), []).append(each)
        shape = tuple((*table, len(rows)) for table, rows in tables.items())
        values = [
            value for rows in tables.values() for row in rows for value in row.values.values()
        ]
        execute(_insert_sql(shape), values)


@lru_cache(maxsize=512)
def _insert_sql(shape: tuple[tuple[type[Model], bool, int], ...]) -> str:
    """The tables' order doesn't matter, as foreign keys are checked at commit."""
    numbers, statements = count(1), []
    for model, unless_present, rows in shape:
        columns = [f'"{field.column}"' for field in model._meta.concrete_fields]
        places = (", ".join(f"${next(numbers)}" for _column in columns) for _row in range(rows))
        statements.append(
            f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) "
            f"VALUES ({'), ('.join(places)}){' ON CONFLICT DO NOTHING' * unless_present}"
        )
    *others, last = statements
    together = ", ".join(f"part{at} AS ({statement})" for at, statement in enumerate(others))
    return f"WITH {together} {last}" if others else last
