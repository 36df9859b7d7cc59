"""Loading the shop's orders. A known one keeps what is not given; all or none."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import record, service
from core.database import advisory_lock
from core.errors import Invalid
from shop import ledger
from shop.customers import Reach, customers_for, erased_among, known_customers
from shop.models import Order, OrderLine, Refund, Shipment, Store
from shop.rows import OrderRow, Row, read_each, read_order

BATCH_ROWS = 1000
_STORED = [each.name for each in Order._meta.concrete_fields if not each.primary_key]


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
    current = store.orders.filter(number__in=[row.number for row in rows], replaced=False)
    locked = current.select_related("customer").select_for_update(of=["self"], no_key=True)
    known = {order.number: order for order in locked.order_by("pk").prefetch_related("refunds")}
    rows = _without_the_erased(rows, known)
    customers = customers_for({row.reach: row.customer_name for row in rows})
    orders = [_updated(store, row, known.get(row.number), customers[row.reach]) for row in rows]

    kept = [order for order in orders if order.pk]
    replaced = {known[row.number].pk for row in rows if row.number in known}
    Order.objects.filter(pk__in=replaced - {order.pk for order in kept}).update(replaced=True)
    Order.objects.bulk_create(
        orders, update_conflicts=True, unique_fields=["id"], update_fields=_STORED
    )
    _replace_parts(OrderLine, {o: r.lines for o, r in zip(orders, rows, strict=True)})
    _replace_parts(Shipment, {o: r.shipments for o, r in zip(orders, rows, strict=True)})
    return len(orders)


def _without_the_erased(rows: Sequence[OrderRow], known: dict[str, Order]) -> list[OrderRow]:
    """An erased customer comes back only with an order that they placed afterwards."""
    erased = erased_among(row.reach for row in rows)
    back: dict[Reach, UUID] = known_customers(erased) if erased else {}

    def is_erased(row: OrderRow) -> bool:
        order, placed = known.get(row.number), row.values.get("placed_on")
        if order and order.customer.erased_at and not _is_another(order, row):
            return True
        if row.reach not in erased or (order and order.customer_id == back.get(row.reach)):
            return False
        if placed and placed != (day := timezone.localdate(erased[row.reach])):
            return bool(placed < day)
        return row.reach not in back

    return [row for row in rows if not is_erased(row)]


def _updated(store: Store, row: OrderRow, known: Order | None, customer_id: UUID) -> Order:
    """A number that comes back with another customer is another order, and inherits nothing."""
    payment = row.values.get("payment_reference")
    same = known and (
        known.customer_id == customer_id or (payment and payment == known.payment_reference)
    )
    order = known if known and same else Order(store=store, number=row.number)
    entries: list[Refund] = list(order.refunds.all()) if order.pk else []
    if order.pk and order.currency != row.values["currency"]:
        _refuse_new_currency(order)
    order.customer_id = customer_id
    row.apply_to(order)
    if row.refunded_elsewhere is not None:
        ledger.report_elsewhere(order, row.refunded_elsewhere)
    if row.refunded_total is not None:
        ledger.report_total(order, entries, row.refunded_total)
    if known and not same and not _is_another(known, row):
        # It may be the same order with a corrected address, so its money is not paid out again.
        spent = ledger.balance(known, list(known.refunds.all())).spent
        order.refunded_total = max(order.refunded_total, spent)
    return order


def _is_another(order: Order, row: OrderRow) -> bool:
    pairs = (
        (getattr(order, n), row.values.get(n))
        for n in ("placed_on", "payment_reference", "currency")
    )
    return any(ours and theirs and ours != theirs for ours, theirs in pairs)


def _refuse_new_currency(order: Order) -> None:
    """Amounts already approved are in the old currency, and would be misread in a new one."""
    if order.refunds.all() or Order.objects.filter(pk=order.pk, actions__isnull=False).exists():
        detail = _("Order %(number)s has actions in %(currency)s, so its currency is fixed.")
        values = {"number": order.number, "currency": order.currency}
        raise Invalid("CURRENCY_CHANGED", detail % values, field="currency")


def _replace_parts(
    model: type[OrderLine] | type[Shipment], given: Mapping[Order, Sequence[Any] | None]
) -> None:
    parts = {order: rows for order, rows in given.items() if rows is not None}
    model.objects.filter(order__in=list(parts)).delete()
    for order, rows in parts.items():
        for row in rows:
            row.order = order
    model.objects.bulk_create([row for rows in parts.values() for row in rows])
