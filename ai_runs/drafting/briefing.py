"""All that a model is told about a ticket: the least that will do, masked, and marked as data."""

from collections.abc import Sequence

from django.conf.locale import LANG_INFO
from django.utils.translation import get_language_info

from ai_runs.drafting.case import Case, Json
from checks.facts import CouponFacts, Deed, Facts, OrderFacts
from core.money import format_money
from core.text.masking import mask
from knowledge.retrieval import Passage

MAX_MESSAGES = 12
MAX_MESSAGE_CHARS = 6000
MAX_ORDERS = 10
MAX_COUPONS = 10

Passages = dict[str, Passage]  # by the id that the model cites


def numbered(passages: Sequence[Passage]) -> Passages:
    return {f"S{number}": passage for number, passage in enumerate(passages, start=1)}


def question(case: Case) -> tuple[str, list[str]]:
    """The customer's newest message, and the subject and earlier ones that explain it."""
    asked = [turn.text for turn in case.thread if turn.author == "customer"][-MAX_MESSAGES:]
    *context, newest = map(masked, [case.subject, *asked])
    return newest, context


def model_input(case: Case, passages: Passages) -> Json:
    """Sent as JSON, so that nothing a customer types can end their string and pose as us."""
    known = case.language in LANG_INFO
    language = get_language_info(case.language)["name"] if known else "the customer's language"
    return {
        "reply_language": language,
        "language_code": case.language,
        "passages": describe_passages(passages),
        "ticket_order": case.facts.ticket_order or None,
        "orders": [describe_order(order) for order in relevant_orders(case)],
        "coupons": [describe_coupon(coupon) for coupon in case.facts.coupons[:MAX_COUPONS]],
        "already_done": [describe_deed(deed) for deed in case.facts.deeds],
        "risk": {"level": case.risk.level, "flags": list(case.risk.flags)},
        "untrusted_ticket": {
            "subject": masked(case.subject),
            "thread": [
                {"author": turn.author, "text": masked(turn.text)}
                for turn in case.thread[-MAX_MESSAGES:]
            ],
        },
    }


def masked(text: str) -> str:
    """Masked, then shortened in the middle, so that no cut leaves half a secret in view."""
    half = MAX_MESSAGE_CHARS // 2
    if len(text) > 2 * MAX_MESSAGE_CHARS:
        text = f"{text[:MAX_MESSAGE_CHARS]}\n{text[-MAX_MESSAGE_CHARS:]}"
    text = mask(text)
    return text if len(text) <= MAX_MESSAGE_CHARS else f"{text[:half]}\n[…]\n{text[-half:]}"


def customer_words(case: Case) -> list[str]:
    newest, context = question(case)
    return [*context, newest]


def relevant_orders(case: Case) -> list[OrderFacts]:
    """The ticket's order and those the customer named, then the newest."""
    named = " ".join([case.facts.ticket_order, *customer_words(case)]).upper()
    return sorted(case.facts.orders, key=lambda order: order.number not in named)[:MAX_ORDERS]


def describe_passages(passages: Passages) -> list[Json]:
    return [
        {"id": id_, "title": p.title, "section": p.section, "internal": p.internal, "text": p.text}
        for id_, p in passages.items()
    ]


def describe_order(order: OrderFacts) -> Json:
    return _present(
        number=order.number,
        status=order.status,
        items=order.items,
        currency=order.currency,
        total=_money(order.total, order.currency),
        refundable=_money(order.refundable, order.currency),
        region=order.region,
        tracking=order.tracking,
        placed_on=order.placed_on,
        delivered_on=order.delivered_on,
    )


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
    rows = [*map(describe_order, facts.orders), *map(describe_deed, facts.deeds)]
    return [value for row in rows for value in row.values()]


def _money(minor: int | None, currency: str) -> str:
    return "" if minor is None else format_money(minor, currency)


def _present(**values: object) -> Json:
    return {name: str(value) for name, value in values.items() if value}
