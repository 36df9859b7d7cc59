"""The cells of a workbook as JSON values. Runs in the parser process."""

import io
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum


def visible_sheets(data: bytes) -> dict[str, list[list[str | float]]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {}
    for about in workbook.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [[_plain(cell) for cell in row] for row in cells]
        # A cell merged downwards holds for each of its rows.
        for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        sheets[about.name] = rows
    return sheets


def _plain(cell: Any) -> str | float:
    if isinstance(cell, CellError):
        return cell.value
    return cell if type(cell) in (int, float) else str(cell)
