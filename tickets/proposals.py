"""A proposed action, and whether it fits the customer's records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from checks.facts import Deed, Facts, Fulfilment, OrderFacts
from checks.findings import Finding
from core.errors import Invalid
from core.inputs import clean_choice, clean_text
from core.money import format_money, to_major, to_minor
from tickets import reasons
from tickets.addresses import one_line, read_address, was_given
from tickets.choices import APPROVABLE_KINDS, ActionKind
from tickets.lines import Line, choose_lines, lines_named_in, list_lines, worth
from tickets.order_states import ruled_out

MAX_ACTIONS = 5
MAX_FIELD_CHARS = 500
_TEXT_FIELDS = ("order", "amount", "currency", "coupon", "address", "item", "exchange_for")
PROPOSAL_FIELDS = (*_TEXT_FIELDS, "lines")
# One action of a plan, as it was given: {"kind": …, "proposal": …}.
Step = Mapping[str, Any]


@dataclass(frozen=True)
class Proposal:
    """A proposal that fits the record. `amount` is in minor units.

    `address` and `item` say in one line what `address_fields` and `lines` hold.
    """

    kind: str
    order: str = ""
    amount: int | None = None
    currency: str = ""
    coupon: str = ""
    address: str = ""
    item: str = ""
    lines: tuple[Line, ...] = ()
    address_fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    exchange_for: str = ""

    @property
    def deed(self) -> Deed:
        return Deed(self.kind, self.order, self.amount, self.currency)

    def address_is_in(self, text: str, facts: Facts) -> bool:
        """Whether a customer who wrote this text gave the address. True if there is none."""
        order = facts.order(self.order)
        address = self.address_fields or self.address
        return not address or was_given(address, text, order.address if order else None)

    def to_json(self) -> dict[str, Any]:
        """The form that `read_proposal` takes, with the amount as a decimal such as "49.00"."""
        values = {name: getattr(self, name) for name in _TEXT_FIELDS}
        if self.amount is not None:
            values["amount"] = str(to_major(self.amount, self.currency))
        values["lines"] = [line.to_json(self.currency) for line in self.lines]
        values["address_fields"] = dict(self.address_fields)
        return {name: value for name, value in values.items() if value}


def check_proposals(steps: Iterable[Step], facts: Facts) -> list[Finding]:
    try:
        read_proposals(steps, facts)
    except Invalid as refusal:
        params = {"reason": refusal.detail, "field": refusal.field}
        return [Finding("INVALID_PROPOSAL", params=params)]
    return []


def read_proposals(steps: Iterable[Step], facts: Facts) -> list[Proposal]:
    """Each must fit the record as the ones before it will leave it."""
    proposals: list[Proposal] = []
    for step in steps:
        if len(proposals) == MAX_ACTIONS:
            raise _misfit("actions", reasons.TOO_MANY_ACTIONS % MAX_ACTIONS)
        try:
            proposal = read_proposal(step["kind"], step.get("proposal"), facts)
            if proposal in proposals:
                raise _misfit("actions", reasons.ACTION_TWICE())
        except Invalid as refusal:
            refusal.extra["action_index"] = len(proposals)
            raise
        proposals.append(proposal)
        facts = _after(proposal, facts)
    return proposals


def read_proposal(kind: str, proposal: Mapping[str, Any] | None, facts: Facts) -> Proposal:
    """Each kind names its order, but for a coupon. docs/actions.md lists what else it takes."""
    clean_choice(kind, APPROVABLE_KINDS[1:], field="action")
    raw, given = proposal or {}, given_fields(proposal)
    if kind == ActionKind.COMPENSATE and given["coupon"]:
        return _coupon(given, facts)
    order = own_order(given["order"], facts)
    if reason := ruled_out(kind, order, facts.deeds):
        raise _misfit("order", reason)
    fields: dict[str, Any] = {}
    if kind in (ActionKind.REFUND, ActionKind.RESHIP, ActionKind.RETURN):
        fields["lines"] = choose_lines(order, raw.get("lines"))
    if kind in (ActionKind.RESHIP, ActionKind.RETURN):
        fields |= _goods(order, fields["lines"], given["item"])
    if kind in (ActionKind.RESHIP, ActionKind.CHANGE_ADDRESS):
        fields |= _address(raw, given["address"], required=kind == ActionKind.CHANGE_ADDRESS)
    if kind == ActionKind.RETURN:
        fields["exchange_for"] = given["exchange_for"]
    if kind in (ActionKind.REFUND, ActionKind.COMPENSATE):
        fields["amount"] = amount_within(order, given, fields.get("lines", ()))
    if kind == ActionKind.CANCEL and raw.get("lines"):
        raise _misfit("lines", reasons.PARTIAL_CANCELLATION())
    return Proposal(kind, order.number, currency=order.currency, **fields)


def given_fields(proposal: Mapping[str, Any] | None) -> dict[str, str]:
    """The fields that are text. An address in fields is not among them."""
    values = {name: (proposal or {}).get(name) for name in _TEXT_FIELDS}
    if address_in(proposal):
        values["address"] = None
    return {
        name: clean_text(
            "" if value is None or isinstance(value, Mapping) else str(value),
            field=name,
            limit=MAX_FIELD_CHARS,
            required=False,
        )
        for name, value in values.items()
    }


def address_in(proposal: Mapping[str, Any] | None) -> dict[str, str]:
    given = proposal or {}
    return read_address(given.get("address_fields") or given.get("address"))


def own_order(number: str, facts: Facts) -> OrderFacts:
    if not number:
        raise _misfit("order", reasons.ORDER_MISSING())
    order = facts.order(number)
    if order is None:
        raise _misfit("order", reasons.NO_SUCH_ORDER % number[:64])
    if facts.order_numbers.count(order.number) > 1 and order.number != facts.ticket_order:
        detail = reasons.AMBIGUOUS_ORDER
        raise _misfit("order", detail % order.number)
    return order


def amount_within(order: OrderFacts, given: Mapping[str, str], lines: Iterable[Line] = ()) -> int:
    """The amount given, or else what the lines cost."""
    cost = worth(lines)
    if not given["amount"] and cost is None:
        unknown = reasons.LINES_UNPRICED()
        raise _misfit("amount", unknown if lines else reasons.AMOUNT_MISSING())
    if given["currency"].upper() not in ("", order.currency):
        raise _misfit("currency", reasons.OTHER_CURRENCY % order.currency)
    amount = to_minor(given["amount"], order.currency) if given["amount"] else cost or 0
    if cost is not None and amount > cost:
        detail = reasons.OVER_THE_LINES
        raise _misfit("amount", detail % format_money(cost, order.currency))
    if amount == 0:
        raise _misfit("amount", reasons.ZERO_AMOUNT())
    if amount > order.refundable:
        detail = reasons.OVER_WHAT_IS_LEFT
        left = format_money(order.refundable, order.currency)
        raise _misfit("amount", detail % {"left": left, "order": order.number})
    return amount


def _goods(order: OrderFacts, lines: tuple[Line, ...], item: str) -> dict[str, Any]:
    """A receiver that knows only `item` must not take chosen lines for the whole order."""
    named = lines_named_in(order, item)
    if not lines or named == lines:
        return {"lines": named, "item": item}
    listed = list_lines(lines)
    if len(listed) > MAX_FIELD_CHARS:
        listed = listed[: MAX_FIELD_CHARS - 1] + "…"
    if item and not item.startswith(listed):
        item = f"{listed} ({item})"
    return {"item": (item or listed)[:MAX_FIELD_CHARS]}


def _address(raw: Mapping[str, Any], text: str, *, required: bool) -> dict[str, Any]:
    fields = address_in(raw)
    if fields and "line1" not in fields:
        raise _misfit("address", reasons.STREET_MISSING())
    if required and not (fields or text):
        raise _misfit("address", reasons.ADDRESS_MISSING())
    return {"address": one_line(fields) or text, "address_fields": fields}


def _after(proposal: Proposal, facts: Facts) -> Facts:
    if (order := facts.order(proposal.order)) is None or proposal.coupon:
        return facts
    changed = replace(order, spent=order.spent + (proposal.amount or 0))
    if proposal.kind == ActionKind.CANCEL:
        changed = replace(changed, fulfilment=Fulfilment.CANCELLED)
    return replace(facts, orders=tuple(changed if o is order else o for o in facts.orders))


def _coupon(given: Mapping[str, str], facts: Facts) -> Proposal:
    coupon = facts.coupon(given["coupon"])
    if coupon is None:
        raise _misfit("coupon", reasons.NO_SUCH_COUPON % given["coupon"][:64])
    if given["amount"] and to_minor(given["amount"], coupon.currency) != coupon.amount:
        raise _misfit("amount", reasons.COUPON_WITH_AMOUNT())
    order = own_order(given["order"], facts).number if given["order"] else ""
    return Proposal("compensate", order, coupon.amount, coupon.currency, coupon.code)


def _misfit(field: str, detail: str) -> Invalid:
    return Invalid("INVALID_PROPOSAL", detail, field=field)
