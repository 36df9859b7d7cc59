"""What an order's state rules out. A state that is unknown rules out nothing."""

from collections.abc import Iterable

from checks.facts import Deed, Fulfilment, OrderFacts
from tickets import reasons
from tickets.choices import ActionKind

_LEFT = (Fulfilment.PARTLY_SHIPPED, Fulfilment.SHIPPED, Fulfilment.DELIVERED, Fulfilment.RETURNED)
_BEFORE_SHIPPING = (ActionKind.CANCEL, ActionKind.CHANGE_ADDRESS)
_AFTER_SHIPPING = (ActionKind.RESHIP, ActionKind.RETURN)
# The state that an action of this kind leads to.
LEADS_TO: dict[str, str] = {
    ActionKind.CANCEL: Fulfilment.CANCELLED,
    ActionKind.RETURN: Fulfilment.RETURNED,
}


def ruled_out(kind: str, order: OrderFacts, deeds: Iterable[Deed] = ()) -> str:
    """Why this can't be done to the order, or nothing if it can."""
    state = _state(order, deeds)
    if state == Fulfilment.CANCELLED and kind in (*_BEFORE_SHIPPING, *_AFTER_SHIPPING):
        reason = reasons.ORDER_CANCELLED
    elif state in _LEFT and kind == ActionKind.CANCEL:
        reason = reasons.TOO_LATE_TO_CANCEL
    elif state in _LEFT and kind == ActionKind.CHANGE_ADDRESS:
        reason = reasons.TOO_LATE_TO_REDIRECT
    elif state == Fulfilment.UNFULFILLED and kind in _AFTER_SHIPPING:
        reason = reasons.NOT_SHIPPED
    elif state == Fulfilment.RETURNED and kind == ActionKind.RETURN:
        reason = reasons.ALREADY_RETURNED
    else:
        return ""
    return reason % order.number


def _state(order: OrderFacts, deeds: Iterable[Deed]) -> str:
    if order.fulfilment in _LEFT:
        return order.fulfilment
    # An export from before our cancellation may have been loaded after it.
    if any(d.kind == ActionKind.CANCEL and d.order_number == order.number for d in deeds):
        return Fulfilment.CANCELLED
    return order.fulfilment
