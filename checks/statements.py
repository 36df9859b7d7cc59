"""Where a pattern stands as a statement: in no question, condition, doubt or report."""

import re
from collections.abc import Iterator
from itertools import islice

from checks import claims_en
from checks.claims_en import Place
from checks.findings import Finding
from checks.reading import Reading, Span, pattern
from checks.words import grammar_zh as zh

# No prose has more, and each one costs a pass over its sentence.
MAX_STATEMENTS_A_SENTENCE = 8
_IF = pattern(r"\b(?:if(?! it helps)|unless|provided|as long as|in case|once|when(?:ever)?)\b")
_TURN = pattern(r"\b(?:but|however|although|though)\b|但|不过|可是|目前|而您")
_NOT_YET_SO = pattern("会|将[在于]|预计|一般|通常|应该|[明后]天|才能?|可能|争取|尽快|确保|保证")
_ECHO = pattern("(?:抱歉|理解|遗憾)(?:听到|得知|让)?[您你]|听到|得知")


def stated_en(rule: re.Pattern[str], sentence: str) -> Iterator[tuple[re.Match[str], Place]]:
    for match in islice(rule.finditer(sentence), MAX_STATEMENTS_A_SENTENCE):
        place = claims_en.place_of(sentence, "", *match.span())
        if place and claims_en.is_stated(place, place.start) and not _follows(_IF, place):
            yield match, place


def stated_zh(rule: re.Pattern[str], sentence: str) -> Iterator[tuple[re.Match[str], Place]]:
    for match in islice(rule.finditer(sentence), MAX_STATEMENTS_A_SENTENCE):
        if not (place := place_zh(sentence, *match.span())):
            continue
        lead, rest = plain_zh(sentence[place.opens : place.start]), place.after
        if not (
            zh.IF.search(lead)
            or _follows(zh.IF, place._replace(text=plain_zh(sentence)))
            or any(taken_back.search(lead) for taken_back in (zh.DOUBTED, _NOT_YET_SO, _ECHO))
            or zh.SUPPOSED.match(rest)
            or (zh.DESCRIBES.match(rest) and not zh.DATED.search(lead + match[0]))
            or zh.IN_THAT_CASE.match(sentence, place.end)
        ):
            yield match, place


def place_zh(sentence: str, start: int, end: int) -> Place | None:
    """The clause around a stretch of Chinese. None inside a question."""
    cuts = [cut.span() for cut in zh.CLAUSE_BREAK.finditer(sentence)]
    opens = max((after for _, after in cuts if after <= start), default=0)
    closes = min((before for before, _ in cuts if before >= end), default=len(sentence))
    if zh.QUESTION.search(sentence[opens:closes]) or zh.TAG.match(sentence, closes):
        return None
    return Place(sentence, "", opens, start, end, closes)


def plain_zh(text: str) -> str:
    """The same, without the words that merely contain a mark of mood."""
    return zh.INNOCENT.sub(lambda word: "某" * len(word[0]), text)


def clause_finding(
    reading: Reading, sentence: Span, place: Place, code: str, *, blocking: bool, **params: object
) -> Finding:
    clause = place.text[place.opens : place.closes]
    start = place.opens + len(clause) - len(clause.lstrip(" -").removeprefix("and "))
    end = place.opens + len(clause.rstrip(" .!;。"))
    return reading.finding(
        code, sentence.start + start, sentence.start + end, blocking=blocking, **params
    )


def _follows(condition: re.Pattern[str], place: Place) -> bool:
    """Whether an earlier clause sets a condition, which lasts until the sentence turns."""
    last = max((each.end() for each in condition.finditer(place.text, 0, place.opens)), default=0)
    return bool(last) and not _TURN.search(place.text, last, place.end)
