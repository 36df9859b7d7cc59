from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.translation import get_language

from tickets.inbox import row_of
from tickets.models import Ticket
from workbench.clocks import Badge, due_badge, wait_badge

register = template.Library()


@register.filter
def clock_badges(ticket: Ticket) -> list[tuple[Badge, datetime | None]]:
    """Each with the time that it counts down to."""
    now = timezone.now()
    wait = wait_badge(row_of(ticket), now)
    due = [(due_badge(ticket.due_at, now, get_language()), ticket.due_at)] if ticket.due_at else []
    return [(wait, ticket.snoozed_until), *due] if wait else [*due]
