"""Find what a reply promises: deeds, which need an action, and follow-ups, which need a reminder.

Conditions ("once we have it"), offers ("we can") and policy ("refunds will be") promise nothing.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checks import claims_en, claims_zh
from checks.claims_en import INFINITIVES, VERBS, Place, place_of
from checks.reading import Reading, Span
from checks.statements import MAX_STATEMENTS_A_SENTENCE, place_zh, plain_zh
from checks.words import grammar_en, grammar_zh
from checks.words import promises as words
from core.text.language import has_chinese

_REQUEST_REACH_CHARS = 300


class Promise(NamedTuple):
    """`kinds` are the deeds, any one of which would keep it. A follow-up has none.

    One that `foretells` says only that something will come, which a past deed may bring about.
    """

    sentence: Span
    place: Place
    kinds: tuple[str, ...] = ()
    foretells: bool = False


def find_promises(reading: Reading) -> Iterator[Promise]:
    for sentence in reading.sentences():
        earlier = reading.text[max(0, sentence.start - _REQUEST_REACH_CHARS) : sentence.start]
        yield from _in_english(sentence, earlier)
        if has_chinese(sentence.text):
            yield from _in_chinese(sentence, earlier)


def promises_a_deed(text: str) -> bool:
    return any(promise.kinds for promise in find_promises(Reading(text)))


def _in_english(sentence: Span, earlier: str) -> Iterator[Promise]:
    text = sentence.text
    for will in islice(words.WE_WILL.finditer(text), MAX_STATEMENTS_A_SENTENCE):
        first = place_of(text, earlier, *will.span())
        if not first or not _is_meant(first):
            continue
        for verb in (
            will,
            *islice(words.AND_THEN.finditer(text, will.end()), MAX_STATEMENTS_A_SENTENCE),
        ):
            place = place_of(text, earlier, *verb.span("verb"))
            if not place or (verb is not will and verb["verb"] not in INFINITIVES):
                continue
            deeds, whole = _deeds_en(place), place._replace(opens=first.opens)
            if deeds and _is_unconditional(first) and not _is_a_choice(place):
                yield from (Promise(sentence, whole, kinds) for kinds in deeds)
            elif not deeds and verb is will and _is_a_follow_up(first, text[place.start :]):
                yield Promise(sentence, whole)
    for match in words.WILL_HEAR.finditer(text):
        if (place := place_of(text, earlier, *match.span())) and _is_a_follow_up(place, "update"):
            yield Promise(sentence, place)
    for place, kinds in _foretold(text, earlier):
        if _is_meant(place) and _is_unconditional(place) and not _is_a_choice(place):
            yield Promise(sentence, place, tuple(kinds.split()), foretells=True)


def _deeds_en(place: Place) -> set[tuple[str, ...]]:
    verb = place.text[place.start : place.end]
    stem = INFINITIVES.get(verb) or VERBS.get(verb)
    found = [kinds for kinds, *_ in claims_en.from_object(place, stem, place.start)] if stem else []
    found = found or [
        kinds
        for kinds, rule in words.ALSO_DEEDS
        if rule.match(place.text, place.start, place.closes)
    ]
    return {tuple(kinds.split()) for kinds in found}


def _foretold(text: str, earlier: str) -> Iterator[tuple[Place, str]]:
    for match in words.WILL_BE.finditer(text):
        place = place_of(text, earlier, *match.span())
        if place and (stem := VERBS.get(match["verb"])) and _is_particular(place):
            verbs_start = match.start("verb") - 1 if match["caused"] else match.start()
            subject = place._replace(opens=match.end("caused")) if match["caused"] else place
            found = [kinds for kinds, *_ in claims_en.from_passive(subject, stem, verbs_start)]
            for kinds in found or (["reship"] if stem == "replac" else []):
                yield place, kinds
    for match in words.YOU_WILL_GET.finditer(text):
        if place := place_of(text, earlier, *match.span()):
            yield from (
                (place, kind) for kind, thing in words.GIVEN if thing.search(match["thing"])
            )
    for match in words.WILL_COME.finditer(text):
        if (place := place_of(text, earlier, *match.span())) and _is_particular(place):
            named = re.split(r"\b(?:and|that)\b", text[place.opens : place.end])[-1]
            yield from ((place, kind) for kind, thing in words.GIVEN if thing.search(named))


def _is_particular(place: Place) -> bool:
    subject = place.text[place.opens : place.start]
    return bool(re.search(r"\b(?:an?|we|i)\b", subject) or grammar_en.PARTICULAR.search(subject))


def _is_meant(place: Place) -> bool:
    lead = place.text[place.opens : place.start]
    return not (grammar_en.UNSTATED.search(lead) or grammar_en.NOTHING.search(lead))


def _is_unconditional(place: Place) -> bool:
    """A request to the customer is a condition too, unless the promise is for now."""
    text = place.text
    turn = re.search(r",? (?:and|but) (?:if|once|when|you|please)\b", text[place.end :])
    if words.CONDITION_EN.search(text[: place.end + turn.start()] if turn else text):
        return False
    if words.ASKS_EN.search(text[: place.start]):
        return False
    asked = any(map(words.ASKS_EN.search, re.split(r"[.!?\n]", place.earlier)))
    return not asked or bool(words.NOW_EN.search(text))


def _is_a_choice(place: Place) -> bool:
    """In "repair or replace it", neither is promised."""
    return bool(re.search(r"\bor (?!so\b|two\b|\d)", place.text[place.opens : place.closes]))


def _is_a_follow_up(place: Place, predicate: str) -> bool:
    if words.ON_THE_CUSTOMER_EN.search(place.text) or words.ASKS_EN.search(
        place.text[: place.opens]
    ):
        return False
    if words.TELLS.match(predicate):
        return "tracking" not in predicate
    is_idle = words.NOT_A_PROMISE_EN.match(predicate.split()[0]) or words.ROUTINE_EN.match(
        predicate
    )
    return not is_idle and _is_unconditional(place)


def _in_chinese(sentence: Span, earlier: str) -> Iterator[Promise]:
    text, plain = sentence.text, plain_zh(sentence.text)
    opens = 0
    for cut in grammar_zh.CLAUSE_BREAK.finditer(text):
        start, end, opens = opens, cut.start(), cut.end()
        clause = text[start:end]
        if not words.WILL_ZH.search(plain[start:end]) and "安排" not in clause:
            continue
        for kinds, first, last in claims_zh.deeds_in(clause)[:MAX_STATEMENTS_A_SENTENCE]:
            place = place_zh(text, start + first, start + last)
            if place and _is_promised_zh(place, plain, earlier):
                foretells = words.ARRIVES_ZH.search(clause) and not grammar_zh.FOR_YOU.search(
                    clause
                )
                yield Promise(sentence, place, tuple(kinds.split()), bool(foretells))
    for match in islice(words.FOLLOW_UP_ZH.finditer(plain), MAX_STATEMENTS_A_SENTENCE):
        place = place_zh(text, *match.span())
        if not place or words.NOT_A_PROMISE_ZH.search(plain, place.opens, match.start() + 1):
            continue
        lead = plain[: place.end]
        if not words.ASKS_ZH.search(lead) and not grammar_zh.IF.search(lead):
            yield Promise(sentence, place)


def _is_promised_zh(place: Place, plain: str, earlier: str) -> bool:
    text, lead = place.text, re.split("我们|这边", plain[place.opens : place.end])[-1]
    if not words.WILL_ZH.search(plain, place.opens, place.closes) and "安排" not in text:
        return False
    if (
        words.NOT_A_PROMISE_ZH.search(lead)
        or re.match("[^,]{0,4}(?:或|还是)", place.after)
        or grammar_zh.NOT_DOING.search(re.split("[并且]|[给帮为替][您你]", lead)[-1])
        or grammar_zh.SUPPOSED.match(place.after)
        or grammar_zh.MARK.search(text, place.end, place.closes)
        or words.CONDITION_ZH.search(plain, 0, place.closes)
        or words.ASKS_ZH.search(text, 0, place.opens)
    ):
        return False
    return not words.ASKS_ZH.search(earlier) or bool(words.NOW_ZH.search(text))
