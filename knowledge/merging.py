"""Carrying a correction of one text into another that was written from it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

# Aligning can take cubic time, so a longer stretch counts as one change.
MAX_PIECES_ALIGNED = 4000
MAX_GAP_CHARS = 3
_LINE = re.compile(r".+\n?|\n")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[A-Za-z]+|\s+|.")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edits(old: str, new: str) -> list[Edit]:
    """The changed words, by their place in `old`."""
    found: list[Edit] = []
    for lines in _differences(old, new, _LINE):
        for start, end, text in _differences(old[lines.start : lines.end], lines.text, _WORD):
            edit = Edit(lines.start + start, lines.start + end, text)
            if found and (between := old[found[-1].end : edit.start]) in ("", " "):
                edit = Edit(found[-1].start, edit.end, found.pop().text + between + text)
            found.append(edit)
    return found


def has_changes_of(base: str, changed: str, text: str) -> bool:
    """Whether `text` makes every change to `base` that `changed` makes."""
    return changed != base and set(edits(base, changed)) <= set(edits(base, text))


def merged(base: str, corrected: str, other: str, *, additions: bool = True) -> str | None:
    """`other` with the correction. None if it would undo one that has no clear place in it.

    Where `other` puts something of its own in place of the corrected words, that stands.
    """
    theirs = edits(base, other)
    written = " ".join(edit.text for edit in theirs)
    their_figures, applied = _figures(written), []
    for edit in edits(base, corrected):
        removed = base[edit.start : edit.end].strip()
        overlapping = [e for e in theirs if e.start < edit.end and edit.start < e.end]
        if edit in theirs or not (additions or (removed and edit.text.strip())):
            continue
        if not overlapping and removed and _is_among(edit, theirs):
            return None
        if not overlapping:
            applied.append(edit)
        elif overlapping[0][:2] == edit[:2]:
            continue
        elif not removed or removed in written or _figures(removed) & their_figures:
            return None
    pieces, position = [], 0
    for edit in sorted([*theirs, *applied]):
        pieces += [base[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + base[position:]


def _is_among(edit: Edit, others: list[Edit]) -> bool:
    """In a rewritten sentence, the same figure may be another thing."""
    before = any(0 <= edit.start - each.end <= MAX_GAP_CHARS for each in others)
    return before and any(0 <= each.start - edit.end <= MAX_GAP_CHARS for each in others)


def _figures(text: str) -> set[str]:
    return {word for word in _WORD.findall(text) if word[0].isdigit()}


def _differences(old: str, new: str, unit: re.Pattern[str]) -> Iterator[Edit]:
    before, after = unit.findall(old), unit.findall(new)
    offsets = [0, *accumulate(map(len, before))]
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    if max(len(before), len(after)) > MAX_PIECES_ALIGNED:
        yield Edit(offsets[head], offsets[head + len(before)], "".join(after))
        return
    for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield Edit(offsets[head + start], offsets[head + end], "".join(after[first:last]))


def _shared_start(one: list[str], other: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
