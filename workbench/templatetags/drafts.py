"""The kind of a draft and the order that it cites, in the reader's words."""

from django import template
from django.utils.translation import gettext_lazy as _

from ai_runs.drafting.case import Json
from checks.facts import Fulfilment

register = template.Library()

KINDS = {
    "policy": _("Answer from policy"),
    "order": _("Answer from the order"),
    "question": _("Question to the customer"),
}
ORDER_FIELDS = {
    "state": _("Status"),
    "status": _("In the shop"),
    "placed_on": _("Placed"),
    "item": _("Item"),
    "total": _("Total"),
    "carrier": _("Carrier"),
    "tracking": _("Tracking"),
    "url": _("Tracking link"),
    "shipped_on": _("Shipped"),
    "expected_on": _("Expected"),
    "delivered_on": _("Delivered"),
    "refunded": _("Refunded"),
}


@register.filter
def draft_kind(kind: str) -> object:
    return KINDS.get(kind, kind)


@register.filter
def field_name(field: Json) -> object:
    return ORDER_FIELDS.get(field["name"], field["name"])


@register.filter
def field_value(field: Json) -> object:
    return Fulfilment(field["value"]).label if field["name"] == "state" else field["value"]
