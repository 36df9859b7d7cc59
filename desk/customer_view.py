"""All that one user may see of one customer."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from accounts.access import Perm, teams_with
from accounts.models import User
from audit.trail import denied, record
from core.errors import NotFound
from shop.customers import addresses_of
from shop.facts import orders_of
from shop.models import Customer, Order
from shop.search import may_find_orders
from tickets.access import visible_tickets
from tickets.models import Ticket


@dataclass(frozen=True)
class CustomerView:
    name: str
    emails: list[str]
    orders: QuerySet[Order]
    tickets: QuerySet[Ticket]


def view_customer(actor: User, customer_id: UUID) -> CustomerView:
    """A team's own customer, or as much of any other as the shop's orders say."""
    customer = Customer.objects.filter(pk=customer_id, erased_at=None).first()
    tickets = visible_tickets(actor).filter(customer=customer_id).order_by("-created_at")
    orders = orders_of(customer_id)
    is_ours = tickets.filter(team__in=teams_with(actor, Perm.VIEW_TICKETS)).exists()
    if customer is None or not (is_ours or (may_find_orders(actor) and orders.exists())):
        raise denied(NotFound(), actor=actor, customer_id=customer_id)
    record("customer.read", actor=actor, customer_id=customer_id)
    if is_ours:
        return CustomerView(customer.name, addresses_of(customer_id), orders, tickets)
    # Their name and other addresses may be known only from another team's ticket.
    emails = orders.exclude(customer_email="").values_list("customer_email", flat=True)
    return CustomerView("", list(emails.order_by("customer_email").distinct()), orders, tickets)
