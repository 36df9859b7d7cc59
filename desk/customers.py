"""Whose ticket it is: vouching for a sender, and linking, changing or merging customers."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import record, service
from core.errors import Conflict, Invalid
from core.inputs import clean_email, clean_line
from desk import lifecycle
from desk.filing import MAX_NAME_CHARS
from desk.runs import queue_run
from desk.tagging import add_customer_tags, tags_of
from desk.working import keep_note
from shop.customers import addresses_of, customer_for, customer_with
from shop.models import Contact, Coupon, Customer, Order
from tickets.models import Action, Note, Ticket
from tickets.search import index_text
from tickets.states import Status
from tickets.tags import with_tags


@service
def vouch_for_sender(*, actor: User, ticket_id: UUID, expected_version: int, reason: str) -> Ticket:
    """A person has made sure that the request is the customer's own, and says how."""
    ticket = _to_change(actor, ticket_id, expected_version)
    if not ticket.unverified:
        raise Conflict("NOT_UNVERIFIED", _("This ticket's sender is not in doubt."))
    keep_note(actor, ticket, Note.Kind.VOUCH, reason)
    lifecycle.change(ticket, actor=actor, unverified=False)
    record("ticket.vouched", actor=actor, target=ticket)
    return ticket


@service
def link_customer(
    *, actor: User, ticket_id: UUID, expected_version: int, known_as: str, reason: str
) -> Ticket:
    """The writer is the customer with this other address or order number. The two become one."""
    ticket = _to_change(actor, ticket_id, expected_version)
    if ticket.unverified:
        detail = _("This may not come from the customer. Check that it does, and vouch for it.")
        raise Conflict("UNVERIFIED_SENDER", detail)
    customer_id, order = _known_as(clean_line(known_as, field="known_as", limit=254))
    keep_note(actor, ticket, Note.Kind.CUSTOMER, reason)
    _merge(actor, ticket.customer_id, into=customer_id)
    ticket.customer_id = customer_id
    _start_over(actor, ticket, order=order or ticket.order)
    return ticket


@service
def change_customer(
    *,
    actor: User,
    ticket_id: UUID,
    expected_version: int,
    customer_email: str,
    reason: str,
    customer_name: str = "",
) -> Ticket:
    """The ticket is somebody else's, and replies go to them from now on."""
    ticket = _to_change(actor, ticket_id, expected_version)
    address = clean_email(customer_email)
    name = clean_line(customer_name, field="customer_name", limit=MAX_NAME_CHARS, required=False)
    keep_note(actor, ticket, Note.Kind.CUSTOMER, reason)
    customer_id = customer_for(address, name)
    same = customer_id == ticket.customer_id
    index_text(ticket, address, name)
    _start_over(
        actor,
        ticket,
        customer_id=customer_id,
        customer_email=address,
        customer_name=name or (ticket.customer_name if same else ""),
        order=ticket.order if same else None,
        participants=ticket.participants if same else [],
    )
    return ticket


@service
def unlink_address(*, actor: User, ticket_id: UUID, expected_version: int, reason: str) -> Ticket:
    """Undo a link: the ticket's address takes its tickets and orders to a new customer."""
    ticket = _to_change(actor, ticket_id, expected_version)
    address, was = ticket.customer_email, ticket.customer_id
    if set(addresses_of(was)) <= {address}:
        raise Conflict("NOT_LINKED", _("This address isn't linked to another."))
    keep_note(actor, ticket, Note.Kind.CUSTOMER, reason)
    own = Customer.objects.create(name=ticket.customer_name)
    theirs = {"customer_id": was, "customer_email": address}
    tickets = _locked(Q(**theirs))
    Contact.objects.filter(customer=was, value=address).update(customer=own)
    for model in (Order, Coupon):
        model.objects.filter(**theirs).update(customer=own)
    # What was done to an order stays with that order.
    moved = Q(order__customer=own) | Q(ticket__in=tickets, order=None)
    Action.objects.filter(moved, customer=was).update(customer=own)
    for each in tickets:
        order = each.order if each.order and each.order.customer_id == own.pk else None
        _start_over(actor, each, customer_id=own.pk, order=order)
    return next(each for each in tickets if each.pk == ticket.pk)


@service
def merge_customers(*, actor: User, email: str, into: str) -> Customer:
    """Both are addresses. The first one's contacts, orders and tickets go to the second."""
    require_anywhere(actor, Perm.SUPERVISE)
    first, second = _customer(email, field="email"), _customer(into, field="into")
    _merge(actor, first, into=second)
    return Customer.objects.get(pk=second)


def _to_change(actor: User, ticket_id: UUID, expected_version: int) -> Ticket:
    return lifecycle.ticket_to_change(actor, ticket_id, expected_version, perm=Perm.APPROVE_ACTIONS)


def _customer(address: str, *, field: str) -> UUID:
    if customer_id := customer_with(clean_email(address, field=field)):
        return customer_id
    raise Invalid("UNKNOWN_CUSTOMER", _("No customer has this address."), field=field)


def _known_as(name: str) -> tuple[UUID, Order | None]:
    if "@" in name:
        return customer_for(clean_email(name, field="known_as")), None
    number = name.upper().lstrip("#")
    orders = Order.objects.filter(number__in=[number, f"#{number}"], replaced=False)
    found = list(orders.filter(customer__erased_at=None)[:2])
    if len(found) != 1:
        detail = _("No one order has the number %s. Give the customer's other address.")
        raise Invalid("UNKNOWN_ORDER", detail % name[:64], field="known_as")
    return found[0].customer_id, found[0]


def _merge(actor: User, customer_id: UUID | None, *, into: UUID) -> None:
    if customer_id is None or customer_id == into:
        raise Conflict("ALREADY_LINKED", _("These are one customer already."))
    _locked(Q(customer_id=customer_id))
    for model in (Ticket, Order, Coupon, Contact, Action):
        model._default_manager.filter(customer=customer_id).update(customer_id=into)
    add_customer_tags(into, with_tags(tags_of(into), tags_of(customer_id)))
    Customer.objects.filter(pk=customer_id).delete()
    record("customer.merged", actor=actor, customer_id=customer_id, into=into)


def _locked(condition: Q) -> Collection[Ticket]:
    return list(Ticket.objects.filter(condition).select_for_update(no_key=True).order_by("pk"))


def _start_over(actor: User, ticket: Ticket, **fields: Any) -> None:
    """Drafts and approvals rested on the other customer's orders."""
    lifecycle.change_thread(ticket, actor=actor, **fields)
    record("ticket.customer_changed", actor=actor, target=ticket, customer_id=ticket.customer_id)
    if ticket.status != Status.COMPLETED:
        queue_run(ticket)
