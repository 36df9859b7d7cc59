"""Orders and coupons from a shop's CSV or XLSX export. A file is loaded whole or not at all."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from babel.numbers import is_currency
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from core import spellings
from core.errors import Invalid
from core.inputs import clean_choice
from core.money import clean_currency
from core.sheets import Column, Row, header_key, read_rows
from tickets.orders import save_coupons, save_orders


def _column(name: str, aliases: str, *, required: bool = False) -> Column:
    return Column(name, aliases.split(", "), required)


_EMAIL = "email, 邮箱, email address, buyer email, billing email, 客户邮箱, 买家邮箱, 电子邮箱"
_CURRENCY = _column("currency", "currency code, 币种, 货币")
ORDER_COLUMNS = [
    Column("order_number", ["number", "订单号", "order no", "order id", "order", "订单编号"]),
    _column("customer_email", _EMAIL, required=True),
    Column(
        "amount_paid", ["total", "实付金额", "order total", "amount", "订单金额", "总金额", "金额"]
    ),
    _CURRENCY,
    _column("refunded_elsewhere", "refunded, refunded amount, 已退款金额, 退款金额"),
    _column("status", "order status, fulfillment status, 订单状态, 状态"),
    _column("items", "item, item name, lineitem name, 商品, 商品名称, 商品明细"),
    _column("product", "model, 产品, 型号"),
    _column("region", "country, shipping country, 地区, 国家"),
    _column("tracking", "tracking number, 物流单号, 快递单号, 运单号"),
    _column("payment_reference", "payment id, payment intent, transaction id, 支付单号, 交易号"),
    _column(
        "placed_on", "order date, placed, created at, date, 下单日期, 下单时间, 创建时间, 日期"
    ),
    _column("delivered_on", "delivery date, delivered at, 签收日期, 签收时间, 送达日期"),
]
COUPON_COLUMNS = [
    _column("code", "coupon code, 优惠码, coupon, discount code, 券码", required=True),
    _column("description", "说明, 描述, 名称"),
    _column("customer_email", _EMAIL),
    _column("percent_off", "percent, percentage, 折扣"),
    _column("amount", "amount off, 面额, 金额, 优惠金额"),
    _CURRENCY,
    _column("expires_on", "expires, expiry, expiry date, valid until, 有效期至, 到期日, 过期时间"),
    _column("active", "enabled, status, 是否有效, 状态"),
]
AMOUNTS = ("amount_paid", "refunded_elsewhere", "amount")
DATES = ("placed_on", "delivered_on", "expires_on")
# A sign that several currencies use settles nothing, but must not contradict the row.
SHARED_SIGNS = {
    "$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"},
    "¥": {"CNY", "JPY"},
    "元": {"CNY", "TWD", "HKD"},
}
SIGNS = {"€": "EUR", "£": "GBP", "US$": "USD", "HK$": "HKD", "NT$": "TWD", "RMB": "CNY"}
SIGNS |= {
    "人民币": "CNY",
    "美元": "USD",
    "欧元": "EUR",
    "英镑": "GBP",
    "港币": "HKD",
    "日元": "JPY",
}
SCALED = re.compile(r"cent|pence|minor|thousand|000|[分千万]", re.IGNORECASE)
NOTHING = {"", "-", "—", "n/a", "null", "none", "无"}
TOTALS = {"total", "totals", "grandtotal", "合计", "总计"}


@dataclass(frozen=True)
class Spelling:
    """How a file writes what its cells leave open."""

    currency: str = ""
    decimal: str = ""
    dates: str = ""


def import_orders(*, actor: User, data: bytes, filename: str, spelling: Spelling) -> int:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    rows = read_rows(data, filename=filename, columns=ORDER_COLUMNS)
    rows = _one_row_an_order([row for row in rows if not _is_total(row)])
    return save_orders(actor=actor, rows=_convert(rows, _order, spelling))


def import_coupons(*, actor: User, data: bytes, filename: str, spelling: Spelling) -> int:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    rows = read_rows(data, filename=filename, columns=COUPON_COLUMNS)
    rows = [row for row in rows if header_key(row["code"]) not in TOTALS]
    return save_coupons(actor=actor, rows=_convert(rows, _coupon, spelling))


def _convert(
    rows: Sequence[Row], convert: Callable[[Row, Spelling], dict[str, Any]], given: Spelling
) -> list[dict[str, Any]]:
    amounts = {row[name] for row in rows for name in AMOUNTS if name not in row.numeric}
    dates = {row[name] for row in rows for name in DATES}
    spelling = Spelling(
        given.currency and clean_currency(given.currency),
        clean_choice(given.decimal, spellings.DECIMAL_MARKS, field="decimal")
        if given.decimal
        else spellings.decimal_mark_of(amounts),
        clean_choice(given.dates, spellings.DATE_ORDERS, field="dates")
        if given.dates
        else spellings.date_order_of(dates),
    )
    converted = []
    for row in rows:
        try:
            values = {**row.cells, "row": row.number, **convert(row, spelling)}
        except Invalid as refusal:
            raise Invalid(refusal.code, row.invalid(refusal.detail).detail) from None
        # What the sheet has no column for is left out, so that a known row keeps it.
        absent = {column.name for column in (*ORDER_COLUMNS, *COUPON_COLUMNS)} - set(row.headers)
        absent -= {"currency"} if values["currency"] else set()
        converted.append({name: value for name, value in values.items() if name not in absent})
    return converted


def _is_total(row: Row) -> bool:
    labels = map(header_key, (row["order_number"], row["customer_email"]))
    return "@" not in row["customer_email"] and not TOTALS.isdisjoint(labels)


def _one_row_an_order(rows: list[Row]) -> list[Row]:
    """Shops export a row for each item, with the order's own cells repeated or left empty."""
    orders: dict[str | int, Row] = {}
    items: dict[str | int, list[str]] = {}
    for row in rows:
        key = row["order_number"].upper() or row.number
        first = orders.setdefault(key, row)
        items.setdefault(key, []).append(row["items"])
        for name, value in row.cells.items():
            if value and value != first[name] and name not in ("order_number", "items", "product"):
                reason = _("Row %(row)d lists the same order with another “%(name)s”.")
                raise row.invalid(reason % {"row": first.number, "name": row.headers[name]})
    for key, row in orders.items():
        row.cells["items"] = "\n".join(filter(None, items[key]))
    return list(orders.values())


def _order(row: Row, spelling: Spelling) -> dict[str, Any]:
    total = _amount(row, "amount_paid", spelling)
    if total is None:
        raise Invalid("INVALID_AMOUNT", _("“%s” is empty.") % row.headers["amount_paid"])
    return {
        "number": _code(row, "order_number"),
        "tracking": _code(row, "tracking"),
        "payment_reference": _code(row, "payment_reference"),
        "total": total,
        "refunded_elsewhere": _amount(row, "refunded_elsewhere", spelling),
        "currency": _currency(row, spelling),
        "placed_on": _date(row, "placed_on", spelling),
        "delivered_on": _date(row, "delivered_on", spelling),
    }


def _coupon(row: Row, spelling: Spelling) -> dict[str, Any]:
    amount = _amount(row, "amount", spelling)
    return {
        "code": _code(row, "code"),
        "percent_off": _percent(row),
        "amount": amount,
        "currency": "" if amount is None else _currency(row, spelling),
        "expires_on": _date(row, "expires_on", spelling),
        "active": not row["active"] or spellings.read_flag(row["active"]),
    }


def _filled(row: Row, name: str) -> bool:
    return row[name].lower() not in NOTHING


def _code(row: Row, name: str) -> str:
    text = unicodedata.normalize("NFKC", row[name])
    if re.fullmatch(r"\d(?:[.,]\d+)?E\+\d+", text, re.I) or (
        name in row.numeric and len(text) > 15
    ):
        detail = _("A spreadsheet has rounded “%s”. Export that column again, as text.")
        raise Invalid("ROUNDED_NUMBER", detail % text[:60])
    # Exports keep a long number whole by writing it as ="0012" or '0012.
    return re.sub(r"""^="(.*)"$|^['`]""", r"\1", text)


def _date(row: Row, name: str, spelling: Spelling) -> date | None:
    return spellings.read_date(row[name], spelling.dates) if _filled(row, name) else None


def _amount_and_unit(row: Row, name: str, spelling: Spelling) -> tuple[Decimal, str]:
    return spellings.read_amount(row[name], "point" if name in row.numeric else spelling.decimal)


def _amount(row: Row, name: str, spelling: Spelling) -> Decimal | None:
    if not _filled(row, name):
        return None
    if SCALED.search(row.headers[name]):
        detail = _("“%s” isn't in whole units of currency. Write amounts such as 49.00.")
        raise Invalid("INVALID_AMOUNT", detail % row.headers[name])
    return _amount_and_unit(row, name, spelling)[0]


def _currency(row: Row, spelling: Spelling) -> str:
    """What the currency column, the amounts and their headers agree on, else the option."""
    amounts = [name for name in AMOUNTS if _filled(row, name)]
    units = [row["currency"], *(_amount_and_unit(row, name, spelling)[1] for name in amounts)]
    notes = [n for name in amounts for n in re.findall(r"[(（\[](.*?)[)）\]]", row.headers[name])]
    readings = [_currencies(unit) or {clean_currency(unit)} for unit in units if unit]
    readings += filter(None, map(_currencies, notes))
    possible = set.intersection(*readings) if readings else {spelling.currency} - {""}
    if len(possible) == 1:
        return possible.pop()
    if spelling.currency in possible:
        return spelling.currency
    detail = _(
        "The currency is missing, unclear or stated in two ways. "
        "Add a currency column, or set the option currency, with a code such as USD or CNY."
    )
    raise Invalid("UNKNOWN_CURRENCY", detail)


def _currencies(written: str) -> set[str]:
    sign = unicodedata.normalize("NFKC", written).strip().upper()
    code = SIGNS.get(sign, sign.strip("$¥€£ "))
    return {code} if is_currency(code) else SHARED_SIGNS.get(sign, set())


def _percent(row: Row) -> int | None:
    if not _filled(row, "percent_off"):
        return None
    number, unit = spellings.read_amount(row["percent_off"])
    if unit == "折":  # 8.5折 and 85折 both mean paying 85%.
        number = 100 - (number * 10 if number < 10 else number)
    elif "percent_off" in row.numeric and number <= 1:  # A workbook stores 15% as 0.15.
        number *= 100
    # A bare 1 may be 1% or 100%, and a bare 折扣 of 8 may be 8% or 8折.
    unclear = not unit and (row["percent_off"] == "1" or "折" in row.headers["percent_off"])
    if unclear or unit not in ("", "%", "折") or number != int(number):
        detail = _("“%s” is not clearly a whole percentage. Write it as text, such as 15%%.")
        raise Invalid("INVALID_PERCENT", detail % row["percent_off"])
    return int(number)
