"""A team's hours and reply targets, and giving its open tickets new deadlines when they change."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, forget_remembered, require
from accounts.models import User
from audit.trail import record, service
from core.database import advisory_lock
from core.errors import Conflict, Invalid
from core.inputs import clean_choice
from core.tasks import wake
from desk import clocks
from tickets.access import lock_ticket
from tickets.business_hours import DAYS, has_holidays, read_span, zone_names
from tickets.choices import Priority
from tickets.models import ServiceLevel, Ticket

MAX_TARGET_MINUTES = 30 * 24 * 60
MAX_SILENT_DAYS = 365
MAX_LISTED_DAYS = 400
# A request that began before a change may still file a ticket under the old targets.
SETTLED_AFTER = timedelta(seconds=30)


@service
def set_deadlines(
    *, actor: User, team_id: int, expected_version: int, **fields: Any
) -> ServiceLevel:
    """What is left out stays as it is, and so does the target of a priority that is left out."""
    require(actor, Perm.SUPERVISE, team_id)
    advisory_lock("service levels")
    level = ServiceLevel.of(team_id)
    if level.version != expected_version:
        detail = _("Somebody else changed this a moment ago.")
        raise Conflict("STALE_VERSION", detail, current_version=level.version)
    for name in ("first_reply_minutes", "next_reply_minutes"):
        fields[name] = getattr(level, name) | fields.get(name, {})
        for priority, minutes in fields[name].items():
            clean_choice(priority, Priority.values, field=name)
            _within(minutes, 1, MAX_TARGET_MINUTES, field=name)
    for name, value in fields.items():
        setattr(level, name, value)
    _clean(level)
    level.version, level.changed_at = level.version + 1, timezone.now()
    level.save()
    forget_remembered(actor)
    record("deadlines.set", actor=actor, team_id=team_id, version=level.version)
    wake("desk.apply_deadlines")
    return level


def _clean(level: ServiceLevel) -> None:
    _within(level.warn_minutes, 0, MAX_TARGET_MINUTES, field="warn_minutes")
    if level.close_after_days is not None:
        _within(level.close_after_days, 1, MAX_SILENT_DAYS, field="close_after_days")
    if level.time_zone and level.time_zone not in zone_names():
        detail = _("Name a time zone, such as Asia/Shanghai.")
        raise Invalid("UNKNOWN_TIME_ZONE", detail, field="time_zone")
    level.holidays = level.holidays.upper()
    if level.holidays and not has_holidays(level.holidays):
        detail = _("Name a country or a part of one, such as CN, US or GB-ENG.")
        raise Invalid("UNKNOWN_COUNTRY", detail, field="holidays")
    for name in ("closed_days", "open_days"):
        if len(days := sorted(set(getattr(level, name)))) > MAX_LISTED_DAYS:
            raise Invalid("TOO_MANY", _("List at most %d days.") % MAX_LISTED_DAYS, field=name)
        setattr(level, name, days)
    if both := set(level.closed_days) & set(level.open_days):
        detail = _("%s is listed as both closed and open.") % min(both).isoformat()
        raise Invalid("INVALID_DAY", detail, field="open_days")
    level.hours = _clean_hours(level.hours)


def _clean_hours(hours: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    week = {}
    for day, given in hours.items():
        clean_choice(day, DAYS, field="hours")
        spans = sorted(filter(None, map(read_span, given)))
        if len(spans) < len(given) or any(one[1] > then[0] for one, then in pairwise(spans)):
            detail = _("Write hours as 09:00-18:00, without overlaps. Split a night at 24:00.")
            raise Invalid("INVALID_HOURS", detail, field=f"hours.{day}")
        if spans:
            week[day] = ["-".join(f"{at // 60:02}:{at % 60:02}" for at in span) for span in spans]
    return week


def _within(number: int, least: int, most: int, *, field: str) -> None:
    if not least <= number <= most:
        detail = _("Give a number from %(least)d to %(most)d.") % {"least": least, "most": most}
        raise Invalid("OUT_OF_RANGE", detail, field=field)


def apply_changes() -> None:
    settled = timezone.now() - SETTLED_AFTER
    for level in ServiceLevel.objects.exclude(changed_at=None):
        running = Ticket.objects.filter(team_id=level.team_id, due_at__isnull=False)
        for ticket_id in running.values_list("pk", flat=True):
            _reckon_again(ticket_id)
        done = ServiceLevel.objects.filter(pk=level.pk, version=level.version)
        done.filter(changed_at__lt=settled).update(changed_at=None)


@service
def _reckon_again(ticket_id: UUID) -> None:
    """The version stays, so that nobody's reply is refused over it."""
    ticket = lock_ticket(ticket_id)
    if (due_at := clocks.due_at(ticket, {}, None)) != ticket.due_at:
        ticket.write(due_at=due_at)
