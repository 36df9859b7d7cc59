"""Which of a customer's orders a text is about, in time linear in the text and the orders."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from core.database.prepared import prepared
from core.text.folding import fold
from shop.models import Order

RECENT = timedelta(days=90)
MAX_NUMBER_PARTS = 8
_WORD = re.compile(r"[a-z0-9]+")
_NUMBER_LAST = re.compile(r"[^0-9]*([0-9]+)")
_CUED = re.compile(
    r"(?:#|\b(?:orders?|ref)\b(?: ?(?:number|no|nr|id|is|was)\b)*|订单(?:编?号)?|单号)"
    r"[ .:#是为]{0,4}([a-z]{0,6}[-_]?[0-9][a-z0-9]*)",
    re.ASCII,
)
# Digits that are no part of an amount, a date, a time or a phone number.
_ALONE = re.compile(r"(?<![0-9a-z$€£¥])(?<![0-9][-.,:/])[0-9]{4,}(?![0-9a-z元块年%]|[-.,:/][0-9])")


class Known(NamedTuple):
    pk: int
    number: str
    product: str
    region: str
    placed_on: date | None
    delivered_on: date | None


def known_orders(customer_id: UUID | None) -> list[Known]:
    return list(map(Known._make, _rows(customer_id)))


@prepared
def _rows(customer_id: UUID | None) -> QuerySet[Order, Any]:
    return Order.objects.filter(customer=customer_id, replaced=False).values_list(*Known._fields)


def speaks_of_an_order(text: str) -> bool:
    """Whether it gives something as an order's number, whoever has that order."""
    return any(len(number) > 2 for number in _CUED.findall(fold(text)))


def named_in(text: str, orders: Sequence[Known]) -> list[Known]:
    """By their whole numbers, or else by the digits alone: people write 1001 for SO-1001."""
    if not orders:
        return []
    folded = fold(text)
    words = _WORD.findall(folded)
    cued = {number.replace("-", "").replace("_", "") for number in _CUED.findall(folded)}
    digits = cued.union(_ALONE.findall(folded))
    runs: dict[int, set[tuple[str, ...]]] = {}

    def has_run(*parts: str) -> bool:
        if (length := len(parts)) not in runs:
            runs[length] = set(zip(*(words[at:] for at in range(length)), strict=False))
        return parts in runs[length]

    whole, short = [], []
    for order in orders:
        parts = _WORD.findall(number := fold(order.number))
        joined = "".join(parts)
        if joined.isdigit() and len(parts) == 1:
            named = joined in digits
        elif 0 < len(parts) <= MAX_NUMBER_PARTS:
            named = joined in cued or has_run(joined) or has_run(*parts)
        else:
            named = number in folded
        if named:
            whole.append(order)
        elif (last := _NUMBER_LAST.fullmatch(joined)) and last[1] in digits:
            short.append(order)
    return whole or short


def only_recent(orders: Sequence[Known]) -> Known | None:
    """An order with no date may be recent, and so leaves it open."""
    since = timezone.localdate() - RECENT
    maybe = [each for each in orders if (each.delivered_on or each.placed_on or since) >= since]
    return maybe[0] if len(maybe) == 1 and (maybe[0].delivered_on or maybe[0].placed_on) else None
