"""Storing what a store says of its orders, so that no order and no refund counts twice."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from accounts.access import system_user
from audit.trail import service
from checks.facts import Deed, OrderFacts
from core.errors import Conflict, Invalid
from core.money import to_major
from delivery.connectors.order_source import StoreOrder
from delivery.routes import STRIPE_PAYMENTS
from delivery.stores.following import follow_orders
from delivery.stores.twins import join_twins
from desk import actions
from integrations.models import Connector, StoreLink
from integrations.problems import Problem
from mail.charsets import storable
from shop.facts import order_facts
from shop.ledger import compare_with_provider, drop_total_if_listed
from shop.models import Order
from shop.orders import save_orders
from tickets.access import lock_ticket
from tickets.models import Action

MAX_UNREADABLE_SHOWN = 20
Described = dict[str, tuple[OrderFacts, list[Deed]]]


def copy_orders(link: StoreLink, orders: Sequence[StoreOrder]) -> dict[str, str]:
    """Returns the number of each order that could not be stored, with the code of the reason."""
    if not orders:
        return {}
    unreadable = {each.number: each.error_code for each in orders if each.error_code}
    counts = Counter(each.number for each in orders)
    unreadable |= {number: "DUPLICATE_ROW" for number, count in counts.items() if count > 1}
    readable = {each.number: each for each in orders if each.number not in unreadable}
    join_twins(link.store, list(readable.values()))
    readable = _with_one_list(link, readable)
    before = _described(link, readable)
    unreadable |= _save(link, list(readable.values()))
    stored = _stored(link, readable.keys() - unreadable.keys())
    for order in stored:
        earlier = before.get(order.number)
        _take_refunds(order, readable[order.number], earlier[0] if earlier else None)
    after = _described(link, [order.number for order in stored])
    changed = [order for order in stored if before.get(order.number) != after.get(order.number)]
    follow_orders(changed, new=after.keys() - before.keys())
    _show_unreadable(link, counts.keys(), unreadable)
    return unreadable


def _stored(link: StoreLink, numbers: Collection[str]) -> list[Order]:
    current = link.store.orders.filter(number__in=list(numbers), replaced=False)
    known = current.filter(customer__erased_at=None)
    return list(known.prefetch_related("lines", "shipments", "refunds"))


def _described(link: StoreLink, numbers: Collection[str]) -> Described:
    return {order.number: order_facts(order) for order in _stored(link, numbers)}


def _save(link: StoreLink, orders: Sequence[StoreOrder]) -> dict[str, str]:
    """One order that is refused must not hold up the others."""
    try:
        if orders:
            save_orders(actor=system_user(), rows=[_row(link, each) for each in orders])
    except Invalid as refusal:
        if len(orders) == 1:
            return {orders[0].number: refusal.code}
        return {number: code for each in orders for number, code in _save(link, [each]).items()}
    return {}


def _row(link: StoreLink, order: StoreOrder) -> dict[str, Any]:
    return order.row | {"store": link.store.slug}


def _take_refunds(order: Order, given: StoreOrder, before: OrderFacts | None) -> None:
    if given.refunds or order.refunds.all() or (before and order_facts(order)[0] != before):
        _compare(order, given, before)
    failed = set(given.failed_refunds) - {each.reference for each in given.refunds or []}
    done = order.actions.filter(status=Action.Status.SUCCEEDED, kind=Action.Kind.REFUND)
    for refund in done.filter(reference__in=failed):
        with suppress(Conflict):
            actions.fail(refund, code=Problem.REFUND_FAILED)


@service
def _compare(order: Order, given: StoreOrder, before: OrderFacts | None) -> None:
    """A refund that its approver didn't know of stops a payment: it may be the very same one."""
    waiting = order.actions.filter(status=Action.Status.PENDING)
    tickets = [lock_ticket(pk) for pk in sorted(set(waiting.values_list("ticket", flat=True)))]
    paying = [
        action
        for ticket in tickets
        for action in ticket.actions.filter(order=order, status=Action.Status.PENDING)
        if action.pays_from_order
    ]
    tasks = [each.pk for each in paying if each.connector == Action.PERSON]
    news = False
    if given.refunds is not None:
        drop_total_if_listed(order.pk, given.refunds)
        news = compare_with_provider(order.pk, given.refunds, by_hand=tasks)
    # The store's bare total may have risen too, which the saving of the row has entered.
    totals = given.row.keys() & {"refunded_total", "refunded_elsewhere"}
    if news or (totals and before and order_facts(order)[0].spent > before.spent):
        for action_id in [each.pk for each in paying]:
            action = actions.lock_action(action_id)
            if action.status == Action.Status.PENDING:
                actions.abandon(action, Problem.UNKNOWN_REFUND)


def _with_one_list(link: StoreLink, orders: dict[str, StoreOrder]) -> dict[str, StoreOrder]:
    """The ledger follows one list an order: of two, each would undo what the other found.

    So where Stripe pays the refunds, the store's list counts as a total.
    """
    stripe = Connector.objects.filter(kind=Connector.Kind.STRIPE, enabled=True)
    if Action.Kind.REFUND in link.actions or not stripe.exists():
        return orders
    known = link.store.orders.filter(number__in=list(orders), replaced=False)
    payments = dict(known.values_list("number", "payment_reference"))
    totalled = {}
    for number, order in orders.items():
        payment = order.row.get("payment_reference", payments.get(number, ""))
        if order.refunds is not None and payment.startswith(STRIPE_PAYMENTS):
            paid = sum(each.amount for each in order.refunds if each.paid)
            total = {"refunded_total": to_major(paid, order.row["currency"].upper())}
            totalled[number] = replace(order, row=total | order.row, refunds=None)
    return orders | totalled


def _show_unreadable(link: StoreLink, seen: Collection[str], found: dict[str, str]) -> None:
    shown = {number: code for number, code in link.unreadable.items() if number not in seen}
    shown |= {storable(number)[:64]: code for number, code in found.items()}
    shown = dict(list(shown.items())[-MAX_UNREADABLE_SHOWN:])
    if shown != link.unreadable:
        link.unreadable = shown
        link.save(update_fields=["unreadable"])
