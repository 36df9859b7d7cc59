"""When not to call the model: while its provider is down, and once the day's budget is spent."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from ai_runs.drafting.case import Json
from ai_runs.models import ModelSpend, ProviderPause
from ai_runs.providers.base import cost_at, price_of
from audit.trail import record, service

FAILURES_BEFORE_PAUSE = 5
MIN_PAUSE_SECONDS = 5
MAX_PAUSE_SECONDS = 120
BYTES_A_TOKEN = 3
UNFINISHED_OUTPUT_TOKENS = 1000


def paused_until(provider: str) -> datetime | None:
    pause = ProviderPause.objects.filter(provider=provider, until__gt=timezone.now()).first()
    return pause.until if pause else None


@service
def note_failure(provider: str, *, retry_after: float) -> None:
    """Pause for as long as the provider asked, or for a tenth of the time it has been failing."""
    pause, _created = ProviderPause.objects.select_for_update().get_or_create(provider=provider)
    now = timezone.now()
    pause.failures += 1
    seconds = retry_after
    if pause.failures >= FAILURES_BEFORE_PAUSE:
        seconds = max(seconds, MIN_PAUSE_SECONDS, (now - pause.since).total_seconds() / 10)
    if pause.failures == FAILURES_BEFORE_PAUSE:
        record("provider.paused", actor=None, provider=provider)
    pause.until = max(pause.until, now + timedelta(seconds=min(seconds, MAX_PAUSE_SECONDS)))
    pause.save()


def note_answer(provider: str) -> None:
    ProviderPause.objects.filter(provider=provider).delete()


def charge_calls(model: str, attempts: Sequence[Json]) -> None:
    """Where the price or the size of a call is unknown, assume a high one."""
    price = price_of(model) or settings.ASSUMED_MODEL_PRICE

    def counted(attempt: Json) -> Decimal:
        usage = attempt["usage"]
        texts = "".join(attempt["input"].values()), attempt["output"]
        read, written = (len(text.encode()) // BYTES_A_TOKEN for text in texts)
        if usage.get("unfinished"):  # It timed out or broke off, after the model had started.
            return cost_at(price, read, UNFINISHED_OUTPUT_TOKENS)
        if "stop" in usage and not usage["input_tokens"]:  # The server reports no usage.
            return cost_at(price, read, written)
        tokens = usage["input_tokens"], usage["output_tokens"]
        return Decimal(usage["cost"]) or cost_at(price, *tokens)

    charge(sum(map(counted, attempts), Decimal(0)))
    for reading in (each["reading"] for each in attempts if "reading" in each):
        charge_calls(reading["model"], [reading])


def charge(cost: Decimal) -> None:
    if cost:
        today = timezone.localdate()
        ModelSpend.objects.bulk_create([ModelSpend(day=today)], ignore_conflicts=True)
        ModelSpend.objects.filter(day=today).update(cost=F("cost") + cost)


def over_budget() -> bool:
    budget = settings.DAILY_MODEL_BUDGET_USD
    spent = ModelSpend.objects.filter(day=timezone.localdate(), cost__gte=budget)
    return budget <= 0 or spent.exists()
