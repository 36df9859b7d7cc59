"""Tables whose cells are drawn. A merged cell is repeated, so that each row reads alone."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from knowledge.readers.pdf_page import TOLERANCE, Box, Page, Rule

Cells = list[Box]


class Frame(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


def ruled_tables(page: Page) -> Iterator[list[list[Cells]]]:
    """Each table as rows of cells, and each cell as its lines of text."""
    for across, down in [*_grids(page), *_grids_without_columns(page)]:
        # Many tables leave their outer sides open, so the lines' own ends close them.
        left, right = min(rule.start for rule in across), max(rule.end for rule in across)
        bottom, top = min(rule.start for rule in down), max(rule.end for rule in down)
        across = [*across, Rule(bottom, left, right), Rule(top, left, right)]
        down = [*down, Rule(left, bottom, top), Rule(right, bottom, top)]
        cells: dict[Frame, Cells] = {}
        for line in page.lines:
            x, y = line.centre
            if left < x < right and bottom < y < top:
                (west, east), (south, north) = _between(down, x, y), _between(across, y, x)
                cells.setdefault(Frame(west, south, east, north), []).append(line)
        rows = _rows(cells)
        if len(rows) > 1 and len(rows[0]) > 1 and not any(map(_holds_several_rows, rows)):
            yield rows


def _grids(page: Page) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The groups of lines that touch each other."""
    groups: list[tuple[set[Rule], set[Rule]]] = []
    for rule in page.down:
        across, down = {each for each in page.across if _cross(each, rule)}, {rule}
        for group in [group for group in groups if group[0] & across]:
            groups.remove(group)
            across, down = across | group[0], down | group[1]
        if across:
            groups.append((across, down))
    return ((sorted(across), sorted(down)) for across, down in groups)


def _grids_without_columns(page: Page) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """With lines only between the rows, one that stops short shows a merged cell.

    The gaps that run down through the text then stand in for the columns' lines.
    """
    free = [each for each in page.across if not any(_cross(each, side) for side in page.down)]
    for _end, group in groupby(free, key=lambda rule: round(rule.end)):
        across = list(group)
        left, right = min(rule.start for rule in across), across[0].end
        heights = sorted({rule.at for rule in across})
        if len(heights) < 3 or all(rule.start - left < TOLERANCE for rule in across):
            continue
        # The header often has no line above it.
        bottom, top = heights[0], heights[-1]
        header_top = top + min(high - low for low, high in pairwise(heights))
        if sum(top < line.centre[1] < header_top for line in page.lines) > 1:
            top = header_top
        inside = [line for line in page.lines if bottom < line.centre[1] < top]
        down, reach = [], None
        for line in sorted(inside, key=lambda line: line.left):
            if reach is not None and line.left > reach:
                down.append(Rule((reach + line.left) / 2, bottom, top))
            reach = max(reach or 0, line.right)
        if down and all(left <= line.centre[0] <= right for line in inside):
            yield across, down


def _cross(across: Rule, down: Rule) -> bool:
    return (
        across.start - TOLERANCE <= down.at <= across.end + TOLERANCE
        and down.start - TOLERANCE <= across.at <= down.end + TOLERANCE
    )


def _between(rules: list[Rule], at: float, along: float) -> tuple[float, float]:
    passing = [rule.at for rule in rules if rule.start <= along <= rule.end]
    return max(each for each in passing if each <= at), min(each for each in passing if each > at)


def _rows(cells: dict[Frame, Cells]) -> list[list[Cells]]:
    xs = _middles({edge for frame in cells for edge in (frame.left, frame.right)})
    ys = _middles({edge for frame in cells for edge in (frame.bottom, frame.top)})
    rows = []
    for y in reversed(ys):
        level = {frame: lines for frame, lines in cells.items() if frame.bottom < y < frame.top}
        rows.append([next((level[f] for f in level if f.left < x < f.right), []) for x in xs])
    return [row for row in rows if any(row)]


def _middles(edges: set[float]) -> list[float]:
    return [(low + high) / 2 for low, high in pairwise(sorted(edges)) if high - low > TOLERANCE * 2]


def _holds_several_rows(row: list[Cells]) -> bool:
    """With lines only between the columns, the text's own layout tells the rows apart better."""
    heights = {len(cell) for cell in row}
    figures = any(all(len(line.text) < 12 and line.text[-1].isdigit() for line in c) for c in row)
    return len(heights) == 1 and heights.pop() > 1 and figures
