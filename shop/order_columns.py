"""What each column of a shop's export holds, told from its header."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext_lazy as _

from core.errors import Invalid
from core.files.sheets import Column, cell_text, header_key

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Field(NamedTuple):
    """`headers` are patterns, the best first, for a header without its spaces and punctuation."""

    label: "StrOrPromise"
    headers: str


MAX_COLUMNS = 500
_SUM = "(amount|amt|total|value|sum)"
_DAY = "(at|on|date|time)"
_TO = "(shipping|shipto|delivery|recipient)"
_YUAN = "(总?金额|总额|款|额)"
FIELDS = {
    "order_number": Field(
        _("Order number"),
        "number 主?订单号 orderno(r|umber)? orderid order 主?订单编号"
        " order(name|ref|reference|num)",
    ),
    "sub_order": Field(_("Number of a part, with its own amounts"), "子订单编?号"),
    "customer_email": Field(
        _("Customer's mail address"),
        "email 邮箱 (buyer|billing|contact|customer(user)?)?e?mail(address)?(billing)?"
        " (客户|买家|电子|联系)(邮箱|邮件)(地址)?",
    ),
    "customer_name": Field(
        _("Customer's name"),
        "(billing|buyer|customer)(full)?name fullname(billing)? (客户|买家)姓名",
    ),
    "first_name": Field(_("First name"), "(billing)?firstname(billing)?"),
    "last_name": Field(_("Last name"), "(billing)?lastname(billing)?"),
    "customer_phone": Field(
        _("Customer's phone"),
        "(customer|buyer)?(phone|mobile|telephone)(number)? billingphone phonebilling"
        " (客户|买家)?(手机|电话)号?码?",
    ),
    "buyer_id": Field(
        _("Buyer id"), "(customer|buyer)(user)?id buyerusername 买家(会员名|昵称|旺旺|id) 会员名"
    ),
    "amount_paid": Field(
        _("Amount paid"),
        f"(order)?(total|amount)(paid|received|captured|charged) (actual(ly)?)?paid{_SUM}"
        f" (买家|用户|客户|订单)?(实付|实际支付|实际付款){_YUAN}?"
        f" (买家|订单)?(已付|已支付|支付|付款)总?金额 (商家|订单)?(实收|实际收款){_YUAN}?",
    ),
    "order_total": Field(
        _("Order total, paid unless a status says otherwise"),
        "grandtotal total (order)?total(amount|price|incl?tax) (order)?amount"
        " 订单总?金额 总金额 金额 (订单)?总[价额] 应付总?金额",
    ),
    "outstanding": Field(
        _("Still to pay"),
        "(total)?outstanding(balance|amount)? (balance|amount|total)due [未待]付款?金额",
    ),
    "refunded_total": Field(
        _("Refunded, with Signoff's refunds"),
        f"(order)?(total|amount)?(already)?refund(ed|s)?{_SUM}?(amount|todate|sofar)?"
        f" (订单|买家|累计|成功|实际|售后)?已?(退款|退回|退还)(成功)?(总?金额|总额|额)"
        f" [已实]退{_YUAN}",
    ),
    "refunded_elsewhere": Field(_("Refunded, without Signoff's refunds"), "refundedelsewhere"),
    "subtotal": Field(_("Subtotal of the items"), "(order)?subtotal(amount)?"),
    "currency": Field(_("Currency"), "(order)?currency(code)? 币种 货币"),
    "status": Field(_("Order status"), "orderstatus (订单|交易)状态 状态"),
    "payment_status": Field(
        _("Payment status"), "(financial|payment|paid)(status|state) ispaid (付款|支付)状态"
    ),
    "fulfilment_status": Field(
        _("Shipping status"), "(fulfill?ment|shipping|delivery)status (发货|物流)状态"
    ),
    "refund_status": Field(_("Refund status"), "refundstatus 退款状态"),
    "payment_method": Field(_("Payment method"), "paymentmethod(title)? (支付|付款)方式"),
    "payment_reference": Field(
        _("Payment reference"), "paymentid paymentintent transactionid 支付单号 (支付宝)?交易号"
    ),
    "placed_on": Field(
        _("Day of the order"),
        f"orderdate placed{_DAY}? created{_DAY} datecreated date"
        " 下单(日期|时间) (订单)?创建时间 日期",
    ),
    "paid_on": Field(_("Day of payment"), f"(paid|payment){_DAY} datepaid (订单)?(付款|支付)时间"),
    "shipped_on": Field(
        _("Day of shipping"), f"(fulfilled|shipped|ship){_DAY} dateshipped 发货(时间|日期)"
    ),
    "delivered_on": Field(
        _("Day of delivery"),
        f"deliverydate delivered{_DAY} 签收(日期|时间) 送达(日期|时间) 确认收货时间",
    ),
    "cancelled_on": Field(_("Day of cancelling"), f"cancell?ed{_DAY} 取消时间"),
    "items": Field(
        _("Item"),
        "item (line)?item(name|title) product(name|title) 商品 (商品|宝贝)(名称|标题|明细)",
    ),
    "quantity": Field(
        _("Quantity"), "((line)?item|product)?(quantity|qty) (购买|商品|宝贝)?总?数量"
    ),
    "sku": Field(_("SKU"), "((line)?item|product)?sku 商家编码"),
    "unit_price": Field(_("Price of one"), "(lineitem|item|unit)(price|cost) (商品)?单价 商品价格"),
    "line_total": Field(_("Price of the line"), "(order)?line(item)?total itemtotal"),
    "line_discount": Field(_("Discount on the line"), "lineitemdiscount"),
    "product": Field(_("Product"), "model 产品 型号"),
    "region": Field(_("Region"), f"country {_TO}country(code)? country(code)?shipping 地区 国家"),
    "tracking": Field(_("Tracking number"), "tracking(numbers?|no|code) (物流|快递)单号 运单号"),
    "carrier": Field(
        _("Carrier"), "(shipping)?carrier tracking(company|provider) courier (物流|快递)公司"
    ),
    "tracking_url": Field(_("Tracking link"), "tracking(url|link)"),
    "address_name": Field(_("Recipient"), f"{_TO}(full)?name fullnameshipping 收[货件]人(姓名)?"),
    "address_line1": Field(
        _("Street"),
        f"{_TO}address(line)?1 address(1|12)?shipping {_TO}(street|address) 收[货件]地址",
    ),
    "address_line2": Field(_("Street, second line"), f"{_TO}address(line)?2 address2shipping"),
    "address_city": Field(_("City"), f"{_TO}city cityshipping"),
    "address_province": Field(
        _("State or province"), f"{_TO}(province|state) state(code|name)?shipping"
    ),
    "address_postcode": Field(
        _("Postcode"), f"{_TO}(zip|postcode|postalcode) (postcode|zip)shipping"
    ),
    "address_phone": Field(
        _("Recipient's phone"),
        f"{_TO}phone phoneshipping 联系手机 收[货件]人(手机|电话)号?码? 联系电话",
    ),
}
NUMBER = Column("order_number", ["number", "订单号", "order no"])
PAID = Column("amount_paid", ["total", "实付金额", "order total"])

_PATTERNS = {
    name: [re.compile(each) for each in (header_key(name), *field.headers.split())]
    for name, field in FIELDS.items()
}
_SHOPIFY = {"financialstatus", "lineitemname"}
_TAOBAO = re.compile("宝贝|买家会员名|买家实际支付金额|买家实付金额|买家应付货款|支付宝")
# A note in brackets that makes it another column: "Total (- Refund)", "Name (Shipping)".
_TELLING_NOTE = re.compile(r"[(\[][^)\]]*(refund|shipping|退)")
REFUND_WORDS = re.compile(r"refund|return|reimburs|charge.?back|money.?back|credit|退|赔")
PAID_WORDS = re.compile(r"paid|payment|received|captured|collected|charged|实付|实收|支付|付款")
MONEY_WORDS = re.compile(
    r"amount|total|price|cost|fee|tax|dut(y|ies)|discount|balance|shipping$|[金总]额|款$|费|价"
)
# Not money, however much their cells look like it.
OTHER_WORDS = re.compile(
    r"(\b|_)(ids?|no|at|on|count)\b|#|reference|number|qty|quantity|(?<!to )date|time|status"
    r"|method|terms|weight|phone|zip|code|reason"
    r"|号|数量|时间|日期|状态|积分|方式|原因|详情|重量"
)
# Parts of a refund, or what is left after one, where the whole is in another column.
PART_WORDS = re.compile(r"item|line|tax|shipping|net|[-−] ?refund|refundable|邮费|运费")


def plain(header: str) -> str:
    return unicodedata.normalize("NFKC", header[:200]).casefold()


def choices_in(options: Sequence[str]) -> dict[str, str]:
    """From options such as "Money back=refunded_total"."""
    if wrong := [each for each in options if "=" not in each]:
        detail = _("Write “%s” as HEADER=FIELD, or as HEADER= to ignore the column.")
        raise Invalid("INVALID_CHOICE", detail % wrong[0][:80], field="column")
    pairs = (each.rpartition("=") for each in options)
    return {cell_text(header): name.strip() for header, _sign, name in pairs}


def places_in(header: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
    """Where each field is. `chosen` gives a header's field, or "" to leave the column unread."""
    ranked: dict[str, list[tuple[tuple[int, int], int]]] = {}
    shopify = not _SHOPIFY.isdisjoint(map(header_key, header))
    for at, text in enumerate(header[:MAX_COLUMNS]):
        if text in chosen:
            name, rank = chosen[text], (-1, 0)
        elif shopify and header_key(text) == "name":
            name, rank = "order_number", (2, 0)
        else:
            name, rank = _reading(text[:200])
        if name:
            ranked.setdefault(name, []).append((rank, at))
    places = {}
    for name, found in ranked.items():
        best, first = min(found)
        # Of two equally good columns the first will do, unless money depends on the choice.
        strict = name in ("order_number", "amount_paid", "order_total", "refunded_total")
        tied = [
            at for rank, at in found if rank == best and (strict or header[at] == header[first])
        ]
        places[name] = tied
    return places


def missing_from(places: Mapping[str, object]) -> list[Column]:
    has_amount = "amount_paid" in places or "order_total" in places
    return [NUMBER] * ("order_number" not in places) + [PAID] * (not has_amount)


def usual_currency(header: Sequence[str]) -> str:
    """Taobao and Tmall name none, as they sell only in yuan."""
    return "CNY" if any(map(_TAOBAO.search, header)) else ""


@lru_cache(maxsize=1024)
def _reading(header: str) -> tuple[str, tuple[int, int]]:
    """The field and how good a name this is for it. Lower is better."""
    spellings = [re.sub(r"[\W_]", "", plain(header))]
    if not _TELLING_NOTE.search(plain(header)):
        spellings.append(header_key(header))
    if spellings[0] == "item" and "#" in header:  # WooCommerce's count of the lines
        return "", (0, 0)
    for noted, key in enumerate(spellings):
        for name, patterns in _PATTERNS.items():
            for rank, pattern in enumerate(patterns):
                if pattern.fullmatch(key):
                    return name, (0, 2 * rank + noted)
    return "", (0, 0)
