"""Chosen lines of an order. They go by SKU and title, since each load replaces an order's rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from checks.facts import LineFacts, OrderFacts
from core.errors import Invalid
from core.inputs import clean_line
from core.money import to_major, to_minor
from core.text.folding import fold
from shop.wording import lines_in
from tickets import reasons

MAX_LINES = 100
MAX_TITLE_CHARS = 2000


@dataclass(frozen=True)
class Line:
    """`amount` is what was paid for this quantity, in minor units. None is unknown, not zero."""

    title: str
    sku: str = ""
    quantity: int = 1
    amount: int | None = None

    def __str__(self) -> str:
        return f"{self.quantity} × {self.title}"

    def is_same_as(self, other: "Line") -> bool:
        if self.sku and other.sku:
            return _plain(self.sku) == _plain(other.sku)
        return _plain(self.title) == _plain(other.title)

    def to_json(self, currency: str) -> dict[str, Any]:
        amount = {} if self.amount is None else {"amount": str(to_major(self.amount, currency))}
        return {"title": self.title, "sku": self.sku, "quantity": self.quantity} | amount


def frozen_lines(payload: Mapping[str, Any], currency: str) -> tuple[Line, ...]:
    """The lines of an action, as they were valued when it was approved."""
    return tuple(
        Line(**each | {"amount": to_minor(each["amount"], currency) if "amount" in each else None})
        for each in payload.get("lines", ())
    )


def worth(lines: Iterable[Line | LineFacts]) -> int | None:
    amounts = [each.amount for each in lines]
    return None if None in amounts or not amounts else sum(filter(None, amounts))


def lines_of(order: OrderFacts) -> list[Line]:
    """One for each thing bought. A discount on the whole order is shared out among them."""
    rows: dict[tuple[str, str], list[LineFacts]] = {}
    for row in order.lines:
        rows.setdefault((_plain(row.title), _plain(row.sku)), []).append(row)
    listed = sum(row.amount or 0 for row in order.lines)
    lines = []
    for alike in rows.values():
        amount = worth(alike)
        if amount and listed > order.total:
            amount = amount * order.total // listed
        quantity = sum(row.quantity for row in alike)
        lines.append(Line(" ".join(alike[0].title.split()), alike[0].sku, quantity, amount))
    return [line for line in lines if line.quantity]


def choose_lines(order: OrderFacts, wanted: object) -> tuple[Line, ...]:
    """Each of `wanted` has a `sku` or a `title`, and a `quantity` unless it means one."""
    if not wanted:
        return ()
    if not isinstance(wanted, list | tuple) or not all(isinstance(w, Mapping) for w in wanted):
        raise _misfit(reasons.BAD_LINE())
    if len(wanted) > MAX_LINES:
        raise _misfit(reasons.TOO_MANY_LINES % MAX_LINES)
    bought = lines_of(order)
    counts: dict[Line, int] = {}
    for each in wanted:
        line = _named(order, bought, _text(each, "title"), _text(each, "sku"))
        counts[line] = counts.get(line, 0) + _quantity(each.get("quantity"))
    return tuple(_part_of(order, line, counts[line]) for line in bought if line in counts)


def lines_named_in(order: OrderFacts, item: str) -> tuple[Line, ...]:
    """The lines that a text such as "2 x Mug" spells out. None unless it is all lines."""
    try:
        return choose_lines(order, [{"title": t, "quantity": n} for t, n in lines_in(item)])
    except Invalid:
        return ()


def list_lines(lines: Sequence[Line]) -> str:
    return "; ".join(map(str, lines))


def _named(order: OrderFacts, bought: Sequence[Line], title: str, sku: str) -> Line:
    found = [line for line in bought if line.is_same_as(Line(title, sku))]
    if not found and (title or sku) and not (title and sku):  # one name, given as the other
        name = _plain(title or sku)
        found = [line for line in bought if name in (_plain(line.sku), _plain(line.title))]
    if len(found) > 1:
        exact = (_plain(title), _plain(sku))
        found = [line for line in found if (_plain(line.title), _plain(line.sku)) == exact] or found
    values = {"order": order.number, "line": (title or sku)[:80]}
    if not found:
        raise _misfit(reasons.NO_SUCH_LINE % values)
    if len(found) > 1:
        detail = reasons.AMBIGUOUS_LINE
        raise _misfit(detail % values)
    return found[0]


def _part_of(order: OrderFacts, line: Line, quantity: int) -> Line:
    if quantity > line.quantity:
        raise _misfit(reasons.QUANTITY_TOO_HIGH % {"order": order.number, "line": line})
    amount = None if line.amount is None else line.amount * quantity // line.quantity
    return replace(line, quantity=quantity, amount=amount)


def _quantity(given: object) -> int:
    text = "1" if given is None else str(given).strip()
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise _misfit(reasons.BAD_QUANTITY())
    return int(text)


def _text(given: Mapping[str, Any], name: str) -> str:
    text = str(given.get(name) or "")
    return clean_line(text, field="item", limit=MAX_TITLE_CHARS, required=False)


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


def _misfit(detail: str) -> Invalid:
    return Invalid("INVALID_PROPOSAL", detail, field="lines")
