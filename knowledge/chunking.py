"""Cuts Markdown into passages along headings and sentences. A form feed starts a new page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from semantic_text_splitter import TextSplitter

from core.text.folding import HAN

# In UTF-8 bytes, which measure English and Chinese about equally: 170 tokens or so.
PASSAGE_BYTES = 750
MAX_SECTION_LENGTH = 300
WINDOW = 4000

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_BOLD_QUESTION = re.compile(r"\*\*([^*]+[?？])\*\*\s*")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
_TABLE_RULE = re.compile(r"[\s|:]*+-[\s|:-]*+")
_WRAPPED_LINE = re.compile(rf"(?<=[\w,，、])\n(?=[a-z{HAN}])")


@dataclass(frozen=True)
class Piece:
    section: str
    page: int | None
    text: str


def split_passages(text: str, *, title: str = "") -> list[Piece]:
    """The passages in order. `section` is the path of headings, less any that repeats the title."""
    pieces = [
        Piece(section, page, passage)
        for section, page, lines in _sections(text, title)
        for passage in _passages(lines)
    ]
    # The title alone matches every question on its subject, and answers none.
    return [piece for piece in pieces if piece.text.casefold() != title.casefold()] or pieces


def _sections(text: str, title: str) -> Iterator[tuple[str, int | None, list[str]]]:
    path: dict[int, str] = {}
    fenced = False
    # A heading with nothing under it may be a statement, so it becomes its own text.
    bare = False

    def section() -> str:
        return " › ".join(name for name in path.values() if name != title)[-MAX_SECTION_LENGTH:]

    pages = text.split("\f")
    for number, page_text in enumerate(pages, start=1):
        page = number if len(pages) > 1 else None
        lines: list[str] = []
        for line in page_text.splitlines():
            fenced ^= line.lstrip().startswith(("```", "~~~"))
            heading = None if fenced else _take_heading(line, lines)
            if heading is None:
                lines.append(line)
                continue
            level, name = heading
            if bare and level <= max(path):
                lines = lines if any(map(str.strip, lines)) else [path[max(path)]]
            yield section(), page, lines
            path = {outer: path[outer] for outer in path if outer < level} | {level: name}
            lines, bare = [], True
        bare = bare and not any(map(str.strip, lines))
        yield section(), page, [path[max(path)]] if bare and number == len(pages) else lines


def _take_heading(line: str, before: list[str]) -> tuple[int, str] | None:
    """The level and name of the heading that ends on this line; an underlined name is popped."""
    if match := _HEADING.fullmatch(line):
        return len(match[1]), match[2].rstrip("# \t").strip("*_ ")[:MAX_SECTION_LENGTH]
    if (match := _BOLD_QUESTION.fullmatch(line)) and not (before and before[-1].strip()):
        return 7, match[1][:MAX_SECTION_LENGTH]
    stands_alone = before and before[-1].strip() and (len(before) == 1 or not before[-2].strip())
    if stands_alone and len(before[-1]) <= 80 and _UNDERLINE.fullmatch(line):
        return (1 if "=" in line else 2), before.pop().strip()
    return None


def _passages(lines: list[str]) -> Iterator[str]:
    if not any(character.isalnum() for line in lines for character in line):
        return
    whole = "\n".join(lines).strip()
    if _size(whole) <= PASSAGE_BYTES:
        yield whole
        return
    for is_table, group in groupby(lines, key=lambda line: line.lstrip().startswith("|")):
        block = list(group)
        yield from _table(block) if is_table else _prose("\n".join(block))


def _prose(text: str) -> Iterator[str]:
    # The splitter's time grows with the square of a paragraph, so it sees a window at a time.
    offset = 0
    while window := text[offset : offset + WINDOW]:
        splitter = TextSplitter(PASSAGE_BYTES * len(window) // _size(window))
        # A line that merely wraps is no place to cut. The length stays, so offsets still hold.
        cuts = splitter.chunk_indices(_WRAPPED_LINE.sub(" ", window))
        cut_short = len(cuts) > 1 and offset + WINDOW < len(text)
        offset += cuts.pop()[0] if cut_short else WINDOW
        yield from (window[start : start + len(passage)] for start, passage in cuts)


def _table(rows: list[str]) -> Iterator[str]:
    """Whole rows, with the header repeated above each group so that a passage reads alone."""
    header = rows[:2] if len(rows) > 2 and _TABLE_RULE.fullmatch(rows[1]) else []
    if _size("".join(header)) > PASSAGE_BYTES:
        header = []
    group: list[str] = []
    for row in rows[len(header) :]:
        if group and _size("\n".join([*header, *group, row])) > PASSAGE_BYTES:
            yield "\n".join([*header, *group])
            group = []
        if _size(row) > 2 * PASSAGE_BYTES:
            yield from _prose(row)
        else:
            group.append(row)
    if group:
        yield "\n".join([*header, *group])


def _size(text: str) -> int:
    return len(text.encode())


def with_headings(title: str, section: str, text: str) -> str:
    """A passage as it is searched: often only the headings say what it is about."""
    return "\n".join(part for part in (title, section, text) if part)
