"""Sharing the model out: how much one customer may take of it, and how many drafts run at once."""

from datetime import datetime
from decimal import Decimal

from django.conf import settings
from django.core.cache import cache
from django.db.models import Count, Q, Sum
from django.utils import timezone

from ai_runs.models import AIRun, RunStatus
from ai_runs.providers.base import cost_at, price_of
from core.database import advisory_lock

# Parts of the deadline. Slower answers suggest a queue at the server, and quicker ones room.
SLOW_SHARE, QUICK_SHARE = 2 / 3, 1 / 3
LEARNT_SECONDS = 3600
_SLOTS = "model-slots"


def start_of_day() -> datetime:
    return timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)


def sender_is_over_limit(run: AIRun) -> bool:
    """Whether the customer's earlier runs of today, those in flight too, have had their share."""
    earlier = AIRun.objects.filter(
        Q(status=RunStatus.RUNNING) | ~Q(attempts=[]),
        ticket__customer=run.ticket.customer_id,
        created_at__gte=start_of_day(),
        requested_by=None,
        provider=run.provider,
        pk__lt=run.pk,
    )
    used = earlier.aggregate(
        drafts=Count("pk"),
        read=Sum("input_tokens", default=0),
        written=Sum("output_tokens", default=0),
    )
    price = price_of(run.model) or settings.ASSUMED_MODEL_PRICE
    share = Decimal(settings.DAILY_MODEL_BUDGET_USD * settings.SENDER_BUDGET_PERCENT / 100)
    spent = cost_at(price, used["read"], used["written"])
    return bool(used["drafts"] >= settings.MAX_DRAFTS_PER_SENDER or spent > share)


def slots() -> int:
    """How many drafts may be in flight, as set or as learnt. 0 is any number."""
    return int(settings.MODEL_CONCURRENCY or cache.get(_SLOTS, 0))


def has_free_slot(provider: str) -> bool:
    """Ask in the transaction that starts the run. One that waits its turn uses no deadline."""
    if provider == "quote" or not (limit := slots()):
        return True
    advisory_lock(_SLOTS)
    return _in_flight(provider) < limit


def note_speed(provider: str, seconds: float) -> None:
    """Halve the drafts in flight while answers are slow, and add one while they are quick."""
    if settings.MODEL_CONCURRENCY:
        return
    share = seconds / settings.MODEL_DEADLINE_SECONDS
    if share > SLOW_SHARE and (running := _in_flight(provider)) > 1:
        cache.set(_SLOTS, min(running // 2, slots() or running), LEARNT_SECONDS)
    elif 0 < share < QUICK_SHARE and (limit := slots()):
        # At the size of a worker there is no limit any more: a timeout of 0 forgets it.
        cache.set(_SLOTS, limit + 1, LEARNT_SECONDS if limit < settings.AI_THREADS else 0)


def _in_flight(provider: str) -> int:
    return AIRun.objects.filter(status=RunStatus.RUNNING, provider=provider).count()
