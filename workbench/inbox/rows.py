"""The inbox's rows, each worked out to plain values for `inbox/row.html`."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from tickets.choices import Category
from tickets.states import Status
from workbench import badges
from workbench.clocks import Badge, due_badge, wait_badge
from workbench.links import ticket_url
from workbench.times import duration

MAX_CACHED_ROWS = 4096
MAX_SHOWN_TAGS = 2
MAX_TAGS_CHARS = 24


def _unverified(row: Mapping[str, Any], now: datetime) -> Badge | None:
    return Badge("warn", "help", _("Unverified")) if row["unverified"] else None


def _spam(row: Mapping[str, Any], now: datetime) -> Badge | None:
    return Badge("warn", "ban", _("Spam")) if row["spam"] else None


def _tags(row: Mapping[str, Any], now: datetime) -> Badge | None:
    if not (tags := row["tags"]):
        return None
    shown, more = ", ".join(tags[:MAX_SHOWN_TAGS]), len(tags) - MAX_SHOWN_TAGS
    shown = shown if len(shown) <= MAX_TAGS_CHARS else f"{shown[:MAX_TAGS_CHARS]}…"
    return Badge("neutral", "", f"{shown} +{more}" if more > 0 else shown)


# Each is asked about every row, with the columns of `tickets.inbox.ROW`.
BADGES: list[Callable[[Mapping[str, Any], datetime], Badge | None]] = [
    _tags,
    wait_badge,
    _spam,
    _unverified,
]


class Row(NamedTuple):
    """All that a row shows. It is the key of the row's markup, which so can't go stale."""

    id: UUID
    version: int
    customer: str
    subject: str
    status: str
    priority: str
    category: str
    risk_level: str
    risk_flags: tuple[str, ...]
    preview: str
    badges: tuple[Badge, ...]
    assignee: str
    at: datetime
    clock: Badge


def render_rows(
    rows: Sequence[Mapping[str, Any]],
    *,
    names: Mapping[int, str],
    view: str,
    query: str,
    selectable: bool,
) -> SafeString:
    """Every open inbox asks for much the same rows every five seconds, so they are kept."""
    now, language = timezone.now(), get_language()
    shown = (_row(row, view, names, now, language) for row in rows)
    return mark_safe("".join(_markup(row, query, selectable, language) for row in shown))


def _row(
    row: Mapping[str, Any], view: str, names: Mapping[int, str], now: datetime, language: str | None
) -> Row:
    has_a_task = row["status"] == Status.COMPLETED and view in ("queue", "tasks")
    due_at = row["due_at"]
    waited = None if due_at else Badge("", "", duration(now - row["since"], language))
    return Row(
        id=row["id"],
        version=row["version"],
        customer=row["customer_name"] or row["customer_email"],
        subject=row["subject"],
        status=badges.TASK if has_a_task else row["status"],
        priority=row["priority"],
        category=row["category"],
        risk_level=row["risk_level"],
        risk_flags=tuple(row["risk_flags"]),
        preview=row["preview"],
        badges=tuple(filter(None, [badge(row, now) for badge in BADGES])),
        assignee=names.get(row["assignee_id"], ""),
        at=due_at or row["since"],
        clock=waited or due_badge(due_at, now, language),
    )


@lru_cache(maxsize=MAX_CACHED_ROWS)
def _markup(row: Row, query: str, selectable: bool, language: str) -> str:
    context = row._asdict() | {
        "id": str(row.id),
        "version": str(row.version),
        "url": ticket_url(row.id) + query,
        "selectable": selectable,
        "status": badges.status_badge(row.status, language),
        "priority": badges.priority_badge(row.priority, language),
        "risk": badges.risk_badges(row.risk_level, row.risk_flags, language),
        "category": _category(row.category, language),
        "assigned": _assigned(row.assignee, language),
        "initial": row.assignee[:1],
        "at": row.at.isoformat(),
    }
    return render_to_string("inbox/row.html", context)


@lru_cache(maxsize=64)
def _category(name: str, language: str) -> str:
    return name and str(Category(name).label)


@lru_cache(maxsize=256)
def _assigned(name: str, language: str) -> str:
    return _("Assigned to %s") % name
