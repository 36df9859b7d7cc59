"""A customer who writes again, here or in a new ticket, is easily given the same again."""

from collections.abc import Sequence

from django.db.models import Q

from shop.facts import orders_of
from shop.ledger import balance
from shop.models import Order
from tickets.choices import MAIL_KINDS, ActionKind
from tickets.models import Action, Ticket
from tickets.proposals import Proposal
from tickets.states import COMMITTED


def done_before(ticket: Ticket, proposals: Sequence[Proposal]) -> bool:
    """Whether any of these repeats what the customer was given, or one before it in the list."""
    if not proposals:
        return False
    actions = Action.objects.filter(customer=ticket.customer_id, status__in=COMMITTED)
    numbers = [each.order for each in proposals]
    related = Q(order__number__in=numbers) | Q(order=None) | ~Q(coupon="")
    given = list(actions.filter(related).exclude(kind__in=MAIL_KINDS).select_related("order"))
    orders = list(orders_of(ticket.customer_id).filter(number__in=numbers))
    earlier = [action.proposal for action in given]
    for proposal in proposals:
        own = [order for order in orders if order.number == proposal.order]
        if any(_repeats(proposal, each, own) for each in earlier):
            return True
        if any(_refunded_before(proposal, order, given) for order in own):
            return True
        earlier.append(proposal)
    return False


def _repeats(new: Proposal, old: Proposal, orders: Sequence[Order]) -> bool:
    if new.coupon or old.coupon:
        return new.coupon == old.coupon
    if new.kind == ActionKind.CHANGE_ADDRESS or new.order != old.order:
        return False
    if new.lines and old.lines:
        shared = any(line.is_same_as(other) for line in new.lines for other in old.lines)
        return shared and (new.kind == old.kind or (_makes_good(new) and _makes_good(old)))
    if new.kind == old.kind and new.kind != ActionKind.REFUND:
        return new.amount == old.amount
    whole = old if new.lines else new
    covers_all = whole.amount is None or any(whole.amount == order.total for order in orders)
    return bool(new.lines or old.lines) and covers_all and _makes_good(new) and _makes_good(old)


def _makes_good(proposal: Proposal) -> bool:
    """A return alone gives nothing: the refund or the exchange that goes with it does."""
    return proposal.kind in (ActionKind.REFUND, ActionKind.RESHIP) or bool(proposal.exchange_for)


def _refunded_before(new: Proposal, order: Order, given: Sequence[Action]) -> bool:
    """The same amount, unless both refunds name their lines: those are compared by line."""
    if new.kind != ActionKind.REFUND:
        return False
    by_line = {action.pk for action in given if new.lines and action.payload.get("lines")}
    entries = list(order.refunds.all())
    amounts: list[int | None] = [
        each.amount
        for each in entries
        if each.stands and not each.is_credit and each.action_id not in by_line
    ]
    # One that was recorded before the order was loaded is in no ledger.
    amounts += [each.amount for each in given if each.kind == new.kind and not each.order_id]
    return new.amount in (*amounts, balance(order, entries).unlisted)
