"""Figures that no source states, but that follow from the sources in one step."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from itertools import combinations

from checks.evidence import Evidence
from checks.facts import OrderFacts
from checks.figures import figures_in
from checks.findings import Finding
from checks.reading import Reading, pattern
from checks.times import day_after, find_dates, find_durations, is_about, is_day
from checks.windows import periods_in
from core.money import to_major

_ELAPSED = pattern(
    r"\b(?:ago|since|old|been|left|remaining|past|passed|still have)\b"
    r"|前|已|距|至今|还[有剩]|才|过去|不[到满足]|未满"
)
_A_FEE = pattern(r"deduct|\bfees?\b|\bless\b|minus|\boff\b|扣|承担|减|手续费")
_A_RATE = pattern(r"\b(?:per|each|every)\b|每")
_PARTS = pattern(r"(?P<half>\bhalf\b|半价|一半|减半)|instal+ments|equal.{0,20}payments|分期")
_MAX_INSTALMENTS = 24
_MAX_OPERANDS = 30
_MAX_QUANTITY = 20


def without_worked_out(findings: Sequence[Finding], text: str, evidence: Evidence) -> list[Finding]:
    """Drop the findings on a price less a fee, a share of a price, an order's age or a deadline."""
    if not findings:
        return []
    passages = Reading("\n".join(evidence.passages))
    doubted = {value for each in findings for value in _values(Reading(each.text), "amount")}
    stated = _values(Reading(text), "amount") - doubted
    sums = set(_sums(evidence.facts.orders, passages, stated))
    starts = [
        day
        for order in evidence.facts.orders
        for day in (order.placed_on, order.delivered_on, *(s.shipped_on for s in order.shipments))
        if day
    ]
    ends = [day_after(start, each.length) for each in periods_in(passages) for start in starts]
    return [
        finding
        for finding in findings
        if not _values(Reading(finding.text), "amount") & sums
        and not _is_counted(finding, text, starts, ends, evidence.today)
    ]


def _values(reading: Reading, kind: str) -> set[tuple[Decimal, str]]:
    """Amounts with their currency, or percentages with none."""
    readings = (
        value for each in figures_in(reading) if each.kind == kind for value in each.readings
    )
    return {value if isinstance(value, tuple) else (Decimal(str(value)), "") for value in readings}


def _sums(
    orders: Sequence[OrderFacts], passages: Reading, stated: set[tuple[Decimal, str]]
) -> Iterator[tuple[Decimal, str]]:
    charged = [text for _, text in passages.sentences() if _A_FEE.search(text)]
    fees, rates = _values(Reading("\n".join(charged)), "amount"), _values(passages, "percentage")
    for order in orders:
        currency, cent = order.currency, to_major(1, order.currency)
        for price in (to_major(minor, currency) for minor in _prices(order)):
            yield price, currency
            yield from ((price - fee, currency) for fee, unit in fees | stated if unit == currency)
            for rate, _ in rates:
                for rounding in (ROUND_HALF_UP, ROUND_DOWN):
                    share = (price * rate / 100).quantize(cent, rounding)
                    yield from ((share, currency), (price - share, currency))
    if _A_RATE.search(passages.text):
        yield from ((rate * n, unit) for rate, unit in stated for n in range(2, _MAX_QUANTITY + 1))
    if parts := _PARTS.search(passages.text):
        totals = {(to_major(order.total, order.currency), order.currency) for order in orders}
        for whole, currency in totals | _values(passages, "amount"):
            counts = [2] if parts["half"] else range(2, _MAX_INSTALMENTS + 1)
            yield from ((round(whole / count, 2), currency) for count in counts)
    # Any two figures have a sum, so the reply must show its working.
    for currency in {unit for _, unit in stated}:
        shown = sorted(value for value, unit in stated if unit == currency)[:_MAX_OPERANDS]
        for low, high in combinations(shown, 2):
            yield from ((high + low, currency), (high - low, currency))


def _prices(order: OrderFacts) -> set[int]:
    """The order's own sums, and what any number of one line's items came to."""
    prices = {order.total, order.refundable}
    for line in order.lines[:_MAX_OPERANDS]:
        amount = line.amount or (order.total if len(order.lines) == 1 else 0)
        if amount and 0 < line.quantity <= _MAX_QUANTITY:
            prices |= {amount * count // line.quantity for count in range(1, line.quantity + 1)}
    return prices


def _is_counted(
    finding: Finding, text: str, starts: list[date], ends: list[date], today: date
) -> bool:
    written = Reading(finding.text).text
    for _, _, readings in find_dates(written):
        # Shops differ on whether the first day counts.
        days = [today, *ends, *(end - timedelta(1) for end in ends)]
        return any(is_day(reading, day) for reading in readings for day in days)
    around = Reading(text[max(0, finding.start - 20) : finding.end + 40]).text
    stretches = [(start, today) for start in starts] + [sorted((end, today)) for end in ends]
    return bool(_ELAPSED.search(around)) and any(
        is_about(length, written, start, end)
        for _, _, length in find_durations(f"in {written}")
        for start, end in stretches
    )
