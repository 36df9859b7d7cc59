"""Whom an export or an erasure is about."""

from uuid import UUID

from django.utils.translation import gettext as _

from core.errors import Invalid
from core.inputs import clean_email
from shop.customers import addresses_of, customer_with
from shop.models import Order


def find_subject(email: str, order: str) -> tuple[UUID | None, set[str]]:
    """Their id, if they are a customer, and all their addresses. Some have only orders."""
    if not order:
        address = clean_email(email, field="email")
        customer_id = customer_with(address)
        return customer_id, {address, *addresses_of(customer_id)}
    if email:
        raise Invalid(
            "AMBIGUOUS_CUSTOMER", _("Give an address or an order, not both."), field="order"
        )
    owners = set(Order.objects.filter(number=order.strip()).values_list("customer_id", flat=True))
    if len(owners) != 1:
        detail = _("No order has exactly this number, or several customers' orders have it.")
        raise Invalid("AMBIGUOUS_CUSTOMER", detail, field="order")
    return (customer_id := owners.pop()), set(addresses_of(customer_id))
