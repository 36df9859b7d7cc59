"""Removing old events in whole batches. Their seals stay, so the chain still verifies."""

from datetime import datetime

import pgtrigger
from django.db.models import Max

from audit.models import AuditEvent, Seal
from audit.trail import record, service

PRUNED = "audit.pruned"


def pruned_through() -> int:
    event = AuditEvent.objects.filter(name=PRUNED).order_by("id").last()
    through = event.data.get("through") if event and isinstance(event.data, dict) else 0
    return through if isinstance(through, int) else 0


@service
def prune_events(*, before: datetime) -> int:
    """Remove the events that were sealed before a time, and return how many there were."""
    through = Seal.objects.filter(created_at__lt=before).aggregate(last=Max("number"))["last"]
    if not through or through <= pruned_through():
        return 0
    with pgtrigger.ignore("audit.AuditEvent:no_delete"):
        removed, _ = AuditEvent.objects.filter(seal_id__lte=through).delete()
    record(PRUNED, actor=None, through=through, events=removed)
    return removed
