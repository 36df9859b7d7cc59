"""The dashboard's tables of agents, deadlines, tags, hours and ratings, and their CSV rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _

from delivery.models import Rating
from oversight.report import Report
from workbench.oversight.charts import chart
from workbench.oversight.words import percent

MAX_TAGS_SHOWN = 10


def panels(report: Report) -> dict[str, Any]:
    opened = sum(report.by_hour)
    first, later = report.deadlines
    met, missed = first.met + later.met, first.missed + later.missed
    asked = any(each.asked for each in report.ratings)
    return {
        "met": percent(met, met + missed),
        "had_deadlines": met + missed,
        "first_met": f"{first.met}/{first.met + first.missed}",
        "next_met": f"{later.met}/{later.met + later.missed}",
        "agents": _rows(
            (each.name, each.open, each.overdue, each.answered, each.solved)
            if each.user_id
            else (_("Unassigned"), each.open, each.overdue, "–", "–")
            for each in report.agents
        ),
        "ratings": _rows(
            (Rating.Origin(each.origin).label, each.asked, each.good, each.bad, satisfied)
            for each in (report.ratings if asked else ())
            for satisfied in [percent(each.good, each.good + each.bad)]
        ),
        "tags": _rows(
            (tag, count, percent(count, opened))
            for tag, count in list(report.by_tag.items())[:MAX_TAGS_SHOWN]
        ),
        "zone": settings.TIME_ZONE,
        "hour_chart": chart(
            _("Tickets by hour"),
            [f"{hour:02}:00" for hour in range(24)],
            bars=report.by_hour,
            line=[],
            tones=("info", "ok"),
            show=lambda count: f"{count:,.0f}",
        ),
    }


def _rows(table: Iterable[Sequence[object]]) -> str:
    def row(name: object, *figures: object) -> tuple[object, str]:
        return name, format_html('<td class="number">{}</td>' * len(figures), *figures)

    return format_html_join("", '<tr><th scope="row">{}</th>{}</tr>', (row(*r) for r in table))


def export_rows(report: Report) -> Iterator[Sequence[object]]:
    for agent in report.agents:
        for figure in ("open", "overdue", "answered", "solved"):
            yield "agent", agent.name, figure, getattr(agent, figure)
    for deadlines in report.deadlines:
        for figure in ("met", "missed"):
            yield "deadline", deadlines.target, figure, getattr(deadlines, figure)
    yield from (("tag", tag, "opened", count) for tag, count in report.by_tag.items())
    yield from (("hour", hour, "tickets", count) for hour, count in enumerate(report.by_hour))
    for ratings in report.ratings:
        for figure in ("asked", "good", "bad"):
            yield "rating", ratings.origin, figure, getattr(ratings, figure)
