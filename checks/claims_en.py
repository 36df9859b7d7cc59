"""English claims: a verb of doing, in a form that means done or under way, with its thing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from checks.reading import Span, pattern
from checks.words import deeds_en as words
from checks.words import grammar_en as grammar

Found = tuple[str, int, int]  # The kinds of deed, space-separated, and the span in the sentence.

_ALONE = {stem: kinds for kinds, stems in words.SAYS_IT_ALL.items() for stem in stems.split()}
_THINGS = [(kinds, pattern(rf"(?<![\w-]){things}(?![\w-])")) for kinds, _, things in words.DEEDS]
_THINGS_OF: dict[str, list[tuple[str, re.Pattern[str]]]] = defaultdict(list)
for (_, _stems, _), _thing in zip(words.DEEDS, _THINGS, strict=True):
    for _stem in set(_stems.split()):
        _THINGS_OF[_stem].append(_thing)
_NAMED_AFTER = [
    (kinds, stems.split(), pattern(rf"(?: \S+){{0,5}}? {rest}(?! {words.ONLY_TALK}\b)"))
    for kinds, stems, rest in words.NAMED_AFTER
]
_STEMS = {*_ALONE, *_THINGS_OF, *(stem for _, stems, _ in _NAMED_AFTER for stem in stems)}
VERBS = {stem + ending: stem for stem in _STEMS for ending in ("ed", "ing")} | words.IRREGULAR
# The bare verb, as in "I was able to refund": cancell is cancel, issu is issue.
INFINITIVES = {
    form: stem
    for stem in sorted(_STEMS)
    for form in (stem, stem + "e", re.sub(r"(.)\1$", r"\1", stem))
}
_PLAIN_THINGS = [(kinds, pattern(rf"\b{thing}\b")) for kinds, thing in words.PLAIN_THINGS.items()]
# An order that is on its way is no deed; a refund or a replacement is.
_MOVABLE = [thing for thing in _THINGS if not thing[1].search("order item account size fee")]

_PHRASES = [
    (kinds, pattern(rf"(?:\b|(?='s)){phrase}\b")) for kinds, phrase in words.PHRASES.items()
]
_TALK = pattern(
    rf"(?:'s)? (?:(?:request|process|order|confirmation|code|card) )?{words.ONLY_TALK}\b"
)
_NOT_GOODS = pattern(rf" (?:\w+ )?(?:{words.NOT_GOODS}|{words.ONLY_TALK})\b")
# "An email about your refund was sent" is about the email.
_MERE_TOPIC = pattern(
    r"\b(?:about|regarding|concerning"
    rf"|(?:{words.ONLY_TALK}|confirmation|payment|decision|item|product)s?"
    r" (?:of|for|on|in|with|from))(?: \S+){0,2} $"
)
_WORD = pattern(r"[a-z]+(?:-[a-z]+)?")
_REACH = 160


class Place(NamedTuple):
    """A predicate in its sentence, with the bounds of its clause."""

    text: str
    earlier: str
    opens: int
    start: int
    end: int
    closes: int

    @property
    def after(self) -> str:
        return self.text[self.end : self.closes]


def claims_in(sentence: Span, earlier: str) -> Iterator[Found]:
    """`earlier` is the text just before the sentence, where "it" may find its meaning."""
    # An aside is read as part of its subject: "The refund, which was late, has been paid."
    text = grammar.ASIDE.sub(lambda aside: " for ".ljust(len(aside[0]), "_"), sentence.text)
    for word in _WORD.finditer(text):
        stem = VERBS.get(word[0], word[0] if word[0].endswith("ed") else "")
        if stem and (place := place_of(text, earlier, *word.span())):
            yield from _from_verb(place, stem)
    for managed in grammar.WE_MANAGED.finditer(text):
        place = place_of(text, earlier, *managed.span("verb"))
        stem = INFINITIVES.get(managed["verb"], "")
        if place and stem not in ("", "confirm", "gett") and is_stated(place, managed.start()):
            yield from from_object(place, stem, managed.start())
    for state in grammar.STATE.finditer(text) if grammar.ANY_STATE.search(text) else ():
        place = place_of(text, earlier, *state.span())
        if place and is_stated(place, place.start) and not is_policy(place, state[0]):
            yield from _from_subject(place, place.start, _MOVABLE)
    for kinds, phrase in _PHRASES:
        for match in phrase.finditer(text):
            place = place_of(text, earlier, *match.span())
            if place and is_stated(place, place.start) and not grammar.CONDITION.search(text):
                yield kinds, place.start, place.closes


def place_of(text: str, earlier: str, start: int, end: int) -> Place | None:
    """None inside a question."""
    reach = max(0, start - _REACH)
    opens = max(
        (
            mark.end()
            for mark in grammar.CLAUSE_BREAK.finditer(text, reach, start + 3)
            if mark.end() <= start
        ),
        default=reach,
    )
    mark = grammar.CLAUSE_BREAK.search(text, end, end + _REACH)
    closes = mark.start() if mark else min(len(text), end + _REACH)
    is_asked = text.endswith("?", 0, closes) or text.startswith((", right?", ", correct?"), closes)
    if is_asked and not grammar.RHETORICAL.search(text, opens, start):
        return None
    return Place(text, earlier, opens, start, end, closes)


def _from_verb(place: Place, stem: str) -> Iterator[Found]:
    text, start = place.text, place.start
    if grammar.NOT_CARRIED_OUT.match(place.after) or grammar.HANDED_ON.match(
        text, start, place.closes
    ):
        return
    near = max(0, start - 80)
    ongoing = text.endswith("ing", 0, place.end)
    active = (grammar.WE_ARE if ongoing else grammar.WE_DID).search(text, near, start)
    if not active and not ongoing and (passive := grammar.IT_WAS.search(text, near, start)):
        place = place_of(text, place.earlier, passive.start(), place.end) or place
        is_a_rule = passive["present"] and is_policy(place, passive[0])
        if is_stated(place, place.start) and not is_a_rule:
            yield from from_passive(place, stem, passive.start())
    elif subject := active or grammar.WE_AND.search(text, max(0, start - _REACH), start):
        lead = place_of(text, place.earlier, subject.start(), subject.start()) or place
        if is_stated(lead, subject.start()):
            yield from from_object(place, stem, active.start() if active else start)
    elif not ongoing and (caused := grammar.WE_HAD_IT.search(text, near, start)):
        if is_stated(place, caused.start()):
            yield from from_passive(place, stem, start - 1)
    else:
        yield from _from_headline(place, stem, ongoing=ongoing)


def _from_headline(place: Place, stem: str, *, ongoing: bool) -> Iterator[Found]:
    text, start, after = place.text, place.start, place.after
    headline = grammar.HEADLINE.fullmatch(text[place.opens : start])
    if not headline or grammar.CONDITION.search(text, 0, start):
        return
    topic = headline["topic"]
    if ongoing:  # Refunding you now.
        if not topic and grammar.NOW.search(after) and not grammar.OWN_VERB.search(after):
            yield from from_object(place, stem, start)
    elif not topic and grammar.AN_OBJECT.match(after):  # Changed the size.
        yield from from_object(place, stem, start)
    elif grammar.HEADLINE_ENDS.match(after) and not (
        grammar.OWN_VERB.match(after) or grammar.NOT_A_HEADLINE.search(topic)
    ):  # Refund sent.
        yield from from_passive(place, stem, max(place.opens, start - 1))


def is_stated(place: Place, position: int) -> bool:
    lead = place.text[place.opens : position]
    echoes_the_customer = grammar.SYMPATHY.search(lead) and not re.search(
        "refund|been", place.text[place.opens : place.end]
    )
    return not (grammar.UNSTATED.search(lead) or echoes_the_customer)


def is_policy(place: Place, verbs: str) -> bool:
    """The plain present tense states a rule unless it is about one particular thing."""
    if grammar.NOW.search(verbs) or not verbs.lstrip().startswith(
        ("is", "are", "'", "show", "appear")
    ):
        return False
    if grammar.ON_A_DAY.match(place.after):
        return False
    if grammar.MOVING.search(verbs):
        return bool(grammar.SEQUENCE.search(place.text, 0, place.start))
    return bool(
        grammar.CONDITION.search(place.text)
        or grammar.HABIT.search(place.text, place.opens, place.closes)
        or (
            " your " not in f" {place.text[place.opens : place.start]}"
            and grammar.BY_RULE.match(place.after)
        )
        or not (
            verbs.startswith("'s")
            or grammar.PARTICULAR.search(place.text, place.opens, place.start)
        )
    )


def from_object(place: Place, stem: str, start: int) -> Iterator[Found]:
    things = _things_done(stem)
    found = sorted(_things(things, place.text, place.end, place.closes), key=lambda thing: thing[1])
    last = None
    for kinds, opens, closes in found:
        if last is None and grammar.BEFORE_OBJECT.fullmatch(place.text, place.end, opens):
            last = closes
            yield kinds, start, place.closes
        elif (
            last
            and grammar.NEXT_THING.fullmatch(place.text, last, opens)
            and not grammar.OWN_VERB.match(place.text, closes)
        ):
            yield kinds, opens, place.closes
    if last is None:
        kinds = _named_by_verb(place, stem)
        if not kinds and grammar.PRONOUN_OBJECT.match(place.after):
            kinds = _antecedent(place, things)
        if kinds:
            yield kinds, start, place.closes
        elif place.text.endswith(("refund ", "replacement ", "credit "), 0, start):
            yield from _from_subject(place, start - 1, things)  # "The refund we issued..."


def _things_done(stem: str) -> list[tuple[str, re.Pattern[str]]]:
    """What a verb may be done to. An unlisted verb stands for itself, and ends in "ed"."""
    is_doing = stem not in _ALONE and not words.NOT_DOING.fullmatch(stem + "ed" * (stem in _STEMS))
    return _THINGS_OF.get(stem, []) + (_PLAIN_THINGS if is_doing else [])


def from_passive(place: Place, stem: str, verbs_start: int) -> Iterator[Found]:
    subject = place.text[place.opens : verbs_start]
    if grammar.NOTHING.search(subject) or grammar.MODAL.search(subject):
        return
    things = _things_done(stem)
    if grammar.DESCRIPTION.match(subject):
        return
    if kinds := _named_by_verb(place, stem):
        yield kinds, place.opens, place.closes
    elif subject.split()[-1:] == ["you"]:  # You've been given a voucher.
        yield from from_object(place, stem, place.opens)
    else:
        yield from _from_subject(place, verbs_start, things)


def _from_subject(
    place: Place, end: int, things: list[tuple[str, re.Pattern[str]]]
) -> Iterator[Found]:
    text, opens = place.text, place.opens
    if later := grammar.NEW_SUBJECT.search(text, opens, end):
        opens = later.end()
    if grammar.NOTHING.search(text, opens, end) or grammar.MODAL.search(text, opens, end):
        return
    if grammar.PRONOUN_SUBJECT.search(text[opens:end]) and (kinds := _antecedent(place, things)):
        yield kinds, opens, place.closes
        return
    last = None
    for kinds, start, stop in sorted(_things(things, text, opens, end), key=lambda thing: thing[1]):
        is_head = grammar.AFTER_SUBJECT.fullmatch(text, stop, end) and not _MERE_TOPIC.search(
            text, opens, start
        )
        if is_head and (last is None or grammar.NEXT_THING.fullmatch(text, last, start)):
            yield kinds, opens if last is None else start, place.closes
            last = stop


def _things(
    things: list[tuple[str, re.Pattern[str]]], text: str, start: int, end: int
) -> Iterator[Found]:
    for kinds, thing in things:
        for match in thing.finditer(text, start, end):
            vague = match[0].endswith(("new", "another", "fresh", "missing"))
            if not (_NOT_GOODS if vague else _TALK).match(text, match.end()):
                yield kinds, *match.span()


def _named_by_verb(place: Place, stem: str) -> str:
    named = (
        kinds for kinds, stems, rest in _NAMED_AFTER if stem in stems and rest.match(place.after)
    )
    return _ALONE.get(stem) or next(named, "")


def _antecedent(place: Place, things: list[tuple[str, re.Pattern[str]]]) -> str:
    before = (place.earlier + place.text[: place.start])[-100:]
    found = max(_things(things, before, 0, len(before)), key=lambda thing: thing[2], default=None)
    return found[0] if found else ""
