from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import Perm, access_team, can, require_anywhere, teams_with
from accounts.models import Team
from ai_runs.providers.base import price_of
from core.errors import Conflict
from core.files.sheets import csv_lines
from desk.auto_send import readiness, set_auto_send
from knowledge.gaps import gap_groups
from oversight.alerts import alerts_for
from oversight.models import Alert
from oversight.report import Backlog, Cost, Rates, Report, read_report, summed
from tickets.choices import Category
from tickets.states import Status
from workbench.oversight import workload
from workbench.oversight.charts import OUTCOME_TONES, chart, outcome_bar
from workbench.oversight.words import CHECKS, percent, span, waited
from workbench.pages import SignedIn, require_form, whole_number
from workbench.templatetags.stored_text import category_name, model_name

PERIODS = (7, 30, 90)
MAX_ROWS = 10


def _read(request: SignedIn) -> tuple[Report, Backlog]:
    days = whole_number(request.GET.get("days", "30"), field="days")
    return read_report(actor=request.user, team=request.GET.get("team", ""), days=days)


def _teams(request: SignedIn) -> list[Team]:
    return list(Team.objects.filter(pk__in=teams_with(request.user, Perm.VIEW_REPORTS)))


@require_safe
def dashboard(request: SignedIn) -> HttpResponse:
    report, backlog = _read(request)
    categories = [replace(each, name=category_name(each.name)) for each in report.by_category]
    models = [replace(each, name=model_name(each.name)) for each in report.by_model]
    going_on = alerts_for(request.user).filter(ended_at=None).order_by("kind").distinct("kind")
    context = {
        "teams": _teams(request),
        "periods": sorted({*PERIODS, len(report.days)}),
        "report": report,
        "backlog": backlog,
        "waiting": sum(backlog.by_status.values()),
        "to_review": backlog.by_status.get(Status.WAIT_CONFIRM, 0),
        "escalated": backlog.escalated,
        "oldest": waited(backlog.oldest_since),
        "alerts": [Alert.Kind(kind).label for kind in going_on.values_list("kind", flat=True)],
        "first_reply": span(report.first_reply_seconds),
        "unchanged": percent(report.decisions.confirmed, report.decisions.total),
        "dollars": f"${sum(cost.dollars for cost in report.costs):,.2f}",
        "runs": sum(cost.runs for cost in report.costs),
        "rate_tables": [
            (_("By category"), _rate_rows(categories)),
            (_("Most rewritten sources"), _rate_rows(report.by_source)),
            (_("By model"), _rate_rows(models)),
            (_("By prompt"), _rate_rows(report.by_prompt)),
        ],
        "reviewers": [
            (each, percent(each.rates.rewritten, each.rates.total), span(each.median_seconds))
            for each in report.reviewers
        ],
        "costs": [(model_name(each.model), each, _is_priced(each)) for each in report.costs],
        "checks": [(CHECKS.get(code, code), count) for code, count in report.checks.items()],
    }
    context |= _charts(report) | workload.panels(report)
    return render(request, "oversight/dashboard.html", context)


def _is_priced(cost: Cost) -> bool:
    return bool(cost.dollars or not cost.tokens or price_of(cost.model))


def _charts(report: Report) -> dict[str, str]:
    days = report.days
    dates = [day.day for day in days]
    return {
        "flow_chart": chart(
            _("Tickets opened and first replies, by day"),
            dates,
            bars=[day.opened for day in days],
            line=[day.answered for day in days],
            tones=("info", "ok"),
            show=lambda count: f"{count:,.0f}",
        ),
        "drift_chart": chart(
            _("Share of drafts edited or rejected, by day"),
            dates,
            bars=[day.decisions.edit_rate for day in days],
            line=[summed(days[max(n - 6, 0) : n + 1]).edit_rate for n in range(len(days))],
            tones=("neutral", "warn"),
            show=lambda share: f"{share:.0%}",
        ),
    }


def _rate_rows(table: Sequence[Rates]) -> str:
    """Made here, as a template spends more time on these cells than on the rest of the page."""

    def row(rates: Rates) -> tuple[Any, ...]:
        shares = [percent(getattr(rates, outcome), rates.total) for outcome in OUTCOME_TONES]
        cells = format_html('<td class="number">{}</td>' * 5, f"{rates.total:,}", *shares)
        return rates.name or "–", outcome_bar(rates), cells

    markup = '<tr><th scope="row"><span class="truncate" title="{0}">{0}</span>{1}</th>{2}</tr>'
    return format_html_join("", markup, map(row, table[:MAX_ROWS]))


@require_safe
def export(request: SignedIn) -> HttpResponse:
    lines = csv_lines(_export_rows(*_read(request)))
    headers = {"Content-Disposition": 'attachment; filename="signoff-report.csv"'}
    return HttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


def _export_rows(report: Report, backlog: Backlog) -> Iterator[Sequence[object]]:
    """One figure a row, which is the shape that a pivot table wants."""

    def rates_of(section: str, rates: Rates) -> Iterator[Sequence[object]]:
        for outcome, count in zip(OUTCOME_TONES, astuple(rates)[1:], strict=True):
            yield section, rates.name, outcome, count

    yield "section", "name", "figure", "value"
    yield "period", "", "median_first_reply_seconds", round(report.first_reply_seconds or 0) or ""
    yield "period", "", "auto_sent", report.auto_sent
    yield "backlog", "", "escalated", backlog.escalated
    yield from (("backlog", status, "tickets", n) for status, n in backlog.by_status.items())
    for day in report.days:
        yield "day", day.day.isoformat(), "opened", day.opened
        yield "day", day.day.isoformat(), "first_replies", day.answered
        yield from rates_of("day", replace(day.decisions, name=day.day.isoformat()))
    for section in ("category", "prompt", "model", "source"):
        for rates in getattr(report, f"by_{section}"):
            yield from rates_of(section, rates)
    for reviewer in report.reviewers:
        yield from rates_of("reviewer", reviewer.rates)
        median = reviewer.median_seconds and round(reviewer.median_seconds, 1)
        yield "reviewer", reviewer.rates.name, "median_review_seconds", median
    yield from (("check", code, "runs", count) for code, count in report.checks.items())
    for cost in report.costs:
        for figure in ("runs", "tokens", "dollars"):
            yield "cost", cost.model, figure, getattr(cost, figure)
    yield from workload.export_rows(report)


@require_safe
def gaps(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.VIEW_REPORTS)
    return render(request, "oversight/_gaps.html", {"groups": gap_groups(request.user, limit=5)})


@require_form
def auto_send(request: SignedIn) -> HttpResponse:
    user = request.user
    if request.method == "POST":
        team = access_team(user, Perm.SUPERVISE, request.POST.get("team", ""))
        category, enabled = request.POST.get("category", ""), "enable" in request.POST
        try:
            set_auto_send(actor=user, team_id=team.pk, category=category, enabled=enabled)
        except Conflict as refusal:
            messages.error(request, refusal.detail)
        return redirect("dashboard")
    require_anywhere(user, Perm.VIEW_REPORTS)
    teams = [team for team in _teams(request) if request.GET.get("team", "") in ("", team.slug)]
    rows = [
        (team, Category(each.category).label, each, can(user, Perm.SUPERVISE, team.pk))
        for team in teams
        for each in readiness(actor=user, team_id=team.pk)
        if each.decisions or each.enabled
    ]
    context = {"rows": rows, "many": len(teams) > 1, "rule": _auto_send_rule()}
    return render(request, "oversight/_auto_send.html", context)


def _auto_send_rule() -> dict[str, float]:
    return {
        "count": settings.AUTO_SEND_CONFIRMATIONS,
        "days": settings.AUTO_SEND_DAYS,
        "percent": settings.AUTO_SEND_EDITED_PERCENT,
    }
