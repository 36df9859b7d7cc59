"""The rows of a sheet as orders, in the shape that `save_orders` takes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import ROUND_DOWN, Decimal
from typing import Any

from django.utils.translation import gettext as _

from checks.facts import Fulfilment
from core.errors import Invalid
from core.files.sheets import Row, header_key
from core.money import to_major
from shop.keys import is_masked
from shop.models.orders import ADDRESS_FIELDS
from shop.order_cells import (
    NOTHING,
    REFUNDS,
    TOTALS,
    Spelling,
    amount_in,
    code_in,
    currency_of,
    date_in,
    is_filled,
    unquoted,
)
from shop.order_payment import paid_for
from shop.wording import fulfilment_in

MAX_QUANTITY = 1_000_000
_OF_A_LINE = {"items", "product", "quantity", "sku", "unit_price", "line_total", "line_discount"}
_OF_A_PARCEL = {"tracking", "carrier", "tracking_url", "shipped_on"}
_MAY_DIFFER = {"order_number", *_OF_A_LINE, *_OF_A_PARCEL}
_OF_A_PART = ("amount_paid", "order_total", "outstanding", *REFUNDS)
_TEXT_CHARS = {"product": 80, "region": 80, "carrier": 80, "tracking_url": 500, "buyer_id": 120}


def rows_by_order(rows: Iterable[Row]) -> list[list[Row]]:
    """Shops export a row for each item, with the order's own cells repeated or left empty."""
    orders: dict[str | int, list[Row]] = {}
    for row in rows:
        if not _is_total(row):
            orders.setdefault(row["order_number"].upper() or row.number, []).append(row)
    return list(orders.values())


def order_of(rows: Sequence[Row], spelling: Spelling) -> dict[str, Any]:
    """What the sheet has no column for is left out, so that a known order keeps it."""
    row = _joined(rows, spelling)
    try:
        paid, currency = paid_for(row, spelling), currency_of(row, spelling)
        order = {
            "row": row.number,
            "number": code_in(row, "order_number"),
            "currency": currency,
            "total": paid.total,
            "payment": paid.payment,
            "doubted": paid.doubted,
            "refunded_total": paid.refunded_total,
            "refunded_elsewhere": amount_in(row, "refunded_elsewhere", spelling),
            **_people(row),
            **_progress(row, rows, spelling),
            **_lines(rows, spelling, currency, paid.total),
        }
        if reference := code_in(row, "payment_reference"):
            order["payment_reference"] = reference
    except Invalid as refusal:
        raise Invalid(refusal.code, row.invalid(refusal.detail).detail) from None
    return order | {n: _text(row, n, most) for n, most in _TEXT_CHARS.items() if n in row.headers}


def _is_total(row: Row) -> bool:
    labels = (row["order_number"], row["customer_email"])
    return "@" not in labels[1] and any(len(e) < 20 and header_key(e) in TOTALS for e in labels)


def _joined(rows: Sequence[Row], spelling: Spelling) -> Row:
    if len(rows) == 1:
        return rows[0]
    if parts := {row["sub_order"]: row for row in rows if row["sub_order"]}:
        return _summed(list(parts.values()), spelling)
    first = rows[0]
    cells, numeric = dict(first.cells), set(first.numeric)
    for row in rows[1:]:
        numeric |= row.numeric
        for name, value in row.cells.items():
            if cells.setdefault(name, value) != value and name not in _MAY_DIFFER:
                reason = _("Row %(row)d lists the same order with another “%(name)s”.")
                raise row.invalid(reason % {"row": first.number, "name": row.headers[name]})
    return replace(first, cells=cells, numeric=frozenset(numeric))


def _summed(parts: Sequence[Row], spelling: Spelling) -> Row:
    """Tmall's list of items gives each its own amounts and status."""
    try:
        paid = [paid_for(part, spelling) for part in parts]
        left = [each.total - (each.refunded_total or 0) for each in paid]
        first = parts[left.index(max(left))]
        currency = currency_of(first, spelling)
    except Invalid as refusal:
        raise Invalid(refusal.code, parts[0].invalid(refusal.detail).detail) from None
    sums = {"amount_paid": sum(each.total for each in paid)}
    if refunded := sum(each.refunded_total or 0 for each in paid):
        sums["refunded_total"] = refunded
    cells = {name: value for name, value in first.cells.items() if name not in _OF_A_PART}
    cells |= {name: f"{amount:f}" for name, amount in sums.items()} | {"currency": currency}
    headers = dict.fromkeys(sums, "") | first.headers
    return replace(first, cells=cells, headers=headers, numeric=first.numeric | set(sums))


def _people(row: Row) -> dict[str, Any]:
    email, names = _text(row, "customer_email", 300), (row["first_name"], row["last_name"])
    people: dict[str, Any] = {
        "customer_email": "" if is_masked(email) else email,
        "customer_name": _text(row, "customer_name", 120) or " ".join(names).strip()[:120],
        "customer_phone": _text(row, "customer_phone", 40),
    }
    address = {part: _text(row, f"address_{part}", 200) for part in ADDRESS_FIELDS}
    if any(address.values()):
        people["address"] = address | {"country": _text(row, "region", 80)}
    return people


def _progress(row: Row, rows: Sequence[Row], spelling: Spelling) -> dict[str, Any]:
    days = ("placed_on", "shipped_on", "delivered_on")
    order: dict[str, Any] = {n: date_in(row, n, spelling) for n in days if n in row.headers}
    if "tracking" in row.headers:
        numbers = (code_in(each, "tracking").replace("\n", ",") for each in rows)
        order["tracking"] = ", ".join(dict.fromkeys(filter(None, numbers)))
    if row.headers.keys() & {"status", "fulfilment_status"}:
        order["status"] = _text(row, "status", 40) or _text(row, "fulfilment_status", 40)
    known = {"delivered": bool(order.get("delivered_on")), "tracked": False}
    states = [fulfilment_in(row[name], **known) for name in ("status", "fulfilment_status")]
    if is_filled(row, "cancelled_on") and states[1] in (Fulfilment.UNFULFILLED, Fulfilment.UNKNOWN):
        order["fulfilment"] = order["status"] = Fulfilment.CANCELLED
    elif states[1] != Fulfilment.UNKNOWN and states[0] != Fulfilment.CANCELLED:
        order["fulfilment"] = states[1]
    return order


def _lines(rows: Sequence[Row], spelling: Spelling, currency: str, paid: Decimal) -> dict[str, Any]:
    headers = rows[0].headers
    title = "items" if "items" in headers else "product"
    if title not in headers or not headers.keys() & {"quantity", "unit_price", "line_total"}:
        listed = "\n".join(filter(None, (row["items"] for row in rows)))
        return {"items": listed} if "items" in headers else {}
    lines = [_line(row, title, spelling) for row in rows if is_filled(row, title)]
    # A discount on the whole order lowers what was paid for each line.
    priced = [line for line in lines if line["amount"] is not None]
    listed_sum = sum(line["amount"] for line in priced)
    most = min(paid, amount_in(rows[0], "subtotal", spelling) or paid)
    for line in priced:
        share = line["amount"] * most / listed_sum if listed_sum > most else line["amount"]
        line["amount"] = share.quantize(to_major(1, currency), ROUND_DOWN) if paid else None
    return {"lines": lines}


def _line(row: Row, title: str, spelling: Spelling) -> dict[str, Any]:
    count = row["quantity"] if is_filled(row, "quantity") else "1"
    whole, _mark, fraction = count.replace(",", ".").partition(".")
    text = _text(row, title, 280)
    if whole.isdecimal() and len(whole) < len(str(MAX_QUANTITY)) and fraction in ("", "0", "00"):
        quantity, price = int(whole), amount_in(row, "unit_price", spelling)
    else:  # Cloth by the metre is one piece.
        quantity, price, text = 1, None, f"{text} ({count[:15]})"
    amount = amount_in(row, "line_total", spelling)
    if amount is None and price is not None:
        discount = amount_in(row, "line_discount", spelling) or 0
        amount = max(price * quantity - discount, Decimal())
    return {"title": text, "sku": _text(row, "sku", 100), "quantity": quantity, "amount": amount}


def _text(row: Row, name: str, max_chars: int) -> str:
    """A description that is too long is cut, as it decides nothing."""
    text = row.cells.get(name)
    return unquoted(text)[:max_chars] if text and text.lower() not in NOTHING else ""
