"""Snoozing from the ticket screen. Times are typed in the browser's zone."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from core.inputs import clean_choice
from desk.snoozing import snooze_ticket
from workbench.ticket.commands import Call
from workbench.times import read_time, zone_of

MORNING = time(9)


def snooze(call: Call) -> HttpResponse:
    url, zone = call.next_url(), zone_of(call.request)
    until = read_time(call.field("until"), zone, field="until") or _preset(call.field("when"), zone)
    snooze_ticket(**call.as_seen, until=until, waiting_on=call.field("waiting_on"))
    return call.leave(url, _("%s is snoozed.") % call.ticket)


def wake(call: Call) -> None:
    snooze_ticket(**call.as_seen, until=None)


def _preset(name: str, zone: ZoneInfo) -> datetime:
    now = timezone.now()
    today = now.astimezone(zone).date()
    morning = datetime.combine(today, MORNING, zone)
    presets = {
        "hour": now + timedelta(hours=1),
        "hours": now + timedelta(hours=4),
        "tomorrow": morning + timedelta(days=1),
        "days": morning + timedelta(days=3),
        "monday": morning + timedelta(days=7 - today.weekday()),
    }
    return presets[clean_choice(name, presets, field="when")]
