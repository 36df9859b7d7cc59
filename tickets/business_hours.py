"""Counting minutes only while a team is open."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MAX_DAYS_AHEAD = 730
_ALL_DAY = ["00:00-24:00"]
_SPAN = re.compile(r"([0-9]{1,2}):([0-5][0-9])-([0-9]{1,2}):([0-5][0-9])")


def read_span(span: str) -> tuple[int, int] | None:
    """A span such as 09:00-18:00, in minutes after midnight. None unless within one day."""
    if not (found := _SPAN.fullmatch(span)):
        return None
    opens, closes = (int(found[at]) * 60 + int(found[at + 1]) for at in (1, 3))
    return (opens, closes) if opens < closes <= 24 * 60 else None


@dataclass(frozen=True)
class BusinessHours:
    """With no `hours`, every day is open around the clock."""

    zone: ZoneInfo
    hours: Mapping[str, Sequence[str]]
    country: str = ""
    closed_days: Collection[date] = ()
    open_days: Collection[date] = ()

    def after(self, start: datetime, minutes: int) -> datetime:
        left = timedelta(minutes=minutes)
        for opens, closes in self._openings(start.astimezone(UTC)):
            if left <= closes - opens:
                return opens + left
            left -= closes - opens
        return start + timedelta(days=MAX_DAYS_AHEAD)

    def _openings(self, start: datetime) -> Iterator[tuple[datetime, datetime]]:
        first = start.astimezone(self.zone).date()
        for day in (first + timedelta(days) for days in range(MAX_DAYS_AHEAD)):
            midnight = datetime.combine(day, time(), self.zone)
            for span in filter(None, map(read_span, self._spans_on(day))):
                # Added on the wall clock and compared in UTC, which is right when clocks change.
                opens, closes = ((midnight + timedelta(minutes=at)).astimezone(UTC) for at in span)
                if closes > max(opens, start):
                    yield max(opens, start), closes

    def _spans_on(self, day: date) -> Sequence[str]:
        week = [self.hours.get(name, []) if self.hours else _ALL_DAY for name in DAYS]
        days_off, make_up_days = _public_days(self.country, day.year) if self.country else ((), ())
        if day in self.closed_days or (day in days_off and day not in self.open_days):
            return []
        if day in self.open_days and week[day.weekday()]:
            return week[day.weekday()]
        if day in self.open_days or day in make_up_days:
            return next(filter(None, week), [])
        return week[day.weekday()]


@lru_cache(maxsize=64)
def _public_days(country: str, year: int) -> tuple[frozenset[date], frozenset[date]]:
    import holidays  # Slow to load, and only a team that names a country needs it.

    code, _dash, subdivision = country.partition("-")
    # A New Year's holiday can move days in the December before it.
    known = holidays.country_holidays(code, subdiv=subdivision or None, years=[year, year + 1])
    return frozenset(known), frozenset(known.weekend_workdays)


def has_holidays(country: str) -> bool:
    """Whether this is a known country, as "CN", or part of one, as "GB-ENG"."""
    import holidays

    code, dash, subdivision = country.partition("-")
    countries = holidays.list_supported_countries()
    return code in countries and (not dash or subdivision in countries[code])


zone_names = cache(available_timezones)
