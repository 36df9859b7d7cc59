"""A PDF's pages as Markdown, with headings, paragraphs and tables rebuilt from the layout.

Runs in the parser process.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MAX_PAGES = 1000
BULLET = re.compile(r"[•◦▪■●○·\uf000-\uf0ff]\s*")
LIST_MARK = re.compile(rf"{BULLET.pattern}|[-–] |[(（]?(\d{{1,2}}|[a-z])[.)）、](?!\d)\s*")
CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
# Fonts map some characters to look-alikes (radicals, ligatures) that nobody searches for.
LOOKALIKE = re.compile(r"[\u2f00-\u2fdf\uf900-\ufb06]")
SOFT_HYPHENS = "\x02\xad\ufffe"


@dataclass
class Box:
    text: str
    size: float
    left: float
    bottom: float
    right: float
    top: float

    def take(self, other: "Box", text: str) -> None:
        self.text = text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.bottom, self.top = min(self.bottom, other.bottom), max(self.top, other.top)

    def level_with(self, other: "Box") -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) > self.size * 0.3

    def overlap(self, other: "Box") -> float:
        return min(self.right, other.right) - max(self.left, other.left)


def read_pdf(data: bytes) -> dict[str, Any]:
    pdf = pdfium.PdfDocument(data)
    if len(pdf) > MAX_PAGES:
        return {"page_limit": MAX_PAGES}
    pages, pictured = [], []
    for page in pdf:
        pages.append(_lines(page.get_textpage()))
        pictured.append(any(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])))
        page.close()
    pages = _without_running_lines(pages)
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    headings = sorted((size for size in sizes if size > body_size * 1.1), reverse=True)
    texts = ["\n\n".join(_markdown(_blocks(lines), headings)) for lines in pages]
    # A scanner app's stamp or a page number is not the page's text.
    scans = [n + 1 for n, text in enumerate(texts) if pictured[n] and len(text) < 30]
    return {"pages": texts, "scans": scans}


def _lines(text: pdfium.PdfTextPage) -> list[Box]:
    """Runs of characters on one line, split where a wide gap suggests another table cell."""
    lines: list[Box] = []
    space = ""
    for index in range(text.count_chars()):
        char = chr(raw.FPDFText_GetUnicode(text, index))
        if char.isspace() or char == "\0":
            space = " "
            continue
        box = Box(char, 0, *text.get_charbox(index, loose=True))
        if lines and _continues(lines[-1], box):
            if BULLET.fullmatch(lines[-1].text):  # A bullet has a size of its own.
                lines[-1].size = _font_size(text, index)
            lines[-1].take(box, lines[-1].text + space + char)
        else:
            box.size = _font_size(text, index)
            lines.append(box)
        space = ""
    return lines


def _font_size(text: pdfium.PdfTextPage, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    return round(raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d))


def _continues(line: Box, char: Box) -> bool:
    widest_gap = 4 if LIST_MARK.fullmatch(line.text) else 0.9
    return line.level_with(char) and char.left - line.right < line.size * widest_gap


def _without_running_lines(pages: list[list[Box]]) -> list[list[Box]]:
    """Drop headers, footers and page numbers: outermost lines that recur on most pages."""

    def outermost(lines: list[Box]) -> dict[int, tuple[str, int]]:
        by_height = sorted(lines, key=lambda line: line.top)
        edges = by_height[:1] + by_height[-1:]
        return {
            index: (_without_page_number(line.text), round(line.top))
            for index, line in enumerate(lines)
            if any(line.level_with(edge) for edge in edges)
        }

    keys = [outermost(lines) for lines in pages]
    seen = Counter(key for page in keys for key in set(page.values()))
    running = {key for key, count in seen.items() if count >= max(3, len(pages) * 0.6)}
    return [
        [line for index, line in enumerate(lines) if page.get(index) not in running]
        for lines, page in zip(pages, keys, strict=True)
    ]


def _without_page_number(text: str) -> str:
    return re.sub(r"(?i)(page |第 ?)\d+|^[-– ]*\d+(?=[-– ]*$| ?/ ?\d+$)", "", text)


def _blocks(lines: list[Box]) -> list[Box]:
    """Join wrapped lines into paragraphs and cells."""
    blocks: list[Box] = []
    for line in lines:
        above = blocks[-1] if blocks else None
        if (
            above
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


def _markdown(blocks: list[Box], headings: list[float]) -> Iterator[str]:
    rows: list[list[Box]] = []
    for block in blocks:
        if rows and block.left >= rows[-1][-1].right and rows[-1][-1].level_with(block):
            rows[-1].append(block)
        else:
            rows.append([block])
    for side_by_side, group in groupby(rows, key=lambda row: len(row) > 1):
        run = list(group)
        if side_by_side and len(run) > 1:
            yield _table(run)
            continue
        for row in run:
            text = " ".join(_plain(block.text) for block in row)
            if row[0].size in headings and len(text) < 150:
                text = "#" * min(headings.index(row[0].size) + 1, 4) + " " + " ".join(text.split())
            yield text


def _table(rows: list[list[Box]]) -> str:
    """An empty cell leaves no trace in a PDF, so cells find their column by position."""
    columns = max(rows, key=len)
    lines = []
    for row in rows:
        cells = [""] * len(columns)
        for index, cell in enumerate(row):
            nearest = max(range(len(columns)), key=lambda n: columns[n].overlap(cell))
            cells[index if len(row) == len(columns) else nearest] += " " + _plain(cell.text)
        lines.append([" ".join(cell.replace("|", r"\|").split()) for cell in cells])
    lines.insert(1, ["---"] * len(columns))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _plain(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = LOOKALIKE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return re.sub(rf"(?m)^{BULLET.pattern}", "- ", text)
