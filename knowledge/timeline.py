"""Which version of a document is in force when, and that told in words."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from django.utils import dateformat, timezone
from django.utils.translation import gettext as _

from knowledge.models import Ending, Origin, Status, Version


class Period(NamedTuple):
    """Until the next one starts. With no start it is the present; with no version, a pause."""

    start: datetime | None
    version: Version | None


class Timeline:
    """A version that is still being indexed counts, since it will take its place by itself."""

    def __init__(self, versions: Iterable[Version]) -> None:
        self.now = timezone.now()
        self.versions = list(versions)
        over = (Status.DISABLED, Status.FAILED)
        planned = (v for v in self.versions if not v.is_candidate and v.status not in over)
        self._planned = sorted(planned, key=lambda version: version.precedence)
        self.current = self.at(self.now)
        self.scheduled = [each for each in self._planned if each.start > self.now]
        # Those that a person scheduled, without the returns that follow from them.
        self.declared = [each for each in self.scheduled if each.origin != Origin.RETURNED]
        self.held = [v for v in self.versions if v.is_candidate and v.status not in over]

    def at(self, moment: datetime) -> Version | None:
        started = [each for each in self._planned if each.start <= moment]
        if not started or (started[-1].ends_at and started[-1].ends_at <= moment):
            return None
        return started[-1]

    def periods(self) -> list[Period]:
        moments = {at for v in self._planned for at in (v.start, v.ends_at) if at and at > self.now}
        periods = [Period(None, self.current)]
        for moment in sorted(moments):
            if self.at(moment) != periods[-1].version:
                periods.append(Period(moment, self.at(moment)))
        return periods

    def summary(self, saved: Version | None = None) -> str:
        """What customers will be told and from when, and what saving that version did to others."""
        sentences = list(map(_told, self.periods()))
        return " ".join([*sentences, *(self._effects(saved) if saved else ())])

    def _effects(self, saved: Version) -> Iterator[str]:
        if saved in self.held:
            yield _("Version %d is held until someone releases it.") % saved.number
            return
        for other in sorted(self.versions, key=lambda version: version.number):
            if other.origin == Origin.CORRECTED and other.number > saved.number:
                yield _("Version %d is the scheduled change with this correction.") % other.number
            elif other.held_by == saved.number and other in self.held:
                yield (
                    _(
                        "Version %d would have undone this correction, so it is held: "
                        "correct it too, or release it."
                    )
                    % other.number
                )
            elif other.pk == saved.based_on_id and other.ending and not other.available_at:
                yield _("Version %d will not go live.") % other.number
            elif other.number < saved.number and (
                other in self.held or (other in self.declared and other.start > saved.start)
            ):
                yield _("Version %d was written earlier and keeps its own words.") % other.number


def text_beneath(version: Version) -> Version | None:
    """The version whose words return when this one ends."""
    end, under = version.ends_at, version.beneath if version.temporary else None
    while end and under and under.ends_at and under.ends_at <= end:
        under = under.beneath if under.temporary else None
    return None if under is None or under.ending == Ending.WITHDRAWN else under


def _told(period: Period) -> str:
    start, version = period
    values = {
        "moment": start and dateformat.format(timezone.localtime(start), "Y-m-d H:i e"),
        "number": version and version.number,
    }
    if version is None and start is None:
        return _("Customers are told nothing from this policy now.")
    if version is None:
        return _("From %(moment)s this policy is not used.") % values
    if start and version.origin == Origin.RETURNED:
        told = _("From %(moment)s the earlier text returns, as version %(number)d.")
    elif start:
        told = _("From %(moment)s customers will be told version %(number)d.")
    elif version.status == Status.PROCESSING:
        told = _("Customers will be told version %(number)d as soon as it is indexed.")
    else:
        told = _("Customers are now told version %(number)d.")
    internal = _("It is internal, so it only informs drafts and is never quoted.")
    return f"{told % values} {internal}" if version.internal else told % values
