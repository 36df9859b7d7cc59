"""Orders and coupons from a shop's CSV or XLSX export. A file is loaded whole or not at all."""

from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from core.errors import Invalid
from core.files import spellings
from core.files.sheets import Column, Row, header_key, read_rows
from core.inputs import clean_choice
from core.money import clean_currency
from shop.coupons import save_coupons
from shop.order_cells import AMOUNTS, DATES, Spelling, coupon_of, order_of
from shop.orders import save_orders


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
    _column("refunded_total", "refunded, refunded amount, 已退款金额, 退款金额"),
    Column("refunded_elsewhere", [], required=False),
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
TOTALS = {"total", "totals", "grandtotal", "合计", "总计"}


def import_orders(*, actor: User, data: bytes, filename: str, spelling: Spelling) -> int:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    rows = read_rows(data, filename=filename, columns=ORDER_COLUMNS)
    rows = _one_row_an_order([row for row in rows if not _is_total(row)])
    return save_orders(actor=actor, rows=_convert(rows, order_of, spelling))


def import_coupons(*, actor: User, data: bytes, filename: str, spelling: Spelling) -> int:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    rows = read_rows(data, filename=filename, columns=COUPON_COLUMNS)
    rows = [row for row in rows if header_key(row["code"]) not in TOTALS]
    return save_coupons(actor=actor, rows=_convert(rows, coupon_of, spelling))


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
