"""Text with parts of it marked. The text itself is always escaped."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from checks.amounts import find_amounts
from checks.reading import Reading
from workbench.knowledge.display import render_markdown

MAX_SEARCHED_CHARS = 5000
_DIGIT = re.compile(r"\d")
_OPEN, _SHUT = "\ue000", "\ue001"
_SYNTAX = re.compile(
    r"^[ \t|:=-]+$|^[ \t]*(?:(?:[-+*>]|#+|\d+[.)]) +)*"  # A rule, or what starts a line.
    r"| ?\| ?|\]\([^)\n]{0,500}\)|\\.|[\n*`\[]",
    re.MULTILINE,
)


class Mark(NamedTuple):
    start: int
    end: int
    kind: str


def marked(text: str, marks: Iterable[Mark]) -> SafeString:
    """Marks may overlap, so the text is cut at every edge, and a piece names all that cover it."""
    edges: dict[int, Counter[str]] = defaultdict(Counter)
    for start, end, kind in marks:
        edges[start][kind] += 1
        edges[end][kind] -= 1
    covering: Counter[str] = Counter()
    pieces = []
    for start, end in pairwise(sorted({0, len(text), *edges})):
        covering.update(edges[start])
        piece, kinds = escape(text[start:end]), " ".join(sorted(+covering))
        pieces.append(format_html('<mark class="{}">{}</mark>', kinds, piece) if kinds else piece)
    return mark_safe("".join(pieces))


@lru_cache(maxsize=512)
def quoted_passage(text: str, quotes: tuple[str, ...]) -> SafeString:
    """A passage as its author formatted it, with the quoted words marked.

    Private-use characters carry the marks through the Markdown, around its words only.
    """
    text = text.replace(_OPEN, "").replace(_SHUT, "")
    quoted = [(at, at + len(each)) for each in quotes if each and (at := text.find(each)) >= 0]
    inside = {place for start, end in quoted for place in range(start, end)}
    inside.difference_update(*(range(*match.span()) for match in _SYNTAX.finditer(text)))
    pieces = []
    for is_quoted, run in groupby(enumerate(text), key=lambda pair: pair[0] in inside):
        piece = "".join(char for _place, char in run)
        pieces.append(f"{_OPEN}{piece}{_SHUT}" if is_quoted else piece)
    html = render_markdown("".join(pieces))
    return mark_safe(html.replace(_OPEN, "<mark>").replace(_SHUT, "</mark>"))


def figures_in(text: str, order_numbers: Collection[str]) -> list[Mark]:
    """The amounts, and the numbers of this customer's orders."""
    text = text[:MAX_SEARCHED_CHARS]
    if not _DIGIT.search(text):
        return []
    reading = Reading(text)
    spans = [(amount.start, amount.end) for amount in find_amounts(reading.text)]
    if named := [number.lower() for number in order_numbers if number.lower() in reading.text]:
        numbers = rf"(?<![a-z0-9])(?:{'|'.join(map(re.escape, named))})(?![a-z0-9])"
        spans += [match.span() for match in re.finditer(numbers, reading.text)]
    return [Mark(*reading.locate(*span), "figure") for span in spans]
