"""How much work is waiting, counted from the rows and so the same with any broker."""

from typing import Any, NamedTuple

from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from ai_runs.models import AIRun
from audit.models import AuditEvent
from desk.actions import due_actions


class Backlog(NamedTuple):
    size: int
    oldest_seconds: float


def backlogs() -> dict[str, Backlog]:
    runs = AIRun.objects.filter(status=AIRun.Status.QUEUED)
    return {
        "runs": _backlog(runs, since="created_at"),
        "actions": _backlog(due_actions(), since="due_at"),
        "seals": _backlog(AuditEvent.objects.filter(seal=None), since="at"),
    }


def _backlog(rows: QuerySet[Any], *, since: str) -> Backlog:
    found = rows.aggregate(size=Count("*"), oldest=Min(since))
    age = (timezone.now() - found["oldest"]).total_seconds() if found["oldest"] else 0
    return Backlog(found["size"], age)
