"""Rows of a spreadsheet as people save it, and CSV that a spreadsheet can open safely."""

import csv
import io
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import PurePath
from typing import TypeVar

from django.utils.translation import gettext as _

from core.errors import Invalid, TooLarge
from core.files import reading

TEXT_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls")
SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES
MAX_ROWS = 100_000
HEADER_WITHIN = 30
# Excel can save this many, nearly all of them empty.
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
FORMULA_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")
FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")

T = TypeVar("T")
Cells = Sequence[str | float]
Fit = Callable[[Sequence[str]], int]
_NO_NUMBERS: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Column:
    """A wanted column. Case, spacing, punctuation and a bracketed note in a header are ignored.

    Where a sheet has several of the names, the one listed first wins.
    """

    name: str
    aliases: Sequence[str] = ()
    required: bool = True


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    sheet: str
    cells: dict[str, str]  # Only those that are filled.
    headers: dict[str, str]  # As written, for the columns that the sheet has.
    numeric: frozenset[str]  # Columns where a workbook stored a number, whose point is decimal.

    def __getitem__(self, name: str) -> str:
        return self.cells.get(name, "")

    def invalid(self, reason: str) -> Invalid:
        return bad_row(self.number, reason, self.sheet)


@dataclass(frozen=True)
class Table:
    """One sheet from its header on. `lines` can be read once."""

    sheet: str
    header_row: int
    header: list[str]
    lines: Iterable[Cells]

    def rows(self, places: Mapping[str, Sequence[int]]) -> Iterator[Row]:
        """The filled rows, with the cell at each place under that name."""
        headers = {name: self.header[found[0]] for name, found in places.items()}
        for name, found in places.items():
            if len(found) > 1:
                reason = _("Two columns are named “%(name)s”. Rename or remove one.")
                raise bad_row(self.header_row, reason % {"name": headers[name]}, self.sheet)
        wanted = [(name, found[0]) for name, found in places.items()]
        for number, line in enumerate(self.lines, self.header_row + 1):
            stored = {name: line[at] for name, at in wanted if at < len(line) and line[at] != ""}
            # An export says the same words in row after row, and they are kept only once.
            cells = {n: sys.intern(text) for n, cell in stored.items() if (text := cell_text(cell))}
            if cells and cells != headers:
                numeric = frozenset(n for n, cell in stored.items() if not isinstance(cell, str))
                row = Row(number, self.sheet, cells, headers, numeric or _NO_NUMBERS)
                _check(row, beyond=line[len(self.header) :])
                yield row


def read_rows(data: bytes, *, filename: str, columns: Sequence[Column]) -> list[Row]:
    """The filled rows under the header, from every visible sheet that has the required columns."""
    reading.check_size(data)
    return _rows_of(tables_in(data, filename=filename, fit=partial(_fit, columns)), columns)


def rows_under_header(
    sheets: Mapping[str, Sequence[Cells]], columns: Sequence[Column]
) -> list[Row]:
    fit = partial(_fit, columns)
    return _rows_of([_table(name, grid, fit) for name, grid in sheets.items()], columns)


def tables_in(data: bytes, *, filename: str, fit: Fit) -> list[Table]:
    """Each visible sheet. Its header is the first of the top rows that `fit` scores highest."""
    suffix = PurePath(filename).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        reading.check_office_file(data)
        sheets = reading.parse_apart("core.files.workbooks:visible_sheets", data)
    elif suffix in (*TEXT_SUFFIXES, ".txt"):  # Excel saves "Unicode text" as .txt.
        sheets = {"": _split(reading.decode(data), fit)}
    else:
        raise Invalid("FILE_TYPE", _("Save the sheet as CSV or XLSX."))
    return [_table(name, grid, fit) for name, grid in sheets.items()]


def within_limit(rows: Iterable[T]) -> list[T]:
    kept = list(islice(rows, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        detail = _("The file has more than %(limit)d rows. Split it into smaller files.")
        raise TooLarge("FILE_TOO_LARGE", detail % {"limit": MAX_ROWS})
    if not kept:
        raise Invalid("FILE_EMPTY", _("The file has no rows of data."))
    return kept


def bad_row(number: int, reason: str, sheet: str = "") -> Invalid:
    place = _("Sheet “%(sheet)s”, row %(row)d") if sheet else _("Row %(row)d")
    return Invalid("SHEET_ROW", f"{place % {'sheet': sheet, 'row': number}}: {reason}")


@lru_cache(maxsize=1024)
def header_key(header: str) -> str:
    plain = unicodedata.normalize("NFKC", header[:200]).casefold()
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", plain)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """CSV, a line at a time, in which no text can run as a formula. Encode it as UTF-8."""
    yield "\ufeff"  # Without the mark, Excel garbles Chinese.
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(
            f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell
            for cell in row
        )
        yield line.getvalue()


def _split(text: str, fit: Fit) -> Iterator[list[str]]:
    """Split by the separator under which the header reads best."""
    top = [line[:10_000] for line in islice(_lines(text), HEADER_WITHIN)]

    def best(separator: str) -> tuple[int, int]:
        rows = (next(csv.reader([line], delimiter=separator)) for line in top)
        return max(((fit(cells), len(cells)) for cells in rows), default=(0, 0))

    return _records(text, max(",;\t|", key=best))


def split_text(text: str, separator: str) -> list[list[str]]:
    return list(_records(text, separator))


def _lines(text: str) -> Iterator[str]:
    """StringIO would copy the text, at four bytes a character."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def _records(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    count = 0
    try:
        for count, cells in enumerate(reader, 1):
            if count > EXCEL_ROWS + 1 or len(cells) > EXCEL_COLUMNS:
                detail = _("The file has more rows or columns than a spreadsheet can hold.")
                raise TooLarge("FILE_TOO_LARGE", detail)
            yield cells if any(cells) else []
    except csv.Error:
        reason = _("A quotation mark is unpaired, or a cell has over %(limit)d characters.")
        raise bad_row(count + 1, reason % {"limit": csv.field_size_limit()}) from None


def _table(sheet: str, grid: Iterable[Cells], fit: Fit) -> Table:
    rest = iter(grid)
    top = list(islice(rest, HEADER_WITHIN)) or [[]]
    texts = [[cell_text(cell) for cell in cells] for cells in top]
    at = max(range(len(top)), key=lambda index: fit(texts[index]))
    return Table(sheet, at + 1, texts[at], chain(top[at + 1 :], rest))


def _rows_of(tables: Sequence[Table], columns: Sequence[Column]) -> list[Row]:
    found = [(table, _places(columns, table.header)) for table in tables]
    whole = [(table, places) for table, places in found if not _missing(columns, places)]
    if not whole:
        nearest = max((places for _each, places in found), key=len, default={})
        raise no_header(_missing(columns, nearest))
    return within_limit(row for table, places in whole for row in table.rows(places))


def _fit(columns: Sequence[Column], header: Sequence[str]) -> int:
    found = _places(columns, header)
    return len(found) + (0 if _missing(columns, found) else len(columns))


def _places(columns: Sequence[Column], header: Sequence[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for index, cell in enumerate(header):
        places.setdefault(header_key(cell[:200]), []).append(index)
    return {
        column.name: places[key]
        for column in columns
        for key in map(header_key, reversed((column.name, *column.aliases)))
        if key in places
    }


def _missing(columns: Sequence[Column], found: dict[str, list[int]]) -> list[Column]:
    return [column for column in columns if column.required and column.name not in found]


def no_header(missing: Sequence[Column]) -> Invalid:
    names = "; ".join(" / ".join((column.name, *column.aliases[:3])) for column in missing)
    detail = _("A column is missing. The header, within the first %(rows)d rows, needs: %(names)s.")
    return Invalid("SHEET_COLUMNS", detail % {"rows": HEADER_WITHIN, "names": names})


def _check(row: Row, *, beyond: Cells) -> None:
    if any(map(cell_text, beyond)):
        raise row.invalid(
            _("It has more cells than the header. Put quotes around text with commas.")
        )
    for name, value in row.cells.items():
        if value[0] == "#" and FORMULA_ERROR.fullmatch(value):
            reason = _("“%(name)s” holds the formula error %(value)s.")
            raise row.invalid(reason % {"name": row.headers[name], "value": value})


def cell_text(value: str | float) -> str:
    if isinstance(value, str):
        if value.isascii() and value.isprintable():
            return value.strip()
        return unicodedata.normalize("NFC", value).replace("\r\n", "\n").replace("\0", "").strip()
    # Spreadsheets show 15 digits, which hides binary noise such as 0.30000000000000004.
    return format(Decimal(f"{value:.15g}"), "f")
