"""One order or coupon as a program or a sheet gives it, checked and not yet stored."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from checks.facts import Fulfilment, Payment
from core.errors import Invalid
from core.inputs import clean_choice, clean_email, clean_line, clean_text
from core.money import clean_currency, format_money, to_minor
from core.text.folding import fold
from shop import keys, wording
from shop.customers import Reach
from shop.models import Contact, Coupon, Order, OrderLine, Shipment, Store
from shop.models.orders import ADDRESS_FIELDS

MAX_ITEMS_CHARS = 2000
Row = Mapping[str, Any]
Read = TypeVar("Read")
_TEXTS = {"status": 40, "product": 80, "region": 80, "tracking": 200, "payment_reference": 200}
# What a till or a cautious buyer writes for a name, and many people share.
_NO_NAME = re.compile(
    r"guest|customer|walk.?in|anonymous|unknown|顾客|客户|散客|匿名|先生|女士|小姐"
)

_REFUNDED = ("refunded_elsewhere", "refunded_total")


@dataclass(frozen=True)
class OrderRow:
    """`values` has only the fields that were given, and None for a part means the same."""

    store: str
    number: str
    reach: Reach | None  # None if nothing in the row tells its buyer from other people
    customer_name: str
    values: dict[str, Any]
    lines: list[OrderLine] | None
    shipments: list[Shipment] | None
    refunded_elsewhere: int | None
    refunded_total: int | None

    def summary(self) -> dict[str, str]:
        """What a person checks in a preview."""
        order = Order()
        self.apply_to(order)
        refunded = max(self.refunded_total or 0, self.refunded_elsewhere or 0)
        return {
            "number": self.number,
            "customer": order.customer_email or order.buyer_id or order.customer_phone,
            "placed_on": order.placed_on.isoformat() if order.placed_on else "",
            "paid": format_money(order.total, order.currency),
            "refunded": format_money(refunded, order.currency),
            "payment": order.get_payment_display(),
            "fulfilment": order.get_fulfilment_display(),
            "items": order.items,
        }

    def apply_to(self, order: Order) -> None:
        """Set the given fields, and the states that follow from the shop's words."""
        for name, value in self.values.items():
            setattr(order, name, value)
        if "payment" not in self.values and "status" in self.values:
            order.payment = wording.payment_in(order.status)
        if order.fulfilment == Fulfilment.SHIPPED and order.delivered_on:
            order.fulfilment = Fulfilment.DELIVERED
        if "fulfilment" not in self.values and self.values.keys() & {
            "status",
            "tracking",
            "delivered_on",
        }:
            order.fulfilment = wording.fulfilment_in(
                order.status, delivered=bool(order.delivered_on), tracked=bool(order.tracking)
            )


def read_each(
    rows: Iterable[Row], read: Callable[[Row], Read], *, key: str, scope: str = ""
) -> Iterator[tuple[Read, Row]]:
    """An error names its row. No two may have the same `key` within the same `scope`."""
    seen = set()
    for index, row in enumerate(rows, 1):
        try:
            one = read(row)
            if (name := (getattr(one, key), getattr(one, scope, ""))) in seen:
                raise Invalid("DUPLICATE_ROW", _("%s is listed twice.") % name[0], field=key)
        except Invalid as refusal:
            detail = _("Row %(row)s: %(problem)s")
            values = {"row": row.get("row", index), "problem": refusal.detail}
            raise Invalid(refusal.code, detail % values, field=refusal.field) from None
        seen.add(name)
        yield one, row


def read_order(row: Row) -> OrderRow:
    """Amounts are decimals such as "49.00", and dates are dates."""
    currency = clean_currency(str(row.get("currency") or ""))
    total = to_minor("" if row.get("total") is None else row["total"], currency, field="total")
    store, customer_name = (
        _line(row, "store", 50) or Store.DEFAULT,
        _line(row, "customer_name", 120),
    )
    buyer = _buyer(row)
    values: dict[str, Any] = {"currency": currency, "total": total, **buyer}
    values |= {name: _line(row, name, limit) for name, limit in _TEXTS.items() if name in row}
    values |= {name: row[name] for name in ("placed_on", "delivered_on") if name in row}
    for name, states in (("payment", Payment.values), ("fulfilment", Fulfilment.values)):
        if row.get(name):
            values[name] = clean_choice(row[name], states, field=name)
    if "address" in row:
        parts = {name: _line(row["address"] or {}, name, 200) for name in ADDRESS_FIELDS}
        values["address"] = {name: part for name, part in parts.items() if part}
    refunded = {name: _refunded(row, name, total, currency) for name in _REFUNDED}
    if not any(refunded.values()) and wording.is_refunded(values.get("status", "")):
        refunded["refunded_total"] = total
    return OrderRow(
        store=store,
        number=_line(row, "number", 60, required=True).upper()[:64],
        reach=_reach(buyer, store, customer_name),
        customer_name=customer_name,
        lines=_lines(row, values),
        shipments=_shipments(row, values),
        values=values,
        **refunded,
    )


def _buyer(row: Row) -> dict[str, str]:
    """A blank or masked value is left out, so that a known order keeps the real one."""
    email = _line(row, "customer_email", 254)
    given = {
        "customer_email": email and clean_email(email),
        "customer_phone": _line(row, "customer_phone", 200)[:40],
        "buyer_id": _line(row, "buyer_id", 120),
    }
    return {name: value for name, value in given.items() if value and not keys.is_masked(value)}


def _reach(buyer: Mapping[str, str], store: str, name: str) -> Reach | None:
    if email := buyer.get("customer_email"):
        return Reach.email(email)
    if (buyer_id := buyer.get("buyer_id", "0")) != "0":  # WooCommerce's guests are all 0.
        return Reach(Contact.Kind.BUYER, f"{store}:{buyer_id}")
    # A household, an office or a till shares its phone, so it counts only with the same name.
    digits, name = keys.phone_digits(buyer.get("customer_phone", "")), fold(name)
    if digits and name and not keys.is_masked(name) and not _NO_NAME.search(name):
        return Reach(Contact.Kind.PHONE, f"{digits}:{name}")
    return None


def _refunded(row: Row, name: str, total: int, currency: str) -> int | None:
    if row.get(name) in (None, ""):
        return None
    if (amount := to_minor(row[name], currency, field=name)) > total:
        raise Invalid("INVALID_AMOUNT", _("More was refunded than was paid."), field=name)
    return amount


def _lines(row: Row, values: dict[str, Any]) -> list[OrderLine] | None:
    """From `lines`, or else from the text of `items`, which `values` gets either way."""
    if "items" in row:
        items = str(row["items"] or "")
        values["items"] = clean_text(items, field="items", limit=MAX_ITEMS_CHARS, required=False)
    if not row.get("lines") and "items" in row:
        return [OrderLine(title=t, quantity=n) for t, n in wording.lines_in(values["items"])]
    if "lines" not in row:
        return None
    lines = [
        OrderLine(
            title=_line(each, "title", 300, required=True),
            sku=_line(each, "sku", 100),
            quantity=each.get("quantity", 1),
            amount=None
            if each.get("amount") is None
            else to_minor(each["amount"], values["currency"]),
        )
        for each in row["lines"]
    ]
    listed = "\n".join(f"{each.quantity} × {each.title}" for each in lines)
    values["items"] = values.get("items") or listed[:MAX_ITEMS_CHARS]
    return lines


def _shipments(row: Row, values: dict[str, Any]) -> list[Shipment] | None:
    """From `shipments`, or else from `tracking`, which `values` gets either way."""
    if not row.get("shipments") and ("tracking" in row or row.get("shipped_on")):
        about = {name: row.get(name) for name in ("shipped_on", "delivered_on")}
        about |= {"carrier": _line(row, "carrier", 80), "url": _url(row, "tracking_url")}
        numbers = wording.tracking_numbers_in(values.get("tracking", ""))
        return [
            Shipment(tracking=number, **about)
            for number in numbers or ([""] if about["shipped_on"] else [])
        ]
    if "shipments" not in row:
        return None
    shipments = [
        Shipment(
            tracking=_line(each, "tracking", 200),
            carrier=_line(each, "carrier", 80),
            url=_url(each, "url"),
            **{name: each.get(name) for name in ("shipped_on", "expected_on", "delivered_on")},
        )
        for each in row["shipments"]
    ]
    listed = ", ".join(each.tracking for each in shipments if each.tracking)
    values["tracking"] = values.get("tracking") or listed[: _TEXTS["tracking"]]
    days = [each.delivered_on for each in shipments if each.delivered_on]
    if days and len(days) == len(shipments):
        values["delivered_on"] = values.get("delivered_on") or max(days)
    return shipments


def _url(row: Row, name: str) -> str:
    return url if (url := _line(row, name, 500)).startswith(("https://", "http://")) else ""


def read_coupon(row: Row) -> Coupon:
    percent, amount = row.get("percent_off"), row.get("amount")
    if percent is not None and not 1 <= percent <= 100:
        raise Invalid("INVALID_PERCENT", _("percent_off is 1 to 100."), field="percent_off")
    currency = "" if amount is None else clean_currency(str(row.get("currency") or ""))
    return Coupon(
        code=_line(row, "code", 60, required=True).upper()[:64],
        description=_line(row, "description", 300),
        customer_email=clean_email(row["customer_email"]) if row.get("customer_email") else "",
        percent_off=percent,
        amount=None if amount is None else to_minor(amount, currency),
        currency=currency,
        expires_on=row.get("expires_on"),
        active=row.get("active") is not False,
    )


def _line(row: Row, name: str, limit: int, *, required: bool = False) -> str:
    text = " ".join(str(row.get(name) or "").split())
    # Nearly every cell of a large file is fine, and skips the full check.
    if (text or not required) and len(text) <= limit and text.isprintable():
        return text
    return clean_line(text, field=name, limit=limit, required=required)
