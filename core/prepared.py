"""Statements that are compiled once, for the paths that every request takes.

The ORM spends several times longer building a small query than PostgreSQL spends running it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache, wraps
from itertools import count
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet

Row = TypeVar("Row")
_SCALAR = -1


class _Slot(Expression):
    """Stands in a query for the argument at `index`."""

    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Turn a function that builds a queryset into one that returns its rows.

    `build` runs once for each shape of call. Positional arguments reach it as slots, a list as a
    list of slots, so it may only filter by them. Keyword arguments reach it as they are.
    """

    @lru_cache(maxsize=512)
    def compiled(shape: tuple[int | None, ...], **constants: Any) -> tuple[Any, ...] | None:
        queryset = build(*_slots(shape), **constants)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            return queryset, compiler, *compiler.as_sql()
        except EmptyResultSet:
            return None

    @wraps(build)
    def run(*arguments: Any, **constants: Any) -> list[Row]:
        statement = compiled(tuple(map(_shape, arguments)), **constants)
        if statement is None:
            return []
        queryset, template, sql, params = statement
        values = list(_flattened(arguments))
        bound = [values[each.index] if isinstance(each, _Slot) else each for each in params]
        compiler = copy(template)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, bound)
        rows = queryset.all()
        rows.query.get_compiler = lambda *args, **kwargs: compiler
        return list(rows)

    return run


def first(rows: Sequence[Row]) -> Row | None:
    return rows[0] if rows else None


def _shape(argument: Any) -> int | None:
    return len(argument) if isinstance(argument, list) else None if argument is None else _SCALAR


def _slots(shape: tuple[int | None, ...]) -> Iterator[Any]:
    slots = map(_Slot, count())
    for size in shape:
        if size is None:
            yield None
        else:
            yield next(slots) if size == _SCALAR else [next(slots) for _ in range(size)]


def _flattened(arguments: tuple[Any, ...]) -> Iterator[Any]:
    for argument in arguments:
        if argument is not None:
            yield from argument if isinstance(argument, list) else [argument]


def insert(*rows: Model, unless_present: bool = False) -> None:
    """Save new rows of one model whose primary keys are already set."""
    if not rows:
        return
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = meta.concrete_fields
    values = [
        field.get_db_prep_save(field.pre_save(row, True), connection)
        for row in rows
        for field in fields
    ]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    otherwise = " ON CONFLICT DO NOTHING" if unless_present else ""
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {meta.db_table} ({columns}) VALUES {places}{otherwise}", values)
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(model: type[Model], changes: Mapping[str, Any], *, where: Mapping[str, Any]) -> int:
    """Set plain values on the rows that hold all of `where`, and return how many there were."""
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    terms, values = [], []
    for name, value in (*changes.items(), *where.items()):
        field: Any = meta.pk if name == "pk" else meta.get_field(name)
        terms.append(f'"{field.column}" = %s')
        values.append(field.get_db_prep_save(getattr(value, "pk", value), connection))
    sets, conditions = ", ".join(terms[: len(changes)]), " AND ".join(terms[len(changes) :])
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {meta.db_table} SET {sets} WHERE {conditions}", values)
        return int(cursor.rowcount)
