"""Turning tickets, runs and decisions into daily figures, and keeping those fresh."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from ai_runs.models import AIRun, Confirmation, Decision
from oversight.models import DailyFigures
from oversight.tally import Tally
from oversight.work import amended_days, count_work
from tickets.models import Ticket

FRESH_FOR = timedelta(seconds=60)
# A day is final once it was counted this long after its end, when nothing is still committing.
SETTLED_AFTER = timedelta(minutes=5)
COMMITTED_AFTER = timedelta(seconds=30)
Row = dict[str, Any]


def daily_figures(
    team_ids: Collection[int], first: date, last: date, *, fresh_for: timedelta = FRESH_FOR
) -> list[DailyFigures]:
    """A row for each team and day. Those that are missing or out of date are counted now."""
    stored = DailyFigures.objects.filter(team_id__in=team_ids, day__range=(first, last))
    rows = {(row.team_id, row.day): row for row in stored}
    now = timezone.now()
    for offset in range((last - first).days + 1):
        day = first + timedelta(offset)
        good_since = min(_start(day + timedelta(1)) + SETTLED_AFTER, now - fresh_for)
        stale = [
            team
            for team in team_ids
            if (team, day) not in rows or rows[team, day].counted_at < good_since
        ]
        if stale:
            rows |= {(row.team_id, day): row for row in _count(sorted(stale), day)}
    return list(rows.values())


def count_amended_days(since: datetime) -> None:
    """A tag, a rating or a reopening can come days after the ticket was counted."""
    for day, changed_at in amended_days(since).items():
        counted = DailyFigures.objects.filter(day=day)
        if counted.filter(counted_at__lt=changed_at + COMMITTED_AFTER).exists():
            _count(sorted(counted.values_list("team_id", flat=True)), day)


def _start(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_default_timezone())


def _count(team_ids: list[int], day: date) -> list[DailyFigures]:
    counted_at = timezone.now()
    tallies: dict[int, Tally] = defaultdict(Tally)
    for rows, moment, count in _sources():
        on_day = {f"{moment}__gte": _start(day), f"{moment}__lt": _start(day + timedelta(1))}
        for row in rows.filter(team_id__in=team_ids, **on_day).order_by():
            count(tallies[row["team_id"]], row)
    count_work(tallies, team_ids, _start(day), _start(day + timedelta(1)))
    return DailyFigures.objects.bulk_create(
        [
            DailyFigures(team_id=team, day=day, tally=tallies[team].sections, counted_at=counted_at)
            for team in team_ids
        ],
        update_conflicts=True,
        unique_fields=["team", "day"],
        update_fields=["tally", "counted_at"],
    )


def _sources() -> Iterator[tuple[QuerySet[Any, Any], str, Callable[[Tally, Row], None]]]:
    own = Ticket.objects.filter(imported_at=None, outbound=False, spam=False)
    tickets = own.values("team_id", "created_at", "first_reply_at", "tags")
    yield tickets, "created_at", _count_ticket
    yield tickets, "first_reply_at", _count_first_reply
    runs = AIRun.objects.values(
        "team_id", "model", "cost", "input_tokens", "output_tokens", "error_code", "checks_fired"
    )
    yield runs, "finished_at", _count_run
    decisions = Confirmation.objects.values(
        *("team_id", "actor_id", "action", "edited", "category", "prompt_version", "model"),
        *("retrieval_snapshot", "review_seconds", "reply__error_code"),
    )
    yield decisions, "created_at", _count_decision


def _count_ticket(tally: Tally, ticket: Row) -> None:
    tally.add("tickets", "", "opened")
    opened = ticket["created_at"].astimezone(timezone.get_default_timezone())
    tally.add("hours", "", str(opened.hour))
    for tag in ticket["tags"]:
        tally.add("tags", "", tag)


def _count_first_reply(tally: Tally, ticket: Row) -> None:
    tally.add("tickets", "", "answered")
    waited = ticket["first_reply_at"] - ticket["created_at"]
    tally.add_seconds("first_reply", "", waited.total_seconds())


def _count_run(tally: Tally, run: Row) -> None:
    tally.add("cost", run["model"], "runs")
    tally.add("cost", run["model"], "dollars", float(run["cost"]))
    tally.add("cost", run["model"], "tokens", run["input_tokens"] + run["output_tokens"])
    for code in {*run["checks_fired"], run["error_code"]} - {"", *_NOT_CHECKS}:
        tally.add("checks", "", code)


_NOT_CHECKS = ("REPLACED", "TICKET_CHANGED", "NO_REPLY_NEEDED")


def _count_decision(tally: Tally, decision: Row) -> None:
    if decision["actor_id"] is None:
        tally.add("tickets", "", "auto_sent")
        return
    undone = decision["reply__error_code"] == "WITHDRAWN"
    outcome = {
        Decision.CONFIRMED: "edited" if decision["edited"] else "confirmed",
        Decision.REJECTED: "rejected",
        Decision.HUMAN_HANDOFF: "handed_off",
    }[Decision.REJECTED if undone else decision["action"]]
    tally.add("decisions", "", outcome)
    for section in ("category", "prompt_version", "model", "actor_id"):
        tally.add(section, decision[section], outcome)
    for source in {each["document"] for each in decision["retrieval_snapshot"]}:
        tally.add("source", source, outcome)
    if decision["action"] == Decision.CONFIRMED and decision["review_seconds"] is not None:
        tally.add_seconds("review", decision["actor_id"], decision["review_seconds"])
