"""Policies are kept as Markdown, and replies are plain text. The words stay as they are."""

import re
from collections.abc import Iterator
from itertools import groupby

from core.text.folding import HAN

_TABLE_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_MARKUP = [
    (re.compile(r"!\[[^\[\]]*\]\([^()]*\)"), ""),
    (re.compile(r"\[([^\[\]]+)\]\(([^()\s]+)\)"), r"\1 (\2)"),
    (re.compile(r"^(?:#{1,6}|>) +", re.MULTILINE), ""),
    (re.compile(r"(?<!\\)(?:\*\*|`)"), ""),
    (re.compile(r"\\([*_#|`\[\]])"), r"\1"),
]


def plain_text(markdown: str) -> str:
    lines: list[str] = []
    for is_table, group in groupby(markdown.splitlines(), lambda line: line.strip()[:1] == "|"):
        block = list(group)
        lines += _rows(block) if is_table else block
    text = "\n".join(lines)
    for markup, replacement in _MARKUP:
        text = markup.sub(replacement, text)
    return text


def _rows(table: list[str]) -> Iterator[str]:
    """A line a row: its first cell, then each other cell under its column's name."""
    rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip())[1:]] for row in table]
    has_header = len(table) > 1 and _TABLE_RULE.fullmatch(table[1])
    names = dict(enumerate(rows[0])) if has_header else {}
    colon, semicolon = ("：", "；") if re.search(f"[{HAN}]", "".join(table)) else (": ", "; ")
    for first, *others in rows[2:] if has_header else rows:
        cells = [f"{names.get(n, '')} {cell}".strip() for n, cell in enumerate(others, 1) if cell]
        yield f"- {first}{colon}{semicolon.join(cells)}" if cells else f"- {first}"
