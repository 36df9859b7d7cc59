"""The cells of a shop's sheet, and a row as a coupon. What is unclear is refused, never guessed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from babel.numbers import is_currency
from django.utils.translation import gettext as _

from core.errors import Invalid
from core.files import spellings
from core.files.sheets import Row
from core.inputs import clean_choice
from core.money import clean_currency

REFUNDS = ("refunded_total", "refunded_elsewhere")
AMOUNTS = ("amount_paid", "order_total", "outstanding", *REFUNDS, "amount")
# Money that went back is often written with a minus, and so is a balance that the shop owes.
SIGNED = (*REFUNDS, "outstanding", "line_discount")
LINE_AMOUNTS = ("subtotal", "unit_price", "line_total", "line_discount")
DATES = ("placed_on", "paid_on", "shipped_on", "delivered_on", "cancelled_on", "expires_on")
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
TOTALS = {"total", "totals", "grandtotal", "合计", "总计"}
SCALED = re.compile(r"(?<!per)cent|pence|minor|thousand|000|[分千万]", re.IGNORECASE)
NOTHING = {"", "-", "—", "n/a", "null", "none", "无", "--", "无退款申请", "没有申请退款"}
MINUS = re.compile(r"^([^\d]*?)[-−–]\s*|^\((.*)\)$")


@dataclass(frozen=True)
class Spelling:
    """How a file writes what its cells leave open."""

    currency: str = ""
    decimal: str = ""
    dates: str = ""

    def settled_by(self, rows: Sequence[Row]) -> "Spelling":
        """Checked, and completed with what the clear cells of these rows agree on."""
        money = (*AMOUNTS, *LINE_AMOUNTS)
        amounts = {row[name] for row in rows for name in money if name not in row.numeric}
        dates = {row[name] for row in rows for name in DATES}
        return Spelling(
            self.currency and clean_currency(self.currency),
            clean_choice(self.decimal, spellings.DECIMAL_MARKS, field="decimal")
            if self.decimal
            else spellings.decimal_mark_of(amounts),
            clean_choice(self.dates, spellings.DATE_ORDERS, field="dates")
            if self.dates
            else spellings.date_order_of(dates),
        )


def coupon_of(row: Row, spelling: Spelling) -> dict[str, Any]:
    amount = amount_in(row, "amount", spelling)
    return {
        "code": code_in(row, "code"),
        "percent_off": _percent(row),
        "amount": amount,
        "currency": "" if amount is None else currency_of(row, spelling),
        "expires_on": date_in(row, "expires_on", spelling),
        "active": not row["active"] or spellings.read_flag(row["active"]),
    }


def is_filled(row: Row, name: str) -> bool:
    return name in row.cells and row.cells[name].lower() not in NOTHING


def code_in(row: Row, name: str) -> str:
    if not is_filled(row, name):
        return ""
    text = unicodedata.normalize("NFKC", row[name])
    if re.fullmatch(r"\d(?:[.,]\d+)?E\+\d+", text, re.I) or (
        name in row.numeric and len(text) > 15
    ):
        detail = _("A spreadsheet has rounded “%s”. Export that column again, as text.")
        raise Invalid("ROUNDED_NUMBER", detail % text[:60])
    return unquoted(text)


def unquoted(text: str) -> str:
    """Exports keep a long number whole by writing it as ="0012" or '0012."""
    return re.sub(r"""^="(.*)"$|^['`]""", r"\1", text) if text[:1] in "='`" else text


def date_in(row: Row, name: str, spelling: Spelling) -> date | None:
    return spellings.read_date(row[name], spelling.dates) if is_filled(row, name) else None


def amount_in(row: Row, name: str, spelling: Spelling) -> Decimal | None:
    return _amount_and_unit(row, name, spelling)[0] if is_filled(row, name) else None


def _amount_and_unit(row: Row, name: str, spelling: Spelling) -> tuple[Decimal, str]:
    if _is_scaled(row.headers[name]):
        detail = _("“%s” isn't in whole units of currency. Write amounts such as 49.00.")
        raise Invalid("INVALID_AMOUNT", detail % row.headers[name])
    mark = "point" if name in row.numeric else spelling.decimal
    return _read_amount(row.cells[name], mark, name if name in SIGNED else "")


@lru_cache(maxsize=256)
def _is_scaled(header: str) -> bool:
    return bool(SCALED.search(header))


@lru_cache(maxsize=4096)
def _read_amount(text: str, mark: str, signed: str) -> tuple[Decimal, str]:
    positive = MINUS.sub(r"\1\2", text) if signed else text
    amount, unit = spellings.read_amount(positive, mark)
    return Decimal() if signed == "outstanding" and positive != text else amount, unit


def currency_of(row: Row, spelling: Spelling) -> str:
    """What the currency column, the amounts and their headers agree on, else the option."""
    amounts = [name for name in AMOUNTS if is_filled(row, name)]
    units = (row["currency"], *[_amount_and_unit(row, name, spelling)[1] for name in amounts])
    return _agreed_currency(units, tuple(map(row.headers.get, amounts, amounts)), spelling.currency)


@lru_cache(maxsize=256)
def _agreed_currency(units: tuple[str, ...], headers: tuple[str, ...], option: str) -> str:
    notes = [note for each in headers for note in re.findall(r"[(（\[](.*?)[)）\]]", each)]
    readings = [_currencies(unit) or {clean_currency(unit)} for unit in units if unit]
    readings += filter(None, map(_currencies, notes))
    possible = set.intersection(*readings) if readings else {option} - {""}
    if len(possible) == 1:
        return possible.pop()
    if option in possible:
        return option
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
    if not is_filled(row, "percent_off"):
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
