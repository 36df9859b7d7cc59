"""Asking a shop's own system for orders, through the signed webhook."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from rest_framework import serializers

from core.errors import Invalid
from core.ids import new_id
from core.money import to_minor
from core.rest import Money
from delivery.connectors.order_source import Page, StoreOrder
from delivery.connectors.webhooks import Endpoint
from integrations.models import StoreLink
from integrations.problems import Problem, Trouble
from shop.ledger import ListedRefund
from shop.serializers import OrderSerializer

MAX_ANSWER_BYTES = 4 * 2**20
MAX_ORDERS_AN_ANSWER = 500
MAX_CURSOR_CHARS = 2000


class _Refund(serializers.Serializer[Any]):
    reference = serializers.CharField(max_length=120)
    amount = Money()
    status = serializers.ChoiceField(["succeeded", "pending", "failed"], default="succeeded")
    action_id = serializers.UUIDField(allow_null=True, default=None)


class OwnOrders:
    def __init__(self, link: StoreLink) -> None:
        self.link = link

    def test(self) -> list[str]:
        self.of_customer([])
        return []

    def of_customer(self, addresses: Sequence[str]) -> list[StoreOrder]:
        return _orders_in(self._ask("orders.lookup", emails=list(addresses), numbers=[]))

    def numbered(self, number: str) -> list[StoreOrder]:
        found = _orders_in(self._ask("orders.lookup", emails=[], numbers=[number]))
        return [each for each in found if each.number == number]

    def changed(self, since: datetime, cursor: str) -> Page:
        body = self._ask("orders.changed", since=since, cursor=cursor or None)
        following = str(body.get("cursor") or "")
        if len(following) > MAX_CURSOR_CHARS or not following.isprintable():
            raise Trouble(Problem.UNREADABLE_ANSWER)
        if following and following == cursor:  # It would never end.
            raise Trouble(Problem.UNREADABLE_ANSWER)
        return Page(_orders_in(body), following)

    def _ask(self, kind: str, **data: Any) -> dict[str, Any]:
        endpoint = Endpoint(self.link.url, self.link.reveal("secret"), MAX_ANSWER_BYTES)
        answer = endpoint.post(str(new_id()), kind, data)
        if not answer.ok:
            raise Trouble(Problem(answer.problem or Problem.REFUSED))
        return answer.body


def _orders_in(body: dict[str, Any]) -> list[StoreOrder]:
    """A receiver that only acknowledges the question has not answered it."""
    given = body.get("orders")
    if not isinstance(given, list) or len(given) > MAX_ORDERS_AN_ANSWER:
        raise Trouble(Problem.UNREADABLE_ANSWER)
    if not all(isinstance(each, dict) and each.get("number") for each in given):
        raise Trouble(Problem.UNREADABLE_ANSWER)
    return [_order(each) for each in given]


def _order(given: dict[str, Any]) -> StoreOrder:
    order, refunds = (
        OrderSerializer(data=given),
        _Refund(data=given.get("refunds") or [], many=True),
    )
    if not (order.is_valid() and refunds.is_valid()):
        field = next(iter(order.errors), "refunds")
        return StoreOrder({"number": given["number"]}, error_code=f"INVALID_{field.upper()}")
    row = dict(order.validated_data)
    if given.get("refunds") is None:
        return StoreOrder(row)
    listed, failed = {}, []
    for each in refunds.validated_data:
        try:
            amount = to_minor(each["amount"], row["currency"].upper())
        except Invalid as refusal:
            return StoreOrder(row, error_code=refusal.code)
        reference, paid = each["reference"], each["status"] == "succeeded"
        if reference in listed:  # The ledger could not tell the two apart.
            return StoreOrder(row, error_code="INVALID_REFUNDS")
        if each["status"] == "failed":
            failed.append(reference)
        else:
            listed[reference] = ListedRefund(reference, amount, paid, each["action_id"])
    return StoreOrder(row, list(listed.values()), failed)
