"""Rows of a spreadsheet as people save it, and CSV that a spreadsheet can open safely."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice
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


@dataclass(frozen=True)
class Column:
    """A wanted column. Case, spacing, punctuation and a bracketed note in a header are ignored.

    Where a sheet has several of the names, the one listed first wins.
    """

    name: str
    aliases: Sequence[str] = ()
    required: bool = True


@dataclass(frozen=True)
class Row:
    number: int
    sheet: str
    cells: dict[str, str]
    headers: dict[str, str]  # As written, for the columns that the sheet has.
    numeric: frozenset[str]  # Columns where a workbook stored a number, whose point is decimal.

    def __getitem__(self, name: str) -> str:
        return self.cells.get(name, "")

    def invalid(self, reason: str) -> Invalid:
        return bad_row(self.number, reason, self.sheet)


def read_rows(data: bytes, *, filename: str, columns: Sequence[Column]) -> list[Row]:
    """The filled rows under the header, from every visible sheet that has the required columns."""
    reading.check_size(data)
    suffix = PurePath(filename).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        reading.check_office_file(data)
        sheets = reading.parse_apart("core.files.workbooks:visible_sheets", data)
    elif suffix in (*TEXT_SUFFIXES, ".txt"):  # Excel saves "Unicode text" as .txt.
        sheets = {"": _split(reading.decode(data), columns)}
    else:
        raise Invalid("FILE_TYPE", _("Save the sheet as CSV or XLSX."))
    return rows_under_header(sheets, columns)


def rows_under_header(
    sheets: Mapping[str, Sequence[Cells]], columns: Sequence[Column]
) -> list[Row]:
    headers = {name: _find_header(grid, columns) for name, grid in sheets.items()}
    tables = [name for name, (_at, found) in headers.items() if not _missing(columns, found)]
    if not tables:
        nearest = max((found for _at, found in headers.values()), key=len, default={})
        raise _no_header(_missing(columns, nearest))
    rows = (row for name in tables for row in _rows(name, sheets[name], *headers[name]))
    return within_limit(rows)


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


def _split(text: str, columns: Sequence[Column]) -> list[list[str]]:
    """Split by the separator under which the header reads best."""

    def fit(separator: str) -> tuple[int, int]:
        lines = (line[:10_000] for line in islice(io.StringIO(text), HEADER_WITHIN))
        top = [next(csv.reader([line], delimiter=separator)) for line in lines]
        at, found = _find_header(top, columns)
        return len(found), len(top[at]) if found else 0

    return split_text(text, max(",;\t|", key=fit))


def split_text(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    grid: list[list[str]] = []
    try:
        for cells in reader:
            if len(grid) > EXCEL_ROWS or len(cells) > EXCEL_COLUMNS:
                detail = _("The file has more rows or columns than a spreadsheet can hold.")
                raise TooLarge("FILE_TOO_LARGE", detail)
            grid.append(cells if any(cells) else [])
    except csv.Error:
        reason = _("A quotation mark is unpaired, or a cell has over %(limit)d characters.")
        raise bad_row(len(grid) + 1, reason % {"limit": csv.field_size_limit()}) from None
    return grid


def _find_header(
    grid: Sequence[Cells], columns: Sequence[Column]
) -> tuple[int, dict[str, list[int]]]:
    """The first row that names the most wanted columns, and where each of them is."""
    wanted = {c.name: [header_key(name) for name in (c.name, *c.aliases)] for c in columns}
    candidates = []
    for at, cells in enumerate(grid[:HEADER_WITHIN]):
        places: dict[str, list[int]] = {}
        for index, cell in enumerate(cells):
            places.setdefault(header_key(str(cell)[:200]), []).append(index)
        found = {
            name: places[key]
            for name, keys in wanted.items()
            for key in reversed(keys)
            if key in places
        }
        candidates.append((at, found))
    return max(
        candidates,
        key=lambda candidate: (not _missing(columns, candidate[1]), len(candidate[1])),
        default=(0, {}),
    )


def _missing(columns: Sequence[Column], found: dict[str, list[int]]) -> list[Column]:
    return [column for column in columns if column.required and column.name not in found]


def _no_header(missing: Sequence[Column]) -> Invalid:
    names = "; ".join(" / ".join((column.name, *column.aliases[:3])) for column in missing)
    detail = _("A column is missing. The header, within the first %(rows)d rows, needs: %(names)s.")
    return Invalid("SHEET_COLUMNS", detail % {"rows": HEADER_WITHIN, "names": names})


def _rows(sheet: str, grid: Sequence[Cells], at: int, found: dict[str, list[int]]) -> Iterator[Row]:
    headers = {name: cell_text(grid[at][places[0]]) for name, places in found.items()}
    for name, places in found.items():
        if len(places) > 1:
            reason = _("Two columns are named “%(name)s”. Rename or remove one.")
            raise bad_row(at + 1, reason % {"name": headers[name]}, sheet)
    for number, line in enumerate(grid[at + 1 :], at + 2):
        stored = {name: line[places[0]] for name, places in found.items() if places[0] < len(line)}
        cells = {name: cell_text(value) for name, value in stored.items()}
        if not any(cells.values()) or cells == headers:
            continue
        if any(cell_text(extra) for extra in line[len(grid[at]) :]):
            reason = _("It has more cells than the header. Put quotes around text with commas.")
            raise bad_row(number, reason, sheet)
        for name, value in cells.items():
            if FORMULA_ERROR.fullmatch(value):
                reason = _("“%(name)s” holds the formula error %(value)s.")
                raise bad_row(number, reason % {"name": headers[name], "value": value}, sheet)
        numeric = frozenset(name for name, value in stored.items() if not isinstance(value, str))
        yield Row(number, sheet, cells, headers, numeric)


def cell_text(value: str | float) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).replace("\r\n", "\n").replace("\0", "").strip()
    # Spreadsheets show 15 digits, which hides binary noise such as 0.30000000000000004.
    return format(Decimal(f"{value:.15g}"), "f")
