"""Lengths of time, as short as a table cell wants them, and times that people type."""

from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from core.errors import Invalid
from tickets.business_hours import zone_names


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


def zone_of(request: HttpRequest) -> ZoneInfo:
    """The browser's, which the ticket screen sends with each request."""
    name = request.headers.get("X-Time-Zone", "")
    return ZoneInfo(name if name in zone_names() else settings.TIME_ZONE)


def read_time(text: str, zone: ZoneInfo, *, field: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise Invalid("INVALID_TIME", _("That is not a date and time."), field=field) from None
    return moment and moment.replace(tzinfo=moment.tzinfo or zone)
