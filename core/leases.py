"""Background work: the row is the truth, and a Celery message only wakes a worker.

A worker claims a due row by moving it with `row.lease(seconds)`. That raises `attempt`, and every
later write is conditional on it, so only the holder of the newest attempt can finish. A sweeper
wakes the rows that are `due()` and takes back those that are `expired()`.
"""

import random
from datetime import timedelta
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.states import Stateful

MAX_BACKOFF_SECONDS = 600


class Leased(Stateful):
    attempt = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True

    def unchanged(self) -> dict[str, Any]:
        return {**super().unchanged(), "attempt": self.attempt}

    def lease(self, seconds: float) -> dict[str, Any]:
        """The fields that claim the next attempt."""
        until = timezone.now() + timedelta(seconds=seconds)
        return {"attempt": self.attempt + 1, "lease_until": until}

    def backoff(self, at_least: float = 0) -> dict[str, Any]:
        """The fields that give the lease up and postpone the next attempt."""
        seconds = min(2.0**self.attempt, MAX_BACKOFF_SECONDS) * random.uniform(0.5, 1)
        due_at = timezone.now() + timedelta(seconds=max(seconds, at_least))
        return {"lease_until": None, "due_at": due_at}


def due() -> Q:
    return Q(lease_until__isnull=True, due_at__lte=timezone.now())


def expired() -> Q:
    return Q(lease_until__lt=timezone.now())
