"""A workbook's cells as its reader sees them. Runs in the parser process.

Order sheets need the stored numbers instead, and get them from `core.files.workbooks`.
"""

import io
import re
from datetime import datetime, time, timedelta
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils import get_column_letter

from knowledge.readers import marks
from knowledge.readers.number_formats import shown_number

Notes = list[tuple[str, str]]
LINK_FORMULA = re.compile(r'(?i)=\s*HYPERLINK\(\s*"([^"]+)"\s*(?:[,;]\s*"([^"]*)"\s*\)$)?')
WEB_ADDRESS = ("https://", "http://", "mailto:")


def visible_sheets(data: bytes) -> dict[str, Any]:
    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, rich_text=True)
    written = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    notes: Notes = []
    sheets = {
        sheet.title: _sheet(sheet, written[sheet.title], notes)
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    return {"sheets": sheets, "notes": notes}


def _sheet(sheet: Any, written: Any, notes: Notes) -> dict[str, Any]:
    # A sheet may claim a million rows, so only the cells that hold something are visited.
    written.reset_dimensions()
    rows: list[list[str]] = []
    for number, values in enumerate(written.iter_rows(values_only=True), 1):
        filled = {column: value for column, value in enumerate(values, 1) if value is not None}
        if filled and number in sheet.row_dimensions and sheet.row_dimensions[number].hidden:
            notes.append(("hidden_cells", f"{sheet.title}!{number}"))
            filled = {}
        rows.append([""] * max(filled, default=0))
        for column, value in filled.items():
            rows[-1][column - 1] = _shown(sheet.cell(number, column), value, notes)
    merged = [
        [area.min_row - 1, area.min_col - 1, area.max_row - 1, area.max_col - 1]
        for area in sheet.merged_cells.ranges
    ]
    width = max(map(len, rows), default=0)
    hidden = {
        index - 1: f"{sheet.title}!{get_column_letter(index)}"
        for columns in sheet.column_dimensions.values()
        if columns.hidden
        for index in range(columns.min, min(columns.max, width) + 1)
    }
    return {"rows": rows, "merged": merged, "hidden_columns": list(hidden.items())}


def _shown(cell: Any, written: Any, notes: Notes) -> str:
    place = f"{cell.parent.title}!{cell.coordinate}"
    formula = LINK_FORMULA.match(written) if isinstance(written, str) else None
    address = formula[1] if formula else cell.hyperlink.target if cell.hyperlink else ""
    if isinstance(cell.value, CellRichText):
        text = _rich_text(cell, notes)
    elif cell.value is None:
        text = (formula[2] or address) if formula else ""
        if not text and str(written).startswith("=") and cell.data_type != "str":
            notes.append(("uncalculated", place))
    elif (formatted := _formatted(cell.value, cell.number_format)) is not None:
        text = formatted
    else:
        notes.append(("number_format", place))
        text = f"{cell.value:.15g}"
    if text and cell.font.strike and not isinstance(cell.value, CellRichText):
        notes.append(("struck_text", text))
        return ""
    if text and cell.number_format == ";;;":
        notes.append(("hidden_text", text))
        return ""
    if text and address and address.startswith(WEB_ADDRESS):
        part = cell.hyperlink.location if cell.hyperlink else None
        address += f"#{part}" if part else ""
        if address.removeprefix("mailto:").rstrip("/") not in text:
            return f"{text} ({address})"
    return text


def _rich_text(cell: Any, notes: Notes) -> str:
    text = ""
    for piece in cell.value:
        font = piece.font if isinstance(piece, TextBlock) else cell.font
        if font.strike:
            notes.append(("struck_text", str(piece)))
        elif font.vertAlign == "superscript":
            notes += marks.doubts(str(piece), text)
            text += marks.raised(str(piece), text)
        else:
            text += str(piece)
    return re.sub(r"(?<=\S)  +(?=\S)", " ", text)


def _formatted(value: Any, number_format: str) -> str | None:
    """Dates are always year first, which nobody can misread."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown_number(value, number_format)
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return str(value)
