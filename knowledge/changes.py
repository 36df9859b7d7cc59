"""What differs between two versions."""

import difflib
from collections import Counter
from typing import Any

from knowledge.models import CONTENT, Version

MAX_LINES_ALIGNED = 2000


def diff_versions(old: Version, new: Version) -> list[tuple[str, str]]:
    """Changed lines with their context, each marked "+", "-", " ", or "@" for a skipped stretch."""
    before, after = old.text.splitlines(), new.text.splitlines()
    if len(before) + len(after) > 2 * MAX_LINES_ALIGNED:
        # Aligning lines can take cubic time, so long texts only list what went and what came.
        gone, come = Counter(before) - Counter(after), Counter(after) - Counter(before)
        return [("-", line) for line in gone.elements()] + [("+", line) for line in come.elements()]
    lines = difflib.unified_diff(before, after, lineterm="", n=2)
    return [(line[0], "" if line[0] == "@" else line[1:]) for line in list(lines)[2:]]


def changed_terms(old: Version, new: Version) -> dict[str, tuple[Any, Any]]:
    """Each field but the text that differs, with its old and its new value."""
    pairs = {name: (getattr(old, name), getattr(new, name)) for name in CONTENT if name != "text"}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
