"""Refunds, cancellations and changes of address in Shopify.

Each attempt first reads the order, so that what is already done is found and not done again, even
after Shopify has forgotten an idempotency key. Shopify never mails the customer: the reply does.
"""

from dataclasses import dataclass
from decimal import Decimal

from checks.facts import Fulfilment
from core.money import to_major
from delivery.connectors.result import ActionResult, Outcome
from delivery.connectors.shopify import addresses, documents
from delivery.connectors.shopify.client import Json, NoAnswer
from delivery.connectors.shopify.orders import (
    DEAD,
    ShopifyOrders,
    action_of,
    amount_of,
    fulfilment_of,
    has_failed,
    listed_refunds,
    mark,
    payouts,
)
from integrations.models import StoreLink
from integrations.problems import Problem, Trouble
from shop.ledger import compare_with_provider
from tickets.lines import Line, frozen_lines
from tickets.models import Action

# A warehouse has been given the old address.
_BEING_PACKED = ("IN_PROGRESS", "PENDING_FULFILLMENT")
_UNSURE = ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)
_MOVED_ON = ActionResult(Outcome.REFUSED, Problem.ORDER_MOVED_ON)


def can_perform(action: Action) -> bool:
    """An address that is only a text is left to a person, since Shopify needs its fields."""
    if action.kind != Action.Kind.CHANGE_ADDRESS:
        return True
    given = action.payload.get("address_fields", {})
    return bool(given and ("country" not in given or addresses.country_code(given["country"])))


@dataclass(frozen=True)
class ByShopify:
    link: StoreLink

    @property
    def name(self) -> str:
        return str(self.link)

    def perform(self, action: Action) -> ActionResult:
        return _Attempt(self.link, action).perform()

    def look_up(self, action: Action) -> ActionResult:
        return _Attempt(self.link, action).look_up()


class _Attempt:
    def __init__(self, link: StoreLink, action: Action) -> None:
        self.orders, self.action = ShopifyOrders(link), action
        self.client = self.orders.client

    def perform(self) -> ActionResult:
        order = self._order()
        if order is None or not self._is_as_approved(order):
            return ActionResult(Outcome.REFUSED, Problem.WRONG_ORDER)
        if (earlier := self._found_in(order)).outcome != Outcome.ABSENT:
            return earlier
        steps = {"refund": self._refund, "cancel": self._cancel, "change_address": self._redirect}
        try:
            return steps[self.action.kind](order)
        except NoAnswer:
            return _UNSURE

    def look_up(self) -> ActionResult:
        job = self.action.reference if self.action.kind == Action.Kind.CANCEL else ""
        # The job first: read second, it could have finished just after the order was read.
        state = self.client.read(documents.JOB, id=job)["job"] if job else None
        order = self._order()
        if order is None:  # Not seeing the order says nothing of what was done to it.
            raise Trouble(Problem.WRONG_ORDER)
        found = self._found_in(order)
        if found.outcome != Outcome.ABSENT or not state:
            return found
        if state["done"]:
            return ActionResult(Outcome.REFUSED, Problem.REFUSED, provider_code="not_cancelled")
        return ActionResult(Outcome.WAITING, reference=job)

    def _order(self) -> Json | None:
        found = self.orders.nodes_numbered(self.action.order.number) if self.action.order else []
        return found[0] if len(found) == 1 else None

    def _is_as_approved(self, order: Json) -> bool:
        ours = self.action.order.customer_email if self.action.order else None
        same_money = order["presentmentCurrencyCode"] == self.action.currency
        return (order["email"] or "").lower() == ours and (same_money or not self.action.amount)

    def _found_in(self, order: Json) -> ActionResult:
        if self.action.kind == Action.Kind.REFUND:
            return self._found_refund(order)
        if self.action.kind == Action.Kind.CANCEL:
            done = bool(order["cancelledAt"])
        else:
            done = addresses.is_at(self._address, order["shippingAddress"] or {})
        return ActionResult(Outcome.DONE, reference=order["id"]) if done else _absent()

    def _found_refund(self, order: Json) -> ActionResult:
        ours = [each for each in order["refunds"] if action_of(each) == self.action.pk]
        for refund in ours:
            if not has_failed(refund) or refund["id"] == self.action.reference:
                return _result(refund)
        # A failed refund may be an earlier attempt's, while the latest is still on its way.
        return _absent(Problem.REFUND_FAILED if ours else "")

    def _refund(self, order: Json) -> ActionResult:
        action = self.action
        if compare_with_provider(action.order_id or 0, listed_refunds(order)):
            return ActionResult(Outcome.REFUSED, Problem.UNKNOWN_REFUND)
        paid = self.client.read(documents.PAYMENTS, id=order["id"])["order"]["transactions"]
        shares = _shares(to_major(action.amount or 0, action.currency), paid)
        if not shares:
            return ActionResult(Outcome.REFUSED, Problem.REFUSED, provider_code="amount_too_large")
        request = {
            "orderId": order["id"],
            "currency": action.currency,
            "note": mark(action.pk),
            "notify": False,
            "refundLineItems": _line_items(frozen_lines(action.payload, action.currency), order),
            "transactions": [{"orderId": order["id"], "kind": "REFUND", **each} for each in shares],
        }
        answer = self.client.send(documents.REFUND, input=request, key=action.provider_key)
        made = answer["refundCreate"]
        return _result(made["refund"]) if made["refund"] else _refusal(made["userErrors"])

    def _cancel(self, order: Json) -> ActionResult:
        if fulfilment_of(order) != Fulfilment.UNFULFILLED:
            return _MOVED_ON
        answer = self.client.send(documents.CANCEL, id=order["id"], note=mark(self.action.pk))
        job, errors = answer["orderCancel"]["job"], answer["orderCancel"]["orderCancelUserErrors"]
        if job:
            return ActionResult(Outcome.WAITING, reference=job["id"])
        code = (errors[0]["code"] or "invalid").lower() if errors else "internal_error"
        if code == "internal_error":
            return _UNSURE
        return ActionResult(Outcome.REFUSED, Problem.REFUSED, provider_code=code)

    def _redirect(self, order: Json) -> ActionResult:
        packed = order["displayFulfillmentStatus"] in _BEING_PACKED
        if packed or fulfilment_of(order) != Fulfilment.UNFULFILLED:
            return _MOVED_ON
        address = addresses.address_input(self._address, order["shippingAddress"] or {})
        request = {"id": order["id"], "shippingAddress": address}
        updated = self.client.send(documents.REDIRECT, input=request)["orderUpdate"]
        if updated["userErrors"] or not updated["order"]:
            return _refusal(updated["userErrors"])
        return ActionResult(Outcome.DONE, reference=order["id"])

    @property
    def _address(self) -> dict[str, str]:
        return dict(self.action.payload["address_fields"])


def _shares(amount: Decimal, transactions: list[Json]) -> list[Json]:
    """The amount, spread over the order's payments, gift cards last. Empty if they lack it."""
    paid = [
        t for t in transactions if t["kind"] in ("SALE", "CAPTURE") and t["status"] == "SUCCESS"
    ]
    returned = [t for t in transactions if t["kind"] == "REFUND" and t["status"] not in DEAD]
    shares = []
    for payment in sorted(paid, key=lambda each: each["gateway"] == "gift_card"):
        own = [each for each in returned if each["parentTransaction"] == {"id": payment["id"]}]
        left = amount_of(payment["amountSet"]) - sum(amount_of(each["amountSet"]) for each in own)
        if (share := min(left, amount)) > 0:
            amount -= share
            gateway = payment["gateway"] or "manual"
            shares.append({"parentId": payment["id"], "gateway": gateway, "amount": str(share)})
    return [] if amount else shares


def _line_items(lines: tuple[Line, ...], order: Json) -> list[Json]:
    """So that Shopify's books name the goods. Nothing is restocked: none has come back yet."""
    items = order["lineItems"]["nodes"]
    left, chosen = {item["id"]: item["refundableQuantity"] for item in items}, {}
    for line in lines:
        wanted = line.quantity
        for item in items:
            if line.is_same_as(Line(item["name"], item["sku"] or "")):
                taken = min(wanted, left[item["id"]])
                wanted, left[item["id"]] = wanted - taken, left[item["id"]] - taken
                chosen[item["id"]] = item["refundableQuantity"] - left[item["id"]]
    return [
        {"lineItemId": item_id, "quantity": quantity, "restockType": "NO_RESTOCK"}
        for item_id, quantity in chosen.items()
        if quantity
    ]


def _result(refund: Json) -> ActionResult:
    """A refund is only a record. Its transactions say whether money moved."""
    states = {each["status"] for each in payouts(refund)}
    if states == {"SUCCESS"}:
        return ActionResult(Outcome.DONE, reference=refund["id"])
    if has_failed(refund):
        code = (payouts(refund)[0]["errorCode"] or "").lower()
        return ActionResult(Outcome.REFUSED, Problem.REFUND_FAILED, provider_code=code)
    if not states or not states.isdisjoint(DEAD):  # Part of it was paid: a supervisor must look.
        return ActionResult(Outcome.UNSURE, Problem.REFUND_FAILED, reference=refund["id"])
    return ActionResult(Outcome.WAITING, reference=refund["id"])


def _refusal(errors: list[Json]) -> ActionResult:
    """The field's name is kept, and never Shopify's sentence, which may quote the customer."""
    if not errors:
        return _UNSURE
    field = (errors[0]["field"] or ["request"])[-1]
    return ActionResult(Outcome.REFUSED, Problem.REFUSED, provider_code=f"invalid_{field.lower()}")


def _absent(code: str = "") -> ActionResult:
    return ActionResult(Outcome.ABSENT, code)
