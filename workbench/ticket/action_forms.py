"""The fields that the composer shows for each action, and what they start with."""

from dataclasses import dataclass, replace
from typing import Any

from django.http import QueryDict
from django.utils.translation import pgettext_lazy

from checks.facts import Facts, OrderFacts
from core.money import format_money, to_major
from shop.models.orders import ADDRESS_FIELDS
from tickets.choices import ActionKind
from tickets.facts import facts_for
from tickets.lines import Line, lines_of
from tickets.models import Ticket
from tickets.proposals import MAX_ACTIONS
from workbench.ticket.action_fields import Fields, join_actions, line_field, lines_in, prefix_of
from workbench.ticket.composer import Composer

ADDRESS_LABELS = {
    "name": pgettext_lazy("address", "Recipient"),
    "line1": pgettext_lazy("address", "Street"),
    "line2": pgettext_lazy("address", "Flat or suite"),
    "city": pgettext_lazy("address", "City"),
    "province": pgettext_lazy("address", "State or province"),
    "postcode": pgettext_lazy("address", "Postcode"),
    "country": pgettext_lazy("address", "Country"),
    "phone": pgettext_lazy("address", "Phone"),
}
_NOT_OF_THE_ORDER = ("address", "item", "exchange_for", "coupon")
_WITH_LINES = (ActionKind.REFUND, ActionKind.RESHIP, ActionKind.RETURN)


@dataclass(frozen=True)
class ActionForm:
    prefix: str
    values: Fields
    order: OrderFacts | None
    next_prefix: str  # of the action that could be added after it

    @property
    def lines(self) -> list[dict[str, Any]]:
        """A chosen line that the order no longer has stays in view, so that it can be cleared."""
        if self.values["action"] not in _WITH_LINES:
            return []
        bought = lines_of(self.order) if self.order else []
        chosen = [Line(each["title"], each["sku"]) for each in lines_in(self.values)]
        if not chosen and sum(line.quantity for line in bought) < 2:
            return []
        shown = {line_field(line.title, line.sku): line for line in [*chosen, *bought]}
        names = dict.fromkeys([*(line_field(line.title, line.sku) for line in bought), *shown])
        return [
            {"name": name, "line": shown[name], "chosen": self.values.get(name, "")}
            | {"price": self._price(shown[name])}
            for name in names
        ]

    @property
    def address(self) -> list[tuple[str, object, str]]:
        return [
            (name, ADDRESS_LABELS[name], self.values.get(f"address.{name}", ""))
            for name in ADDRESS_FIELDS
        ]

    @property
    def has_address(self) -> bool:
        return any(value for _name, _label, value in self.address)

    def _price(self, line: Line) -> str:
        if self.order is None or line.amount is None:
            return ""
        return format_money(line.amount // line.quantity, self.order.currency)


def forms_of(composer: Composer, facts: Facts) -> list[ActionForm]:
    actions = composer.actions
    return [
        ActionForm(
            prefix_of(place),
            values,
            facts.order(values.get("order", "")),
            prefix_of(place + 1) if place + 1 == len(actions) < MAX_ACTIONS else "",
        )
        for place, values in enumerate(actions)
    ]


def with_first_values(ticket: Ticket, composer: Composer, posted: QueryDict) -> Composer:
    """Start afresh each action whose kind or order the person has just chosen."""
    actions, drawn = composer.actions, posted.getlist("drawn")
    prefixes = (prefix_of(place) for place in range(MAX_ACTIONS))
    filled = [each for each in prefixes if posted.get(f"{each}action", "") not in ("", "reply")]
    for place, (prefix, values) in enumerate(zip(filled, actions, strict=False)):
        kind, number = values["action"], values.get("order", "")
        redrawn = any(each.startswith(f"{prefix}:") for each in drawn)
        if f"{prefix}order" not in posted or (redrawn and f"{prefix}:{kind}:{number}" not in drawn):
            number = number or (actions[place - 1].get("order", "") if place else "")
            fresh = _first_values(ticket, kind, number, f"{prefix}order" in posted, actions[:place])
            same_kind = any(each.startswith(f"{prefix}:{kind}:") for each in drawn)
            typed = {
                n: v for n, v in values.items() if same_kind and n.startswith(_NOT_OF_THE_ORDER)
            }
            actions[place] = fresh | typed
    return replace(composer, **join_actions(actions))


def _first_values(
    ticket: Ticket, kind: str, number: str, chosen: bool, before: list[Fields]
) -> Fields:
    facts = facts_for(ticket, number)
    only = facts.orders[0].number if len(facts.orders) == 1 else ""
    order = facts.order(number if number or chosen else facts.ticket_order or only)
    if order is None:
        return {"action": kind}
    values = {"action": kind, "order": order.number}
    if kind == ActionKind.CHANGE_ADDRESS:
        known = {name: order.address.get(name, "") for name in ("name", "country", "phone")}
        # A marketplace's export hides part of them behind asterisks.
        values |= {f"address.{n}": text for n, text in known.items() if text and "*" not in text}
    elif kind == ActionKind.REFUND:
        returned = {
            name: quantity
            for each in before
            if (each["action"], each.get("order")) == (ActionKind.RETURN, order.number)
            for name, quantity in each.items()
            if name.startswith("line:")
        }
        values |= returned or {"amount": str(to_major(order.refundable, order.currency))}
    return values
