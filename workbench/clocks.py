"""What a ticket's clocks say, in words, for its row and its screen."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from tickets.choices import WaitingOn
from tickets.states import Status
from tickets.waiting import WokenBy
from workbench.times import duration

NEAR = timedelta(hours=1)
_ROUNDING = timedelta(minutes=1)  # So that a snooze of four hours doesn't at once read as three.


class Badge(NamedTuple):
    tone: str
    icon: str
    text: str


def wait_badge(row: Mapping[str, Any], now: datetime) -> Badge | None:
    """Whom it waits for and how much longer, or why it came back."""
    if row["woken_by"]:
        return Badge("violet", "bell", str(WokenBy(row["woken_by"]).label))
    until, on = row["snoozed_until"], row["waiting_on"]
    if row["status"] == Status.COMPLETED or (on == WaitingOn.US and not until):
        return None
    words = {
        WaitingOn.US: _("Snoozed"),
        WaitingOn.CUSTOMER: _("Waiting for the customer"),
        WaitingOn.THIRD_PARTY: _("Waiting for someone else"),
    }[on]
    return Badge(
        "neutral", "clock", f"{words} · {duration(until - now + _ROUNDING)}" if until else words
    )


def due_badge(due_at: datetime, now: datetime, language: str | None) -> Badge:
    late, due = _due_words(language)
    if due_at < now:
        return Badge("danger", "clock", late % duration(now - due_at, language))
    tone = "warn" if due_at - now < NEAR else "neutral"
    return Badge(tone, "clock", due % duration(due_at - now, language))


@cache
def _due_words(language: str | None) -> tuple[str, str]:
    return _("%s late"), _("Due in %s")
