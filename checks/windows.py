"""Hold "in time" and "too late" against the order's dates and the period that applies."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from django.utils.translation import gettext_noop

from checks.claims_en import Place
from checks.evidence import Evidence, Subjects, item_terms
from checks.facts import Fulfilment, OrderFacts
from checks.findings import Finding
from checks.reading import Reading, Span, pattern
from checks.statements import clause_finding, stated_en, stated_zh
from checks.times import AGO, Length, day_after, find_dates, find_durations, is_day
from checks.topics import terms_of
from checks.words import states
from checks.words import windows as words
from core.reasons import Wording
from core.text.language import has_chinese

_COUNTED = Wording(
    "checks.period_counted",
    gettext_noop("For order %(order)s, the period of %(period)s runs to %(day)s."),
)
_PART = pattern(r"(?:[^,]|,(?=\d))+")
_IN_HOURS = pattern(r"h(?:ou)?rs?\b|\dh\b|min|小时|分钟")
_TIME_LEFT = pattern(r"still ha|left|remaining|还[有剩]")
_MAX_EXTENSION_DAYS = 120
_EVERY_PERIODS = {f"={name}" for name in ("warranty", "return", "exchange", "refund", "arrive")}
_NOT_BEGUN = {Fulfilment.UNFULFILLED, Fulfilment.SHIPPED}


class Period(NamedTuple):
    length: Length
    written: str
    clause: str
    sentence: str


class _Statement(NamedTuple):
    sentence: Span
    place: Place
    in_time: bool
    is_implied: bool


def wrong_windows(reading: Reading, evidence: Evidence) -> list[Finding]:
    """WRONG_WINDOW where the dates say otherwise; UNCONFIRMED_WINDOW where they can't tell."""
    if not (statements := list(_statements(reading))):
        return []
    subjects, findings = Subjects(reading, evidence), {}
    cited = [period for text in evidence.passages for period in periods_in(Reading(text))]
    own, asked = periods_in(reading), Reading("\n".join(evidence.customer)).text
    general_topic = _topic(reading.text) or _topic(asked)
    says_too_late = any(not each.in_time and not each.is_implied for each in statements)
    for sentence, place, in_time, is_implied in statements:
        clause = sentence.text[place.opens : place.closes]
        nearest_first = (sentence.text[place.start : place.closes], clause, sentence.text)
        topic = next(filter(None, map(_topic, nearest_first)), general_topic)
        orders = subjects.at(sentence, place)
        periods = _periods_meant(sentence.text, place, topic, cited, own, orders)
        ends = [
            (order, period, end)
            for order in orders
            for period in periods
            for end in _last_days(order, period, cited, evidence.today)
        ]
        days = (evidence.asked_on or evidence.today, evidence.today)
        agree = {end and (day <= end) == in_time for *_, end in ends for day in days}
        if ends and any(_last_days_named(evidence)):
            agree.add(in_time)  # An extension may apply.
        if agree == {False} and not (is_implied and says_too_late):
            order, period, end = ends[0]
            reason = _COUNTED(order=order.number, period=period.written, day=str(end))
            found = clause_finding(
                reading, sentence, place, "WRONG_WINDOW", blocking=not is_implied, reason=reason
            )
            findings[found.start] = found
        elif not (
            agree == {True}
            or is_implied
            # Whether an order can still be changed usually depends on its state, not on a period.
            or (not periods and topic in ("", "change"))
            or (not orders and _follows_from(asked, periods, in_time, evidence.today))
        ):
            found = clause_finding(reading, sentence, place, "UNCONFIRMED_WINDOW", blocking=False)
            findings.setdefault(found.start, found)
    return list(findings.values())


def _last_days_named(evidence: Evidence) -> Iterator[date]:
    for text in (Reading(passage).text for passage in evidence.passages):
        for start, _end, readings in find_dates(text):
            if words.UNTIL.search(text, max(0, start - 10), start):
                days = (evidence.today + timedelta(ahead) for ahead in range(_MAX_EXTENSION_DAYS))
                yield from (day for day in days if any(is_day(each, day) for each in readings))


def speaks_of_a_window(reading: Reading) -> bool:
    return any(_statements(reading))


def periods_in(reading: Reading) -> list[Period]:
    return [
        Period(length, part[0][start:end], part[0], sentence.text)
        for sentence in reading.sentences()
        for part in _PART.finditer(sentence.text)
        for start, end, length in _durations(part[0])
        if not AGO.match(part[0], end)
    ]


def _durations(text: str) -> Iterator[tuple[int, int, Length]]:
    """Without the 1日 of 3月1日."""
    for start, end, _ in find_dates(text) if "月" in text else ():
        text = text[:start] + "_" * (end - start) + text[end:]
    return find_durations(text)


def _statements(reading: Reading) -> Iterator[_Statement]:
    for sentence in reading.sentences():
        text = sentence.text
        for start, end, _ in _durations(text):
            text = text[:start] + "~" * (end - start) + text[end:]
        found = [
            (match, place, words.DENIED_EN.search(match[0]))
            for match, place in stated_en(words.WINDOW_EN, text)
            if words.PARTICULAR_EN.search(text, place.opens, place.end) or match["late"]
            if not states.CLASS_EN.search(text[place.opens : place.start].removeprefix(" that"))
            or text[: place.start].strip() == "that"
        ]
        if has_chinese(text):
            found += [
                (match, place, words.DENIED_ZH.search(match[0]))
                for match, place in stated_zh(words.WINDOW_ZH, text)
                if not states.A_RULE_ZH.match(place.after) or "已" in match[0]
            ]
        for match, place, denied in found:
            is_implied, is_late = bool(match["implied"]), match["late"] or match["implies_late"]
            is_no_longer = bool(denied and denied[0] == "no longer")
            # "It isn't covered" need not be for the date.
            has_other_grounds = words.OTHER_GROUNDS.search(text) or not (is_late or is_no_longer)
            if not (
                words.ANOTHER_CLOCK.search(text, place.opens, place.closes)
                or (is_implied and denied and has_other_grounds)
            ):
                in_time = not is_no_longer and bool(is_late) == bool(denied)
                yield _Statement(sentence, place, in_time, is_implied)


def _topic(text: str) -> str:
    named = [
        (found.start(), name) for name, rule in words.TOPICS.items() if (found := rule.search(text))
    ]
    return min(named, default=(0, ""))[1]


def _periods_meant(
    sentence: str,
    place: Place,
    topic: str,
    cited: list[Period],
    own: list[Period],
    orders: Sequence[OrderFacts],
) -> list[Period]:
    """The period that the statement names, or else the best that there are for its topic."""
    said, clause = sentence[place.start : place.end], sentence[place.opens : place.closes]
    named = [Period(length, said[a:b], clause, sentence) for a, b, length in _durations(said)]
    if named and not _TIME_LEFT.search(said):
        return named[-1:]
    stated = {period.length for period in own}
    items = {term for order in orders for term in item_terms(order)}
    rule = words.TOPICS[topic or "return"]

    def fit(period: Period) -> tuple[bool, ...]:
        return (
            not words.OUR_DELAY.search(period.clause),
            bool(rule.search(period.clause)),
            len(terms_of(clause) & terms_of(period.clause) - _EVERY_PERIODS) > 0,
            bool(items & terms_of(period.clause)),
            bool(items & terms_of(period.sentence)),
            period.length in stated,
        )

    for source in (cited, [each for each in own if not _TIME_LEFT.search(each.clause)]):
        fitting = [each for each in source if rule.search(each.sentence)]
        if not fitting and topic != "change":  # A passage may leave its topic to its heading.
            fitting = [each for each in source if not (topic and _topic(each.sentence))]
            fitting = [each for each in fitting if not words.OUR_DELAY.search(each.clause)]
        if fitting:
            best = max(map(fit, fitting))
            return [each for each in fitting if fit(each) == best]
    return []


def _last_days(
    order: OrderFacts, period: Period, cited: list[Period], today: date
) -> list[date | None]:
    """The earliest and the latest day on which the period may end. None is an unknown day."""
    before, _, after = period.clause.partition(period.written)
    same = [each for each in cited if each.length == period.length]
    own = [period] if period in cited else same
    texts = [before[-5:] + after[:20], *(e.clause for e in own), *(e.sentence for e in own)]
    anchor = next(
        (t for t in texts if words.FROM_DELIVERY.search(t) or words.FROM_PURCHASE.search(t)), ""
    )
    if anchor and not words.FROM_DELIVERY.search(anchor):
        starts = [order.placed_on]
    else:
        delivered = order.delivered_on or max(
            (each.delivered_on for each in order.shipments if each.delivered_on), default=None
        )
        if not delivered and order.fulfilment in _NOT_BEGUN:
            delivered = today
        is_known = delivered and anchor
        starts = [delivered] if is_known else [delivered or today, order.placed_on or delivered]
    ends = [start and day_after(start, period.length) for start in starts]
    if _IN_HOURS.search(period.written):  # The record has days, so the last one is uncertain.
        ends += [end and end - timedelta(1) for end in ends]
    return ends


def _follows_from(asked: str, periods: list[Period], in_time: bool, today: date) -> bool:
    """With no order on record, the customer's own "three weeks ago" is all that there is."""
    return any(
        (day_after(today, age) <= day_after(today, period.length)) == in_time
        for _, _, age in _durations(asked)
        for period in periods
    )
