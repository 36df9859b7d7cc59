"""One order or coupon as a program or a sheet gives it, checked and not yet stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from checks.facts import Fulfilment, Payment
from core.errors import Invalid
from core.inputs import clean_choice, clean_email, clean_line, clean_text
from core.money import clean_currency, to_minor
from shop import wording
from shop.customers import Reach
from shop.models import Coupon, Order, OrderLine, Shipment, Store
from shop.models.orders import ADDRESS_FIELDS

MAX_ITEMS_CHARS = 2000
Row = Mapping[str, Any]
Read = TypeVar("Read")
_TEXTS = {"status": 40, "product": 80, "region": 80, "tracking": 200, "payment_reference": 200}


@dataclass(frozen=True)
class OrderRow:
    """`values` has only the fields that were given, and None for a part means the same."""

    store: str
    number: str
    reach: Reach
    customer_name: str
    values: dict[str, Any]
    lines: list[OrderLine] | None
    shipments: list[Shipment] | None
    refunded_elsewhere: int | None
    refunded_total: int | None

    def apply_to(self, order: Order) -> None:
        """Set the given fields, and the states that follow from the shop's words."""
        for name, value in self.values.items():
            setattr(order, name, value)
        if "payment" not in self.values and "status" in self.values:
            order.payment = wording.payment_in(order.status)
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
    email = clean_email(str(row.get("customer_email") or ""))
    values: dict[str, Any] = {"currency": currency, "total": total, "customer_email": email}
    values |= {name: _line(row, name, limit) for name, limit in _TEXTS.items() if name in row}
    values |= {name: row[name] for name in ("placed_on", "delivered_on") if name in row}
    for name, states in (("payment", Payment.values), ("fulfilment", Fulfilment.values)):
        if row.get(name):
            values[name] = clean_choice(row[name], states, field=name)
    if "address" in row:
        parts = {name: _line(row["address"] or {}, name, 200) for name in ADDRESS_FIELDS}
        values["address"] = {name: part for name, part in parts.items() if part}
    return OrderRow(
        store=_line(row, "store", 50) or Store.DEFAULT,
        number=_line(row, "number", 60, required=True).upper()[:64],
        reach=Reach.email(email),
        customer_name=_line(row, "customer_name", 120),
        lines=_lines(row, values),
        shipments=_shipments(row, values),
        values=values,
        refunded_elsewhere=_refunded(row, "refunded_elsewhere", total, currency),
        refunded_total=_refunded(row, "refunded_total", total, currency),
    )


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
    if not row.get("shipments") and "tracking" in row:
        one = Shipment(tracking=values["tracking"], delivered_on=row.get("delivered_on"))
        return [one] if one.tracking else []
    if "shipments" not in row:
        return None
    shipments = [
        Shipment(
            tracking=_line(each, "tracking", 200),
            carrier=_line(each, "carrier", 80),
            url=url if (url := _line(each, "url", 500)).startswith(("https://", "http://")) else "",
            **{name: each.get(name) for name in ("shipped_on", "expected_on", "delivered_on")},
        )
        for each in row["shipments"]
    ]
    numbers = ", ".join(each.tracking for each in shipments if each.tracking)
    values["tracking"] = values.get("tracking") or numbers[: _TEXTS["tracking"]]
    days = [each.delivered_on for each in shipments if each.delivered_on]
    if days and len(days) == len(shipments):
        values["delivered_on"] = values.get("delivered_on") or max(days)
    return shipments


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
    return clean_line(str(row.get(name) or ""), field=name, limit=limit, required=required)
