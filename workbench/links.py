"""Addresses that every page needs, worked out once a process."""

from functools import cache
from uuid import UUID

from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString


@cache
def route(name: str) -> str:
    return reverse(name)


@cache
def asset(path: str) -> str:
    return static(f"workbench/{path}")


@cache
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        asset("vendor/icons.svg"),
        name,
    )


def ticket_url(ticket_id: UUID | str) -> str:
    """`reverse("ticket")`, at a price that a list of fifty can afford."""
    return f"{route('inbox')}{ticket_id}/"
