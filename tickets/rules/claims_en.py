"""English claims: a verb of doing, in a form that means done or under way, with its thing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tickets.rules.reading import Span, pattern
from tickets.rules.words import deeds_en as words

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
_VERBS = {stem + ending: stem for stem in _STEMS for ending in ("ed", "ing")} | words.IRREGULAR
# The bare verb, as in "I was able to refund": cancell is cancel, issu is issue.
_INFINITIVES = {
    form: stem
    for stem in sorted(_STEMS)
    for form in (stem, stem + "e", re.sub(r"(.)\1$", r"\1", stem))
}
_PLAIN_THINGS = [(kinds, pattern(rf"\b{thing}\b")) for kinds, thing in words.PLAIN_THINGS.items()]
_MOVABLE = [thing for thing in _THINGS if not thing[1].search("order item account size fee")]

_FILL = rf"(?:,? {words.FILLER},?){{0,4}}"
_WORD = pattern(r"[a-z]+(?:-[a-z]+)?")
_BREAK = pattern(
    r"[,:(—](?!\d)|(?:^| )-+ |[^ -~€£¥₹]|\b(?:but|however|although|though|because|while|whereas"
    r"|so(?! that|-|\d)|now that|and(?= (?:i|we)\b))\b"
)
_WE_DID = pattern(
    rf"\b{words.US}{_FILL}(?:'ve|'s| have| has| had)?{_FILL} $"
    rf"|^ ?(?:have|ive|weve){_FILL} $"
)
_WE_ARE = pattern(
    rf"\b(?:{words.US}{_FILL}(?:'m|'re|'s| am| are| is)|im){_FILL} $"
    rf"|\b{words.US}(?:'ve| have)?{_FILL} (?:started|begun|finished|taken the liberty of) $"
)
_MANAGED = rf"\b{words.US}(?:'ve| have)?{_FILL} (?:(?:was|were|been){_FILL} able to|managed to|did){_FILL} "
_WE_MANAGED = pattern(rf"{_MANAGED}(?P<verb>[a-z-]+)")
_WE_HAD_IT = pattern(
    rf"(?:\b{words.US}(?:'ve| have)?{_FILL} (?:had|got|gotten) |{_MANAGED}(?:get|have) |\bconsider )(?:\S+ ){{1,4}}$"
)
_WE_AND = pattern(
    rf"\b{words.US}(?:'ve|'m|'re| have| has| am| are|{_FILL} \w+ed)\b"
    r"(?:(?!\b(?:will|would|can|could|should|be|not|never|you (?:have|had|\w+ed)|that|if|once|was|were|is)\b|n't|'ll).)*"
    rf"(?:,| and| then){_FILL}(?: have| am)?{_FILL} $"
)
_IT_WAS = pattern(
    rf"{_FILL}(?:(?:'s|'ve| has| have| had){_FILL} been| was| were| got|(?:'s|'re| is| are){_FILL} being"
    rf"|(?P<present>'s|'re| is| are| (?:shows?|showing|appears?|marked|listed) as|(?<= now) shows| stands))"
    rf"(?:{_FILL} \w+ed(?:,| and))?{_FILL} \"?$"
)
_HEADLINE = pattern(
    r"[\W\d]{0,4}(?:(?:just|already|successfully|all|ok|yes|done|and) ){0,2}(?P<subject>(?:\S+ ){0,5}?)(?:(?:successfully|now|already|all) )?"
)
_HAS_A_VERB = pattern(
    r"\b(?:is|are|was|were|be|been|being|has|have|had|do|does|did|will|would|can|could|may|might|must"
    r"|should|not|never|no|you|i|we|to|get|want|need|like|for(?! order)|with|about|regarding|on|in|any|an?"
    r"|as|please|see|\w+ing(?<!shipping)(?<!billing))\b|n't|'ll|'d"
)
_HEADLINE_ENDS = pattern(
    r" ?(?:$|[^\w\s]|(?:and|as|for|to|in full|on|today|\w+fully|back|out|off|per|this|just)\b)"
)
_AN_OBJECT = pattern(r" (?:(?:the|your|an?|it|that|this|them|you|both|out|order)\b|[$€£¥₹#\d])")

_UNSTATED = pattern(
    rf"(?:\b|(?=n't|'ll))(?:{words.UNSTATED}|{words.REPORTED})\b(?! (?:\w+(?<!th)(?<!shipp)(?<!bill)ing|(?:an? )?(?:careful |further |thorough )?review)\b)"
)
_CONDITION = pattern(
    r"\b(?:if|once|when|whenever|after|unless|as soon as|in case|provided|otherwise)\b"
)
_SYMPATHY = pattern(rf"\b{words.SYMPATHY}\b(?! for| to (?:say|inform|tell))")
_HABIT = pattern(rf"\b{words.HABIT}\b")
_NOW = pattern(r"\b(?:now|already|hereby|successfully)\b")
_PARTICULAR = pattern(r"\b(?:your|the|that|this|these|those|it|both|everything|you)\b|\d")
_NOTHING = pattern(
    r"\b(?:no(?! (?:worries|problem|need|longer|extra|additional|cost|charge))|nothing|neither|none|nor|any)\b"
)
_NOT_OURS = pattern(
    r" (?:no|nothing|neither|none)\b| by (?:you\b|mistake on your)| (?:\S+ ){0,6}?(?:for (?:\w+ )?(?:review|approval|consideration)|to approve"
    r"|(?:to|with) (?:our|the|a|my) (?:\w+ ){0,2}(?:team|department|supervisor|manager|specialist|notes?|ticket|case|cart)\b)"
)
_TALK = pattern(
    rf"(?:'s)? (?:(?:request|process|order|confirmation|code|card) )?{words.ONLY_TALK}\b"
)
_NOT_GOODS = pattern(rf" (?:\w+ )?(?:{words.NOT_GOODS}|{words.ONLY_TALK})\b")
_LINK = r"(?:about|regarding|concerning|on|in|of|for|to|with|from|at|by|that|which|and|as|into|if|when|you're|is|are|was|will)"
_BEFORE_OBJECT = pattern(
    rf"(?! (?:a )?note\b)(?: (?:for|with|in|on|you with|you up with|care of|to \w+))?(?:(?: \S+){{0,3}} (?:request|process|order|arrangements?|processing|amount) (?:for|of|to \w+))?"
    rf"(?: (?!{_LINK}\b)\S+){{0,6}} "
)
_NEXT_OBJECT = pattern(
    rf"(?: \S+){{0,4}},? (?:and|plus|as well as|along with)(?: (?!{_LINK}\b|\w+ed\b)\S+){{0,4}} "
)
_OWN_VERB = pattern(r" (?:\w+ )?(?:will|is|are|should|can|may|would|has|was)\b")
_AFTER_SUBJECT = pattern(
    r"(?: (?!(?:the|your|an?|it|we|this|is|was|has|will)\b)\S+){0,3}"
    r"(?:,? (?:of|for|on|in|to|from|and|with|you|we|i|that|which|worth|associated)\b.{0,90}| ?\(.{0,40}\))?"
)
_MERE_TOPIC = pattern(
    rf"\b(?:(?:about|regarding|concerning)|(?:{words.ONLY_TALK}|confirmation|payment|decision|item|product)s? (?:of|for|on|in|with|from))(?: \S+){{0,2}} $"
)
_NEW_SUBJECT = pattern(
    r"\b(?:is|was|were|are|been|will|should)\b.*\b(?:and|that|as|since)\b|(?<!\S)(?:see|confirm|shows?|indicates?|note|you|know|appears|seems) that\b"
)
_PRONOUN = pattern(
    r" (?:it|them)\b|"
    r" (?:it|that|this|them|one|both)(?= ?$|[.!,]| (?:for|to|now|today|out|off|back|through|and|right|this|on|from)\b)"
)
_PRONOUN_SUBJECT = pattern(r"(?:^| )(?:it|that|this|they|which|both|(?:your|the) request)$")
_RELATIVE = pattern(r"\w (?:that|which|who)$")
_STATE = pattern(
    rf"(?:(?:'s|'re| is| are){_FILL} {words.UNDER_WAY}|(?:'s| has| have|(?<! be)(?<!been)(?<!being)(?<! is)(?<! are)(?<!get)(?<!once)){_FILL} {words.HAS_MOVED}"
    r"|(?<!is)(?<!be)(?<!'s) (?:on (?:its|the) way|complete|successful|in progress|en route)(?= ?$|[.!,]| to you))\b"
)
_STATE_CUE = pattern(rf"\b(?:{words.UNDER_WAY}|{words.HAS_MOVED})\b")
_PHRASES = [
    (kinds, pattern(rf"(?:\b|(?='s)){phrase}\b")) for kinds, phrase in words.PHRASES.items()
]
_ASIDE = pattern(
    r", (?:which|including|as|totall?ing|worth|along with)\b[^,]{1,80},(?= (?:has|have|was|were|is|are) )"
)
_MODAL = pattern(r"(?:\b(?:may|might|could|would|should|must|will|to|not)|n't|'ll|'d)$")
_BY_RULE = pattern(
    r"(?: \w+ly)? (?:at|by|via|through|from|using|for (?!you|order)|to the|in the|as an?)\b"
)
_MOVING = pattern(r"way|route|ing\b|in (?:the|progress|process|transit)|courier|carrier")
_REACH = 160


class _Place(NamedTuple):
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
    text = _ASIDE.sub(lambda aside: " for ".ljust(len(aside[0]), "_"), sentence.text)
    for word in _WORD.finditer(text):
        stem = _VERBS.get(word[0], word[0] if word[0].endswith("ed") else "")
        if stem and (place := _place(text, earlier, *word.span())):
            yield from _from_verb(place, stem)
    for managed in _WE_MANAGED.finditer(text):
        place = _place(text, earlier, *managed.span("verb"))
        stem = _INFINITIVES.get(managed["verb"], "")
        if place and stem not in ("", "confirm", "gett") and _is_stated(place, managed.start()):
            yield from _from_object(place, stem, managed.start())
    for state in _STATE.finditer(text) if _STATE_CUE.search(text) else ():
        place = _place(text, earlier, *state.span())
        if place and _is_stated(place, place.start) and not _is_policy(place, state[0]):
            yield from _from_subject(place, place.start, _MOVABLE)
    for kinds, phrase in _PHRASES:
        for match in phrase.finditer(text):
            place = _place(text, earlier, *match.span())
            if place and _is_stated(place, place.start) and not _CONDITION.search(text):
                yield kinds, place.start, place.closes


def _place(text: str, earlier: str, start: int, end: int) -> _Place | None:
    """None inside a question."""
    reach = max(0, start - _REACH)
    opens = max(
        (mark.end() for mark in _BREAK.finditer(text, reach, start + 3) if mark.end() <= start),
        default=reach,
    )
    mark = _BREAK.search(text, end, end + _REACH)
    closes = mark.start() if mark else min(len(text), end + _REACH)
    if text[:closes].endswith("?") or text[closes:].startswith((", right?", ", correct?")):
        return None
    return _Place(text, earlier, opens, start, end, closes)


def _from_verb(place: _Place, stem: str) -> Iterator[Found]:
    text, start = place.text, place.start
    near = max(0, start - 80)
    if _NOT_OURS.match(place.after) and not (stem in _ALONE and " team" in place.after):
        return
    ongoing = text[start : place.end].endswith("ing")
    active = (_WE_ARE if ongoing else _WE_DID).search(text, near, start)
    if not active and not ongoing and (passive := _IT_WAS.search(text, near, start)):
        place = _place(text, place.earlier, passive.start(), place.end) or place
        if _is_stated(place, passive.start()) and not (
            passive["present"] and _is_policy(place, passive[0])
        ):
            yield from _from_passive(place, stem, passive.start())
    elif subject := active or _WE_AND.search(text, max(0, start - _REACH), start):
        lead = _place(text, place.earlier, subject.start(), subject.start()) or place
        if _is_stated(lead, subject.start()):
            yield from _from_object(place, stem, active.start() if active else start)
    elif not ongoing and (caused := _WE_HAD_IT.search(text, near, start)):
        if _is_stated(place, caused.start()):
            yield from _from_passive(place, stem, start - 1)
    elif headline := _HEADLINE.fullmatch(text[place.opens : start]):
        topic = headline["subject"]
        if _HAS_A_VERB.search(topic) or _CONDITION.search(text, 0, start):
            return
        if ongoing:
            if not topic and _NOW.search(place.after) and not _OWN_VERB.search(place.after):
                yield from _from_object(place, stem, start)
        elif not topic and _AN_OBJECT.match(place.after):
            yield from _from_object(place, stem, start)
        elif _HEADLINE_ENDS.match(place.after) and not _OWN_VERB.match(place.after):
            yield from _from_passive(place, stem, max(place.opens, start - 1))


def _is_stated(place: _Place, position: int) -> bool:
    lead = place.text[place.opens : position]
    echoes_the_customer = _SYMPATHY.search(lead) and not re.search(
        "refund|been", place.text[place.opens : place.end]
    )
    return not (_UNSTATED.search(lead) or echoes_the_customer)


def _is_policy(place: _Place, verbs: str) -> bool:
    """The plain present tense states a rule unless it is about one particular thing."""
    if _NOW.search(verbs) or not verbs.lstrip().startswith(("is", "are", "'", "show", "appear")):
        return False
    if _MOVING.search(verbs):
        return bool(_CONDITION.search(place.text, 0, place.start))
    return bool(
        _CONDITION.search(place.text)
        or _HABIT.search(place.text, place.opens, place.closes)
        or (
            " your " not in f" {place.text[place.opens : place.start]}"
            and _BY_RULE.match(place.after)
        )
        or not (verbs.startswith("'s") or _PARTICULAR.search(place.text, place.opens, place.start))
    )


def _from_object(place: _Place, stem: str, start: int) -> Iterator[Found]:
    things = _things_done(stem)
    found = sorted(_things(things, place.text, place.end, place.closes), key=lambda thing: thing[1])
    last = None
    for kinds, opens, closes in found:
        if last is None and _BEFORE_OBJECT.fullmatch(place.text, place.end, opens):
            last = closes
            yield kinds, start, place.closes
        elif last and _NEXT_OBJECT.fullmatch(place.text, last, opens):
            if not _OWN_VERB.match(place.text, closes):
                yield kinds, opens, place.closes
    if last is None:
        kinds = _named_by_verb(place, stem)
        if not kinds and _PRONOUN.match(place.after):
            kinds = _antecedent(place, things)
        if kinds:
            yield kinds, start, place.closes
        elif place.text.endswith(("refund ", "replacement ", "credit "), 0, start):
            yield from _from_subject(place, start - 1, things)  # "The refund we issued..."


def _things_done(stem: str) -> list[tuple[str, re.Pattern[str]]]:
    """What a verb may be done to. An unlisted verb stands for itself, and ends in "ed"."""
    is_doing = stem not in _ALONE and not words.NOT_DOING.fullmatch(stem + "ed" * (stem in _STEMS))
    return _THINGS_OF.get(stem, []) + (_PLAIN_THINGS if is_doing else [])


def _from_passive(place: _Place, stem: str, verbs_start: int) -> Iterator[Found]:
    subject = place.text[place.opens : verbs_start]
    if _NOTHING.search(subject) or _MODAL.search(subject):
        return
    things = _things_done(stem)
    if _RELATIVE.search(subject) and not re.search(r"(?:the|your) (?:refund|replacement)", subject):
        return
    if kinds := _named_by_verb(place, stem):
        yield kinds, place.opens, place.closes
    else:
        yield from _from_subject(place, verbs_start, things)


def _from_subject(
    place: _Place, end: int, things: list[tuple[str, re.Pattern[str]]]
) -> Iterator[Found]:
    text, opens = place.text, place.opens
    if later := _NEW_SUBJECT.search(text, opens, end):
        opens = later.end()
    if _NOTHING.search(text, opens, end) or _MODAL.search(text, opens, end):
        return
    if _PRONOUN_SUBJECT.search(text[opens:end]) and (kinds := _antecedent(place, things)):
        yield kinds, opens, place.closes
        return
    last = None
    for kinds, start, stop in sorted(_things(things, text, opens, end), key=lambda thing: thing[1]):
        is_head = _AFTER_SUBJECT.fullmatch(text, stop, end) and not _MERE_TOPIC.search(
            text, opens, start
        )
        if is_head and (last is None or _NEXT_OBJECT.fullmatch(text, last, start)):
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


def _named_by_verb(place: _Place, stem: str) -> str:
    named = (
        kinds for kinds, stems, rest in _NAMED_AFTER if stem in stems and rest.match(place.after)
    )
    return _ALONE.get(stem) or next(named, "")


def _antecedent(place: _Place, things: list[tuple[str, re.Pattern[str]]]) -> str:
    before = (place.earlier + place.text[: place.start])[-100:]
    found = max(_things(things, before, 0, len(before)), key=lambda thing: thing[2], default=None)
    return found[0] if found else ""
