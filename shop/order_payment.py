"""What a sheet says was paid for an order. What it leaves in doubt can't be refunded."""

import re
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from checks.facts import Fulfilment, Payment
from core.errors import Invalid
from core.files.sheets import Row
from shop.order_cells import Spelling, amount_in, is_filled
from shop.wording import fulfilment_in, payment_in, words_of

# In a column about the payment alone.
_RECEIVED = re.compile(r"captured|succe\w+|settled|completed?|received|yes|true|是|.*成功|.*退款")
_NOT_RECEIVED = re.compile(r"pending|authori[sz]ed|expired|failed|declined|due|no|false|否")
# In the order's own status. WooCommerce's "on hold" waits for a bank transfer.
_BEFORE_PAYMENT = re.compile(r"pending|on hold|failed|(checkout |auto )?draft|trash")
_ON_DELIVERY = re.compile(r"\bcod\b|on delivery|货到付款")
_ALL_REFUNDED = re.compile(r"(fully )?refunded|(已|已?全额)退款")
_SOME_REFUNDED = re.compile(r"refunded|partial refund|退款成功|已退款|部分退款")
_NO_REFUND = re.compile(r"(not|un) ?refunded")
NOTHING = Decimal()


class Paid(NamedTuple):
    """`payment` is blank where the sheet has no word on it. `doubted` orders count as 0."""

    total: Decimal
    payment: str
    refunded_total: Decimal | None
    doubted: bool = False


def paid_for(row: Row, spelling: Spelling) -> Paid:
    stated = "amount_paid" in row.headers
    column = "amount_paid" if stated else "order_total"
    amount, payment = amount_in(row, column, spelling), _payment(row, stated=stated)
    refunded = amount_in(row, "refunded_total", spelling)
    due = amount_in(row, "outstanding", spelling)
    if amount is None and payment not in (Payment.UNPAID, None):
        raise Invalid("INVALID_AMOUNT", _("“%s” is empty.") % row.headers[column])
    if payment == Payment.UNPAID and not refunded:
        return Paid(NOTHING, payment, refunded)
    if amount is None or payment in (Payment.UNPAID, None):
        # Whatever went back had been paid. Of the rest, nothing is known.
        return Paid(refunded or NOTHING, Payment.UNKNOWN, refunded, doubted=amount != refunded)
    if due and not stated:
        amount = max(amount - due, refunded or NOTHING)
        payment = Payment.PARTLY_PAID if amount else Payment.UNPAID
    elif payment == Payment.PARTLY_PAID and not stated:
        return Paid(refunded or NOTHING, payment, refunded, doubted=True)

    words = [words_of(row[name]) for name in ("status", "payment_status", "refund_status")]
    if not (refunded or is_filled(row, "refunded_elsewhere")):
        if any(map(_ALL_REFUNDED.fullmatch, words)):
            refunded = amount
        elif any(_SOME_REFUNDED.search(each) and not _NO_REFUND.search(each) for each in words):
            return Paid(NOTHING, Payment.UNKNOWN, None, doubted=True)
    if "交易关闭" in words and amount != refunded:  # Taobao has then kept none of the money.
        return Paid(refunded or NOTHING, Payment.UNKNOWN, refunded, doubted=bool(amount))
    return Paid(amount, payment or "", refunded)


def _payment(row: Row, *, stated: bool) -> str | None:
    """Blank if only the amount speaks. None if the sheet gives reason to doubt it."""
    if "payment_status" in row.headers:
        words = words_of(row["payment_status"])
        if (said := payment_in(words)) != Payment.UNKNOWN:
            return said
        if _NOT_RECEIVED.fullmatch(words):
            return Payment.UNPAID
        return Payment.PAID if _RECEIVED.fullmatch(words) else "" if stated else None
    words = words_of(row["status"])
    if (said := payment_in(words)) != Payment.UNKNOWN:
        return said
    state = fulfilment_in(words, delivered=is_filled(row, "delivered_on"), tracked=False)
    finished = state == Fulfilment.DELIVERED or words in ("completed", "complete", "已完成")
    if _ON_DELIVERY.search(words_of(row["payment_method"])) and not (finished or stated):
        return Payment.UNPAID
    if is_filled(row, "paid_on"):
        return Payment.PAID
    if state == Fulfilment.CANCELLED and "paid_on" in row.headers:
        return Payment.UNPAID
    if stated:
        return ""
    if _BEFORE_PAYMENT.fullmatch(words):
        return Payment.UNPAID
    if finished or words == "processing" or _SOME_REFUNDED.search(words):
        return Payment.PAID
    if "paid_on" in row.headers or is_filled(row, "cancelled_on"):
        return None
    return None if words and state in (Fulfilment.UNKNOWN, Fulfilment.CANCELLED) else ""
