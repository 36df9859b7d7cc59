"""What a reply is held against, and which order each part of the reply speaks of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from checks.claims_en import Place
from checks.facts import Deed, Facts, OrderFacts
from checks.reading import Reading, Span, pattern
from checks.record import order_key, order_mentions
from checks.topics import terms_of

_LOOK_BACK_CHARS = 2000
_SEVERAL = pattern(r"\bboth (?:of )?(?:your |the )?orders|两[个笔]?订?单")


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """`actions` are proposed or approved with the reply. `customer` is what the customer wrote."""

    today: date
    asked_on: date | None = None  # A period may have run out while the customer waited.
    facts: Facts = field(default_factory=Facts)
    passages: Sequence[str] = ()
    actions: Sequence[Deed] = ()
    customer: Sequence[str] = ()

    @property
    def main_order(self) -> str:
        """The order that a reply is about unless it names another."""
        acted_on = (action.order_number for action in self.actions if action.order_number)
        return next(acted_on, self.facts.ticket_order)


class Subjects:
    """Finds the orders that a statement may be about: by number, by item, or by the ticket."""

    def __init__(self, reading: Reading, evidence: Evidence) -> None:
        self._text, self._evidence = reading.text, evidence
        self._items = [(order, item_terms(order)) for order in evidence.facts.orders]
        self._named = cache(self._named_in)

    def names_an_item(self, folded: str) -> bool:
        terms = terms_of(folded)
        return bool(self._numbers(folded)) or any(terms & items for _, items in self._items)

    def at(self, sentence: Span, place: Place) -> list[OrderFacts]:
        """Empty if the order isn't on record. More than one if nothing tells them apart."""
        text, start = sentence.text, sentence.start + place.start
        subject = re.split(r"\band\b", text[place.opens : place.start])[-1]
        if _SEVERAL.search(text, place.opens, place.closes) and len(self._items) == 2:
            return [order for order, _ in self._items]
        earlier = self._text[max(0, start - _LOOK_BACK_CHARS) : start]
        nearest_first = [subject, text[place.opens : place.closes], text[: place.start], text]
        for stretch in [*nearest_first, *reversed(re.split(r"[。\n]|[.!?] ", earlier)[-8:])]:
            if (named := self._named(stretch)) is not None:
                return named
        facts = self._evidence.facts
        if main := facts.order(self._evidence.main_order):
            return [main]
        asked = Reading("\n".join(self._evidence.customer)[-_LOOK_BACK_CHARS:]).text
        return self._named(asked) or list(facts.orders)

    def _named_in(self, folded: str) -> list[OrderFacts] | None:
        if numbers := self._numbers(folded):
            return [order for order, _ in self._items if order_key(order.number) in numbers]
        terms = terms_of(folded)
        shared = [(order, len(terms & items)) for order, items in self._items]
        most = max((count for _, count in shared), default=0)
        best = [order for order, count in shared if count == most]
        main = [order for order in best if order.number == self._evidence.main_order]
        return (main or best) if most else None

    def _numbers(self, folded: str) -> set[str]:
        return {number for _, number in order_mentions(folded, self._evidence.facts.order_numbers)}


def item_terms(order: OrderFacts) -> set[str]:
    titles = [order.items, order.product, *(line.title for line in order.lines)]
    return terms_of(Reading(" ".join(titles)).text)
