"""How each column of one file was read. Money that isn't read is never passed over in silence."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from core.errors import Invalid
from core.files import spellings
from core.files.sheets import Cells, Row, Table, cell_text
from shop import order_columns as words
from shop.order_cells import REFUNDS

MAX_EXAMPLE_CHARS = 60
_WITH_CENTS = re.compile(r"\d[.,]\d\d(?!\d)|[$€£¥￥元]")


@dataclass
class ColumnReading:
    header: str
    field: str  # blank if it is not read
    chosen: bool  # by a person
    example: str = ""
    holds_money: bool = False  # and is not read
    must_be_settled: bool = False


def columns_of(
    table: Table, places: Mapping[str, Sequence[int]], chosen: Mapping[str, str]
) -> list[ColumnReading]:
    fields = {at: name for name, found in places.items() for at in found}
    return [
        ColumnReading(text, fields.get(at, ""), text in chosen)
        for at, text in enumerate(table.header)
    ]


def watched_rows(
    table: Table, places: Mapping[str, Sequence[int]], columns: Sequence[ColumnReading]
) -> Iterator[Row]:
    """The table's rows. On the way, `columns` learn what their cells hold."""
    yield from replace(table, lines=_watching(table.lines, columns)).rows(places)
    for column in columns:
        column.must_be_settled = column.holds_money and _changes_refunds(column, places)


def refuse_unsettled(columns: Iterable[ColumnReading]) -> None:
    if column := next((each for each in columns if each.must_be_settled), None):
        detail = _(
            "“%s” holds money that may change what can be refunded, and isn't understood. "
            "Choose what the column is read as, or to ignore it (the option column)."
        )
        raise Invalid("UNKNOWN_MONEY_COLUMN", detail % column.header[:80], field="column")


def _watching(lines: Iterable[Cells], columns: Sequence[ColumnReading]) -> Iterator[Cells]:
    unseen = {at: column for at, column in enumerate(columns) if column.header}
    # Whether each unread column's header speaks of money, so that a whole number counts too.
    suspects = {
        at: any(each.search(header) for each in _OF_MONEY)
        for at, column in unseen.items()
        if not (column.field or words.OTHER_WORDS.search(header := words.plain(column.header)))
    }
    for line in lines:
        for at in [at for at in unseen if at < len(line) and line[at] != ""]:
            unseen.pop(at).example = cell_text(line[at])[:MAX_EXAMPLE_CHARS]
        for at in [at for at in suspects if at < len(line) and line[at] not in ("", "0", "0.00")]:
            if _is_money(line[at], named=suspects[at]):
                columns[at].holds_money = True
                del suspects[at]
        yield line


_OF_MONEY = (words.MONEY_WORDS, words.REFUND_WORDS, words.PAID_WORDS)


def _is_money(cell: str | float, *, named: bool) -> bool:
    if not isinstance(cell, str):
        return bool(cell) and (named or cell != int(cell))
    if not (named or _WITH_CENTS.search(cell)):
        return False
    return bool(re.search("[1-9]", cell)) and spellings.is_amount(re.sub("[-−–()]", "", cell))


def _changes_refunds(column: ColumnReading, places: Mapping[str, object]) -> bool:
    header = words.plain(column.header)
    if column.chosen:
        return False
    if words.REFUND_WORDS.search(header):
        return places.keys().isdisjoint(REFUNDS) or not words.PART_WORDS.search(header)
    return "amount_paid" not in places and bool(words.PAID_WORDS.search(header))
