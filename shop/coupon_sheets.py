"""Coupons from a CSV or XLSX file, which is loaded whole or not at all."""

from typing import Any

from accounts.access import Perm, require_anywhere
from accounts.models import User
from core.errors import Invalid
from core.files.sheets import Column, Row, header_key, read_rows
from shop.coupons import save_coupons
from shop.order_cells import TOTALS, Spelling, coupon_of


def _column(name: str, aliases: str, *, required: bool = False) -> Column:
    return Column(name, aliases.split(", "), required)


COLUMNS = [
    _column("code", "coupon code, 优惠码, coupon, discount code, 券码", required=True),
    _column("description", "说明, 描述, 名称"),
    _column(
        "customer_email",
        "email, 邮箱, email address, buyer email, billing email, 客户邮箱, 买家邮箱, 电子邮箱",
    ),
    _column("percent_off", "percent, percentage, 折扣"),
    _column("amount", "amount off, 面额, 金额, 优惠金额"),
    _column("currency", "currency code, 币种, 货币"),
    _column("expires_on", "expires, expiry, expiry date, valid until, 有效期至, 到期日, 过期时间"),
    _column("active", "enabled, status, 是否有效, 状态"),
]


def import_coupons(*, actor: User, data: bytes, filename: str, spelling: Spelling) -> int:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    rows = read_rows(data, filename=filename, columns=COLUMNS)
    rows = [row for row in rows if header_key(row["code"]) not in TOTALS]
    spelling = spelling.settled_by(rows)
    return save_coupons(actor=actor, rows=[_coupon(row, spelling) for row in rows])


def _coupon(row: Row, spelling: Spelling) -> dict[str, Any]:
    try:
        values = {name: row[name] for name in row.headers} | coupon_of(row, spelling)
    except Invalid as refusal:
        raise Invalid(refusal.code, row.invalid(refusal.detail).detail) from None
    # What the sheet has no column for is left out, so that a known coupon keeps it.
    given = {*row.headers, *(["currency"] if values["currency"] else [])}
    return {"row": row.number} | {name: value for name, value in values.items() if name in given}
