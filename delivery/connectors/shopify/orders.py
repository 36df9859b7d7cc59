"""Shopify's orders as Signoff's rows. Amounts are in the currency that the customer paid in."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

from checks.facts import Fulfilment, Payment
from core.errors import Invalid
from core.money import to_minor
from delivery.connectors.order_source import Page, StoreOrder
from delivery.connectors.shopify import documents
from delivery.connectors.shopify.client import Client, Json
from integrations.models import StoreLink
from integrations.problems import Problem, Trouble
from shop.ledger import ListedRefund

ORDERS_A_PAGE = 8
MAX_PAGES_A_CUSTOMER = 7
DEAD = ("FAILURE", "ERROR")
_MARK = re.compile(r"Signoff action ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_ADDRESS = {
    "name": "name",
    "line1": "address1",
    "line2": "address2",
    "city": "city",
    "province": "province",
    "postcode": "zip",
    "country": "countryCodeV2",
    "phone": "phone",
}


class ShopifyOrders:
    def __init__(self, link: StoreLink) -> None:
        self.client = Client(link)
        self.zone = ZoneInfo("UTC")

    def test(self) -> list[str]:
        scopes = self.client.read(documents.TEST)["currentAppInstallation"]["accessScopes"]
        needed = ["write_orders" if self.client.link.actions else "read_orders", "read_all_orders"]
        granted = {each["handle"] for each in scopes}
        if "write_orders" in granted:
            granted.add("read_orders")
        if "read_orders" in granted:  # Customers' details can be withheld whatever the scopes.
            self._search("", first=1)
        return [each for each in needed if each not in granted]

    def of_customer(self, addresses: Sequence[str]) -> list[StoreOrder]:
        found = self._all(" OR ".join(f"email:{_quoted(each)}" for each in addresses))
        own = (node for node in found if (node["email"] or "").lower() in addresses)
        return [self._order(node) for node in own]

    def numbered(self, number: str) -> list[StoreOrder]:
        return [self._order(node) for node in self.nodes_numbered(number)]

    def nodes_numbered(self, number: str) -> list[Json]:
        """It is a search, which also finds what is only similar."""
        found = self._all(f"name:{_quoted(number)}", first=3)
        return [self._whole(node) for node in found if node["name"].strip().upper() == number]

    def changed(self, since: datetime, cursor: str) -> Page:
        spent = self.client.seconds_spent
        search = f"updated_at:>='{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}'"
        nodes, cursor = self._search(search, after=cursor, newest_first=False)
        orders = [self._order(node) for node in nodes]
        return Page(orders, cursor, self.client.seconds_spent - spent)

    def _all(self, search: str, first: int = ORDERS_A_PAGE) -> list[Json]:
        found, cursor = self._search(search, first=first)
        for _page in range(1, MAX_PAGES_A_CUSTOMER):
            if cursor:
                more, cursor = self._search(search, after=cursor)
                found += more
        return found

    def _search(
        self, search: str, *, first: int = ORDERS_A_PAGE, after: str = "", newest_first: bool = True
    ) -> tuple[list[Json], str]:
        data = self.client.read(
            documents.ORDERS,
            search=search,
            first=first,
            after=after or None,
            newestFirst=newest_first,
        )
        self.zone = ZoneInfo(data["shop"]["ianaTimezone"])
        return data["orders"]["nodes"], _next_cursor(data["orders"])

    def _whole(self, node: Json) -> Json:
        lines = node["lineItems"]
        while cursor := _next_cursor(lines):
            order = self.client.read(documents.MORE_LINES, id=node["id"], after=cursor)["order"]
            if order is None:  # deleted this very moment
                raise Trouble(Problem.SERVER_BUSY)
            more = order["lineItems"]
            lines.update(nodes=lines["nodes"] + more["nodes"], pageInfo=more["pageInfo"])
        return node

    def _order(self, node: Json) -> StoreOrder:
        self._whole(node)
        price, received = amount_of(node["totalPriceSet"]), amount_of(node["totalReceivedSet"])
        address, fulfilment = node["shippingAddress"] or {}, fulfilment_of(node)
        # Shopify's order page would say "cancelled" or "delivered" here too.
        plain = fulfilment in (Fulfilment.CANCELLED, Fulfilment.DELIVERED)
        row = {
            "number": node["name"],
            "customer_email": node["email"] or "",
            "customer_phone": node["phone"] or address.get("phone") or "",
            "customer_name": ((node["billingAddress"] or address).get("name") or "")[:120],
            "address": {ours: (address.get(name) or "")[:200] for ours, name in _ADDRESS.items()},
            "currency": node["presentmentCurrencyCode"],
            "total": received or price,
            "payment": _payment(node, price, received),
            "fulfilment": fulfilment,
            "status": fulfilment if plain else _word(node["displayFulfillmentStatus"]),
            "placed_on": self._day(node["processedAt"]),
            "delivered_on": None,
            "lines": [_line(each, node["taxesIncluded"]) for each in node["lineItems"]["nodes"]],
            "tracking": "",
            "shipments": [part for each in _parcels(node) for part in self._shipments(each)],
        }
        try:
            failed = [each["id"] for each in node["refunds"] if has_failed(each)]
            return StoreOrder(row, listed_refunds(node), failed)
        except Invalid as refusal:
            return StoreOrder(row, error_code=refusal.code)

    def _shipments(self, parcel: Json) -> Iterable[Json]:
        for tracking in parcel["trackingInfo"] or [{}]:
            url = tracking.get("url") or ""
            yield {
                "tracking": (tracking.get("number") or "")[:200],
                "carrier": (tracking.get("company") or "")[:80],
                "url": url if len(url) <= 500 else "",
                "shipped_on": self._day(parcel["createdAt"]),
                "expected_on": self._day(parcel["estimatedDeliveryAt"]),
                "delivered_on": self._day(parcel["deliveredAt"]),
            }

    def _day(self, moment: str | None) -> date | None:
        """In the shop's own time zone, as its export has it."""
        return datetime.fromisoformat(moment).astimezone(self.zone).date() if moment else None


def mark(action_id: UUID) -> str:
    """A refund has no metadata, so its note says whose it is."""
    return f"Signoff action {action_id}"


def action_of(refund: Json) -> UUID | None:
    found = _MARK.search(refund["note"] or "")
    return UUID(found[1]) if found else None


def amount_of(money: Json) -> Decimal:
    return Decimal(money["presentmentMoney"]["amount"])


def payouts(refund: Json) -> list[Json]:
    return [each for each in refund["transactions"]["nodes"] if each["kind"] == "REFUND"]


def has_failed(refund: Json) -> bool:
    return bool(payouts(refund)) and all(each["status"] in DEAD for each in payouts(refund))


def listed_refunds(order: Json) -> list[ListedRefund]:
    """Without those that moved no money, such as the one that restocks a cancelled order."""
    listed = []
    for refund in order["refunds"]:
        alive = [each for each in payouts(refund) if each["status"] not in DEAD]
        if amount := sum(amount_of(each["amountSet"]) for each in alive):
            minor = to_minor(amount, order["presentmentCurrencyCode"])
            paid = all(each["status"] == "SUCCESS" for each in alive)
            listed.append(ListedRefund(refund["id"], minor, paid, action_of(refund)))
    return listed


def fulfilment_of(order: Json) -> str:
    parcels = _parcels(order)
    if order["cancelledAt"]:
        return Fulfilment.CANCELLED
    if order["displayFulfillmentStatus"] == "FULFILLED":
        arrived = [each["deliveredAt"] or each["displayStatus"] == "DELIVERED" for each in parcels]
        return Fulfilment.DELIVERED if arrived and all(arrived) else Fulfilment.SHIPPED
    return Fulfilment.PARTLY_SHIPPED if parcels else Fulfilment.UNFULFILLED


def _parcels(order: Json) -> list[Json]:
    return [each for each in order["fulfillments"] if each["status"] == "SUCCESS"]


def _payment(order: Json, price: Decimal, received: Decimal) -> str:
    if price and not received:
        return Payment.UNPAID
    partly = order["displayFinancialStatus"] == "PARTIALLY_PAID"
    return Payment.PARTLY_PAID if partly else Payment.PAID


def _line(item: Json, taxes_included: bool) -> Json:
    paid = amount_of(item["originalTotalSet"])
    paid -= sum(amount_of(each["allocatedAmountSet"]) for each in item["discountAllocations"])
    if not taxes_included:
        paid += sum(amount_of(each["priceSet"]) for each in item["taxLines"])
    return {
        "title": item["name"][:300],
        "sku": (item["sku"] or "")[:100],
        "quantity": item["quantity"],
        "amount": max(paid, Decimal()),
    }


def _word(code: str) -> str:
    return code.lower().replace("_", " ")


def _next_cursor(connection: Json) -> str:
    return connection["pageInfo"]["endCursor"] if connection["pageInfo"]["hasNextPage"] else ""


def _quoted(text: str) -> str:
    """Whatever the text holds, it stays one value in Shopify's search syntax."""
    return '"{}"'.format(re.sub(r'[\\"]', r"\\\g<0>", text))
