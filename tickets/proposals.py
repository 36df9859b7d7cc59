"""A proposed action, and whether it fits the customer's records."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from checks.facts import Deed, Facts, OrderFacts
from checks.findings import Finding
from core.errors import Invalid
from core.inputs import clean_choice, clean_text
from core.money import format_money, to_major, to_minor
from tickets.choices import APPROVABLE_KINDS, ActionKind

PROPOSAL_FIELDS = ("order", "amount", "currency", "coupon", "address", "item")


@dataclass(frozen=True)
class Proposal:
    """A proposal that fits the record. `amount` is in minor units."""

    kind: str
    order: str = ""
    amount: int | None = None
    currency: str = ""
    coupon: str = ""
    address: str = ""
    item: str = ""

    @property
    def deed(self) -> Deed:
        return Deed(self.kind, self.order, self.amount, self.currency)

    def to_json(self) -> dict[str, str]:
        """The form that `read_proposal` takes, with the amount as a decimal such as "49.00"."""
        values = {name: getattr(self, name) for name in PROPOSAL_FIELDS}
        if self.amount is not None:
            values["amount"] = str(to_major(self.amount, self.currency))
        return {name: value for name, value in values.items() if value}


def check_proposal(kind: str, proposal: Mapping[str, Any] | None, facts: Facts) -> list[Finding]:
    if kind in (ActionKind.REPLY, "escalate"):
        return []
    try:
        read_proposal(kind, proposal, facts)
    except Invalid as refusal:
        params = {"reason": refusal.detail, "field": refusal.field}
        return [Finding("INVALID_PROPOSAL", params=params)]
    return []


def read_proposal(kind: str, proposal: Mapping[str, Any] | None, facts: Facts) -> Proposal:
    """Refund: order, amount. Reship: order, optional item. Address change: order, address.
    Compensation: a coupon, or order and amount."""
    clean_choice(kind, APPROVABLE_KINDS[1:], field="action")
    given = given_fields(proposal)
    if kind == ActionKind.COMPENSATE and given["coupon"]:
        return _coupon(given, facts)
    order = own_order(given["order"], facts)
    if kind == ActionKind.RESHIP:
        return Proposal(kind, order.number, currency=order.currency, item=given["item"])
    if kind == ActionKind.CHANGE_ADDRESS:
        if not given["address"]:
            raise _misfit("address", _("An address change needs the new address."))
        return Proposal(kind, order.number, currency=order.currency, address=given["address"])
    return Proposal(kind, order.number, amount_within(order, given), order.currency)


def given_fields(proposal: Mapping[str, Any] | None) -> dict[str, str]:
    values = {name: (proposal or {}).get(name) for name in PROPOSAL_FIELDS}
    return {
        name: clean_text("" if value is None else str(value), field=name, limit=500, required=False)
        for name, value in values.items()
    }


def own_order(number: str, facts: Facts) -> OrderFacts:
    if not number:
        raise _misfit("order", _("Name the order."))
    order = facts.order(number)
    if order is None:
        raise _misfit("order", _("This customer has no order %s.") % number[:64])
    if facts.order_numbers.count(order.number) > 1 and order.number != facts.ticket_order:
        detail = _("Two stores have an order %s for this customer. Link one to the ticket first.")
        raise _misfit("order", detail % order.number)
    return order


def amount_within(order: OrderFacts, given: Mapping[str, str]) -> int:
    if not given["amount"]:
        raise _misfit("amount", _("Name the amount."))
    if given["currency"].upper() not in ("", order.currency):
        raise _misfit("currency", _("The order was paid in %s.") % order.currency)
    amount = to_minor(given["amount"], order.currency)
    if amount == 0:
        raise _misfit("amount", _("The amount must be more than zero."))
    if amount > order.refundable:
        detail = _("Only %(left)s is left to refund on %(order)s.")
        left = format_money(order.refundable, order.currency)
        raise _misfit("amount", detail % {"left": left, "order": order.number})
    return amount


def _coupon(given: Mapping[str, str], facts: Facts) -> Proposal:
    coupon = facts.coupon(given["coupon"])
    if coupon is None:
        raise _misfit("coupon", _("This customer can't be given coupon %s.") % given["coupon"][:64])
    if given["amount"] and to_minor(given["amount"], coupon.currency) != coupon.amount:
        raise _misfit("amount", _("A coupon has its own value. Give a coupon or an amount."))
    order = own_order(given["order"], facts).number if given["order"] else ""
    return Proposal("compensate", order, coupon.amount, coupon.currency, coupon.code)


def _misfit(field: str, detail: str) -> Invalid:
    return Invalid("INVALID_PROPOSAL", detail, field=field)
