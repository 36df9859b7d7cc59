"""Lengths of time, as short as a table cell wants them."""

from datetime import timedelta

from django.utils.translation import gettext as _


def duration(span: timedelta) -> str:
    minutes = max(0, int(span.total_seconds()) // 60)
    if minutes < 60:
        return _("%dm") % minutes
    if minutes < 48 * 60:
        return _("%dh") % (minutes // 60)
    return _("%dd") % (minutes // (24 * 60))


def ago(span: timedelta) -> str:
    return _("just now") if span < timedelta(minutes=1) else _("%s ago") % duration(span)
