"""The composer's actions as flat form fields, and back.

The first action's fields are `action`, `order` and so on, and the second's `2-action`, `2-order`.
A line's field is named after its title and SKU, and holds the quantity.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

from tickets.choices import ActionKind
from tickets.lines import Line, list_lines
from tickets.proposals import MAX_ACTIONS, Step, address_in, given_fields

Fields = dict[str, str]

_TEXTS = ("order", "amount", "coupon", "address", "item", "exchange_for")
_NAME = re.compile(rf"(\d-)?(action|{'|'.join(_TEXTS)}|address\.\w+|line:[^:]*:[^:]*)")


def prefix_of(place: int) -> str:
    return f"{place + 1}-" if place else ""


def line_field(title: str, sku: str) -> str:
    return f"line:{quote(title)}:{quote(sku)}"


def is_action_field(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def split_actions(fields: Mapping[str, str]) -> list[Fields]:
    """The filled fields of each action that has a kind, without their prefix."""
    actions: dict[str, Fields] = {prefix_of(place): {} for place in range(MAX_ACTIONS)}
    for name, value in fields.items():
        found = _NAME.fullmatch(name)
        if found and value and not (value == "0" and found[2].startswith("line:")):
            actions.get(found[1] or "", {})[found[2]] = value
    return [each for each in actions.values() if each.get("action", "reply") != ActionKind.REPLY]


def join_actions(actions: Sequence[Fields]) -> dict[str, Any]:
    """The composer's `action`, which is the first kind, and its `proposal`, which is the rest."""
    fields = {
        prefix_of(place) + name: value
        for place, action in enumerate(actions)
        for name, value in action.items()
    }
    return {"action": fields.pop("action", ActionKind.REPLY.value), "proposal": fields}


def lines_in(action: Fields) -> list[dict[str, str]]:
    chosen = ((name.split(":"), n) for name, n in action.items() if name.startswith("line:"))
    return [{"title": unquote(t), "sku": unquote(sku), "quantity": n} for (_, t, sku), n in chosen]


def as_step(action: Fields) -> Step:
    proposal: dict[str, Any] = {name: action[name] for name in _TEXTS if name in action}
    address = {n.removeprefix("address."): v for n, v in action.items() if n[:8] == "address."}
    proposal |= {"lines": lines_in(action), "address_fields": address}
    return {"kind": action["action"], "proposal": {n: v for n, v in proposal.items() if v}}


def as_fields(step: Step) -> Fields:
    """For a proposal that has been read before, as a draft's or an approval's has."""
    proposal = step.get("proposal") or {}
    given = given_fields(proposal)
    lines = [
        Line(each.get("title") or "", each.get("sku") or "", each.get("quantity") or 1)
        for each in proposal.get("lines") or ()
    ]
    if lines:  # `item` then repeats the lines, perhaps with a remark in brackets.
        remark = re.fullmatch(rf"{re.escape(list_lines(lines))} \((.+)\)", given["item"], re.DOTALL)
        given["item"] = remark[1] if remark else ""
    # A text field holds one line.
    fields = {name: " ".join(given[name].split()) for name in _TEXTS if given[name]}
    fields |= {f"address.{name}": part for name, part in address_in(proposal).items()}
    fields |= {line_field(line.title, line.sku): str(line.quantity) for line in lines}
    return {"action": str(step["kind"])} | fields
