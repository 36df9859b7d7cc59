"""Finding an order by what a customer can tell of it. Only a whole value matches."""

from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Upper

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import record
from core.inputs import clean_line
from core.text.folding import fold
from shop import keys
from shop.facts import NEWEST_FIRST
from shop.models import Contact, Order, Shipment
from shop.models.orders import RECIPIENT_PHONE

MAX_QUERY_CHARS = 300
MAX_MATCHES = 50


def may_find_orders(user: User) -> bool:
    """Orders belong to no team. Whoever answers customers may look one up, but not list them."""
    return Perm.WORK_TICKETS in user.grants or Perm.MANAGE_ORDERS in user.grants


def find_orders(actor: User, query: str) -> QuerySet[Order]:
    """By number, tracking number, phone, buyer id or mail address, newest first."""
    if not may_find_orders(actor):
        require_anywhere(actor, Perm.WORK_TICKETS)
    query = clean_line(query, field="q", limit=MAX_QUERY_CHARS, required=False)
    current = Order.objects.filter(replaced=False, customer__erased_at=None)
    ids = _ids(current, query) if query else []
    record("orders.searched", actor=actor, found=len(ids))
    found = current.filter(pk__in=ids).order_by(*NEWEST_FIRST)
    return found.select_related("store").prefetch_related("lines", "shipments", "refunds")


def _ids(orders: QuerySet[Order], query: str) -> list[int]:
    """A query for each index: joined by OR, they would read the whole table."""
    ways: list[QuerySet[Any]] = [orders.alias(key=Upper("buyer_id")).filter(key=query.upper())]
    if "@" in query:
        owner = Contact.objects.filter(kind=Contact.Kind.EMAIL, value=query.lower())
        own = orders.filter(customer__in=owner.values("customer"))
        ways.append(own.filter(customer_email=query.lower()))
    elif key := keys.code_key(fold(query)):
        parcels = Shipment.objects.alias(key=keys.stored_code_key("tracking")).filter(key=key)
        ways.append(orders.alias(key=keys.stored_code_key("number")).filter(key=key))
        ways.append(orders.filter(pk__in=parcels.values("order")))
    newest = (way.order_by(*NEWEST_FIRST).values_list("pk", flat=True) for way in ways)
    ids = [pk for way in newest for pk in way[:MAX_MATCHES]]
    if digits := keys.phone_digits(query):
        for column in (F("customer_phone"), RECIPIENT_PHONE):
            ending = orders.alias(key=keys.stored_phone_key(column)).order_by(*NEWEST_FIRST)
            ending = ending.filter(key=digits[-keys.PHONE_KEY_DIGITS :])
            rows = ending.values_list("pk", column)[:MAX_MATCHES]
            ids += [pk for pk, phone in rows if _same_phone(digits, keys.phone_digits(phone))]
    return list(dict.fromkeys(ids))[:MAX_MATCHES]


def _same_phone(one: str, other: str) -> bool:
    """Either may lack the country's prefix."""
    return bool(other) and (one.endswith(other) or other.endswith(one))
