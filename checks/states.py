"""Hold what a reply says of an order's state against the record."""

import re
from collections.abc import Iterator
from datetime import date

from django.utils.translation import gettext_noop

from checks.claims_en import Place, is_policy
from checks.evidence import Evidence, Subjects
from checks.facts import Fulfilment, OrderFacts, Payment
from checks.findings import Finding
from checks.reading import Reading, Span, pattern
from checks.statements import clause_finding, stated_en, stated_zh
from checks.times import is_on_day
from checks.words import grammar_en
from checks.words import states as words
from core.reasons import Reason, Wording
from core.text.language import has_chinese

_F = Fulfilment
# The states of the record in which each statement is true, and those in which it may be.
_TRUE_WHEN: dict[str, tuple[set[str], set[str]]] = {
    "preparing": ({_F.UNFULFILLED, _F.PARTLY_SHIPPED}, set()),
    "unshipped": ({_F.UNFULFILLED, _F.PARTLY_SHIPPED, _F.CANCELLED}, set()),
    "shipped": ({_F.SHIPPED, _F.PARTLY_SHIPPED, _F.DELIVERED, _F.RETURNED}, set()),
    "moving": ({_F.SHIPPED, _F.PARTLY_SHIPPED}, {_F.RETURNED}),
    "delivered": ({_F.DELIVERED}, {_F.PARTLY_SHIPPED, _F.RETURNED}),
    "undelivered": ({_F.UNFULFILLED, _F.PARTLY_SHIPPED, _F.SHIPPED, _F.CANCELLED}, {_F.RETURNED}),
    "paid": ({Payment.PAID}, {Payment.PARTLY_PAID}),
    "unpaid": ({Payment.UNPAID, Payment.PARTLY_PAID}, set()),
}
_DENIED = {"shipped": "unshipped", "delivered": "undelivered", "paid": "unpaid"}
_SHOWS = Wording("checks.order_shows", gettext_noop("Order %(order)s shows “%(status)s”."))
_DATED = Wording("checks.order_dated", gettext_noop("For order %(order)s, it shows %(day)s."))
_DONE = pattern(r"'ve|been|\bas\b")
_ANTECEDENT_CHARS = 160


def wrong_states(reading: Reading, evidence: Evidence) -> list[Finding]:
    """WRONG_STATE where the record says otherwise; UNCONFIRMED_STATE where it can't tell."""
    subjects, findings = Subjects(reading, evidence), {}
    echoed: set[str] | None = None
    for sentence, place, state in stated_states(reading, subjects):
        orders = subjects.at(sentence, place)
        verdicts = [_verdict(state, place, order, evidence) for order in orders]
        if orders and all(verdict is True for verdict in verdicts):
            continue
        if orders and all(isinstance(verdict, Reason) for verdict in verdicts):
            found = clause_finding(
                reading, sentence, place, "WRONG_STATE", blocking=True, reason=verdicts[0]
            )
            findings[found.start] = found
            continue
        if echoed is None:
            asked = Reading("\n".join(evidence.customer))
            echoed = {each for *_, each in stated_states(asked, subjects)}
        if state not in echoed:
            found = clause_finding(reading, sentence, place, "UNCONFIRMED_STATE", blocking=False)
            findings.setdefault(found.start, found)
    return list(findings.values())


def speaks_of_a_state(reading: Reading) -> bool:
    return any(
        any(stated_en(words.PREDICATE_EN, text)) or any(stated_zh(words.PREDICATE_ZH, text))
        for _, text in reading.sentences()
    )


def stated_states(reading: Reading, subjects: Subjects) -> Iterator[tuple[Span, Place, str]]:
    for sentence in reading.sentences():
        earlier = reading.text[max(0, sentence.start - _ANTECEDENT_CHARS) : sentence.start]
        for match, place in stated_en(words.PREDICATE_EN, sentence.text):
            if state := _state_en(match, place._replace(earlier=earlier), subjects):
                yield sentence, place, state
        if has_chinese(sentence.text):
            for match, place in stated_zh(words.PREDICATE_ZH, sentence.text):
                is_other = _is_other(sentence.text[: place.end]) or _is_other(place.after)
                is_other = is_other and match.lastgroup != "paid"
                if not is_other and not words.A_RULE_ZH.match(place.after):
                    yield sentence, place, str(match.lastgroup)


def _state_en(match: re.Match[str], place: Place, subjects: Subjects) -> str:
    state, lead = str(match.lastgroup), place.text[place.opens : place.start]
    if verbs := words.VERBS_EN.search(lead):
        subject = lead[: verbs.start()]
        is_participle = words.PAST_TENSE_EN.match(match[0]) and not _DONE.search(verbs[0])
        if grammar_en.MODAL.search(subject.rstrip()) or (
            is_participle and not verbs["denied"] and is_policy(place, verbs["verbs"])
        ):
            return ""
        if verbs["denied"] or verbs["not_yet"]:
            state = _DENIED.get(state, "")
    elif words.PAST_TENSE_EN.match(match[0]) and not words.NO_SUBJECT_EN.search(lead):
        subject = lead
    else:
        return ""
    if grammar_en.NOTHING.search(subject) or words.CLASS_EN.search(subject):
        return ""
    thing = subject
    if words.WE_EN.search(subject):  # The goods are then the object.
        thing = " ".join(
            (lead[len(subject) :] + place.text[place.start : place.closes]).split()[:7]
        )
        thing = thing.partition(" and ")[0]
    return state if _is_the_order(thing, match[0], place, subjects) else ""


def _is_the_order(thing: str, predicate: str, place: Place, subjects: Subjects) -> bool:
    """Refunds, mails and replacements are also sent, and "orders" in general are no one order."""
    thing = re.split(r"\b(?:and|that)\b(?= (?:your|the|it|order)\b)", thing)[-1]
    if named := words.THING.search(thing):
        is_counted = re.search(r"\b(?:both|two|three|four|five|\d+) ", thing)
        is_particular = grammar_en.PARTICULAR.search(thing) or "my " in thing or is_counted
        return not named["other"] and bool(is_particular or not named[0].endswith("s"))
    if subjects.names_an_item(thing):
        return True
    if words.PRONOUN_EN.search(thing):
        return not _is_other(place.earlier + place.text[: place.start])
    return not words.VAGUE_EN.search(predicate) and bool(re.search(r"\b(?:your|the|my)\b", thing))


def _is_other(text: str) -> bool:
    """Whether the last thing named is something else than the goods."""
    things = list(words.THING.finditer(text))
    return bool(things and things[-1]["other"])


def _verdict(state: str, place: Place, order: OrderFacts, evidence: Evidence) -> Reason | bool:
    """True if the record agrees, False if it can't tell, or else what it shows."""
    shown = order.payment if state.endswith("paid") else order.fulfilment
    true_when, maybe_when = _TRUE_WHEN[state]
    if state == "shipped" and words.ALL_OF_IT.search(place.text, place.opens, place.end):
        true_when = true_when - {_F.PARTLY_SHIPPED}
    days = _days(state, order)
    if shown in true_when or (state == "delivered" and days):
        said = place.text[place.start if place.text.isascii() else place.opens : place.closes]
        said = re.split(r"\b(?:and|to arrive|for delivery)\b|预计", said)[0]
        if days and is_on_day(said, days, evidence.today) is False:
            return _DATED(order=order.number, day=days[0].isoformat())
        return True
    acts = [*evidence.actions, *evidence.facts.deeds]
    if not state.endswith("paid") and any(
        act.kind == "reship" and act.order_number == order.number for act in acts
    ):
        return state != "delivered"  # It may be said of the replacement.
    if state == "preparing" and any(action.kind == "cancel" for action in evidence.actions):
        true_when = _TRUE_WHEN["unshipped"][0]  # The reply tells how it stood before.
    if shown in true_when or shown in {*maybe_when, Fulfilment.UNKNOWN}:
        return shown in true_when
    return _SHOWS(order=order.number, status=order.status or shown)


def _days(state: str, order: OrderFacts) -> list[date]:
    if state == "delivered":
        days = [order.delivered_on, *(each.delivered_on for each in order.shipments)]
    else:
        days = [each.shipped_on for each in order.shipments if state == "shipped"]
    return [day for day in days if day]
