"""An order as the source of a draft: what the record said then, and what the reply took from it."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any
from zlib import crc32

from ai_runs.drafting import briefing
from ai_runs.drafting.case import Case, Json
from checks.facts import OrderFacts
from checks.reading import Reading
from checks.states import speaks_of_a_state
from checks.times import find_dates
from core.money import format_money
from core.text.folding import fold

STATE_FIELDS = ("fulfilment", "status", "tracking", "delivered_on")


def order_states(orders: Iterable[Any]) -> dict[str, str]:
    """A checksum of each order's state by its id, to notice later that the record has moved on."""
    return {
        str(order.id): str(crc32(" ".join(str(getattr(order, n)) for n in STATE_FIELDS).encode()))
        for order in orders
    }


def order_source(id_: str, order: OrderFacts, case: Case, reply: str) -> Json:
    """With a passage's keys too, so that a program which reads sources needs no change."""
    refunds = [
        ("refunded", format_money(deed.amount, deed.currency))
        for deed in case.facts.deeds
        if (deed.kind, deed.order_number) == ("refund", order.number) and deed.amount
    ]
    fields = [
        {"name": name, "value": str(value), "used": name == "state" or _mentions(reply, value)}
        for name, value in [*_fields(order), *refunds]
        if value
    ]
    return {
        "id": id_,
        "order": order.number,
        "fields": fields,
        "title": order.number,
        "text": "\n".join(f"{each['name']}: {each['value']}" for each in fields),
        "internal": False,
        **dict.fromkeys(("document", "section", "quote"), ""),
        **dict.fromkeys(("version", "version_id", "page")),
    }


def fields_behind(sentence: str, quote: str, source: Json) -> list[int]:
    """The places of the fields that a sentence states, or that a reader quoted for it."""
    has_a_state = speaks_of_a_state(Reading(sentence))
    return [
        place
        for place, each in enumerate(source["fields"])
        if (has_a_state and each["name"] == "state")
        or any(_mentions(text, _as_stated(each)) for text in (sentence, quote))
    ]


def _as_stated(field: Json) -> object:
    return date.fromisoformat(field["value"]) if field["name"].endswith("_on") else field["value"]


def _fields(order: OrderFacts) -> Iterator[tuple[str, object]]:
    yield "state", order.fulfilment
    yield "status", order.status
    yield "placed_on", order.placed_on
    for line in order.lines[: briefing.MAX_PARTS]:
        yield "item", f"{line.quantity} × {line.title}"
    yield "total", format_money(order.total, order.currency)
    for shipment in order.shipments[: briefing.MAX_PARTS]:
        for name in ("carrier", "tracking", "url", "shipped_on", "expected_on"):
            yield name, getattr(shipment, name)
    if not any(shipment.tracking for shipment in order.shipments):
        yield "tracking", order.tracking
    yield "delivered_on", order.delivered_on


def _mentions(reply: str, value: object) -> bool:
    if isinstance(value, date):
        days = (day for _start, _end, readings in find_dates(fold(reply)) for day in readings)
        return any(day[1:] == (value.month, value.day) for day in days)
    return fold(str(value).split(" × ", 1)[-1]) in fold(reply)
