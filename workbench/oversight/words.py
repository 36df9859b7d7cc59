"""Figures and codes as a supervisor reads them."""

from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.times import duration

CHECKS = {
    "FALSE_COMPLETION": _("Claimed something that wasn't done"),
    "UNVERIFIED_SOURCE": _("Citation didn't hold"),
    "UNSUPPORTED_FIGURE": _("Figure without a source"),
    "CUSTOMER_FIGURE": _("Figure only from the customer"),
    "ASKS_SECRET": _("Asked for a secret"),
    "INVALID_PROPOSAL": _("Action didn't fit the order"),
    "STRUCTURE_INVALID": _("Unreadable answer"),
    "WRONG_LANGUAGE": _("Wrong language"),
    "WRONG_STATE": _("Wrong about the order's state"),
    "UNCONFIRMED_STATE": _("State that the record can't confirm"),
    "WRONG_WINDOW": _("Wrong about a period"),
    "UNCONFIRMED_WINDOW": _("Period that the record can't confirm"),
    "MISPLACED_FIGURE": _("Figure from the wrong place"),
    "UNAPPROVED_PROMISE": _("Promise without an action"),
    "AMOUNT_NOT_STATED": _("Amount not stated"),
    "FOLLOW_UP": _("Promised a follow-up"),
    "UNFILLED_PLACEHOLDER": _("Unfilled placeholder"),
    "UNREAD_LANGUAGE": _("Language that the rules don't read"),
    "CONTRADICTED": _("Contradicted by its sources"),
    "UNSUPPORTED_SENTENCE": _("Sentence without a source"),
    "UNREAD": _("No second reading"),
    "NO_RELIABLE_SOURCE": _("No policy answered"),
    "NO_REPLY_NEEDED": _("No reply needed"),
    "SENDER_LIMIT": _("Customer over the daily limit"),
    "MODEL_UNAVAILABLE": _("Model unavailable"),
    "MODEL_REFUSED": _("Model declined"),
    "MODEL_ESCALATED": _("Model asked for a supervisor"),
    "SECRET_SENT": _("Customer sent a secret"),
    "SECRET_ASKED": _("Customer asked for a secret"),
    "SOURCE_WITHDRAWN": _("Source withdrawn"),
}


def percent(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "–"


def span(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 120:
        return gettext("%ds") % round(seconds)
    # A duration drops what is less than its unit, which would show 119 minutes as one hour.
    hours, minutes = divmod(round(seconds / 60), 60)
    if 0 < hours < 10 and minutes:
        return f"{duration(timedelta(hours=hours))} {duration(timedelta(minutes=minutes))}"
    return duration(timedelta(hours=hours, minutes=minutes))


def waited(since: datetime | None) -> str:
    return duration(timezone.now() - since) if since else "–"
