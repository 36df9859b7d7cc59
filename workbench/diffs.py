"""The difference between two texts as safe HTML: line against line, or within one text."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, zip_longest

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

MAX_COMPARED_LINE = 2000
# Comparing is quadratic at worst, so a very long reply is compared by sentence.
MAX_WORDS_COMPARED = 1500
_WORD = re.compile(r"[A-Za-z0-9]+|.")
_WORD_AND_SPACE = re.compile(r"[A-Za-z0-9'’]+\s*|.\s*", re.DOTALL)
_SENTENCE = re.compile(r".{1,200}?(?:[.!?。！？\n]\s*|$)|.{200}", re.DOTALL)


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


def inline_diff(before: str, after: str) -> SafeString:
    old, new = _WORD_AND_SPACE.findall(before), _WORD_AND_SPACE.findall(after)
    if max(len(old), len(new)) > MAX_WORDS_COMPARED:
        old, new = _SENTENCE.findall(before), _SENTENCE.findall(after)

    def parts() -> Iterator[str]:
        for change, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
            if change == "equal":
                yield escape("".join(old[i:j]))
                continue
            if i < j:
                yield format_html("<del>{}</del>", "".join(old[i:j]))
            if k < m:
                yield format_html("<ins>{}</ins>", "".join(new[k:m]))

    return mark_safe("".join(parts()))
