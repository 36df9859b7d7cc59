"""Reading a shop's own words for an order: its state, and its list of items."""

import re
from functools import lru_cache

from checks.facts import Fulfilment, Payment
from core.text.folding import fold

# The first that matches counts, so "等待买家付款" is read before "付款".
_PAYMENTS = {
    Payment.PARTLY_PAID: r"part(ial)?(ly)? paid|部分付款",
    Payment.UNPAID: r"unpaid|not paid|(pending|awaiting) payment|payment (pending|failed|due)"
    r"|voided|(待|未|等待买家)(付款|支付)|(付款|支付)失败",
    Payment.PAID: r"\bpaid|refunded|已付款|已支付|交易成功",
}
_FULFILMENTS = {
    Fulfilment.CANCELLED: r"^(order )?cancell?ed|已取消|交易关闭",
    Fulfilment.RETURNED: r"^returned|已退货",
    Fulfilment.PARTLY_SHIPPED: r"part(ial)?(ly)? (shipped|fulfilled)|^partial$|部分发货",
    Fulfilment.UNFULFILLED: r"un(fulfilled|shipped)|not (yet )?(shipped|fulfilled|dispatched)"
    r"|(awaiting|pending) (shipment|fulfil|dispatch|payment|stock)|ready to ship|processing"
    r"|preparing|picking|packing|in production|(back|pre) ?order|on hold|^paid$"
    r"|(待|未|等待卖家)(发货|出库)|(待|未|等待买家)(付款|支付)|[备配]货|(生产|制作|定制)中|预售",
    Fulfilment.DELIVERED: r"^delivered|已签收|已送达|已收货|交易成功",
    Fulfilment.SHIPPED: r"shipped|fulfilled|dispatched|in transit|out for delivery|已发货|运输中"
    r"|^completed?$|派送中|待收货",
}
_COUNT_FIRST = re.compile(r"(\d{1,6}) ?[x×] +(.+)|(\d{1,6})× ?(.+)")
_COUNT_LAST = re.compile(r"(.+?)(?: x| ?[×*]) ?(\d{1,6})")


@lru_cache(maxsize=256)
def payment_in(status: str) -> Payment:
    words = words_of(status)
    return next((state for state, p in _PAYMENTS.items() if re.search(p, words)), Payment.UNKNOWN)


@lru_cache(maxsize=256)
def fulfilment_in(status: str, *, delivered: bool, tracked: bool) -> Fulfilment:
    """A delivery date outweighs "shipped". A tracking number counts only with no status at all."""
    words = words_of(status)
    said = next((state for state, p in _FULFILMENTS.items() if re.search(p, words)), None)
    if delivered and said in (None, Fulfilment.SHIPPED, Fulfilment.UNFULFILLED):
        return Fulfilment.DELIVERED
    if tracked and words == "paid":  # Many shops never change that word.
        return Fulfilment.UNKNOWN
    return said or (Fulfilment.SHIPPED if tracked and not words else Fulfilment.UNKNOWN)


def is_refunded(status: str) -> bool:
    """Wholly, as shops mean the bare word."""
    return words_of(status) in ("refunded", "fully refunded", "已退款", "退款成功", "全额退款")


def lines_in(items: str) -> list[tuple[str, int]]:
    """The title and quantity of each item in a text such as "1 x Tent; 2 x Mug"."""
    lines = []
    for item in filter(None, map(str.strip, re.split(r"[\n;；]", items))):
        if found := _COUNT_FIRST.fullmatch(item):
            lines.append((found[2] or found[4], int(found[1] or found[3])))
        elif (found := _COUNT_LAST.fullmatch(item)) and not found[1][-1].isdigit():
            lines.append((found[1], int(found[2])))
        else:
            lines.append((item, 1))
    return lines


def tracking_numbers_in(text: str) -> list[str]:
    """Taobao writes "No:" before each."""
    parts = (
        re.sub(r"(?i)^\s*no[:：.]", "", part).strip() for part in re.split(r"[,;|，；、]", text)
    )
    return list(dict.fromkeys(filter(None, parts)))


@lru_cache(maxsize=256)
def words_of(status: str) -> str:
    """WooCommerce writes "wc-" before its own."""
    return " ".join(re.split(r"[\s_-]+", fold(status).removeprefix("wc-"))).strip()
