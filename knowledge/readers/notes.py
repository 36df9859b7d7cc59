"""What a reader left out or could not be sure of. A note is stored as a code and a value."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext_lazy as _

MAX_VALUES_SHOWN = 20
MAX_VALUE_CHARS = 100
MESSAGES = {
    "hidden_text": _("Hidden text was left out: %s."),
    "struck_text": _("Struck-out text was left out: %s."),
    "raised_figure": _("A raised figure was put in brackets, as a note mark. Check: %s."),
    "pictures": _("Pictures, charts and formulas were not read: %s."),
    "unnamed_icon": _("Table cells that hold only a picture with no description read “[?]”: %s."),
    "nested_table": _("A table that holds another was read as plain paragraphs: %s."),
    "linked_styles": _("Text hidden by a style sheet outside the file was read too: %s."),
    "page_header": _("The page header or footer was put at the top. Check who it is for: %s."),
    "running_lines": _("Lines that recur at the top or foot of the pages were left out: %s."),
    "numbering": _("Clauses are numbered 1, 2, 3 here, where the file has another kind: %s."),
    "scanned_pages": _("These pages are pictures and were not read: %s."),
    "pictured_pages": _("The pictures on these pages were not read: %s."),
    "recognised_pages": _("These pages are scans, read by OCR. Check their figures: %s."),
    "unsure_tables": _("Check the tables on these pages, whose cells have no lines: %s."),
    "unknown_characters": _("Some characters on these pages have no known meaning: %s."),
    "turned_text": _("Slanted text, such as a watermark, was left out: %s."),
    "hidden_cells": _("Hidden rows and columns were left out: %s."),
    "number_format": _("These cells have a format that was not understood. Check them: %s."),
    "uncalculated": _("These cells have a formula with no saved result, and are empty: %s."),
    "old_workbook": _(
        "In %s, number formats, links and struck-out or hidden text cannot be seen. "
        "Save it as .xlsx."
    ),
    "other_sheets": _("These sheets have no questions or documents, and were not read: %s."),
    "incomplete_rows": _("Rows without a question or an answer were left out: %s."),
}

Note = Sequence[str]


def gathered(notes: Iterable[Note]) -> list[list[str]]:
    """One note for each code, with its first values joined."""
    values: dict[str, dict[str, None]] = {}
    for code, value in notes:
        words = " ".join(value.replace("\0", "").encode(errors="replace").decode().split())
        if words:
            short = words[:MAX_VALUE_CHARS] + "…" * (len(words) > MAX_VALUE_CHARS)
            values.setdefault(code, {})[short.rstrip(".。")] = None
    return [[code, _listed(list(found))] for code, found in values.items()]


def explained(notes: Iterable[Note]) -> list[str]:
    return [MESSAGES[code] % value for code, value in notes]


def _listed(values: list[str]) -> str:
    rest = len(values) - MAX_VALUES_SHOWN
    return "; ".join(values[:MAX_VALUES_SHOWN]) + (f" (+{rest})" if rest > 0 else "")
