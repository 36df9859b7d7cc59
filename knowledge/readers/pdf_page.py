"""One page of a PDF: the text that a reader sees, and the lines drawn around it."""

import ctypes
import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from knowledge.readers import marks

BULLET = re.compile(r"[•◦▪■●○·\uf000-\uf0fa]\s*")
LIST_MARK = re.compile(rf"{BULLET.pattern}|[-–] |[(（]?(\d{{1,2}}|[a-z])[.)）、](?!\d)\s*")
WINGDINGS = str.maketrans("\uf0fb\uf0fc\uf0fd\uf0fe\uf0a8", "✗✓☒☑☐")
# In points. Word draws a table's borders as thin filled boxes that only nearly meet.
TOLERANCE = 2.5
# More than these are a drawing, which would be slow to search for tables.
MAX_RULES = 3000


@dataclass
class Box:
    text: str
    size: float
    left: float
    bottom: float
    right: float
    top: float
    is_table: bool = False

    def take(self, other: "Box", text: str) -> None:
        self.text = text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.bottom, self.top = min(self.bottom, other.bottom), max(self.top, other.top)

    def level_with(self, other: "Box") -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) > self.size * 0.3

    def overlap(self, other: "Box") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2


class Rule(NamedTuple):
    """A straight line at `at` on one axis, from `start` to `end` on the other."""

    at: float
    start: float
    end: float


class Look(NamedTuple):
    """How a run of text is drawn."""

    size: int
    angle: float
    is_invisible: bool
    is_white: bool


class Page:
    """Everything is measured with the page turned so that most of its text reads upright."""

    def __init__(self, page: pdfium.PdfPage, number: int) -> None:
        self.number = number
        self.notes: list[tuple[str, str]] = []
        self.pictures = 0
        self.across: list[Rule] = []
        self.down: list[Rule] = []
        self._backgrounds: list[Box] = []
        text = page.get_textpage()
        sample = range(0, text.count_chars(), 7)
        turns = Counter(round(_angle(_matrix(text, index)) / 90) % 4 for index in sample)
        self._turn = max(turns, key=turns.__getitem__, default=0) * 90
        if page.get_rotation() != self._turn:
            # PDFium puts the words of a line in order as the page is shown.
            page.set_rotation(self._turn)
            text = page.get_textpage()
        self._upright = pdfium.PdfMatrix().rotate(self._turn)
        self._read_drawings(page)
        self.lines = self._lines(text, self._box(page.get_bbox()))
        page.close()

    def note(self, code: str) -> None:
        self.notes.append((code, str(self.number)))

    def _box(self, rectangle: tuple[float, ...], text: str = "", size: float = 0) -> Box:
        return Box(text, size, *(self._upright.on_rect(*rectangle) if self._turn else rectangle))

    def _read_drawings(self, page: pdfium.PdfPage) -> None:
        forms: list[pdfium.PdfMatrix] = []
        for drawn in page.get_objects():
            if drawn.type == raw.FPDF_PAGEOBJ_TEXT:
                continue
            outer = forms[drawn.level - 1] if drawn.level else pdfium.PdfMatrix()
            if drawn.type == raw.FPDF_PAGEOBJ_FORM:
                forms[drawn.level :] = [drawn.get_matrix().multiply(outer)]
                continue
            area = self._box(outer.on_rect(*drawn.get_bounds()))
            self.pictures += drawn.type == raw.FPDF_PAGEOBJ_IMAGE
            if drawn.type != raw.FPDF_PAGEOBJ_PATH:
                self._backgrounds.append(area)
            elif len(self.across) + len(self.down) <= MAX_RULES:
                self._read_path(drawn, outer, area)
        self.across, self.down = _joined(self.across), _joined(self.down)

    def _read_path(self, path: pdfium.PdfObject, outer: pdfium.PdfMatrix, area: Box) -> None:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        if filled.value and not _is_white(raw.FPDFPageObj_GetFillColor, path):
            self._backgrounds.append(area)
        matrix = path.get_matrix().multiply(outer).multiply(self._upright)
        for points in _outlines(path, matrix):
            xs, ys = zip(*points, strict=True)
            is_thin = min(max(xs) - min(xs), max(ys) - min(ys)) <= TOLERANCE
            if is_thin and (filled.value or stroked.value):
                points = [(min(xs), min(ys)), (max(xs), max(ys))]
            elif not stroked.value:
                continue
            for (x1, y1), (x2, y2) in pairwise(points):
                if abs(y1 - y2) <= TOLERANCE < abs(x1 - x2):
                    self.across.append(Rule((y1 + y2) / 2, min(x1, x2), max(x1, x2)))
                elif abs(x1 - x2) <= TOLERANCE < abs(y1 - y2):
                    self.down.append(Rule((x1 + x2) / 2, min(y1, y2), max(y1, y2)))

    def _lines(self, text: pdfium.PdfTextPage, sheet: Box) -> list[Box]:
        """Runs of characters on one line, split at a table's line or a wide gap."""
        lines: list[Box] = []
        for gap, is_raised, box in _raised_together(self._seen(text, sheet)):
            line = lines[-1] if lines else None
            if line is None or not self._continues(line, box):
                lines.append(box)
            elif is_raised:
                self.notes += marks.doubts(box.text, line.text)
                line.take(box, line.text + marks.raised(box.text, line.text))
            else:
                if box.size > line.size and len(line.text) < 3:  # A bullet has its own size.
                    line.size = box.size
                gap = "" if line.text.endswith(" ") else gap
                line.take(box, line.text + gap + box.text)
        for line in lines:
            line.text = line.text.strip()
        return [line for line in lines if line.text]

    def _seen(self, text: pdfium.PdfTextPage, sheet: Box) -> Iterator[tuple[str, Box]]:
        """Each character that shows, with the space before it."""
        gap, last, skipped = "", None, {"hidden_text": "", "struck_text": "", "turned_text": ""}
        looks: dict[bytes, Look] = {}
        for index in range(text.count_chars()):
            char = chr(raw.FPDFText_GetUnicode(text, index)).translate(WINGDINGS)
            if char.isspace() or char == "\0":
                gap = " "
                continue
            run = bytes(raw.FPDFText_GetTextObject(text, index))
            look = looks.get(run) or looks.setdefault(run, _look(text, index))
            box = self._box(text.get_charbox(index, loose=True), char, look.size)
            code = self._why_unseen(box, look, sheet)
            if code:
                skipped[code] += (gap if code == last else " ") + char
                # It keeps its room, or the words around it would look like two cells.
                box.text = ""
            yield gap, box
            gap, last = "", code
        self.notes += skipped.items()

    def _why_unseen(self, box: Box, look: Look, sheet: Box) -> str:
        if 10 < (look.angle - self._turn) % 90 < 80:
            return "turned_text"
        if look.is_invisible or look.is_white:
            if not any(_holds(area, box) for area in self._backgrounds):
                return "hidden_text"
            if look.is_invisible and ("recognised_pages", str(self.number)) not in self.notes:
                self.note("recognised_pages")
        if not _holds(sheet, box):
            return "hidden_text"
        return "struck_text" if self.across and self._is_struck(box) else ""

    def _is_struck(self, box: Box) -> bool:
        x, height = box.centre[0], box.top - box.bottom
        low, high = (bisect(self.across, (box.bottom + height * part,)) for part in (0.3, 0.65))
        through = [rule for rule in self.across[low:high] if rule.start < x < rule.end]
        # A table's line can pass through text too, but it starts at another line.
        return bool(through) and not any(
            abs(side.at - rule.start) <= TOLERANCE and side.start <= rule.at <= side.end
            for rule in through
            for side in self.down
        )

    def _continues(self, line: Box, char: Box) -> bool:
        widest_gap = 4 if LIST_MARK.fullmatch(line.text) else 0.9
        if not (line.level_with(char) and char.left - line.right < line.size * widest_gap):
            return False
        y = char.centre[1]
        return char.left - line.right < 1 or not any(
            line.right - 1 < rule.at < char.left + 1 and rule.start < y < rule.end
            for rule in self.down
        )


def _raised_together(chars: Iterator[tuple[str, Box]]) -> Iterator[tuple[str, bool, Box]]:
    """Characters one by one, but those that are small and above their line as one piece."""
    base: Box | None = None

    def is_raised(item: tuple[str, Box]) -> bool:
        nonlocal base
        box = item[1]
        if base and box.size <= base.size * 0.85:
            lifted = base.size * 0.18 < box.bottom - base.bottom < base.size
            if lifted and -1 < box.left - base.right < base.size * 3:
                return True
        base = box
        return False

    for raised, group in groupby(chars, is_raised):
        if not raised:
            yield from ((gap, False, box) for gap, box in group)
            continue
        (gap, whole), *rest = group
        for _gap, box in rest:
            whole.take(box, whole.text + box.text)
        yield gap, True, whole


def _look(text: pdfium.PdfTextPage, index: int) -> Look:
    matrix = _matrix(text, index)
    size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index))
    is_white = _is_white(raw.FPDFText_GetFillColor, text, index)
    return Look(round(size), _angle(matrix), mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE, is_white)


def _matrix(text: pdfium.PdfTextPage, index: int) -> raw.FS_MATRIX:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    return matrix


def _angle(matrix: raw.FS_MATRIX) -> float:
    return math.degrees(math.atan2(matrix.b, matrix.a))


def _is_white(get_colour: Callable[..., int], *of: object) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _part in range(4))
    known = get_colour(*of, red, green, blue, alpha)
    return bool(known) and (min(red.value, green.value, blue.value) > 250 or alpha.value == 0)


def _holds(area: Box, box: Box) -> bool:
    x, y = box.centre
    return area.left <= x <= area.right and area.bottom <= y <= area.top


def _outlines(path: pdfium.PdfObject, matrix: pdfium.PdfMatrix) -> list[list[tuple[float, float]]]:
    """The path's runs of straight strokes. A curve starts a new one."""
    outlines: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), MAX_RULES)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines


def _joined(rules: list[Rule]) -> list[Rule]:
    """Pieces of one line as one rule, and lines that nearly coincide at one place."""
    places: dict[float, float] = {}
    place = -math.inf
    for at in sorted({rule.at for rule in rules}):
        place = places[at] = at if at - place > TOLERANCE else place
    joined: list[Rule] = []
    for rule in sorted(each._replace(at=places[each.at]) for each in rules):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + TOLERANCE:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, rule.end))
        else:
            joined.append(rule)
    return joined
