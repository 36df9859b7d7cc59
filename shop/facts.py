"""A customer's orders and coupons as plain values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from checks.facts import CouponFacts, Deed, Fulfilment, LineFacts, OrderFacts, ShipmentFacts
from core.text.folding import fold
from shop.ledger import balance, report_total
from shop.models import Coupon, Order, OrderLine, Refund, Shipment
from shop.rows import Row, read_order

# Besides those that a text names, which are always looked up.
MAX_ORDERS = 50
MAX_COUPONS = 200
NEWEST_FIRST = (F("placed_on").desc(nulls_last=True), "-pk")
Value = TypeVar("Value", OrderFacts, LineFacts, ShipmentFacts, CouponFacts)


def orders_of(customer_id: UUID | None) -> QuerySet[Order]:
    own = Order.objects.filter(customer=customer_id, replaced=False)
    return own.order_by(*NEWEST_FIRST)


def orders_in_view(customer_id: UUID | None, text: str, *, first: int | None) -> list[Order]:
    """The order `first`, the newest, and any other that the text may name, with their parts."""
    numbers = list(orders_of(customer_id).values_list("pk", "number"))
    squeezed = _squeezed(text) if len(numbers) > MAX_ORDERS else ""
    ids = [
        pk
        for place, (pk, number) in enumerate(numbers)
        if place < MAX_ORDERS or pk == first or _short_form(number) in squeezed
    ]
    orders = orders_of(customer_id).filter(pk__in=ids)
    with_parts = orders.prefetch_related("lines", "shipments", "refunds")
    return sorted(with_parts, key=lambda order: order.pk != first)


def coupons_in_view(customer_id: UUID | None, texts: Sequence[str]) -> tuple[CouponFacts, ...]:
    """The customer's own usable coupons, then everybody's, and any other that a text names."""
    usable = Coupon.objects.filter(Q(customer_id=customer_id) | Q(customer=None), active=True)
    usable = usable.exclude(expires_on__lt=timezone.localdate())
    coupons = list(usable.order_by(F("customer_id").asc(nulls_last=True), "code")[:MAX_COUPONS])
    if len(coupons) == MAX_COUPONS:
        words = {
            word for text in texts for word in (text.strip(), *re.findall(r"[\w-]+", text, re.A))
        }
        named = usable.filter(code__in={word.upper()[:64] for word in words})
        coupons += [each for each in named if each not in coupons]
    return tuple(_copied(CouponFacts, each) for each in coupons)


def order_facts(order: Order) -> tuple[OrderFacts, list[Deed]]:
    """The order, with the refunds, cancellation or return that it shows."""
    return facts_from(order, order.lines.all(), order.shipments.all(), list(order.refunds.all()))


def facts_in(given: Row) -> tuple[OrderFacts, list[Deed]]:
    """The same for a row that is not stored, and needs no customer."""
    row = read_order(given)
    order = Order(number=row.number, refunded_elsewhere=row.refunded_elsewhere or 0)
    row.apply_to(order)
    report_total(order, [], row.refunded_total or 0)
    return facts_from(order, row.lines or [], row.shipments or [], [])


def facts_from(
    order: Order,
    lines: Iterable[OrderLine],
    shipments: Iterable[Shipment],
    refunds: Sequence[Refund],
) -> tuple[OrderFacts, list[Deed]]:
    money = balance(order, refunds)
    facts = _copied(
        OrderFacts,
        order,
        spent=money.spent,
        lines=tuple(_copied(LineFacts, each) for each in lines),
        shipments=tuple(_copied(ShipmentFacts, each) for each in shipments),
    )
    deeds = [Deed("refund", order.number, amount, order.currency) for amount in money.refunded]
    if order.fulfilment == Fulfilment.CANCELLED:
        deeds.append(Deed("cancel", order.number, None, order.currency))
    if order.fulfilment == Fulfilment.RETURNED:
        deeds.append(Deed("return", order.number, None, order.currency))
    return facts, deeds


def _copied(kind: type[Value], row: object, **given: Any) -> Value:
    names = (each.name for each in fields(kind) if each.name not in given)
    return kind(**{name: getattr(row, name) for name in names}, **given)


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))


def _short_form(number: str) -> str:
    """People write "order 1001" for SO-1001."""
    return re.sub(r"^[a-z]+(?=\d)", "", _squeezed(number))
