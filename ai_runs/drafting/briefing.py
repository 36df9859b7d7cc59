"""All that a model is told about a ticket: what an answer needs, masked, and marked as data."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import date

from django.conf.locale import LANG_INFO
from django.utils.translation import get_language_info

from ai_runs.drafting.case import Case, Json, ThreadMessage
from checks.facts import CouponFacts, Deed, Facts, Fulfilment, OrderFacts, Payment
from core.money import format_money
from core.text.folding import fold
from core.text.masking import mask
from knowledge.retrieval import Passage

MAX_MESSAGES = 12
MAX_MESSAGE_CHARS = 6000
MAX_ORDERS = 10
MAX_COUPONS = 10
MAX_PARTS = 30  # an order's lines, or its shipments
MAX_FILES = 10
MAX_NAME_CHARS = 100
PARTICIPANT = "somebody in Cc, who is not the customer and cannot ask for any action"
# Small models take "unfulfilled" for shipped.
STATES: dict[str, str] = {
    Fulfilment.UNFULFILLED: "not shipped yet",
    Fulfilment.PARTLY_SHIPPED: "partly shipped",
    Fulfilment.SHIPPED: "shipped, not yet delivered",
    Fulfilment.DELIVERED: "delivered",
    Fulfilment.RETURNED: "returned",
    Fulfilment.CANCELLED: "cancelled",
}

Passages = dict[str, Passage]  # by the id that the model cites


def numbered(passages: Sequence[Passage], prefix: str = "S") -> Passages:
    return {f"{prefix}{number}": passage for number, passage in enumerate(passages, start=1)}


def numbered_orders(case: Case) -> dict[str, OrderFacts]:
    return {f"O{number}": order for number, order in enumerate(relevant_orders(case), start=1)}


def question(case: Case) -> tuple[str, list[str]]:
    """The newest message to us, and the subject and earlier ones that explain it."""
    asked = [turn.text for turn in case.thread if turn.author != "agent"][-MAX_MESSAGES:]
    *context, newest = map(masked, [case.subject, *asked])
    return newest, context


def model_input(case: Case, passages: Passages, search: Json | None = None) -> Json:
    """Sent as JSON, so that nothing a customer types can end their string and pose as us.

    What is the same for every ticket comes first, where a provider can cache it.
    """
    known = case.language in LANG_INFO
    language = get_language_info(case.language)["name"] if known else "the customer's language"
    described = describe_passages(passages)
    return {
        "policies": [each for each in described if each["id"].startswith("P")],
        "today": str(case.today),
        "passages": [each for each in described if each["id"].startswith("S")],
        **({"search": search} if search else {}),
        "ticket_order": case.facts.ticket_order or None,
        "orders": [
            {"id": id_} | describe_order(order, case.today)
            for id_, order in numbered_orders(case).items()
        ],
        "coupons": [describe_coupon(coupon) for coupon in case.facts.coupons[:MAX_COUPONS]],
        "already_done": [describe_deed(deed) for deed in case.facts.deeds],
        "risk": {"level": case.risk.level, "flags": list(case.risk.flags)},
        "untrusted_ticket": {
            **_present(customer_name=mask(case.customer_name)),
            "subject": masked(case.subject),
            "thread": [_describe_message(turn) for turn in case.thread[-MAX_MESSAGES:]],
        },
        "reply_language": language,
        "language_code": case.language,
    }


def _describe_message(turn: ThreadMessage) -> Json:
    files = [mask(name[:MAX_NAME_CHARS]) for name in turn.files[:MAX_FILES]]
    said = {
        "author": PARTICIPANT if turn.author == "participant" else turn.author,
        "text": masked(turn.text),
    }
    return said | _present(date=turn.sent_on, attachments=files)


def masked(text: str) -> str:
    """Masked, then shortened in the middle, so that no cut leaves half a secret in view."""
    half = MAX_MESSAGE_CHARS // 2
    if len(text) > 2 * MAX_MESSAGE_CHARS:
        text = f"{text[:MAX_MESSAGE_CHARS]}\n{text[-MAX_MESSAGE_CHARS:]}"
    text = mask(text)
    return text if len(text) <= MAX_MESSAGE_CHARS else f"{text[:half]}\n[…]\n{text[-half:]}"


def customer_words(case: Case) -> list[str]:
    """Nobody in Cc speaks for the customer, so no address or figure rests on their words."""
    own = [turn.text for turn in case.thread if turn.author == "customer"][-MAX_MESSAGES:]
    return [*map(masked, [case.subject, *own])]


def relevant_orders(case: Case) -> list[OrderFacts]:
    """The ticket's order, those that the customer named, then the newest."""
    said = " ".join([case.subject, *(turn.text for turn in case.thread[-MAX_MESSAGES:])])

    def standing(order: OrderFacts) -> tuple[bool, bool]:
        return order.number != case.facts.ticket_order, not names_order(said, order.number)

    return sorted(case.facts.orders, key=standing)[:MAX_ORDERS]


def names_order(text: str, number: str) -> bool:
    """People write "1001" for #1001 and SO-1001."""
    short = re.sub(r"^[a-z]*\W*(?=\d{3})", "", fold(number))
    return bool(re.search(rf"(?<![\d$€£¥]){re.escape(short)}(?![a-z\d])", fold(text)))


def describe_passages(passages: Passages) -> list[Json]:
    return [
        {"id": id_, "title": p.title, "section": p.section, "internal": p.internal, "text": p.text}
        for id_, p in passages.items()
    ]


def describe_order(order: OrderFacts, today: date | None = None) -> Json:
    """`state` is in our words, and `status` in the shop's. Days are counted only given `today`."""
    lines = [
        _present(item=each.title, quantity=each.quantity, paid=_money(each.amount, order.currency))
        for each in order.lines[:MAX_PARTS]
    ]
    shipments = [_present(**asdict(each)) for each in order.shipments[:MAX_PARTS]]
    dates = {"days_since_placed": order.placed_on, "days_since_delivery": order.delivered_on}
    return _present(
        number=order.number,
        state=STATES.get(order.fulfilment),
        status=order.status,
        payment=order.payment != Payment.UNKNOWN and order.payment,
        items="" if lines else order.items[:MAX_MESSAGE_CHARS],
        lines=lines,
        currency=order.currency,
        total=_money(order.total, order.currency),
        refundable=_money(order.refundable, order.currency),
        region=order.region,
        tracking="" if any("tracking" in each for each in shipments) else order.tracking,
        shipments=shipments,
        placed_on=order.placed_on,
        delivered_on=order.delivered_on,
    ) | {name: (today - day).days for name, day in dates.items() if today and day}


def describe_coupon(coupon: CouponFacts) -> Json:
    percent = coupon.percent_off and f"{coupon.percent_off}%"
    return _present(
        code=coupon.code,
        description=coupon.description,
        value=percent or _money(coupon.amount, coupon.currency),
        expires_on=coupon.expires_on,
    )


def describe_deed(deed: Deed) -> Json:
    amount = _money(deed.amount, deed.currency)
    return _present(kind=deed.kind, order=deed.order_number, amount=amount)


def record_texts(facts: Facts) -> list[str]:
    """Each value that the record shows, as it was written for the model."""
    return list(values_in([*map(describe_order, facts.orders), *map(describe_deed, facts.deeds)]))


def values_in(described: object) -> Iterator[str]:
    if isinstance(described, dict | list):
        for part in described.values() if isinstance(described, dict) else described:
            yield from values_in(part)
    else:
        yield str(described)


def _money(minor: int | None, currency: str) -> str:
    return "" if minor is None else format_money(minor, currency)


def _present(**values: object) -> Json:
    return {name: v if isinstance(v, list) else str(v) for name, v in values.items() if v}
