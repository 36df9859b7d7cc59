"""Filters for what the database holds as a code."""

from django import template
from django.utils.translation import gettext, pgettext_lazy

from ai_runs.providers.quote import LABEL as QUOTED
from tickets.choices import ActionKind, Category

register = template.Library()

# A shop names its own statuses. These are the usual ones.
ORDER_STATUSES = {
    "pending": pgettext_lazy("order", "Pending"),
    "paid": pgettext_lazy("order", "Paid"),
    "shipped": pgettext_lazy("order", "Shipped"),
    "delivered": pgettext_lazy("order", "Delivered"),
    "returned": pgettext_lazy("order", "Returned"),
    "refunded": pgettext_lazy("order", "Refunded"),
    "cancelled": pgettext_lazy("order", "Cancelled"),
}


@register.filter
def order_status(status: str) -> str:
    return str(ORDER_STATUSES.get(status.lower(), status))


@register.filter
def model_name(model: str) -> str:
    return gettext("Quoted from policy, no model") if model == QUOTED else model


@register.filter
def category_name(code: str) -> str:
    return str(dict(Category.choices).get(code, code))


@register.filter
def action_name(code: str) -> str:
    return str(dict(ActionKind.choices).get(code, code))
