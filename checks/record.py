"""Hold each completion claim against the deeds on record: kind, order and amount."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal

from checks.amounts import Amount, find_amounts
from checks.claims import Claim, find_claims
from checks.facts import Deed
from checks.findings import Finding
from checks.reading import Reading, pattern
from core.money import to_minor
from core.text.folding import fold

_PAYMENTS = {"refund", "compensate"}
_REACH = 200
_LABELLED_ORDER = pattern(
    r"(?:\borders?(?: (?:number|no\.?|id))?|订单"
    r"(?:编?号)?)[ :#]{0,3}((?=[a-z-]{0,8}\d)[a-z\d][a-z\d-]{2,38}[a-z\d])\b(?! ?[元块]|\.\d)"
)
_SENTENCE_END = pattern(r"[.!?](?=\s|$)|[。\n]")
_ABOUT_THE_PAYMENT = pattern(
    r"\b(?:arrive|appear|reflect|see|show|back|amount|total|reach|receive|expect)|到[账帐]|金额|共"
    r"|合计|查收"
)
_NOT_THE_SUM = pattern(
    r"(?:\b(?:(?:of|on|from) (?:the|your)|out of|minus|less|deducting|you paid|balance(?: is| of)?"
    r"(?: now)?|over|above|remaining)"
    r"|原价|实付|支付的?|扣除|余额为?|剩余|满) ?$"
)
# "$20 for the $50 lamp" names a price, but "a refund for the $5 fee" names the sum.
_A_PRICE = pattern(r"\d ?\w* for (?:the|your) $")
IN_FULL = pattern(r"\bfull(?:y| refund| amount)|\bin full\b|全额|全款")


def unsupported_claims(
    text: str,
    *,
    deeds: Sequence[Deed],
    order_numbers: Iterable[str],
    ticket_order: str = "",
    totals: Mapping[str, int] | None = None,
) -> list[Finding]:
    """A FALSE_COMPLETION finding for each claim that no deed bears out.

    A claim is about the orders that it names, else the one named nearest to it, else the ticket's.
    With `totals`, each order's price in minor units, "refunded in full" is held against that.
    """
    claims = find_claims(text)
    if not claims:
        return []
    folded = fold(text)
    mentions = order_mentions(folded, [*order_numbers, *(deed.order_number for deed in deeds)])
    prices = {order_key(number): total for number, total in (totals or {}).items()}
    findings = []
    for claim, following in zip(claims, [*claims[1:], None], strict=True):
        limit = following.start if following and following.start > claim.start else len(text)
        own_end = min(claim.end, limit)
        orders = _orders_of(claim, own_end, limit, folded, mentions) or {
            order_key(ticket_order)
        } - {""}
        of_kind = [deed for deed in deeds if deed.kind in claim.kinds]
        matching = [d for d in of_kind if not orders or order_key(d.order_number) in {*orders, ""}]
        amounts = _amounts_of(claim, own_end, limit, text)
        if not of_kind:
            mismatch = "kind"
        elif not _covers(matching, orders, ticket_order):
            mismatch = "order"
        elif not amounts_agree(amounts, matching) or _falls_short(claim, matching, prices):
            mismatch = "amount"
        else:
            continue
        params = {"kind": claim.kind, "mismatch": mismatch}
        findings.append(
            Finding("FALSE_COMPLETION", claim.start, claim.end, claim.text, params=params)
        )
    return findings


def order_key(order_number: str) -> str:
    return fold(order_number).strip("# ")


def order_mentions(folded: str, numbers: Iterable[str]) -> list[tuple[int, str]]:
    """Where orders are named, whether they are this customer's or not."""
    mentions = {match.start(1): match[1] for match in _LABELLED_ORDER.finditer(folded)}
    known = sorted({order_key(number) for number in numbers} - {""}, key=len, reverse=True)
    if known:
        names = pattern(rf"(?<![\w$€£¥.-])(?:{'|'.join(map(re.escape, known))})(?![\w-]|\.\d)")
        mentions |= {match.start(): match[0] for match in names.finditer(folded)}
    # "order 1001" is how people shorten SO-1001.
    short = {re.sub(r"^[a-z]+-?", "", number): number for number in known}
    return sorted(
        (at, name if name in known else short.get(name, name)) for at, name in mentions.items()
    )


def _orders_of(
    claim: Claim, own_end: int, limit: int, folded: str, mentions: list[tuple[int, str]]
) -> set[str]:
    def between(start: int, end: int) -> list[str]:
        found = mentions[bisect_left(mentions, (start,)) : bisect_left(mentions, (end,))]
        return [number for _, number in found]

    ends = _SENTENCE_END.finditer(folded, max(0, claim.start - _REACH), claim.start)
    opens = max((end.end() for end in ends), default=max(0, claim.start - _REACH))
    closes = _sentence_end(folded, own_end, limit)
    previous = bisect_left(mentions, (claim.start,))
    return set(
        between(claim.start, own_end)
        or between(opens, claim.start)
        or between(own_end, closes)
        or [number for _, number in mentions[max(0, previous - 1) : previous]]
    )


def _sentence_end(text: str, start: int, limit: int) -> int:
    limit = min(limit, start + _REACH)
    end = _SENTENCE_END.search(text, start, limit)
    return end.end() if end else limit


def _covers(deeds: list[Deed], orders: Collection[str], ticket_order: str) -> bool:
    """A deed recorded with no order stands for the ticket's, or for an account as a whole."""
    if any(deed.kind == "change_account" for deed in deeds):
        return True
    done = {order_key(deed.order_number or ticket_order) for deed in deeds}
    return bool(deeds) and all(order in done for order in orders)


def _amounts_of(claim: Claim, own_end: int, limit: int, text: str) -> list[Amount]:
    """The sums in the claim, else later in its sentence, else in a next one on the payment."""
    if _PAYMENTS.isdisjoint(claim.kinds):
        return []
    closes = _sentence_end(text, own_end, limit)
    next_sentence = text[closes : _sentence_end(text, closes, limit)]
    stretches = [text[claim.start : own_end], text[own_end:closes]]
    if _ABOUT_THE_PAYMENT.search(fold(next_sentence)):
        stretches.append(next_sentence)
    for stretch in stretches:
        if amounts := sums_paid(Reading(stretch).text):
            return amounts
    return []


def sums_paid(folded: str) -> list[Amount]:
    """The amounts that may be what is paid out, and not a price or a fee."""
    return [
        amount
        for amount in find_amounts(folded)
        if not _NOT_THE_SUM.search(folded, max(0, amount.start - 20), amount.start)
        and not _A_PRICE.search(folded, max(0, amount.start - 20), amount.start)
    ]


def amounts_agree(amounts: list[Amount], deeds: Sequence[Deed]) -> bool:
    """Each sum is one payment or their total, or the sums are the parts of one."""
    if not amounts:
        return True
    for currency in {deed.currency.upper() for deed in deeds}:
        paid = [d.amount for d in deeds if d.amount is not None and d.currency.upper() == currency]
        if paid and all(currency in amount.currencies for amount in amounts):
            unit = to_minor(Decimal(1), currency)
            said = [amount.value * unit for amount in amounts]
            held = {*paid, sum(paid)}
            if all(value in held for value in said) or sum(said) in held:
                return True
    return False


def _falls_short(claim: Claim, deeds: list[Deed], prices: Mapping[str, int]) -> bool:
    if claim.kind != "refund" or not IN_FULL.search(fold(claim.text)):
        return False
    refunded: dict[str, int] = {}
    for deed in deeds:
        if deed.amount is not None:
            order = order_key(deed.order_number)
            refunded[order] = refunded.get(order, 0) + deed.amount
    return any(amount < prices.get(order, 0) for order, amount in refunded.items())
