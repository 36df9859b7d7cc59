"""Hold a reply's promises against the actions that go with it, and the other way round."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from django.utils.translation import gettext_noop

from checks.amounts import find_amounts
from checks.claims import find_claims
from checks.evidence import Evidence
from checks.facts import Deed
from checks.findings import Finding
from checks.promises import Promise, find_promises
from checks.quotes import locate_quote
from checks.reading import Reading, pattern
from checks.record import IN_FULL, amounts_agree, order_key, order_mentions, sums_paid
from checks.statements import clause_finding
from checks.times import day_after, days_away, find_dates, find_durations, weekday_in
from checks.topics import terms_of
from checks.words.promises import TELLS
from core.money import format_money, to_major
from core.reasons import Wording

DEFAULT_FOLLOW_UP_HOURS = 48
MAX_FOLLOW_UP_HOURS = 90 * 24
_LATER_TODAY_HOURS = 4
_PAYMENTS = {"refund", "compensate"}
# Signoff can carry these out. A promise of anything else is somebody's task, so a follow-up.
_NEED_AN_ACTION = {"refund", "reship", "cancel", "compensate", "change_address"}
_PERSONAL = pattern(r"\b(?:i|today|tomorrow|now|right away)\b|[今明]天|马上|立即|这就|现在")
_A_NEW_THING = pattern(r"\b(?:an?|full|you'll|you will)\b|[$€£¥元]|全额")
_MIN_SHARE_OF_POLICY = 0.5
_PAYS = Wording("checks.action_pays", gettext_noop("The action pays %s."))
_FOR_ORDER = Wording("checks.action_order", gettext_noop("The action is for order %s."))


def unkept_promises(reading: Reading, evidence: Evidence) -> list[Finding]:
    """UNAPPROVED_PROMISE for each promised deed that no action keeps."""
    findings: dict[tuple[int, tuple[str, ...]], Finding] = {}
    promises = [each for each in find_promises(reading) if _needs_an_action(each)]
    claims = find_claims(reading.original) if promises else []
    for promise in promises:
        problem = _problem(promise, evidence)
        if problem is None:
            continue
        found = clause_finding(
            reading,
            promise.sentence,
            promise.place,
            "UNAPPROVED_PROMISE",
            # Policy that is quoted whole may read as a promise. That takes a look, not a reason.
            blocking=not any(
                locate_quote(promise.sentence.text, each) for each in evidence.passages
            ),
            kind=promise.kinds[0],
            **problem,
        )
        # What is said to be done already is the completion check's to judge.
        if not any(
            set(claim.kinds) & set(promise.kinds)
            and (promise.foretells or (claim.start < found.end and found.start < claim.end))
            for claim in claims
        ):
            findings.setdefault((found.start, promise.kinds), found)
    return list(findings.values())


def unstated_amounts(reading: Reading, evidence: Evidence) -> list[Finding]:
    """AMOUNT_NOT_STATED for each payment whose sum the customer isn't told."""
    payments = [each for each in evidence.actions if each.kind in _PAYMENTS and each.amount]
    stated = {
        (amount.value, currency)
        for amount in (find_amounts(reading.text) if payments else ())
        for currency in amount.currencies
    }
    in_all = sum(each.amount or 0 for each in payments)
    return [
        Finding("AMOUNT_NOT_STATED", params={"reason": _pays([each])})
        for each in payments
        if not any(
            (to_major(n, each.currency), each.currency) in stated
            for n in (each.amount or 0, in_all)
        )
        and not (IN_FULL.search(reading.text) and _is_in_full([each], evidence))
        and not _names_its_coupon(reading.text, each, evidence)
    ]


def follow_ups(reading: Reading, today: date) -> list[Finding]:
    """FOLLOW_UP, once a sentence, with the `hours` after which the ticket should come back."""
    findings: dict[int, Finding] = {}
    for promise in find_promises(reading):
        if not _needs_an_action(promise) and not promise.foretells:
            sentence, place = promise[:2]
            whole = place._replace(closes=len(sentence.text))
            hours = min(_hours(sentence.text[place.opens :], today), MAX_FOLLOW_UP_HOURS)
            tells = bool(TELLS.search(sentence.text, place.opens))
            params = {"hours": hours, "kinds": list(promise.kinds), "tells": tells}
            found = clause_finding(reading, sentence, whole, "FOLLOW_UP", blocking=False, **params)
            findings.setdefault(sentence.start, found)
    return list(findings.values())


def _needs_an_action(promise: Promise) -> bool:
    return bool(promise.kinds) and (
        promise.kinds[0] in _NEED_AN_ACTION or "reship" in promise.kinds
    )


def _problem(promise: Promise, evidence: Evidence) -> dict[str, object] | None:
    """None if the promise is kept, or else the finding's parameters."""
    clause = promise.sentence.text[promise.place.opens : promise.place.closes]
    deeds = [*evidence.actions, *(evidence.facts.deeds if promise.foretells else ())]
    keeping = [deed for deed in deeds if deed.kind in promise.kinds]
    if not keeping:
        return None if _repeats_the_policy(promise, clause, evidence) else {}
    named = {number for _, number in order_mentions(clause, evidence.facts.order_numbers)}
    if named and not any(order_key(deed.order_number) in {*named, ""} for deed in keeping):
        return {"reason": _FOR_ORDER(keeping[0].order_number)}
    paying = [deed for deed in keeping if deed.kind in _PAYMENTS and deed.amount is not None]
    if not paying:
        return None
    sums = sums_paid(clause)
    if any(amounts_agree([amount], paying) for amount in sums) or (
        sums and amounts_agree(sums, paying)
    ):
        return None
    falls_short = IN_FULL.search(clause) and not _is_in_full(paying, evidence)
    return {"reason": _pays(paying)} if sums or falls_short else None


def _repeats_the_policy(promise: Promise, clause: str, evidence: Evidence) -> bool:
    """If a passage says so, "the refund will arrive in 5 days" only tells how long one takes."""
    if _PERSONAL.search(clause) or not evidence.passages:
        return False
    cited = Reading("\n".join(evidence.passages)).text
    said = {length for *_, length in find_durations(clause)}
    has_its_time = any(length in said for *_, length in find_durations(cited))
    if evidence.facts.orders:
        return has_its_time and promise.foretells and not _A_NEW_THING.search(clause)
    # With no order in view, the customer has probably asked how things are done.
    terms = terms_of(clause)
    shared = len(terms & terms_of(cited))
    return has_its_time or (shared > 1 and shared >= len(terms) * _MIN_SHARE_OF_POLICY)


def _is_in_full(payments: list[Deed], evidence: Evidence) -> bool:
    """All that is left of the order, or the whole price of one of its lines."""
    order = evidence.facts.order(payments[0].order_number)
    paid = sum(each.amount or 0 for each in payments)
    return not order or paid >= order.refundable or paid in {line.amount for line in order.lines}


def _names_its_coupon(folded: str, payment: Deed, evidence: Evidence) -> bool:
    return payment.kind == "compensate" and any(
        coupon.amount == payment.amount and coupon.code.lower() in folded
        for coupon in evidence.facts.coupons
    )


def _pays(payments: list[Deed]) -> str:
    return _PAYS(", ".join(format_money(each.amount or 0, each.currency) for each in payments))


def _hours(folded: str, today: date) -> int:
    days = next(_days_named(folded, today), None)
    if days is not None:
        return days * 24 or _LATER_TODAY_HOURS
    lengths = [length for *_, length in find_durations(folded)]
    if not lengths:
        return DEFAULT_FOLLOW_UP_HOURS
    count, unit = lengths[-1]
    if unit == "minutes":
        return max(1, int(count / Decimal(60)))
    return max(1, (day_after(today, lengths[-1]) - today).days) * 24


def _days_named(folded: str, today: date) -> Iterator[int]:
    for _, _, readings in find_dates(folded):
        for _year, month, day in readings:
            ahead = (date.fromordinal(today.toordinal() + days) for days in range(366))
            yield from ((d - today).days for d in ahead if (d.month, d.day) == (month, day))
    if (weekday := weekday_in(folded)) is not None:
        yield (weekday - today.weekday() - 1) % 7 + 1
    if re.search("next week|下周", folded):
        yield 7
    away = days_away(folded)
    if away is not None and away >= 0 and not any(find_durations(folded)):
        yield away
