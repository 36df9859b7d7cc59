"""The inbox's rows. They are made here because the template engine is slow at fifty of them."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from html import escape
from typing import Any

from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from tickets.choices import Category
from tickets.states import Status
from workbench import badges
from workbench.links import ticket_url
from workbench.times import duration

LONG_WAIT = timedelta(hours=1)
_ROW = (
    '<li class="ticket-row">{checkbox}'
    '<span class="who truncate">{who}</span>'
    '<a class="subject truncate" id="row-{id}" href="{url}">{subject}</a>'
    '<span class="marks">{risk}{priority}</span>'
    '<span class="category truncate">{category}</span>{status}'
    '<span class="owner">{assignee}</span>'
    '<time class="wait {late}" datetime="{since}">{wait}</time></li>'
)
_CHECKBOX = (
    '<label class="pick"><input type="checkbox" name="tickets" value="{id}" id="pick-{id}"'
    ' form="bulk" aria-labelledby="row-{id}"></label>'
)
_AVATAR = '<span class="avatar" role="img" title="{name}" aria-label="{label}">{initial}</span>'


def render_rows(
    rows: Sequence[Mapping[str, Any]], *, names: Mapping[int, str], query: str, selectable: bool
) -> SafeString:
    """Every value that a person wrote is escaped here; the rest is ours."""
    now, language, query = timezone.now(), get_language(), escape(query)
    categories = {name: escape(str(Category(name).label)) for name in _present(rows, "category")}
    avatars = {user_id: _avatar(names[user_id]) for user_id in _present(rows, "assignee_id")}
    lines = []
    for row in rows:
        ticket_id, waited = row["id"].hex, now - row["since"]
        line = _ROW.format(
            id=ticket_id,
            checkbox=_CHECKBOX.format(id=ticket_id) if selectable else "<span></span>",
            url=ticket_url(row["id"]) + query,
            who=escape(row["customer_name"] or row["customer_email"]),
            subject=escape(row["subject"]),
            risk=badges.risk_badges(row["risk_level"], tuple(row["risk_flags"]), language),
            priority=badges.priority_badge(row["priority"], language),
            category=categories.get(row["category"], ""),
            status=badges.status_badge(row["status"], language),
            assignee=avatars.get(row["assignee_id"], ""),
            late="late" if waited > LONG_WAIT and row["status"] != Status.COMPLETED else "",
            since=row["since"].isoformat(),
            wait=duration(waited),
        )
        lines.append(line)
    return mark_safe("".join(lines))


def _present(rows: Sequence[Mapping[str, Any]], column: str) -> set[Any]:
    return {row[column] for row in rows if row[column]}


def _avatar(name: str) -> str:
    label = _("Assigned to %s") % name
    return _AVATAR.format(name=escape(name), label=escape(label), initial=escape(name[:1]))
