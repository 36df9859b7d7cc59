"""A ticket's status, risk and priority as markup. There are few combinations, so each is kept."""

from collections.abc import Sequence
from functools import lru_cache

from django.db.models import TextChoices
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from tickets.choices import Priority, RiskFlag, RiskLevel
from tickets.states import Status
from workbench.links import icon

TASK = "TASK"  # A completed ticket whose approval still needs a person.
STATUS_TONES: dict[str, str] = {
    TASK: "warn",
    Status.OPEN: "neutral",
    Status.IN_PROGRESS: "warn",
    Status.WAIT_CONFIRM: "info",
    Status.ESCALATED: "danger",
    Status.COMPLETED: "ok",
}
PRIORITY_MARKS: dict[str, tuple[str, str]] = {
    Priority.LOW: ("neutral", "arrow-down"),
    Priority.HIGH: ("warn", "arrow-up"),
    Priority.URGENT: ("danger", "flag"),
}

# Each takes the active language only so that it is part of the cache's key.


@lru_cache(maxsize=64)
def status_badge(status: str, language: str) -> SafeString:
    markup = '<span class="status {}"><span class="dot"></span>{}</span>'
    label = _("To do by hand") if status == TASK else Status(status).label
    return format_html(markup, STATUS_TONES[status], label)


@lru_cache(maxsize=64)
def priority_badge(priority: str, language: str) -> SafeString:
    if priority not in PRIORITY_MARKS:
        return SafeString()
    tone, mark = PRIORITY_MARKS[priority]
    return _badge(tone, mark, Priority(priority).label)


@lru_cache(maxsize=256)
def risk_badges(level: str, flags: Sequence[str], language: str) -> SafeString:
    """A named hazard says more than "high risk" does, so it takes its place."""
    named = [RiskFlag(flag).label for flag in flags if flag != RiskFlag.RISK_WORD]
    if named:
        return mark_safe("".join(_badge("danger", "alert", label) for label in named))
    if level == RiskLevel.HIGH:
        return _badge("danger", "alert", _("High risk"))
    return _badge("warn", "alert", _("Some risk")) if level == RiskLevel.MEDIUM else SafeString()


@lru_cache(maxsize=256)
def options(choices: type[TextChoices], chosen: str, language: str) -> SafeString:
    rows = [(each.value, "selected" * (each == chosen), each.label) for each in choices]
    return format_html_join("", '<option value="{}" {}>{}</option>', rows)


def _badge(tone: str, mark: str, label: object) -> SafeString:
    return format_html('<span class="badge {}">{}{}</span>', tone, icon(mark), label)
