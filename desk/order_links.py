"""A ticket finds its own order: the one that the customer names, or their only recent one."""

from typing import Any
from uuid import UUID

from ai_runs.models import RunStatus
from audit.models import AuditEvent
from audit.trail import record, service
from desk import lifecycle, runs
from shop.models import Order
from shop.naming import known_orders, named_in, only_recent, speaks_of_an_order
from tickets.access import lock_ticket
from tickets.models import Message, Ticket
from tickets.models.tickets import UNFINISHED
from tickets.states import UNSETTLED

# A queued run has not read the orders yet, and the others' outcomes didn't depend on them.
_READ_THE_ORDERS = (RunStatus.RUNNING, RunStatus.WAIT_CONFIRM, RunStatus.FAILED)


def order_fields(ticket: Ticket, text: str) -> dict[str, Any]:
    """What changes on the ticket when its customer writes this."""
    if ticket.order_id:
        return _corrected_guess(ticket, text) if speaks_of_an_order(text) else {}
    orders = known_orders(ticket.customer_id)
    named = named_in(text, orders)
    recent = None if named or ticket.unverified else only_recent(orders)
    if recent and not speaks_of_an_order(text) and (ticket.version == 1 or not _chosen(ticket)):
        named = [recent]
    fields: dict[str, Any] = {}
    if len(named) == 1:
        fields = {"order_id": named[0].pk, "product": ticket.product or named[0].product}
    if len(regions := {order.region for order in named or orders}) == 1:
        fields["region"] = ticket.region or regions.pop()
    return fields


def link_new_orders(*, after: int) -> None:
    """For the open tickets of customers who have an order newer than the one with this id."""
    buyers = Order.objects.filter(pk__gt=after, replaced=False).values("customer")
    tickets = Ticket.objects.filter(UNFINISHED, customer__in=buyers, erased_at=None)
    if not after:  # A first look, at everybody.
        tickets = tickets.filter(order=None)
    for ticket_id in tickets.values_list("pk", flat=True):
        _link_late(ticket_id)


@service
def _link_late(ticket_id: UUID) -> None:
    ticket = lock_ticket(ticket_id)
    fields = order_fields(ticket, _said(ticket))
    if not fields.get("order_id") or ticket.completed_at or ticket.erased_at or _chosen(ticket):
        return
    if ticket.actions.filter(status__in=UNSETTLED).exists():
        return  # Somebody approved it as it stood.
    lifecycle.advance(ticket, ticket.status, **fields)
    record("ticket.order_linked", actor=None, target=ticket, order_id=ticket.order_id)
    run = runs.run_of(ticket, ticket.active_run_id) if ticket.active_run_id else None
    if run and run.status in _READ_THE_ORDERS and not run.from_assistant:
        runs.queue_run(ticket, requested_by=run.requested_by)


def _corrected_guess(ticket: Ticket, text: str) -> dict[str, Any]:
    """An order that was linked only for being recent gives way to one that is named."""
    orders = known_orders(ticket.customer_id)
    named = named_in(text, orders)
    linked = next((each for each in orders if each.pk == ticket.order_id), None)
    if len(named) != 1 or linked in (None, named[0]) or _chosen(ticket):
        return {}
    assert linked
    if linked in named_in(_said(ticket), orders):
        return {}
    follows = (
        name for name in ("product", "region") if getattr(ticket, name) == getattr(linked, name)
    )
    return {"order_id": named[0].pk} | {name: getattr(named[0], name) for name in follows}


def _chosen(ticket: Ticket) -> bool:
    """Whether a person has said which order it is, or that it is none."""
    events = AuditEvent.objects.filter(ticket_id=ticket.pk, name="ticket.facts_changed")
    return events.exists()


def _said(ticket: Ticket) -> str:
    written = ticket.messages.filter(author=Message.Author.CUSTOMER, automatic=False)
    return "\n".join([ticket.subject, *written.values_list("body", flat=True)])
