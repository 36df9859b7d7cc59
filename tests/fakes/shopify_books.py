"""The Shopify stand-in's orders, and what its mutations and the shop's own staff do to them."""

import itertools
import time
from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal

HOME = {"name": "Ada Finn", "firstName": "Ada", "lastName": "Finn", "address1": "1 Elm St"}
HOME |= {"city": "Austin", "province": "Texas", "provinceCode": "TX", "zip": "73301"}
HOME |= {"countryCodeV2": "US", "phone": "+15125550100"}
PROVINCES = {"TX": "Texas", "OR": "Oregon"}


def now():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}Z"


def money(amount):
    return {"presentmentMoney": {"amount": str(Decimal(amount))}}


def amount(transaction):
    return Decimal(transaction["amountSet"]["presentmentMoney"]["amount"])


def connection(rows, cursor_of=lambda row: row["id"]):
    def page(info, first, after=None, reverse=False, **_other):
        assert first <= 250
        rest = [
            row
            for row in rows
            if not after or (cursor_of(row) < after if reverse else cursor_of(row) > after)
        ]
        end = cursor_of(rest[:first][-1]) if rest else None
        more = {"hasNextPage": len(rest) > first, "endCursor": end}
        return {"nodes": rest[:first], "pageInfo": more}

    return page


class Books:
    def __init__(self):
        self.all_orders = {}
        self.jobs = {}
        self.job_seconds = 0
        self.next_status = "SUCCESS"
        self.done = Counter()  # by order name and kind
        self.done_at = {}
        self.mails_to_customers = 0
        self._ids = itertools.count(10_000_000)

    def new_id(self, kind):
        return f"gid://shopify/{kind}/{next(self._ids)}"

    def sell(
        self,
        name="#1001",
        email="ada@example.com",
        lines=(("Tent", 1, "80.00"),),
        paid=None,
        **more,
    ):
        """`lines` are a title, a quantity and their price. `paid` maps gateways to amounts."""
        price = sum(Decimal(line[2]) for line in lines)
        paid = {"shopify_payments": price} if paid is None else paid
        items = [
            {"id": self.new_id("LineItem"), "name": title, "sku": title.upper(), "taxLines": []}
            | {"quantity": quantity, "refundableQuantity": quantity, "discountAllocations": []}
            | {"originalTotalSet": money(cost)}
            for title, quantity, cost in lines
        ]
        sales = [self._transaction("SALE", "SUCCESS", *each) for each in paid.items()]
        order = {
            "id": self.new_id("Order"),
            "name": name,
            "email": email,
            "processedAt": now(),
            "updatedAt": now(),
            "taxesIncluded": False,
            "presentmentCurrencyCode": "USD",
            "displayFinancialStatus": "PAID" if paid else "PENDING",
            "displayFulfillmentStatus": "UNFULFILLED",
            "totalPriceSet": money(price),
            "totalReceivedSet": money(sum(map(amount, sales))),
            "shippingAddress": dict(HOME),
            "fulfillments": [],
            "all_lines": items,
            "lineItems": connection(items),
            "transactions": sales,
            "refunds": [],
            "cancelledAt": None,
        } | more
        self.all_orders[order["id"]] = order
        return order

    def change(self, order, **fields):
        order.update(fields, updatedAt=now())

    def ship(self, order, **more):
        tracking = {"number": "1Z999", "company": "UPS", "url": "https://ups.example/1Z999"}
        parcel = {"status": "SUCCESS", "createdAt": now(), "trackingInfo": [tracking]} | more
        self.change(order, fulfillments=[parcel], displayFulfillmentStatus="FULFILLED")

    def refund_in_admin(self, order, value):
        share = {"parentId": order["transactions"][0]["id"], "amount": value, "kind": "REFUND"}
        share["gateway"] = order["transactions"][0]["gateway"]
        request = {"orderId": order["id"], "currency": order["presentmentCurrencyCode"]}
        return self.create_refund(request | {"transactions": [share]})["refund"]

    def settle(self, order, status):
        order["transactions"][-1]["status"] = status
        self.change(order)

    def paid_back(self, order):
        refunds = [each for each in order["transactions"] if each["kind"] == "REFUND"]
        return [str(amount(each)) for each in refunds if each["status"] == "SUCCESS"]

    def create_refund(self, request):
        order = self.all_orders[request["orderId"]]
        if request.get("currency") != order["presentmentCurrencyCode"]:
            return _refused("refund", "currency")
        items = {each["id"]: each for each in order["all_lines"]}
        chosen = [
            (items[e["lineItemId"]], e["quantity"]) for e in request.get("refundLineItems", [])
        ]
        if any(quantity > item["refundableQuantity"] for item, quantity in chosen):
            return _refused("refund", "refundLineItems")
        made = []
        for share in request.get("transactions", []):
            parent = next(t for t in order["transactions"] if t["id"] == share["parentId"])
            earlier = [
                each
                for each in order["transactions"]
                if each["parentTransaction"] is parent and each["status"] != "FAILURE"
            ]
            too_much = Decimal(share["amount"]) + sum(map(amount, earlier)) > amount(parent)
            if too_much or share["gateway"] != parent["gateway"]:
                return _refused("refund", "transactions")
            values = share["kind"], self.next_status, share["gateway"], share["amount"], parent
            made.append(self._transaction(*values))
        for item, quantity in chosen:
            item["refundableQuantity"] -= quantity
        order["transactions"] += made
        self._note(order, "refund", notify=request.get("notify"))
        return {"refund": self._add_refund(order, request.get("note"), made), "userErrors": []}

    def queue_cancellation(self, orderId, refundMethod, notifyCustomer, **_other):
        order = self.all_orders[orderId]
        if order["cancelledAt"] or order.get("blocked"):
            error = {"code": "INVALID", "message": "Cannot cancel this order."}
            return {"job": None, "orderCancelUserErrors": [error]}
        job = self.new_id("Job")
        self.jobs[job] = time.monotonic(), order, refundMethod.get("originalPaymentMethodsRefund")
        self._note(order, "cancel", notify=notifyCustomer)
        return {"job": {"id": job, "done": False}, "orderCancelUserErrors": []}

    def run_jobs(self):
        for job, (queued_at, order, refunds) in list(self.jobs.items()):
            if queued_at + self.job_seconds > time.monotonic():
                continue
            del self.jobs[job]
            if not order["fulfillments"]:
                if refunds:
                    self.refund_in_admin(order, amount(order["transactions"][0]))
                for item in order["all_lines"]:
                    item["refundableQuantity"] = 0
                self._add_refund(order, None, [])  # It only restocks.
                self.change(order, cancelledAt=now())
                self.done_at[order["name"], "cancel"] = time.time()

    def update_order(self, request):
        order, given = self.all_orders[request["id"]], dict(request["shippingAddress"])
        codes = {name: code for code, name in PROVINCES.items()}
        code = given.get("provinceCode") or codes.get(given.get("province"))
        if code not in PROVINCES:
            return _refused("order", "shippingAddress", "province")
        given |= {"provinceCode": code, "province": PROVINCES[code]}
        given["countryCodeV2"] = given.pop("countryCode")
        given["name"] = f"{given.get('firstName', '')} {given.get('lastName', '')}".strip()
        self.change(order, shippingAddress=given)
        self._note(order, "change_address")
        return {"order": order, "userErrors": []}

    def _add_refund(self, order, note, made):
        refund = {"id": self.new_id("Refund"), "note": note, "transactions": connection(made)}
        self.change(order, refunds=[*order["refunds"], refund])
        return refund

    def _note(self, order, kind, notify=False):
        self.done[order["name"], kind] += 1
        self.done_at[order["name"], kind] = time.time()
        self.mails_to_customers += bool(notify)

    def _transaction(self, kind, status, gateway, value, parent=None):
        fields = {"kind": kind, "status": status, "gateway": gateway, "parentTransaction": parent}
        return fields | {"id": self.new_id("OrderTransaction"), "amountSet": money(value)}


def _refused(name, *field):
    return {name: None, "userErrors": [{"field": field, "message": "No, ada@example.com."}]}
