"""Sheets and JSON Lines: questions and answers, a document in each row, or a plain table."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from django.utils.translation import gettext as _

from core.errors import Invalid, Refusal
from core.files import reading, sheets
from core.files.sheets import Column, header_key
from knowledge.readers.notes import Note, gathered
from knowledge.readers.source import Source, whole_file
from knowledge.readers.tables import Grid, Sheet, read_sheets, tables_as_markdown
from knowledge.readers.terms import TERMS, read_terms

ANSWER = [
    "answers",
    "答案",
    "text",
    "回答",
    "标准答案",
    "回复",
    "答",
    "答覆",
    "a",
    "reply",
    "response",
]
COLUMNS = [
    Column("answer", [*ANSWER, "body", "content", "正文", "内容"]),
    Column(
        "question", ["questions", "问题", "問題", "标准问题", "常见问题", "问", "q"], required=False
    ),
    Column("id", ["slug"], required=False),
    Column("title", ["标题"], required=False),
    *(Column(term, aliases, required=False) for term, (_read, aliases) in TERMS.items()),
]
KEYS = {c.name: [header_key(name) for name in (c.name, *c.aliases)] for c in COLUMNS}
RESTRICTING = {key for term in ("internal", "candidate", "teams") for key in KEYS[term]}

Record = tuple[int, dict[str, Any]]


def read_sheet(data: bytes, path: PurePosixPath) -> Sequence[Source | Refusal]:
    if path.suffix.lower() in sheets.TEXT_SUFFIXES:
        # Known headers tell the separator best, so a list of records is looked for first.
        top = islice(io.StringIO(reading.decode(data)), sheets.HEADER_WITHIN)
        if _lists_records([re.split(r"[,;\t|]", line[:10_000]) for line in top]):
            rows = sheets.read_rows(data, filename=path.name, columns=COLUMNS)
            return _documents([(row.number, row.cells) for row in rows], path, [])
    found, notes = read_sheets(data, path, {*RESTRICTING, *KEYS["id"]})
    grids = {name: each.grid() for name, each in found.items() if _lists_records(each.rows)}
    if not grids:
        return [_plain_tables(found, notes, path)]
    others = (name for name in found if name not in grids and any(map(any, found[name].rows)))
    notes += [("other_sheets", name) for name in others]
    rows = sheets.rows_under_header(grids, COLUMNS)
    return _documents([(row.number, row.cells) for row in rows], path, notes)


def _headers(rows: Grid) -> list[set[str]]:
    return [set(map(header_key, row)) for row in rows[: sheets.HEADER_WITHIN]]


def _lists_records(rows: Grid) -> bool:
    names = {*KEYS["question"], *KEYS["id"]}
    return any(keys & names and keys & {*KEYS["answer"]} for keys in _headers(rows))


def _plain_tables(found: dict[str, Sheet], notes: list[Note], path: PurePosixPath) -> Source:
    headers = {key for sheet in found.values() for keys in _headers(sheet.rows) for key in keys}
    if headers & RESTRICTING:
        detail = _(
            "One row of a table cannot be internal, a draft or for one team. "
            "Remove that column, and set it for the whole file."
        )
        raise Invalid("SHEET_COLUMNS", detail)
    text = tables_as_markdown(found)
    if not text:
        detail = _(
            "A sheet needs a question and an answer (问题, 答案), an id and a text, "
            "or a table with a header and at least two columns."
        )
        raise Invalid("SHEET_COLUMNS", detail)
    return whole_file(path, text, notes=notes)


def read_json(data: bytes, path: PurePosixPath) -> Sequence[Source | Refusal]:
    records = sheets.within_limit(_json_values(reading.decode(data)))
    if not any(isinstance(value, dict) for _number, value in records):
        detail = _("The file isn't valid JSON Lines, with an object on each line, or a JSON array.")
        raise Invalid("FILE_CORRUPT", detail)
    return _documents([(number, _known(value)) for number, value in records], path, [])


def _json_values(text: str) -> Iterator[tuple[int, Any]]:
    """The values of JSON Lines or of one array. A line that is no JSON gives None."""
    whole = _parse(text)
    if whole is not None:
        yield from enumerate(whole if isinstance(whole, list) else [whole], 1)
        return
    for number, line in enumerate(io.StringIO(text), 1):
        if line.strip():
            yield number, _parse(line)


def _parse(text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _known(value: Any) -> dict[str, Any]:
    given = {header_key(k): v for k, v in value.items()} if isinstance(value, dict) else {}
    return {name: given[k] for name, keys in KEYS.items() for k in reversed(keys) if k in given}


def _documents(
    records: list[Record], path: PurePosixPath, notes: list[Note]
) -> Sequence[Source | Refusal]:
    if any("question" in fields for _number, fields in records):
        return [_questions(records, path, notes)]
    if not any("id" in fields for _number, fields in records):
        detail = _("Each row needs a question and an answer (问题, 答案), or an id and a text.")
        raise Invalid("SHEET_COLUMNS", detail)
    shared = gathered(notes)
    return [_document(record, shared) for record in records]


def _document(record: Record, notes: list[list[str]]) -> Source | Refusal:
    """Rows are documents of their own, so a bad one fails alone."""
    number, fields = record
    try:
        slug, title, text = _texts(fields, "id", "title", "answer")
        if not (slug and text):
            raise Invalid("SHEET_ROW", _("It needs an id and a text."))
        return Source(slug, title, text, read_terms(fields), notes, is_row=True)
    except Invalid as refusal:
        return sheets.bad_row(number, refusal.detail)


def _questions(records: list[Record], path: PurePosixPath, notes: list[Note]) -> Source:
    """One document, so that a row deleted from the file is gone from the next version."""
    sections = []
    for number, fields in records:
        try:
            question, answer = _texts(fields, "question", "answer")
            terms = read_terms(fields)
        except Invalid as refusal:
            raise sheets.bad_row(number, refusal.detail) from None
        applies_to = ", ".join([*terms.pop("products", []), *terms.pop("regions", [])])
        if any(terms.values()):
            reason = _(
                "One question cannot be internal, a draft, dated or for one team. "
                "Move it to a file of its own, and set that for the whole file."
            )
            raise sheets.bad_row(number, reason)
        if not (question and answer):
            notes.append(("incomplete_rows", str(number)))
            continue
        heading = " ".join(question.split()) + (f" ({applies_to})" if applies_to else "")
        sections.append(f"## {heading}\n\n{answer}")
    if not sections:
        raise Invalid("FILE_EMPTY", _("No row has both a question and an answer."))
    return whole_file(path, "\n\n".join(sections), notes=notes)


def _texts(fields: dict[str, Any], *names: str) -> list[str]:
    values = [fields.get(name) or "" for name in names]
    if not fields or not all(isinstance(value, str) for value in values):
        raise Invalid("SHEET_ROW", _("It isn't a JSON object with text in the expected fields."))
    return [value.strip() for value in values]
