"""An order as its card shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple
from urllib.parse import quote

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from checks.facts import Fulfilment, OrderFacts, Payment, ShipmentFacts
from core.text.folding import fold
from shop.models import Order, Refund
from shop.models.orders import ADDRESS_FIELDS
from shop.whole_orders import WholeOrder
from tickets.access import visible_tickets
from tickets.models import Action
from workbench.links import ticket_url

_TRACKING_PAGES = {
    "ups": "https://www.ups.com/track?tracknum=",
    "usps": "https://tools.usps.com/go/TrackConfirmAction?tLabels=",
    "fedex": "https://www.fedex.com/fedextrack/?trknbr=",
}
# It tells the carrier from the number, for Chinese carriers too.
_ANY_CARRIER = "https://t.17track.net/en#nums="
_TONES: dict[str, str] = {
    Payment.PAID: "ok",
    Payment.PARTLY_PAID: "warn",
    Payment.UNPAID: "danger",
    Fulfilment.UNFULFILLED: "warn",
    Fulfilment.PARTLY_SHIPPED: "warn",
    Fulfilment.SHIPPED: "info",
    Fulfilment.DELIVERED: "ok",
    Fulfilment.CANCELLED: "danger",
}


class Payout(NamedTuple):
    amount: int
    what: str
    by: str
    day: date | None = None
    url: str = ""


@dataclass(frozen=True)
class Card:
    order: Order
    facts: OrderFacts
    payouts: list[Payout]

    @property
    def states(self) -> list[tuple[str, str]]:
        """The tone and label of each that is known."""
        states = (Payment(self.facts.payment), Fulfilment(self.facts.fulfilment))
        known = (each for each in states if each != "unknown")
        return [(_TONES.get(each, "neutral"), str(each.label)) for each in known]

    @property
    def own_status(self) -> str:
        said = self.facts.status.lower() in (self.facts.payment, "")
        return self.facts.status if self.facts.fulfilment == Fulfilment.UNKNOWN and not said else ""

    @property
    def parcels(self) -> list[tuple[ShipmentFacts, str]]:
        return [(each, tracking_url(each)) for each in self.facts.shipments]

    @property
    def address(self) -> str:
        return ", ".join(filter(None, map(self.facts.address.get, ADDRESS_FIELDS)))


def cards_of(user: User, orders: Sequence[WholeOrder]) -> list[Card]:
    """Who approved a refund is part of its ticket, and hidden with it."""
    ids = [entry.action_id for each in orders for entry in each.refunds if entry.action_id]
    actions = {}
    if ids:
        visible = Action.objects.filter(pk__in=ids, ticket__in=visible_tickets(user))
        actions = visible.select_related("approved_by").in_bulk()
    return [Card(each.order, each.facts, _payouts(each, actions)) for each in orders]


def tracking_url(parcel: ShipmentFacts) -> str:
    if parcel.url or not parcel.tracking:
        return parcel.url
    page = _TRACKING_PAGES.get(fold(parcel.carrier).partition(" ")[0], _ANY_CARRIER)
    return page + quote(parcel.tracking.replace(" ", ""), safe="")


def _payouts(order: WholeOrder, actions: Mapping[Any, Action]) -> list[Payout]:
    payouts = []
    for entry in (each for each in order.refunds if each.stands):
        action = actions.get(entry.action_id)
        by = str((action and action.approved_by) or entry.get_source_display())
        day, url = timezone.localdate(entry.created_at), action and ticket_url(action.ticket_id)
        payouts.append(Payout(entry.amount, _what(entry), by, day, url or ""))
    if (unlisted := order.facts.spent - sum(each.amount for each in payouts)) > 0:
        payouts.append(Payout(unlisted, _("Refunded"), _("In the shop's own system")))
    return payouts


def _what(entry: Refund) -> str:
    if entry.is_credit:
        return _("Compensation")
    return _("Refunded") if entry.state == Refund.State.PAID else _("Refund under way")
