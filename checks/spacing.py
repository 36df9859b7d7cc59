"""Gaps that a reader skips, but that would cut a claim in two: "re funded", "已为您 退款"."""

import re
from collections.abc import Iterator

from checks.claims_en import VERBS
from checks.reading import Reading, pattern
from checks.words import deeds_en, grammar_en
from core.text.folding import HAN

_RULES = [
    *(things for _, _, things in deeds_en.DEEDS),
    *(rule.pattern for rule in (grammar_en.WE_DID, grammar_en.IT_WAS, grammar_en.STATE)),
    "we've i've you your refund replacement order successfully cancellation credit account voucher",
]
_WORDS = {*VERBS, *re.findall(r"(?<!\\)[a-z']{2,}", " ".join(_RULES))}
_BEGINNINGS = {word[:size] for word in _WORDS for size in range(1, len(word))}
_PIECE = pattern(r"[a-z'-]+")
# In Chinese chat a space may be a comma. It is one for certain next to these characters.
_CHINESE_GAP = pattern(
    rf"(?<=[{HAN}])(?<![了呢哦哈吗啦亲])(?<![^您你]的)(?<!发货|出库|签收|送达|付款|降价|完成|成功)"
    rf"\s+(?=[{HAN}])(?![请如若会就可等])"
)


def mended(text: str) -> Reading:
    """A second reading, with invisible characters taken for spaces and false gaps closed."""
    reading = Reading(text, invisible=" ")
    reading.drop(_gaps_in_words(reading.text))
    reading.drop(gap.span() for gap in _CHINESE_GAP.finditer(reading.text))
    return reading


def _gaps_in_words(text: str) -> Iterator[tuple[int, int]]:
    pieces = list(_PIECE.finditer(text))
    first = 0
    while first < len(pieces):
        word, last, reached = pieces[first][0], first, first
        while word in _BEGINNINGS and last + 1 < len(pieces):
            if not text[pieces[last].end() : pieces[last + 1].start()].isspace():
                break
            last += 1
            word += pieces[last][0]
            reached = last if word in _WORDS else reached
        for index in range(first, reached):
            yield pieces[index].end(), pieces[index + 1].start()
        first = reached + 1
