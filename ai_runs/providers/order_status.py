"""Telling a customer where their order stands, from the record alone."""

from datetime import date

from django.utils.dateformat import format as format_date
from django.utils.translation import override

from ai_runs.drafting.briefing import STATES, names_order
from ai_runs.drafting.case import Json
from checks.facts import Fulfilment
from core.text.terms import search_terms

MAX_ORDERS_TOLD = 3
NOT_SHIPPED = STATES[Fulfilment.UNFULFILLED]
UNDER_WAY = {
    STATES[each] for each in (Fulfilment.UNFULFILLED, Fulfilment.PARTLY_SHIPPED, Fulfilment.SHIPPED)
}
# In the customer's language, not the agent's, so these stay out of the translation catalogue.
LANGUAGES = ("en", "zh-hans", "zh-hant")
SENTENCES = {
    STATES[Fulfilment.UNFULFILLED]: (
        "Your order {} has not shipped yet.",
        "您的订单{}目前尚未发货。",
        "您的訂單{}目前尚未出貨。",
    ),
    STATES[Fulfilment.PARTLY_SHIPPED]: (
        "Your order {} has been partially shipped, and the rest has not left yet.",
        "您的订单{}已部分发货，其余商品尚未发出。",
        "您的訂單{}已部分出貨，其餘商品尚未寄出。",
    ),
    STATES[Fulfilment.SHIPPED]: (
        "Your order {} has shipped.",
        "您的订单{}已发货。",
        "您的訂單{}已出貨。",
    ),
    STATES[Fulfilment.DELIVERED]: (
        "Our records show your order {} as delivered.",
        "记录显示您的订单{}已签收。",
        "記錄顯示您的訂單{}已簽收。",
    ),
    STATES[Fulfilment.RETURNED]: (
        "Our records show your order {} as returned.",
        "记录显示您的订单{}状态为退货。",
        "記錄顯示您的訂單{}狀態為退貨。",
    ),
    STATES[Fulfilment.CANCELLED]: (
        "Your order {} has been cancelled.",
        "您的订单{}已取消。",
        "您的訂單{}已取消。",
    ),
    "unknown": ("We have your order {}.", "我们查到了您的订单{}。", "我們查到了您的訂單{}。"),
    "carrier": ("The carrier is {}.", "承运方是{}。", "承運方是{}。"),
    "tracking": ("The tracking number is {}.", "快递单号是{}。", "物流單號是{}。"),
    "url": ("You can follow it at {}", "查询链接：{} ", "查詢連結：{} "),
    "expected_on": ("It is expected on {}.", "预计{}送达。", "預計{}送達。"),
    "delivered_on": ("The delivery date is {}.", "签收日期是{}。", "簽收日期是{}。"),
    "refunded": (
        "We have refunded {} on your order {}.",
        "已为您退款{}（订单{}）。",
        "已為您退款{}（訂單{}）。",
    ),
    "which": (
        "Could you tell us the number of the order that you mean?",
        "请问您说的是哪一笔订单？麻烦提供订单号。",
        "請問您說的是哪一筆訂單？麻煩提供訂單編號。",
    ),
    "none": (
        "We could not find the order under this email address. Could you tell us its number, "
        "and which email address you used for it?",
        "我们没有在这个邮箱下查到订单。请问订单号是多少？下单时用的是哪个邮箱？",
        "我們沒有在這個信箱下查到訂單。請問訂單編號是多少？下單時用的是哪個信箱？",
    ),
}


def say(name: str, language: str, *values: object) -> str:
    return SENTENCES[name][LANGUAGES.index(language)].format(*values)


def orders_meant(given: Json, message: str) -> list[Json]:
    """Those named, else the one whose item is named, else those under way. Empty if in doubt."""
    orders: list[Json] = given["orders"]
    terms = set(search_terms(message))
    shared = [len(terms & set(search_terms(_items(order)))) for order in orders]
    for meant in (
        [order for order in orders if names_order(message, order["number"])],
        [order for order in orders if order["number"] == given["ticket_order"]],
        [order for order, n in zip(orders, shared, strict=True) if n and n == max(shared)],
        [order for order in orders if order.get("state") in UNDER_WAY],
        orders if len(orders) == 1 else [],
    ):
        if 0 < len(meant) <= MAX_ORDERS_TOLD:
            return meant
    return []


def whereabouts(order: Json, language: str, today: str) -> str:
    """Empty if the record tells nothing."""
    state, details = order.get("state", "unknown"), []
    for part in [order, *order.get("shipments", [])]:
        details += [say(n, language, part[n]) for n in ("carrier", "tracking", "url") if n in part]
        if part.get("expected_on", "") >= today and state in UNDER_WAY:
            details.append(say("expected_on", language, _day(part["expected_on"], language)))
    if "delivered_on" in order:
        details.insert(0, say("delivered_on", language, _day(order["delivered_on"], language)))
    if state == "unknown" and not details:
        return ""
    sentences = [say(state, language, order["number"]), *dict.fromkeys(details)]
    return (" " if language == "en" else "").join(sentences).strip()


def refunds(order: Json, deeds: list[Json], language: str) -> str:
    paid = [d for d in deeds if (d["kind"], d.get("order")) == ("refund", order["number"])]
    return " ".join(
        say("refunded", language, deed["amount"], deed["order"])
        for deed in paid
        if "amount" in deed
    )


def _items(order: Json) -> str:
    return " ".join([order.get("items", ""), *(line["item"] for line in order.get("lines", []))])


def _day(written: str, language: str) -> str:
    day = date.fromisoformat(written)
    with override("en"):
        return format_date(day, "F j") if language == "en" else f"{day.month}月{day.day}日"
