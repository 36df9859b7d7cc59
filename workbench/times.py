"""Lengths of time, as short as a table cell wants them."""

from datetime import timedelta
from functools import cache

from django.utils.translation import get_language
from django.utils.translation import gettext as _


def duration(span: timedelta, language: str | None = None) -> str:
    """A list can pass the active language, which is slow to look up for every row."""
    minutes, hours, days = _units(language or get_language())
    count = max(0, int(span.total_seconds()) // 60)
    if count < 60:
        return minutes % count
    return hours % (count // 60) if count < 48 * 60 else days % (count // (24 * 60))


@cache
def _units(language: str) -> tuple[str, str, str]:
    return _("%dm"), _("%dh"), _("%dd")


def ago(span: timedelta) -> str:
    return _("just now") if span < timedelta(minutes=1) else _("%s ago") % duration(span)
