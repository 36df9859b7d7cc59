"""Workers say that they are alive, so that `doctor` and the metrics can tell when none is."""

from django.utils import timezone

from operations.models import Heartbeat

WORKER_ROLES = ("ai", "delivery", "scheduler")
BEAT_SECONDS = 10


def beat(role: str) -> None:
    Heartbeat.objects.bulk_create(
        [Heartbeat(role=role, at=timezone.now())],
        update_conflicts=True,
        unique_fields=["role"],
        update_fields=["at"],
    )


def seconds_silent() -> dict[str, float]:
    """For each role, the time since it was last heard from: infinite if it never was."""
    now = timezone.now()
    heard = {each.role: (now - each.at).total_seconds() for each in Heartbeat.objects.all()}
    return {role: heard.get(role, float("inf")) for role in WORKER_ROLES}
