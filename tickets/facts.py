"""What the record shows about a ticket's customer, for the checks and the model."""

from django.db.models import Q

from checks.facts import Deed, Facts
from shop.facts import coupons_in_view, order_facts, orders_in_view
from tickets.choices import MAIL_KINDS, ActionKind
from tickets.models import Action, Ticket
from tickets.states import ActionStatus


def facts_for(ticket: Ticket, *texts: str) -> Facts:
    """The newest orders and coupons, with the ticket's order and all that the texts name."""
    orders = orders_in_view(ticket.customer_id, "\n".join(texts), first=ticket.order_id)
    described = [order_facts(order) for order in orders]
    done = Action.objects.filter(
        Q(order__in=orders) | Q(ticket=ticket, order=None, customer_id=ticket.customer_id),
        status=ActionStatus.SUCCEEDED,
    )
    # An order's refunds are in its ledger.
    done = done.exclude(kind__in=MAIL_KINDS).exclude(kind=ActionKind.REFUND, order__isnull=False)
    return Facts(
        orders=tuple(facts for facts, _deeds in described),
        coupons=coupons_in_view(ticket.customer_id, texts),
        deeds=(*map(deed_of, done), *(deed for _facts, deeds in described for deed in deeds)),
        ticket_order=orders[0].number if orders and orders[0].pk == ticket.order_id else "",
    )


def deed_of(action: Action) -> Deed:
    return Deed(action.kind, action.payload.get("order", ""), action.amount, action.currency)
