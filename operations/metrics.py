"""Prometheus metrics. They are read from the database, so any web process reports on all roles."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ai_runs.models import AIRun, ModelSpend, ProviderPause
from audit.seals import last_seal_number
from operations.heartbeats import seconds_silent
from operations.queues import backlogs
from tickets.models import Action

RECENT = timedelta(minutes=5)
QUANTILES = (0.5, 0.95, 0.99)


def metrics(request: HttpRequest) -> HttpResponse:
    given = request.headers.get("Authorization", "")
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(given, f"Bearer {token}")):
        hint = "Set SIGNOFF_METRICS_TOKEN, and send it as a bearer token.\n"
        return HttpResponse(hint, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(DatabaseCollector()), CONTENT_TYPE_LATEST)


class DatabaseCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _waiting()
        yield from _recent_runs()
        yield from _model()
        troubled = [Action.Status.FAILED, Action.Status.UNKNOWN]
        actions = Action.objects.filter(status__in=troubled).values_list("status")
        counts = dict.fromkeys(troubled, 0) | dict(actions.annotate(Count("pk")))
        yield _gauge("troubled_actions", "Actions that failed or are in doubt", status=counts)
        yield _gauge("worker_silent_seconds", "Since a role's heartbeat", role=seconds_silent())
        yield CounterMetricFamily("signoff_audit_seals", "Audit batches sealed", last_seal_number())


def _waiting() -> Iterator[Metric]:
    found = backlogs().items()
    yield _gauge("queue_length", "Rows waiting", queue={name: it.size for name, it in found})
    ages = {name: it.oldest_seconds for name, it in found}
    yield _gauge("queue_age_seconds", "How long the oldest row has waited", queue=ages)


def _recent_runs() -> Iterator[Metric]:
    recent = AIRun.objects.filter(finished_at__gt=timezone.now() - RECENT)
    runs = list(recent.values_list("error_code", "latency_ms", "created_at", "finished_at"))
    outcomes = Counter({"OK": 0})
    outcomes.update(code or "OK" for code, *_ in runs)
    yield _gauge("recent_runs", "Runs that ended in the last 5 minutes", outcome=outcomes)
    whole = _quantiles([(end - start).total_seconds() for *_, start, end in runs if end])
    yield _gauge("run_latency_seconds", "From queued to ended, last 5 minutes", quantile=whole)
    drafting = _quantiles([latency / 1000 for _, latency, *_ in runs])
    yield _gauge("draft_latency_seconds", "Drafting alone, last 5 minutes", quantile=drafting)


def _model() -> Iterator[Metric]:
    spent = ModelSpend.objects.aggregate(
        ever=Sum("cost", default=0),
        today=Sum("cost", filter=Q(day=timezone.localdate()), default=0),
    )
    paused = ProviderPause.objects.filter(until__gt=timezone.now()).exists()
    yield CounterMetricFamily("signoff_model_cost_usd", "Counted against the budget", spent["ever"])
    yield GaugeMetricFamily(
        "signoff_model_cost_today_usd", "Counted against today's budget", spent["today"]
    )
    yield GaugeMetricFamily("signoff_model_budget_usd", "A day's", settings.DAILY_MODEL_BUDGET_USD)
    yield GaugeMetricFamily("signoff_model_paused", "1 while the provider is failing", paused)


def _quantiles(values: list[float]) -> dict[str, float]:
    values.sort()
    return {str(q): values[math.ceil(q * len(values)) - 1] for q in QUANTILES if values}


def _gauge(name: str, meaning: str, **by_label: Mapping[str, float]) -> Metric:
    [(label, values)] = by_label.items()
    gauge = GaugeMetricFamily(f"signoff_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([str(key)], value)
    return gauge
