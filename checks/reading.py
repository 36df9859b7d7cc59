"""Text as a reader sees it, cut into sentences, with a way back to the original offsets."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from checks.findings import Finding
from core.text.folding import HAN, fold

# Cyrillic and Greek letters that pass for Latin ones.
_LOOKALIKES = dict(
    zip(
        "аеорсухіѕјԁһοανιАВЕКМНОРСТУХΑΒΕΖΗΙΚΜΝΟΡΤΥΧı",
        "aeopcyxisjdhoaviabekmhopctyxabezhikmnoptyxi",
        strict=True,
    )
)
_SMALL_CAPITAL = "LATIN LETTER SMALL CAPITAL "
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800"  # Letters and symbols that print as nothing.
# Also the spaces in "s e n t" and "退 款 成 功"; one between longer runs ends a clause.
_SPARE_SPACE = re.compile(
    rf"(?<=\s) +|(?<! ) +(?=\n)|(?<=[{HAN}])(?<![{HAN}]{{2}}) (?=[{HAN}](?![{HAN}]))"
    r"|(?<=[a-z'-])(?<!\S\S) (?=[a-z'-](?!\S))"
)
_EMPHASIS = re.compile(r"(?<!\S)_{1,2}(?=\w)|(?<=\w)_{1,2}(?=[\s.,!]|$)")
_WRAPPED_LINE = re.compile(
    r"(?<=[A-Za-z\d,])[ \t]*\r?\n[ \t]*(?=[a-z$€£])"
    r"|(?i:(?:(?<=\bhas)|(?<=\bhave)|(?<=\bbeen)|(?<=\byour)|(?<='ve))\s+"
    r"|(?<=\w)\s+(?=ha(?:s|ve)\s+been\b))"
)
_SENTENCE = re.compile(
    r"(?:[^.!?;。\n…]|\.(?=[a-z\d])|(?<=\d)\.(?=[^ -~\n])|(?<=\bno)\.(?= ?\d)"
    r"|(?<=\b[ei]\.[ge])\.)+[.!?;。…]*",
    re.ASCII,
)
# Rules look at one sentence at a time, so this bounds their cost on text without punctuation.
_MAX_SENTENCE_CHARS = 600
_OVERLAP = 100


class Span(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Reading:
    """Folded text without what a reader skips: invisible marks, emphasis, accents, extra space."""

    def __init__(self, original: str, *, invisible: str = "") -> None:
        """`invisible` is what a character that prints as nothing is read as."""
        self.original = original
        self.text, self._offsets = _read(original, invisible)

    def drop(self, spans: Iterable[tuple[int, int]]) -> None:
        """Leave these stretches of `text` out."""
        self.text, self._offsets = _without(spans, self.text, self._offsets)

    def sentences(self) -> Iterator[Span]:
        for match in _SENTENCE.finditer(self.text):
            last = max(match.start() + 1, match.end() - _OVERLAP)
            for start in range(match.start(), last, _MAX_SENTENCE_CHARS - _OVERLAP):
                yield Span(start, self.text[start : min(start + _MAX_SENTENCE_CHARS, match.end())])

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of `text` stands in the original."""
        return self._offsets[start], self._offsets[end - 1] + 1

    def finding(
        self, code: str, start: int, end: int, *, blocking: bool = True, **params: Any
    ) -> Finding:
        start, end = self.locate(start, end)
        return Finding(code, start, end, self.original[start:end], blocking, params)


@lru_cache(maxsize=8)  # Each rule reads the same text.
def _read(original: str, invisible: str) -> tuple[str, Sequence[int]]:
    unwrapped = _WRAPPED_LINE.sub(lambda match: " " * len(match[0]), original)
    plain = _EMPHASIS.sub(lambda match: "*" * len(match[0]), unwrapped)
    seen = list(map(_as_seen, plain, repeat(invisible)))
    text, offsets = "".join(seen), range(len(seen))
    spaces = (match.span() for match in _SPARE_SPACE.finditer(text))
    if len(text) == len(seen) and all(seen):
        return _without(spaces, text, offsets)
    return _without(spaces, text, [index for index in offsets for _ in seen[index]])


def _without(
    spans: Iterable[tuple[int, int]], text: str, offsets: Sequence[int]
) -> tuple[str, Sequence[int]]:
    if not (dropped := {index for span in spans for index in range(*span)}):
        return text, offsets
    kept = [index for index in range(len(text)) if index not in dropped]
    return "".join(text[index] for index in kept), [offsets[index] for index in kept]


def pattern(source: str) -> re.Pattern[str]:
    """Compile a rule. ASCII, so that \\b also falls between a word and a Chinese character."""
    return re.compile(source, re.ASCII)


def either(words: str) -> str:
    """A group matching any entry of a comma-separated list. A line break in an entry is dropped."""
    entries = (re.sub(r"\n *", "", entry.strip()) for entry in re.split(r",\s", words + " "))
    return f"(?:{'|'.join(entry for entry in entries if entry)})"


@lru_cache(maxsize=16384)
def _as_seen(char: str, invisible: str) -> str:
    if char in "*`\r" or unicodedata.category(char) in ("Mn", "Me"):
        return ""
    if char.isspace():
        return "\n" if char == "\n" else " "
    if char in _BLANKS or unicodedata.category(char) in ("Cf", "Cc"):
        return invisible
    if (name := unicodedata.name(char, "")).startswith(_SMALL_CAPITAL):
        return name[-1].lower()
    if name.startswith("LATIN"):  # Accents fall away, and the ligature in "modiﬁed" comes apart.
        char = unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode() or char
    folded = fold(_LOOKALIKES.get(char, char))
    return "" if folded == "*" else _LOOKALIKES.get(folded, folded)
