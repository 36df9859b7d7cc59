"""A policy's text, and the difference between two versions, as safe HTML."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_SHOWN_CHARACTERS = 200_000
MAX_SHOWN_LINES = 2000
MAX_COMPARED_LINE = 2000
_WORD = re.compile(r"[A-Za-z0-9]+|.")


def render_markdown(text: str) -> SafeString:
    tokens = _markdown().parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # A table's alignment, which the CSP would block.
        if token.type.startswith("heading_"):  # The page has its own h1.
            token.tag = f"h{min(max(int(token.tag[1]), 2), 4)}"
    return mark_safe(_markdown().renderer.render(tokens, _markdown().options, {}))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # This preset escapes HTML and refuses script links.
    return MarkdownIt("js-default", {"breaks": True}).disable("image")


def render_diff(lines: list[tuple[str, str]]) -> Iterator[tuple[str, SafeString]]:
    """Each line with its kind. In a line that was reworded, the changed words are marked."""
    for changed, group in groupby(lines, key=lambda line: line[0] in "+-"):
        run = list(group)
        if not changed:
            yield from (("cut" if mark == "@" else "same", escape(text)) for mark, text in run)
            continue
        removed, added = ([text for mark, text in run if mark == side] for side in "-+")
        pairs = [_marked(old, new) for old, new in zip_longest(removed, added, fillvalue="")]
        yield from (("old", old) for old, _new in pairs[: len(removed)])
        yield from (("new", new) for _old, new in pairs[: len(added)])


def _marked(old: str, new: str) -> tuple[SafeString, SafeString]:
    if max(len(old), len(new)) > MAX_COMPARED_LINE:
        return escape(old), escape(new)
    before, after = _WORD.findall(old), _WORD.findall(new)
    matcher = SequenceMatcher(None, before, after)
    if matcher.ratio() < 0.5:
        return escape(old), escape(new)
    left = right = SafeString()
    for operation, a, b, c, d in matcher.get_opcodes():
        same = operation == "equal"
        left += format_html("{}" if same or a == b else "<del>{}</del>", "".join(before[a:b]))
        right += format_html("{}" if same or c == d else "<ins>{}</ins>", "".join(after[c:d]))
    return left, right
