"""What a supervisor steers by, for some teams over some days."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, access_team, require_anywhere, teams_with
from accounts.models import User
from audit.trail import record
from core.errors import Invalid
from oversight import workload
from oversight.counting import daily_figures
from oversight.tally import Counts, Tally, median_seconds
from oversight.work import BACKLOG, NOBODY
from tickets.choices import WaitingOn
from tickets.models import Ticket
from tickets.models.tickets import FOR_SUPERVISORS

MAX_PERIOD_DAYS = 366
# Fewer decisions than this say little about a rate or a median.
ENOUGH_DECISIONS = 20
RUBBER_STAMP_SECONDS = 5
_KEPT_BY_DAY = ("tickets", "decisions", "now")


@dataclass(frozen=True)
class Rates:
    """People's decisions on drafts. `confirmed` means unchanged."""

    name: str = ""
    confirmed: int = 0
    edited: int = 0
    rejected: int = 0
    handed_off: int = 0

    @classmethod
    def of(cls, name: str, counts: Counts) -> "Rates":
        return cls(name, **{outcome: int(count) for outcome, count in counts.items()})

    @property
    def total(self) -> int:
        return self.confirmed + self.edited + self.rejected + self.handed_off

    @property
    def rewritten(self) -> int:
        return self.edited + self.rejected

    @property
    def edit_rate(self) -> float | None:
        return self.rewritten / self.total if self.total else None


@dataclass(frozen=True)
class Reviewer:
    user_id: int
    rates: Rates
    timed: int
    median_seconds: float | None

    @property
    def rubber_stamping(self) -> bool:
        quick = self.median_seconds is not None and self.median_seconds < RUBBER_STAMP_SECONDS
        return quick and self.timed >= ENOUGH_DECISIONS


@dataclass(frozen=True)
class Day:
    day: date
    opened: int
    answered: int
    decisions: Rates


@dataclass(frozen=True)
class Cost:
    model: str
    runs: int
    tokens: int
    dollars: float


@dataclass(frozen=True)
class Report:
    team_ids: list[int]
    days: list[Day]
    first_reply_seconds: float | None
    auto_sent: int
    decisions: Rates
    by_category: list[Rates]
    by_prompt: list[Rates]
    by_model: list[Rates]
    by_source: list[Rates]
    reviewers: list[Reviewer]
    checks: dict[str, int]
    costs: list[Cost]
    agents: list[workload.Agent]
    deadlines: list[workload.Deadlines]
    by_tag: dict[str, int]
    by_hour: list[int]
    ratings: list[workload.Ratings]


@dataclass(frozen=True)
class Backlog:
    by_status: dict[str, int]
    escalated: int  # The escalation queue, which also has hazards in any other status.
    oldest_id: object
    oldest_since: datetime | None


def read_report(*, actor: User, team: str = "", days: int = 30) -> tuple[Report, Backlog]:
    """For one team by its slug, or for all whose reports the actor may read."""
    require_anywhere(actor, Perm.VIEW_REPORTS)
    if not 1 <= days <= MAX_PERIOD_DAYS:
        raise Invalid(
            "INVALID_DAYS", _("A period is 1 to %d days.") % MAX_PERIOD_DAYS, field="days"
        )
    team_ids = teams_with(actor, Perm.VIEW_REPORTS)
    if team:
        team_ids = [access_team(actor, Perm.VIEW_REPORTS, team).pk]
    record("report.read", actor=actor, team_ids=team_ids, days=days)
    return build_report(team_ids, days), _backlog(team_ids)


def build_report(team_ids: Collection[int], days: int) -> Report:
    last = timezone.localdate()
    first = last - timedelta(days - 1)
    total = Tally()
    by_day: dict[date, Tally] = defaultdict(Tally)
    for row in daily_figures(team_ids, first, last):
        total.merge(row.tally)
        by_day[row.day].merge({name: row.tally.get(name, {}) for name in _KEPT_BY_DAY})
    named = {*total["actor_id"], *total["agents"], *by_day[last]["now"]} - {NOBODY}
    people = User.objects.in_bulk(map(int, named))
    checks = total["checks"].get("", {})
    return Report(
        team_ids=sorted(team_ids),
        days=[_day(day, by_day[day]) for day in (first + timedelta(n) for n in range(days))],
        first_reply_seconds=median_seconds(total["first_reply"].get("", {})),
        auto_sent=int(total["tickets"].get("", {}).get("auto_sent", 0)),
        decisions=Rates.of("", total["decisions"].get("", {})),
        by_category=_ranked(total["category"]),
        by_prompt=_ranked(total["prompt_version"]),
        by_model=_ranked(total["model"]),
        by_source=sorted(_ranked(total["source"]), key=lambda rates: -rates.rewritten),
        reviewers=_reviewers(total, people),
        checks={code: int(checks[code]) for code in sorted(checks, key=lambda c: -checks[c])},
        costs=[
            Cost(model, int(spent["runs"]), int(spent["tokens"]), round(spent["dollars"], 6))
            for model, spent in sorted(total["cost"].items(), key=lambda row: -row[1]["dollars"])
        ],
        agents=workload.agents(total, by_day[last], people),
        deadlines=workload.deadlines(total),
        by_tag=workload.by_tag(total),
        by_hour=workload.by_hour(total),
        ratings=workload.ratings(total),
    )


def summed(days: Collection[Day]) -> Rates:
    outcomes = ("confirmed", "edited", "rejected", "handed_off")
    return Rates("", *(sum(getattr(day.decisions, name) for day in days) for name in outcomes))


def _day(day: date, tally: Tally) -> Day:
    tickets = tally["tickets"].get("", {})
    decisions = Rates.of("", tally["decisions"].get("", {}))
    return Day(day, int(tickets.get("opened", 0)), int(tickets.get("answered", 0)), decisions)


def _ranked(rows: Mapping[str, Counts]) -> list[Rates]:
    rates = [Rates.of(name, counts) for name, counts in rows.items()]
    return sorted(rates, key=lambda each: (-each.total, each.name))


def _reviewers(total: Tally, people: Mapping[int, User]) -> list[Reviewer]:
    reviewers = []
    for rates in _ranked(total["actor_id"]):
        user_id, times = int(rates.name), total["review"].get(rates.name, {})
        named = Rates.of(str(people[user_id]), total["actor_id"][rates.name])
        reviewers.append(Reviewer(user_id, named, int(sum(times.values())), median_seconds(times)))
    return reviewers


def _backlog(team_ids: Collection[int]) -> Backlog:
    waiting = Ticket.objects.filter(BACKLOG, team_id__in=team_ids)
    by_status = dict(waiting.values_list("status").annotate(Count("team_id")).order_by())
    oldest = (
        waiting.filter(waiting_on=WaitingOn.US)
        .order_by("waiting_since", "pk")
        .values_list("pk", "waiting_since")
        .first()
    )
    escalated = waiting.filter(FOR_SUPERVISORS).count()
    return Backlog(by_status, escalated, *(oldest or (None, None)))
