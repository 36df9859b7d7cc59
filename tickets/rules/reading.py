"""Text as a reader sees it, cut into sentences, with a way back to the original offsets."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from core.text import HAN, fold
from tickets.rules.findings import Finding

# Cyrillic and Greek letters that pass for Latin ones.
_LOOKALIKES = dict(zip("аеорсухіѕјԁοανι", "aeopcyxisjdoavi", strict=True))
# Also the spaces in "退 款 成 功"; one between longer runs of characters ends a clause.
_SPARE_SPACE = re.compile(
    rf"(?<=\s) +|(?<! ) +(?=\n)|(?<=[{HAN}])(?<![{HAN}]{{2}}) (?=[{HAN}](?![{HAN}]))"
)
_EMPHASIS = re.compile(r"(?<!\S)_{1,2}(?=\w)|(?<=\w)_{1,2}(?=[\s.,!]|$)")
_WRAPPED_LINE = re.compile(r"(?<=[A-Za-z,])(?:\n|\r\n)(?=[a-z])")
_SENTENCE = re.compile(
    r"(?:[^.!?;。\n…]|\.(?=[a-z\d])|(?<=\d)\.(?=[^ -~\n])|(?<=\bno)\.(?= ?\d)"
    r"|(?<=\b[ei]\.[ge])\.)+[.!?;。…]*",
    re.ASCII,
)
_HAS_HAN = re.compile(f"[{HAN}]")
# Rules look at one sentence at a time, so this bounds their cost on text without punctuation.
_LONGEST_SENTENCE = 600
_OVERLAP = 100


class Span(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Reading:
    """Folded text without what a reader skips: invisible marks, emphasis, accents, extra space."""

    def __init__(self, original: str) -> None:
        self.original = original
        unwrapped = _WRAPPED_LINE.sub(lambda match: " " * len(match[0]), original)
        seen = [
            _as_seen(char)
            for char in _EMPHASIS.sub(lambda match: "*" * len(match[0]), fold(unwrapped))
        ]
        offsets = [index for index, char in enumerate(seen) if char]
        text = "".join(seen)
        spare = {index for match in _SPARE_SPACE.finditer(text) for index in range(*match.span())}
        self.text = _SPARE_SPACE.sub("", text)
        self._offsets = [offset for index, offset in enumerate(offsets) if index not in spare]

    def sentences(self) -> Iterator[Span]:
        for match in _SENTENCE.finditer(self.text):
            last = max(match.start() + 1, match.end() - _OVERLAP)
            for start in range(match.start(), last, _LONGEST_SENTENCE - _OVERLAP):
                yield Span(start, self.text[start : min(start + _LONGEST_SENTENCE, match.end())])

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of `text` stands in the original."""
        return self._offsets[start], self._offsets[end - 1] + 1

    def finding(
        self, code: str, start: int, end: int, *, blocking: bool = True, **params: Any
    ) -> Finding:
        start, end = self.locate(start, end)
        return Finding(code, start, end, self.original[start:end], blocking, params)


def is_chinese(text: str) -> bool:
    return bool(_HAS_HAN.search(text))


def pattern(source: str) -> re.Pattern[str]:
    """Compile a rule. ASCII, so that \\b also falls between a word and a Chinese character."""
    return re.compile(source, re.ASCII)


def either(words: str) -> str:
    """A group matching any entry of a comma-separated list. A line break in an entry is dropped."""
    entries = (re.sub(r"\n *", "", entry.strip()) for entry in re.split(r",\s", words + " "))
    return f"(?:{'|'.join(entry for entry in entries if entry)})"


@lru_cache(maxsize=16384)
def _as_seen(char: str) -> str:
    if char in "*`\r" or unicodedata.category(char) in ("Cf", "Mn"):
        return ""
    if char.isspace():
        return "\n" if char == "\n" else " "
    if "à" <= char <= "ɏ":
        return unicodedata.normalize("NFD", char)[0]
    return _LOOKALIKES.get(char, char)
