"""Why a ticket came back, and its place in the queue."""

from collections.abc import Collection

from django.db import models
from django.db.models import Case, Q, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from tickets.choices import Priority

MAX_PREVIEW_CHARS = 140


class WokenBy(models.TextChoices):
    ANSWER = "answer", _("The customer answered")
    THIRD_PARTY = "third_party", _("Someone else answered")
    NO_ANSWER = "no_answer", _("No answer in time")
    FOLLOW_UP = "follow_up", _("Follow-up is due")
    TIME = "time", _("Snooze ended")
    RISK = "risk", _("A risk was found")
    PROBLEM = "problem", _("Something didn’t go through")
    PERSON = "person", _("Brought back")


# The queue's indexes hold these two, so changing either needs a migration.
URGENCY = Case(
    When(~Q(risk_flags=[]) | Q(priority="urgent"), then=Value(0)),
    When(priority="high", then=Value(1)),
    When(priority="low", then=Value(3)),
    default=Value(2),
)
TURN = Coalesce("due_at", "completed_at", "waiting_since")


def urgency_of(priority: str, risk_flags: Collection[str]) -> int:
    """URGENCY, for a ticket in hand."""
    return 0 if risk_flags else Priority.values[::-1].index(priority)


def preview_of(text: str) -> str:
    return " ".join(text[: MAX_PREVIEW_CHARS * 10].split())[:MAX_PREVIEW_CHARS]
