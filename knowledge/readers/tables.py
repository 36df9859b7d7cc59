"""A policy's sheets as grids of text, and a plain table, such as of rates, as Markdown."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from core.errors import Invalid
from core.files import reading, sheets
from knowledge.readers.marks import markdown_table
from knowledge.readers.notes import Note

Grid = list[list[str]]
# A shop's own contacts share a domain or two. More than these are customers.
MAX_MAIL_DOMAINS = 3
ORDER_HEADER = re.compile(r"order(id|no|number)|订单(编?号)|financialstatus|customeremail")


@dataclass
class Sheet:
    rows: Grid
    # Each as its top row, left column, bottom row and right column.
    merged: list[list[int]] = field(default_factory=list)

    def grid(self, *, across: bool = False) -> Grid:
        """A merged cell holds for each of its rows and, with `across`, its columns too."""
        width = max(map(len, self.rows), default=0)
        rows = [row + [""] * (width - len(row)) if row else [] for row in self.rows]
        merged = [area for area in self.merged if area[0] < len(rows) and rows[area[0]]]
        merged = [area for area in merged if area[1] < width]
        for top, left, bottom, _right in merged:
            for row in filter(None, rows[top + 1 : bottom + 1]):
                row[left] = rows[top][left]
        for top, left, bottom, right in merged if across else []:
            # Alone in its row, it is a title.
            for row in (row for row in rows[top : bottom + 1] if _filled(row) > 1):
                row[left : right + 1] = [row[left]] * len(row[left : right + 1])
        return rows


def read_sheets(
    data: bytes, path: PurePosixPath, keep_hidden: Collection[str]
) -> tuple[dict[str, Sheet], list[Note]]:
    """A hidden column is left out, unless its header is one of `keep_hidden`."""
    if path.suffix.lower() in sheets.TEXT_SUFFIXES:
        # Excel's hint becomes an empty line, so that rows keep their numbers.
        text = re.sub(r"\Asep=.(?=\n)", "", reading.decode(data))
        rows = sheets.split_text(text, _separator(text))
        _refuse_long_rows(rows)
        return {"": Sheet(rows)}, []
    reading.check_office_file(data)
    if not data.startswith(b"PK"):
        stored = reading.parse_apart("core.files.workbooks:visible_sheets", data)
        texts = {n: [list(map(sheets.cell_text, row)) for row in stored[n]] for n in stored}
        return {name: Sheet(rows) for name, rows in texts.items()}, [("old_workbook", path.name)]
    book = reading.parse_apart("knowledge.readers.shown_cells:visible_sheets", data)
    for sheet in book["sheets"].values():
        for column, place in sheet["hidden_columns"]:
            rows = [row for row in sheet["rows"] if "".join(row[column : column + 1])]
            top = {sheets.header_key(row[column]) for row in rows[: sheets.HEADER_WITHIN]}
            if rows and top.isdisjoint(keep_hidden):
                book["notes"].append(("hidden_cells", place))
                for row in rows:
                    row[column] = ""
    found = {name: Sheet(each["rows"], each["merged"]) for name, each in book["sheets"].items()}
    return found, book["notes"]


def tables_as_markdown(found: dict[str, Sheet]) -> str:
    """Empty if no sheet holds a table."""
    grids = {name: _trimmed(sheet.grid(across=True), name) for name, sheet in found.items()}
    grids = {name: grid for name, grid in grids.items() if grid}
    if not any(sum(_filled(row) > 1 for row in grid) > 1 for grid in grids.values()):
        return ""
    sheets.within_limit(row for grid in grids.values() for row in grid if any(row))
    parts = []
    for name, grid in grids.items():
        _refuse_customers(grid)
        parts += [f"## {name}"] * (len(grids) > 1) + list(_blocks(grid))
    return "\n\n".join(parts)


def _separator(text: str) -> str:
    """The one that gives the most lines the same number of cells."""

    def fit(separator: str) -> tuple[int, int]:
        lines = (line[:10_000] for line in islice(io.StringIO(text), sheets.HEADER_WITHIN))
        widths = Counter(len(next(csv.reader([line], delimiter=separator))) for line in lines)
        return max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))

    return max("\t;,|", key=fit)


def _refuse_long_rows(rows: Grid) -> None:
    """A comma within a figure would otherwise push the rest into the wrong columns."""
    header = next((row for row in rows if _filled(row) > 1), None)
    for number, row in enumerate(rows, 1):
        if header and any(map(str.strip, row[len(header) :])):
            reason = _("It has more cells than the header. Put quotes around text with commas.")
            raise sheets.bad_row(number, reason)


def _trimmed(grid: Grid, sheet: str) -> Grid:
    rows = [list(map(sheets.cell_text, row)) for row in grid]
    for number, row in enumerate(rows, 1):
        if error := next(filter(sheets.FORMULA_ERROR.fullmatch, row), None):
            raise sheets.bad_row(number, _("It holds the formula error %s.") % error, sheet)
    return rows if any(map(any, rows)) else []


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _has_figures(row: list[str]) -> bool:
    return any(re.match(r"\W{0,3}\d", cell) for cell in row)


def _blocks(grid: Grid) -> Iterator[str]:
    """A row of one cell outside a table is a line of text. A gap and a new header start another."""
    numbered = [(number, row) for number, row in enumerate(grid) if any(row)]
    table: Grid = []
    for index, (number, row) in enumerate(numbered):
        ahead = numbered[index : index + sheets.HEADER_WITHIN]
        upcoming = next((later for _n, later in ahead if _filled(later) > 1), None)
        after_gap = index and number > numbered[index - 1][0] + 1
        ends = upcoming is None and len("".join(row)) > 30
        if table and (after_gap or _filled(row) == 1):
            is_header = upcoming and not _has_figures(upcoming) and any(map(_has_figures, table))
            if ends or is_header or (after_gap and upcoming is None):
                yield _table(table)
                table = []
        if table and row == table[0]:
            continue
        if table or _filled(row) > 1:
            table.append(row)
        else:
            line = "".join(row).lstrip("# ")
            yield f"# {line}" if index == 0 and len(line) <= 80 else line
    if table:
        yield _table(table)


def _table(rows: Grid) -> str:
    used = [n for n in range(len(rows[0])) if any(row[n] for row in rows)]
    return markdown_table([[row[n] for n in used] for row in rows])


def _refuse_customers(grid: Grid) -> None:
    """An export left in the policies' folder must not become quotable."""
    domains = {d.lower() for row in grid for d in re.findall(r"\w@([\w.-]+)", " ".join(row))}
    headers = (sheets.header_key(cell) for row in grid[: sheets.HEADER_WITHIN] for cell in row)
    if len(domains) > MAX_MAIL_DOMAINS or any(map(ORDER_HEADER.fullmatch, headers)):
        detail = _("This looks like a list of orders or customers, so it cannot be a policy.")
        raise Invalid("SHEET_COLUMNS", detail)
