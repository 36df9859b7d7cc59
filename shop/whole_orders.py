"""Orders with their parts. The ticket page is timed, so it gets them all in one query."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db import connection
from django.db.models import Case, OuterRef, QuerySet, When, prefetch_related_objects
from django.db.models.functions import JSONObject

from checks.facts import OrderFacts
from core.database.prepared import prepared
from shop.facts import MAX_ORDERS, NEWEST_FIRST, facts_from, orders_of
from shop.models import Order, OrderLine, Refund, Shipment

Part = TypeVar("Part", OrderLine, Shipment, Refund)
_COLUMNS = [each.attname for each in Order._meta.concrete_fields]
_ADDRESS: Any = Order._meta.get_field("address")


class WholeOrder(NamedTuple):
    order: Order
    facts: OrderFacts
    refunds: Sequence[Refund]

    @classmethod
    def of(cls, order: Order, *parts: Any) -> "WholeOrder":
        lines, shipments, refunds = map(list, parts)
        return cls(order, facts_from(order, lines, shipments, refunds)[0], refunds)


def whole_orders(orders: Iterable[Order]) -> list[WholeOrder]:
    prefetch_related_objects(some := list(orders), "lines", "shipments", "refunds")
    return [WholeOrder.of(o, o.lines.all(), o.shipments.all(), o.refunds.all()) for o in some]


def newest_orders(customer_id: UUID | None, first: int | None, *, others: bool) -> list[WholeOrder]:
    """The customer's order `first`, and then their newest `others`."""
    found = []
    for *values, lines, shipments, refunds in _rows(customer_id, first, others=others):
        order = Order.from_db(connection.alias, _COLUMNS, values)
        order.address = _ADDRESS.from_db_value(order.address, None, connection)
        parts = _loaded(OrderLine, lines), _loaded(Shipment, shipments), _loaded(Refund, refunds)
        found.append(WholeOrder.of(order, *parts))
    return found


@prepared
def _rows(customer_id: UUID | None, first: Any, *, others: bool) -> QuerySet[Order, Any]:
    own = orders_of(customer_id) if others else orders_of(customer_id).filter(pk=first)
    in_turn = own.order_by(Case(When(pk=first, then=0), default=1), *NEWEST_FIRST)
    parts = _listed(OrderLine), _listed(Shipment), _listed(Refund)
    return in_turn.values_list(*_COLUMNS, *parts)[:MAX_ORDERS]


def _listed(model: type[Part]) -> ArraySubquery:
    row = JSONObject(**{each.attname: each.attname for each in model._meta.concrete_fields})
    own = model.objects.filter(order=OuterRef("pk")).order_by(*model._meta.ordering or ())
    return ArraySubquery(own.values(row=row))


def _loaded(model: type[Part], rows: Sequence[str]) -> Iterator[Part]:
    fields = model._meta.concrete_fields
    for row in map(json.loads, rows):
        yield model(**{each.attname: each.to_python(row[each.attname]) for each in fields})
