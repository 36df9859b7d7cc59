"""Which stored order a row is. As two, one order could be refunded twice.

It may have come before under another store, or without the "#" before its number, or have lost
its number to another customer's order.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from shop.customers import Reach
from shop.keys import code_key, stored_code_key
from shop.models import Order, Store
from shop.rows import OrderRow


@dataclass
class Match:
    row: OrderRow
    customer_id: UUID | None
    holder: Order | None  # has the row's number in the row's store
    order: Order | None = None  # is the row's order
    moves: bool = False  # `order` takes the row's store and number
    former_owner: UUID | None = None

    def is_erased(self, erased: Mapping[Reach, datetime]) -> bool:
        """An erased customer comes back only with an order that they placed afterwards."""
        row, order, holder = self.row, self.order, self.holder
        if order and order.customer.erased_at:
            return True
        if not order and holder and holder.customer.erased_at and not is_another(holder, row):
            return True
        if row.reach not in erased or (order and order.customer_id == self.customer_id):
            return False
        assert row.reach
        placed = row.values.get("placed_on")
        if placed and placed != (day := timezone.localdate(erased[row.reach])):
            return bool(placed < day)
        return not self.customer_id


def match(store: Store, rows: Sequence[OrderRow], customers: Mapping[Reach, UUID]) -> list[Match]:
    """Locks every order that one of the rows may be."""
    alike = Order.objects.alias(key=stored_code_key("number")).select_related("customer")
    alike = alike.filter(key__among=[code_key(row.number) for row in rows])
    locked = alike.select_for_update(of=["self"], no_key=True).order_by("pk")
    by_key = defaultdict(list)
    for order in locked.prefetch_related("refunds"):
        by_key[code_key(order.number)].append(order)
    connected = Store.objects.filter(link__isnull=False).values_list("pk", flat=True)
    live = set(connected) if by_key else set()

    matches = []
    for row in rows:
        here = (o for o in by_key.get(code_key(row.number), []) if o.store_id == store.pk)
        holder = next((o for o in here if o.number == row.number and not o.replaced), None)
        found = Match(row, customers.get(row.reach) if row.reach else None, holder)
        found.order = holder if holder and _is_same(holder, found) else None
        matches.append(found)
    taken = {each.order.pk for each in matches if each.order}
    for found in (each for each in matches if not each.order):
        twins = [
            order
            for order in by_key.get(code_key(found.row.number), [])
            # Two connected stores each answer for their own orders.
            if order.store_id == store.pk or not {order.store_id, store.pk} <= live
            if order.pk not in taken and _is_twin(order, found)
        ]
        if twin := min(twins, key=lambda order: (order.replaced, -order.pk), default=None):
            found.order = twin
            found.moves = twin.replaced or (store.pk in live and twin.store_id not in live)
            taken.add(twin.pk)
    return matches


def is_another(order: Order, row: OrderRow) -> bool:
    differing = (_agree(order, row, name) is False for name in ("payment_reference", "currency"))
    return _days_apart(order, row) or any(differing)


def _is_same(order: Order, found: Match) -> bool:
    """For the order that has this very number in this very store."""
    row = found.row
    if order.customer_id == found.customer_id or _agree(order, row, "payment_reference"):
        return True
    if _other_buyer(order, row) or _days_apart(order, row):
        return False
    return not is_another(order, row) or bool(_agree(order, row, "total"))


def _is_twin(order: Order, found: Match) -> bool:
    """Another shop may use the same number, but hardly for the same person in the same days."""
    row = found.row
    prefixes = {_prefix(order.number), _prefix(row.number)}
    # R1001 may be the replacement for 1001, unless it costs the same.
    respelt = len(prefixes) == 1 or ("" in prefixes and order.total == row.values["total"])
    if not respelt or _days_apart(order, row):
        return False
    if order.customer_id == found.customer_id or _agree(order, row, "payment_reference"):
        return True
    if _other_buyer(order, row) or not _agree(order, row, "currency"):
        return False
    dated = order.placed_on and row.values.get("placed_on")
    nameless = not (order.customer_email or "customer_email" in row.values)
    alike = order.total == row.values["total"] and (dated or nameless)
    return bool(alike or _agree(order, row, "buyer_id"))


def _other_buyer(order: Order, row: OrderRow) -> bool:
    said = (_agree(order, row, name) for name in ("customer_email", "buyer_id"))
    return next((not agrees for agrees in said if agrees is not None), False)


def _agree(order: Order, row: OrderRow, name: str) -> bool | None:
    """None where one of them doesn't say."""
    ours, theirs = getattr(order, name), row.values.get(name)
    return bool(ours == theirs) if ours and theirs else None


def _days_apart(order: Order, row: OrderRow) -> bool:
    """One day may be only another time zone."""
    placed = row.values.get("placed_on")
    return bool(placed and order.placed_on and abs(placed - order.placed_on).days > 1)


def _prefix(number: str) -> str:
    return re.sub(r"\d.*|[\W_]", "", number)
