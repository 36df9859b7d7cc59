"""Queries and writes whose SQL is made once, for the few paths that are timed against the peer.

Everywhere else, use the ORM as it comes. Building a small query and planning it take several times
longer than running it; docs/performance.md has the gain. `Query.sql_with_params` is the one call
here that Django doesn't document, so Django's version is bounded and a test holds the two alike.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, wraps
from itertools import count, groupby
from typing import Any, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, ForeignKey, Lookup, Model, QuerySet
from psycopg.sql import Literal

Row = TypeVar("Row")
Saved = TypeVar("Saved", bound=Model)
MAX_SHAPES = 512
MAX_ROWS_A_STATEMENT = 20


def run_prepared(sql: str, params: Sequence[Any]) -> list[Any]:
    """Run a statement that is the same every time, with parameters $1, $2 and so on."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    with connection.prepared_cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if cursor.rownumber is not None else []


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Turn a function that builds a `values_list` into one that returns its tuples.

    `build` runs once for each set of keyword arguments. Positional arguments reach it as
    placeholders, so it may only filter by them; for a list, with `__among`.
    """

    @lru_cache(MAX_SHAPES)
    def compiled(arguments: int, **constants: Any) -> tuple[str, list[int]]:
        sql, params = build(*map(_Argument, range(arguments)), **constants).query.sql_with_params()
        used = sorted({each.index for each in params if isinstance(each, _Argument)})
        # Constants are written out, or a kept plan could not use a partial index.
        places = (
            f"${used.index(each.index) + 1}"
            if isinstance(each, _Argument)
            else Literal(each).as_string()
            for each in params
        )
        return sql % tuple(places), used

    @wraps(build)
    def run(*arguments: Any, **constants: Any) -> list[Row]:
        sql, used = compiled(len(arguments), **constants)
        return run_prepared(sql, [arguments[index] for index in used])

    return run


def prepared_objects(
    model: type[Saved],
    *,
    defer: Sequence[str] = (),
    annotated: Sequence[str] = (),
    joined: str = "",
) -> Callable[[Callable[..., QuerySet[Saved]]], Callable[..., list[Saved]]]:
    """The same for a queryset of whole objects. `joined` is a foreign key to read with them."""
    own, load_own = _loader(model, defer)
    theirs, load_joined = (
        _loader(model._meta.get_field(joined).related_model) if joined else ([], None)
    )
    names = [*own, *annotated, *(f"{joined}__{name}" for name in theirs)]

    def load(row: Sequence[Any]) -> Saved:
        loaded, rest = load_own(row), row[len(own) :]
        vars(loaded).update(zip(annotated, rest, strict=False))
        if load_joined and getattr(loaded, f"{joined}_id"):
            setattr(loaded, joined, load_joined(rest[len(annotated) :]))
        return cast(Saved, loaded)

    def decorate(build: Callable[..., QuerySet[Saved]]) -> Callable[..., list[Saved]]:
        rows = prepared(lambda *given, **constants: build(*given, **constants).values_list(*names))
        return wraps(build)(lambda *given, **constants: list(map(load, rows(*given, **constants))))

    return decorate


def _loader(model: Any, defer: Sequence[str] = ()) -> tuple[list[str], Callable[..., Any]]:
    """The model's columns, and what makes an object of a row that begins with them."""
    fields = [each for each in model._meta.concrete_fields if each.name not in defer]
    names = [each.attname for each in fields]
    converted = [(at, each) for at, each in enumerate(fields) if hasattr(each, "from_db_value")]

    def load(row: Sequence[Any]) -> Any:
        values = list(row[: len(names)])
        for at, field in converted:
            values[at] = field.from_db_value(values[at], None, connections[DEFAULT_DB_ALIAS])
        return model.from_db(DEFAULT_DB_ALIAS, names, values)

    return names, load


def first(rows: Sequence[Row]) -> Row | None:
    return rows[0] if rows else None


def insert_together(*rows: Model) -> None:
    """Store new rows of any tables now, in one statement. Their primary keys are already set."""
    connection = connections[DEFAULT_DB_ALIAS]
    for start in range(0, len(rows), MAX_ROWS_A_STATEMENT):
        some = rows[start : start + MAX_ROWS_A_STATEMENT]
        values = [
            field.get_db_prep_save(field.pre_save(row, True), connection)
            for row in some
            for field in row._meta.concrete_fields
        ]
        run_prepared(_insert_sql(*map(type, some)), values)
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@lru_cache(MAX_SHAPES)
def _insert_sql(*models: type[Model]) -> str:
    """The order doesn't matter, as foreign keys are checked at the commit."""
    numbers, statements = count(1), []
    for model, run in groupby(models):
        columns = [f'"{field.column}"' for field in model._meta.concrete_fields]
        rows = (", ".join(f"${next(numbers)}" for _column in columns) for _row in run)
        into = f"{model._meta.db_table} ({', '.join(columns)})"
        statements.append(f"INSERT INTO {into} VALUES ({'), ('.join(rows)})")
    *others, last = statements
    together = ", ".join(f"part{at} AS ({statement})" for at, statement in enumerate(others))
    return f"WITH {together} {last}" if others else last


def update_one(model: type[Model], where: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    """`filter(**where).update(**values)` for plain values. True if there was such a row."""
    sql, fields = _update_sql(model, tuple(where), tuple(values))
    given = (
        each.pk if isinstance(each, Model) else each for each in (*where.values(), *values.values())
    )
    connection = connections[DEFAULT_DB_ALIAS]
    params = [
        field.get_db_prep_save(each, connection) for field, each in zip(fields, given, strict=True)
    ]
    return bool(run_prepared(sql, params))


@lru_cache(MAX_SHAPES)
def _update_sql(
    model: type[Model], where: tuple[str, ...], names: tuple[str, ...]
) -> tuple[str, list[Any]]:
    meta = model._meta
    fields: list[Any] = [
        meta.pk if name == "pk" else meta.get_field(name) for name in where + names
    ]
    pairs = [f'"{field.column}" = ${number}' for number, field in enumerate(fields, 1)]
    matches, changes = " AND ".join(pairs[: len(where)]), ", ".join(pairs[len(where) :])
    return f"UPDATE {meta.db_table} SET {changes} WHERE {matches} RETURNING 1", fields


class _Argument(Expression):
    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


@ForeignKey.register_lookup
@Field.register_lookup
class _Among(Lookup):
    """`__in`, with the whole list as one parameter or subquery."""

    lookup_name = "among"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, params = self.process_lhs(compiler, connection)
        among, more = (
            compiler.compile(self.rhs) if hasattr(self.rhs, "as_sql") else ("%s", [self.rhs])
        )
        return f"{column} = ANY({among})", [*params, *more]
