"""An order that a file put in another store, or under a number without its "#", is one order.

Left as two, each could be refunded in full.
"""

from collections.abc import Sequence

from django.db.models import Q

from audit.trail import record, service
from delivery.connectors.order_source import StoreOrder
from shop.models import Order, Store
from tickets.access import lock_ticket
from tickets.models import Ticket


def join_twins(store: Store, orders: Sequence[StoreOrder]) -> None:
    spellings = {form: each for each in orders for form in (each.number.lstrip("#"), each.number)}
    nearby = Order.objects.filter(Q(store=store) | Q(store__link=None), replaced=False)
    for twin in nearby.filter(number__in=list(spellings)):
        given = spellings[twin.number]
        if (twin.store_id, twin.number) != (store.pk, given.number) and _is_same(twin, given):
            _join(store, given.number, twin)


def _is_same(twin: Order, given: StoreOrder) -> bool:
    """Another shop may use the same number, but hardly for the same person in the same days."""
    address, placed = str(given.row.get("customer_email") or ""), given.row.get("placed_on")
    if not address or twin.customer_email != address.strip().lower():
        return False
    return not (placed and twin.placed_on) or abs(placed - twin.placed_on).days <= 1


@service
def _join(store: Store, number: str, twin: Order) -> None:
    tickets = Ticket.objects.filter(customer=twin.customer_id)
    for ticket_id in tickets.order_by("pk").values_list("pk", flat=True):
        lock_ticket(ticket_id)
    locked = Order.objects.filter(replaced=False).select_for_update(no_key=True)
    if not locked.filter(pk=twin.pk).exists():
        return
    kept = locked.filter(store=store, number=number).exclude(pk=twin.pk).first()
    row = Order.objects.filter(pk=twin.pk)
    if kept is None:
        row.update(store=store, number=number)
    else:
        row.update(replaced=True)
        tickets.filter(order=twin).update(order=kept)
        # In another currency its amounts would be misread, and the store lists its refunds anyway.
        if kept.currency == twin.currency:
            twin.refunds.update(order=kept)
            twin.actions.update(order=kept)
    record("order.joined", actor=None, target=kept or twin, twin_id=twin.pk)
