"""How versions take over from each other and end. Callers hold the lock of each document."""

from collections.abc import Collection, Sequence

from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from audit.trail import move, service
from knowledge.models import Document, Ending, Status, Version


def lock_versions(document_ids: Collection[int]) -> list[Version]:
    """Lock the documents, then their versions that are not disabled, each in the order of ids."""
    documents = Document.objects.filter(pk__in=document_ids).order_by("pk")
    list(documents.select_for_update(no_key=True).values_list("pk"))
    versions = Version.objects.filter(document__in=document_ids).exclude(status=Status.DISABLED)
    return list(versions.defer("text").order_by("pk").select_for_update(no_key=True))


def put_in_place(indexed: Sequence[Version], locked: Sequence[Version]) -> None:
    """Make each fully indexed version live, unless its time has not come or has gone."""
    now = timezone.now()
    live = {each.document_id: each for each in locked if each.status == Status.AVAILABLE}
    due = [each for each in indexed if each.takes_over_at and each.takes_over_at <= now]
    for version in indexed:
        if version not in due and version.status != Status.READY:
            move(version, Status.READY, lease_until=None, error="")
    for version in sorted(due, key=lambda version: version.precedence):
        current = live.get(version.document_id)
        if current and current.precedence > version.precedence:
            end_version(version, Ending.REPLACED)
            continue
        if current:
            end_version(live.pop(version.document_id), Ending.REPLACED)
        if version.ends_at and version.ends_at <= now:
            end_version(version, Ending.EXPIRED)
        else:
            move(version, Status.AVAILABLE, available_at=now, lease_until=None, error="")
            live[version.document_id] = version


def end_version(
    version: Version, ending: Ending, *, actor: User | None = None, reason: str = ""
) -> None:
    fields = {"ending": ending, "reason": reason, "disabled_at": timezone.now()}
    move(version, Status.DISABLED, actor=actor, data={"ending": ending}, lease_until=None, **fields)


@service
def follow_schedule() -> None:
    """Start and end the versions whose dates have come."""
    now = timezone.now()
    starting = Q(status=Status.READY, takes_over_at__lte=now)
    ending = Q(status=Status.AVAILABLE, ends_at__lte=now)
    due = dict(Version.objects.filter(starting | ending).values_list("pk", "document"))
    locked = lock_versions(set(due.values()))
    for version in locked:
        if version.status == Status.AVAILABLE and version.ends_at and version.ends_at <= now:
            end_version(version, Ending.EXPIRED)
    put_in_place([v for v in locked if v.pk in due and v.status == Status.READY], locked)
