"""Statements that are compiled once, for the paths that every request takes.

Building a small query in the ORM and planning it take several times longer than running it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from copy import copy
from functools import lru_cache, wraps
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.postgresql.base import ServerBindingCursor
from django.db.models import Expression, Field, ForeignKey, Lookup, Model, QuerySet

Row = TypeVar("Row")
ROWS_A_STATEMENT = 50
_BLANKS: dict[str, Any] = {"none": None, "empty": []}


class _Slot(Expression):
    """Stands in a query for the argument at `index`."""

    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


@ForeignKey.register_lookup
@Field.register_lookup
class _Among(Lookup):
    """`__among` is `__in` with the whole list as one parameter, so that a slot can hold it."""

    lookup_name = "among"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if not self.rhs:
            raise EmptyResultSet
        column, params = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s)", [*params, self.rhs]


class _PreparingCursor(ServerBindingCursor):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        return super().execute(query, params, prepare=True)  # type: ignore[misc]


@contextmanager
def kept_plans() -> Iterator[Any]:
    """Django's connection, on which PostgreSQL for now keeps the plan of each statement."""
    connection = connections[DEFAULT_DB_ALIAS]
    connection.ensure_connection()
    driver = connection.connection
    usual = driver.cursor_factory
    # With no threshold psycopg never prepares. Django's usual cursor ignores it.
    driver.cursor_factory, driver.prepare_threshold = _PreparingCursor, 0
    try:
        yield connection
    finally:
        driver.cursor_factory = usual


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Turn a function that builds a queryset into one that returns its rows.

    `build` runs once for each shape of call. Positional arguments reach it as slots, unless they
    are None or [], so it may only filter by them. Keyword arguments reach it as they are,
    but for `replan=True`, which is for a query whose best plan depends on the values.
    """

    @lru_cache(maxsize=512)
    def compiled(shape: tuple[str, ...], **constants: Any) -> tuple[Any, ...] | None:
        slots = (_BLANKS.get(kind, _Slot(index)) for index, kind in enumerate(shape))
        queryset = build(*slots, **constants)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            sql, params = compiler.as_sql()
        except EmptyResultSet:
            return None
        # Constants are written out, or a kept plan could not use a partial index.
        places = tuple("%s" if isinstance(each, _Slot) else _literal(each) for each in params)
        order = [each.index for each in params if isinstance(each, _Slot)]
        return queryset, compiler, sql.replace("%%", "%%%%") % places, order

    @wraps(build)
    def run(*arguments: Any, replan: bool = False, **constants: Any) -> list[Row]:
        statement = compiled(tuple(map(_shape, arguments)), **constants)
        if statement is None:
            return []
        queryset, template, sql, order = statement
        bound = [arguments[index] for index in order]
        compiler = copy(template)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, bound)
        rows = queryset.all()
        rows.query.get_compiler = lambda *args, **kwargs: compiler
        with nullcontext() if replan else kept_plans():
            return list(rows)

    return run


def _literal(value: Any) -> str:
    operations: Any = connections[DEFAULT_DB_ALIAS].ops
    return str(operations.compose_sql("%s", [value])).replace("%", "%%")


def execute(sql: str, params: Any) -> list[Any]:
    """Run a fixed statement, and return its rows if it has any."""
    with kept_plans() as connection, connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall()) if cursor.description else []


def first(rows: Sequence[Row]) -> Row | None:
    return rows[0] if rows else None


def _shape(argument: Any) -> str:
    return "none" if argument is None else "empty" if argument == [] else "value"


def insert(*rows: Model, unless_present: bool = False) -> None:
    """Save new rows of one model whose primary keys are already set."""
    for start in range(0, len(rows), ROWS_A_STATEMENT):
        _insert(rows[start : start + ROWS_A_STATEMENT], unless_present)


def _insert(rows: Sequence[Model], unless_present: bool) -> None:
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
    execute(f"INSERT INTO {meta.db_table} ({columns}) VALUES {places}{otherwise}", values)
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
    statement = f"UPDATE {meta.db_table} SET {sets} WHERE {conditions} RETURNING 1"
    return len(execute(statement, values))
