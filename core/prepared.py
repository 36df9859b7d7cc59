"""ORM queries that are compiled once, for the paths that every request takes.

Building a small query in the ORM and planning it take several times longer than running it.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, ForeignKey, Lookup, QuerySet, Subquery

from core.statements import execute

Row = TypeVar("Row")
_BLANKS: dict[str, Any] = {"none": None, "empty": []}
_fetched: ContextVar[list[Any]] = ContextVar("fetched")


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
        among, more = (
            compiler.compile(self.rhs) if isinstance(self.rhs, Subquery) else ("%s", [self.rhs])
        )
        return f"{column} = ANY({among})", [*params, *more]


class _Compiled:
    """A queryset's SQL, and the queryset itself, kept only to turn rows into results."""

    def __init__(self, queryset: Any) -> None:
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        self.order = sorted({each.index for each in params if isinstance(each, _Slot)})
        self.sql = sql % tuple(map(self._place, params))
        converters = compiler.get_converters([column for column, *_rest in compiler.select])
        compiler.get_converters = lambda columns: converters
        compiler.execute_sql = lambda *args, **kwargs: [_fetched.get()]
        queryset.query.get_compiler = lambda *args, **kwargs: compiler
        self.results = queryset._iterable_class(queryset)

    def _place(self, param: Any) -> str:
        if isinstance(param, _Slot):
            return f"${self.order.index(param.index) + 1}"
        # Constants are written out, or a kept plan could not use a partial index.
        operations: Any = connections[DEFAULT_DB_ALIAS].ops
        return str(operations.compose_sql("%s", [param]))

    def run(self, arguments: Sequence[Any], replan: bool) -> list[Any]:
        rows = execute(self.sql, [arguments[index] for index in self.order], replan=replan)
        token = _fetched.set(rows)
        try:
            return rows and list(self.results)
        finally:
            _fetched.reset(token)


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Turn a function that builds a queryset into one that returns its rows.

    `build` runs once for each shape of call. Positional arguments reach it as slots, unless they
    are None or [], so it may only filter by them. Keyword arguments reach it as they are,
    but for `replan=True`, which is for a query whose best plan depends on the values.
    """

    @lru_cache(maxsize=512)
    def compiled(shape: tuple[str, ...], **constants: Any) -> _Compiled | None:
        slots = (_BLANKS.get(kind, _Slot(index)) for index, kind in enumerate(shape))
        try:
            return _Compiled(build(*slots, **constants))
        except EmptyResultSet:
            return None

    @wraps(build)
    def run(*arguments: Any, replan: bool = False, **constants: Any) -> list[Row]:
        query = compiled(tuple(map(_shape, arguments)), **constants)
        return query.run(arguments, replan) if query else []

    return run


def first(rows: Sequence[Row]) -> Row | None:
    return rows[0] if rows else None


def _shape(argument: Any) -> str:
    return "none" if argument is None else "empty" if argument == [] else "value"
