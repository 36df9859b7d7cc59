"""A PDF's pages as Markdown, with headings, paragraphs and tables rebuilt from the layout.

Runs in the parser process.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium

from knowledge.readers.marks import markdown_table
from knowledge.readers.pdf_page import BULLET, LIST_MARK, Box, Page
from knowledge.readers.pdf_tables import Cells, ruled_tables

MAX_PAGES = 1000
CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
# Fonts map some characters to look-alikes (radicals, ligatures) that nobody searches for.
LOOKALIKE = re.compile(r"[\u2f00-\u2fdf\uf900-\ufb06]")
UNKNOWN_CHARACTER = re.compile(r"[\ue000-\uf8ff\ufffd]")
SOFT_HYPHENS = "\x02\xad\ufffe"


def read_pdf(data: bytes) -> dict[str, Any]:
    pdf = pdfium.PdfDocument(data)
    if len(pdf) > MAX_PAGES:
        return {"page_limit": MAX_PAGES}
    pages = [Page(page, number) for number, page in enumerate(pdf, 1)]
    for page in pages:
        page.lines = _with_ruled_tables(page)
    _drop_running_lines(pages)
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page.lines):
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    headings = sorted((size for size in sizes if size > body_size * 1.1), reverse=True)
    texts, scans = [], []
    for page in pages:
        blocks = _blocks(_share_centred_labels(page.lines))
        texts.append("\n\n".join(_markdown(blocks, headings, page)))
        if UNKNOWN_CHARACTER.search(texts[-1]):
            page.note("unknown_characters")
        # A scanner app's stamp or a page number is not the page's text.
        if page.pictures and len(texts[-1]) < 30:
            scans.append(page.number)
        elif page.pictures:
            page.note("pictured_pages")
    return {"pages": texts, "scans": scans, "notes": [n for page in pages for n in page.notes]}


def _with_ruled_tables(page: Page) -> list[Box]:
    """The page's lines, with each ruled table as one finished block where it began."""
    replaced: dict[int, Box | None] = {}
    for grid in ruled_tables(page):
        lines = [line for row in grid for cell in row for line in cell]
        whole = replace(lines[0], is_table=True)
        for line in lines:
            whole.take(line, "")
        whole.text = markdown_table([[_cell_text(cell) for cell in row] for row in grid])
        replaced |= dict.fromkeys(map(id, lines))
        replaced[id(lines[0])] = whole
    return [kept for line in page.lines if (kept := replaced.get(id(line), line))]


def _cell_text(lines: Cells) -> str:
    text = lines[0].text if lines else ""
    for line in lines[1:]:
        text = _join(text, line.text)
    return _plain(text)


def _share_centred_labels(lines: list[Box]) -> list[Box]:
    """With no lines drawn, a label midway between two rows of a table belongs to both."""
    shared = list(lines)
    for index, label in enumerate(lines):
        near = [each for each in lines[max(index - 12, 0) : index + 13] if each is not label]
        near = [each for each in near if abs(each.top - label.top) < label.size * 1.6]
        above = [each for each in near if each.top > label.top]
        below = [each for each in near if each.top < label.top]
        if min(len(above), len(below)) < 2:
            continue
        if any(each.overlap(label) > 0 or each.level_with(label) for each in near):
            continue
        shared = [each for each in shared if each is not label]
        for row in (above, below):
            after = [each for each in row if each.left > label.left]
            place = {id(each): n for n, each in enumerate(shared)}
            at = place.get(id(after[0]), 0) if after else place.get(id(row[-1]), 0) + 1
            shared.insert(at, replace(label, top=row[0].top, bottom=row[0].bottom))
    return shared


def _drop_running_lines(pages: list[Page]) -> None:
    """Drop headers, footers and page numbers: outermost lines that recur on most pages."""

    def outermost(lines: list[Box]) -> dict[int, tuple[str, int]]:
        by_height = sorted(lines, key=lambda line: line.top)
        edges = by_height[:1] + by_height[-1:]
        return {
            index: (_without_page_number(line.text), round(line.top))
            for index, line in enumerate(lines)
            if not line.is_table and any(line.level_with(edge) for edge in edges)
        }

    keys = [outermost(page.lines) for page in pages]
    seen = Counter(key for page in keys for key in set(page.values()))
    running = {key for key, count in seen.items() if count >= max(3, len(pages) * 0.6)}
    for page, found in zip(pages, keys, strict=True):
        page.lines = [line for n, line in enumerate(page.lines) if found.get(n) not in running]
    for text, _height in sorted(running):
        if re.search(r"[^\W\d]{3}", text):
            pages[0].notes.append(("running_lines", text))


def _without_page_number(text: str) -> str:
    return re.sub(r"(?i)(page |第 ?)\d+|^[-– ]*\d+(?=[-– ]*$| ?/ ?\d+$)", "", text)


def _blocks(lines: list[Box]) -> list[Box]:
    """Join wrapped lines into paragraphs and cells."""
    blocks: list[Box] = []
    for line in lines:
        above = blocks[-1] if blocks else None
        if (
            above
            and not (above.is_table or line.is_table)
            and above.size == line.size
            and above.overlap(line) > 0
            and -line.size < above.bottom - line.top < line.size * 0.7
        ):
            above.take(line, _join(above.text, line.text))
        else:
            blocks.append(line)
    return blocks


def _join(above: str, below: str) -> str:
    if above[-1] in SOFT_HYPHENS:
        return f"{above[:-1]}-{below}"  # The hyphen may be part of a model number.
    if LIST_MARK.match(below) or above[-1] in ".。":
        return f"{above}\n{below}"
    return above + below if CHINESE.match(above[-1]) else f"{above} {below}"


def _markdown(blocks: list[Box], headings: list[float], page: Page) -> Iterator[str]:
    rows: list[list[Box]] = []
    for block in blocks:
        last = rows[-1][-1] if rows else None
        beside = last and block.left >= last.right and last.level_with(block)
        if last and beside and not (last.is_table or block.is_table):
            rows[-1].append(block)
        else:
            rows.append([block])
    for side_by_side, group in groupby(rows, key=lambda row: len(row) > 1):
        run = list(group)
        if side_by_side and len(run) > 1:
            grid = _in_columns(run)
            level = [b for b in blocks if run[-1][0].bottom < b.centre[1] < run[0][0].top]
            has_strays = len(level) > sum(map(len, run))
            if has_strays or not all(cell.strip() for row in grid[1:] for cell in row):
                page.note("unsure_tables")
            yield markdown_table(grid)
            continue
        for row in run:
            text = " ".join(_plain(block.text) for block in row)
            if row[0].size in headings and not row[0].is_table and len(text) < 150:
                text = "#" * min(headings.index(row[0].size) + 1, 4) + " " + " ".join(text.split())
            yield text


def _in_columns(rows: list[list[Box]]) -> list[list[str]]:
    """An empty cell leaves no trace in a PDF, so cells find their column by position."""
    columns = max(rows, key=len)
    lines = []
    for row in rows:
        cells = [""] * len(columns)
        for index, cell in enumerate(row):
            nearest = max(range(len(columns)), key=lambda n: columns[n].overlap(cell))
            cells[index if len(row) == len(columns) else nearest] += " " + _plain(cell.text)
        lines.append(cells)
    return lines


def _plain(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = LOOKALIKE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return re.sub(rf"(?m)^{BULLET.pattern}", "- ", text)
