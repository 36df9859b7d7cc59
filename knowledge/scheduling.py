"""Keeps a document's schedule saying what its saves meant. Callers hold the document's lock.

A version that has ended is never used again, so whatever must come back or be corrected is a new
version, made and indexed ahead of its time.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Max

from accounts.models import User
from audit.trail import record
from knowledge.lifecycle import end_version
from knowledge.merging import has_changes_of, merged
from knowledge.models import CONTENT, WORDING, Document, Ending, Origin, Status, Version
from knowledge.timeline import Timeline, text_beneath


def locked_timeline(document: Document) -> Timeline:
    """The live version stays unlocked, so that a save does not wait for replies that cite it."""
    versions = document.versions.defer("text").order_by("pk")
    waiting = versions.filter(status__in=[Status.PROCESSING, Status.READY])
    list(waiting.select_for_update(no_key=True).values_list("pk"))
    return Timeline(versions)


def version_being_changed(line: Timeline, text: str, terms: Mapping[str, Any]) -> Version | None:
    """The scheduled version that a file or a REST call changes, as neither names one."""
    live, latest_first = line.current, line.declared[::-1]
    if "starts_at" not in terms:
        # Making it live now would publish the scheduled change early.
        changed = (v for v in latest_first if not live or has_changes_of(live.text, v.text, text))
        return next(changed, None)
    same_start = (each for each in latest_first if each.start == terms["starts_at"])
    # The same offer may well run twice, so two that both end are not one that has moved.
    moved = (
        each
        for each in latest_first
        if not (each.ends_at and terms.get("ends_at")) and each.text == text
        if not (live and live.text == text)
    )
    return next(same_start, None) or next(moved, None)


def text_displaced(line: Timeline, start: datetime) -> Version | None:
    """What a version starting then interrupts. Starting now, it replaces a temporary one."""
    if start > line.now:
        return line.at(start)
    return line.current.beneath if line.current and line.current.temporary else line.current


def fit_in(version: Version, before: Timeline, actor: User) -> None:
    """Make the rest of the schedule agree with a version that has just been given its time."""
    base = version.based_on
    replaced = [v for v in before.scheduled if v == base or v.start == version.start]
    for each in replaced:
        end_version(each, Ending.REPLACED, actor=actor)
    starts_now = version.starts_at is None or version.starts_at <= before.now
    if version.temporary and starts_now:
        version.write(beneath=text_displaced(before, before.now))
    # A change that is only scheduled or only for a while must not outlast its own dates.
    if base and (starts_now or base in replaced) and (base.temporary or not version.temporary):
        for later in before.declared:
            if later.start > version.start and later not in replaced:
                _correct_scheduled(later, base, version, actor)
        if starts_now:
            _correct_returning(base, version, actor)
    plan_returns(version.document, actor)


def cancel_return(version: Version, line: Timeline) -> None:
    """Withdrawing the returning text means that the policy stops when the change ends."""
    ending = line.at(version.start - timedelta(microseconds=1))
    if ending and version in line.scheduled:
        source = ending.based_on_id if ending.origin == Origin.RETURNED else ending.pk
        Version.objects.filter(pk__in=[ending.pk, source or ending.pk]).update(temporary=False)


def plan_returns(document: Document, actor: User) -> None:
    """Schedule the earlier text for the end of each temporary version, and no other."""
    line = locked_timeline(document)
    spare = [each for each in line.scheduled if each.origin == Origin.RETURNED]
    for moment, source in _returns(line):
        made = (v for v in spare if v.start == moment and source.pk in (v.pk, v.based_on_id))
        if existing := next(made, None):
            spare.remove(existing)
            existing.write(beneath_id=source.beneath_id)
        else:
            _copy(source, Origin.RETURNED, moment, actor)
    for each in spare:
        end_version(each, Ending.REPLACED, actor=actor)


def _returns(line: Timeline) -> list[tuple[datetime, Version]]:
    """Walks the schedule, noting on each temporary version what it will interrupt."""
    returns, current = [], line.current
    for following in [*line.declared, None]:
        while current and current.ends_at and not (following and following.start < current.ends_at):
            moment, current = current.ends_at, text_beneath(current)
            if current and not (following and following.start == moment):
                returns.append((moment, current))
        if following and following.temporary:
            following.write(beneath=current)
        current = following
    return returns


def _correct_scheduled(later: Version, base: Version, version: Version, actor: User) -> None:
    changes = _corrections(later, base, version)
    if changes is None and not version.temporary:
        later.write(takes_over_at=None, held_by=version.number)
        record("version.held", actor=actor, target=later, by_version_id=version.pk)
    elif changes:
        _copy(later, Origin.CORRECTED, later.start, actor, changes)
        end_version(later, Ending.REPLACED, actor=actor)


def _correct_returning(base: Version, version: Version, actor: User) -> None:
    above = version
    while above.ends_at and (under := text_beneath(above)):
        if changes := _corrections(under, base, version):
            under = _copy(under, Origin.RETURNED, above.ends_at, actor, changes)
            above.write(beneath=under)
        above = under


def _corrections(other: Version, base: Version, version: Version) -> dict[str, Any] | None:
    """What `other` needs so as not to undo the change from `base` to `version`."""
    # What is added to a temporary text, or taken from it, belongs to that time alone.
    text = merged(base.text, version.text, other.text, additions=not version.temporary)
    if text is None:
        return None
    untouched = [n for n in WORDING if getattr(other, n) == getattr(base, n)]
    wanted = {} if version.temporary else {name: getattr(version, name) for name in untouched}
    wanted["text"] = text
    return {name: value for name, value in wanted.items() if value != getattr(other, name)}


def _copy(
    source: Version,
    origin: Origin,
    start: datetime,
    actor: User,
    changes: Mapping[str, Any] | None = None,
) -> Version:
    kept = {name: getattr(source, name) for name in (*CONTENT, "temporary", "beneath_id", "notes")}
    versions = source.document.versions
    copy = versions.create(
        number=versions.aggregate(newest=Max("number"))["newest"] + 1,
        origin=origin,
        based_on=source,
        created_by=actor,
        takes_over_at=start,
        **{**kept, **(changes or {}), "starts_at": start},
    )
    data = {"document_id": source.document_id, "origin": origin, "from_version_id": source.pk}
    record("version.published", actor=actor, target=copy, **data)
    return copy
