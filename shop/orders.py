"""Loading the shop's orders. A known one keeps what is not given; all or none."""

from collections.abc import Container, Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import record, service
from checks.facts import Fulfilment
from core.database import advisory_lock
from core.database.copying import copy_in
from core.errors import Invalid
from shop import ledger
from shop.customers import customers_for, erased_among, known_customers
from shop.matching import Match, is_another, match
from shop.models import Contact, Customer, Order, OrderLine, Refund, Shipment, Store
from shop.rows import OrderRow, Row, read_each, read_order

BATCH_ROWS = 1000
_NOT_SENT = (Fulfilment.UNFULFILLED, Fulfilment.UNKNOWN)
_STORED = [each.name for each in Order._meta.concrete_fields if not each.primary_key]
_state_of = attrgetter(*(each.attname for each in Order._meta.concrete_fields))


def all_orders(actor: User) -> QuerySet[Order]:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    record("orders.listed", actor=actor)
    current = Order.objects.filter(replaced=False).select_related("store")
    return current.prefetch_related("lines", "shipments", "refunds")


@service
def save_orders(*, actor: User, rows: Iterable[Row]) -> int:
    """Returns how many were saved, which leaves out those of erased customers."""
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    # Two loads at once would each add the same new order, or wait for each other's rows.
    advisory_lock("orders")
    read, count = read_each(rows, read_order, key="number", scope="store"), 0
    while batch := [each for each, _row in islice(read, BATCH_ROWS)]:
        for slug in {each.store for each in batch}:
            count += _save(store_named(slug), [each for each in batch if each.store == slug])
    record("orders.saved", actor=actor, count=count)
    return count


def store_named(slug: str) -> Store:
    if slug == Store.DEFAULT:
        return Store.objects.get_or_create(slug=slug, defaults={"name": "Shop"})[0]
    if store := Store.objects.filter(slug=slug).first():
        return store
    raise Invalid("UNKNOWN_STORE", _("There is no store “%s”.") % slug, field="store")


def _save(store: Store, rows: Sequence[OrderRow]) -> int:
    reaches = {row.reach for row in rows if row.reach}
    customers = known_customers(reaches)
    erased = erased_among(reaches)
    matches = [each for each in match(store, rows, customers) if not each.is_erased(erased)]
    _find_owners(matches)
    before = {each.order.pk: _state_of(each.order) for each in matches if each.order}
    orders = [_updated(store, each) for each in matches]

    displaced = {each.holder.pk for each in matches if each.holder} - {each.pk for each in orders}
    Order.objects.filter(pk__in=displaced).update(replaced=True)
    changed = [order for order in orders if order.pk and _state_of(order) != before[order.pk]]
    new = [order for order in orders if not order.pk]
    Order.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["id"], update_fields=_STORED
    )
    copy_in(new)
    saved = [(order, each.row) for order, each in zip(orders, matches, strict=True)]
    _replace_parts(OrderLine, [(order.pk, row.lines) for order, row in saved], known=before)
    # A file that knows only the day of shipping must not remove the tracking numbers.
    informed = ((o, row) for o, row in saved if "tracking" in row.values or not o.tracking)
    _replace_parts(Shipment, [(order.pk, row.shipments) for order, row in informed], known=before)
    if left := [each.former_owner for each in matches if each.former_owner]:
        emptied = Customer.objects.filter(pk__in=left, orders=None, erased_at=None)
        emptied.exclude(contacts__kind=Contact.Kind.EMAIL).delete()
    return len(orders)


def _find_owners(matches: Sequence[Match]) -> None:
    """Only a mail address moves a known order to another customer."""
    for each in matches:
        if each.order and "customer_email" not in each.row.values:
            each.customer_id = each.order.customer_id
    unowned = [each for each in matches if not each.customer_id]
    made = customers_for({e.row.reach: e.row.customer_name for e in unowned if e.row.reach})
    nameless = []
    for each in unowned:
        if each.row.reach:
            each.customer_id = made[each.row.reach]
        else:
            nameless.append(Customer(name=each.row.customer_name))
            each.customer_id = nameless[-1].pk
    copy_in(nameless)


def _updated(store: Store, found: Match) -> Order:
    """A number that comes back with another customer is another order, and inherits nothing."""
    row, holder = found.row, found.holder
    order = found.order or Order()
    if not order.pk or found.moves:
        order.store_id, order.number, order.replaced = store.pk, row.number, False
    entries: list[Refund] = list(order.refunds.all()) if order.pk else []
    if order.pk and order.currency != row.values["currency"]:
        _refuse_new_currency(order)
    assert found.customer_id
    if order.pk and order.customer_id != found.customer_id:
        found.former_owner = order.customer_id
    order.customer_id = found.customer_id
    was = order.fulfilment
    row.apply_to(order)
    if was == Fulfilment.CANCELLED and order.fulfilment in _NOT_SENT and _we_cancelled(order):
        order.fulfilment = order.status = was  # The file is older than the cancellation.
    if row.refunded_elsewhere is not None:
        ledger.report_elsewhere(order, row.refunded_elsewhere)
    if row.refunded_total is not None:
        ledger.report_total(order, entries, row.refunded_total)
    if holder and not found.order and not is_another(holder, row):
        # It may be the same order with a corrected address, so its money is not paid out again.
        spent = ledger.balance(holder, list(holder.refunds.all())).spent
        order.refunded_total = max(order.refunded_total, spent)
    return order


def _we_cancelled(order: Order) -> bool:
    done = {"actions__kind": "cancel", "actions__status": "SUCCEEDED"}
    return Order.objects.filter(pk=order.pk, **done).exists()


def _refuse_new_currency(order: Order) -> None:
    """Amounts already approved are in the old currency, and would be misread in a new one."""
    if order.refunds.all() or Order.objects.filter(pk=order.pk, actions__isnull=False).exists():
        detail = _("Order %(number)s has actions in %(currency)s, so its currency is fixed.")
        values = {"number": order.number, "currency": order.currency}
        raise Invalid("CURRENCY_CHANGED", detail % values, field="currency")


def _replace_parts(
    model: type[OrderLine] | type[Shipment],
    given: Iterable[tuple[int, Sequence[Any] | None]],
    *,
    known: Container[int],
) -> None:
    parts = {order_id: rows for order_id, rows in given if rows is not None}
    if stored := [order_id for order_id in parts if order_id in known]:
        model.objects.filter(order__in=stored).delete()
    for order_id, rows in parts.items():
        for row in rows:
            row.order_id = order_id
    copy_in([row for rows in parts.values() for row in rows])
