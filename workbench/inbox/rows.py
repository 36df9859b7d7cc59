"""The inbox's rows. They are made here because the template engine is slow at fifty of them."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from tickets.choices import Category
from tickets.inbox import LONG_WAIT
from tickets.states import Status
from workbench import badges
from workbench.links import ticket_url
from workbench.times import duration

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
        key, status, waited = str(row["id"]), row["status"], now - row["since"]
        late = "late" if waited > LONG_WAIT and status != Status.COMPLETED else ""
        risk = badges.risk_badges(row["risk_level"], tuple(row["risk_flags"]), language)
        lines.append(
            f'<li class="ticket-row">{_checkbox(key) if selectable else "<span></span>"}'
            f'<span class="who truncate">{escape(row["customer_name"] or row["customer_email"])}'
            f'</span><a class="subject truncate" id="row-{key}" href="{ticket_url(key)}{query}">'
            f"{escape(row['subject'])}</a>"
            f'<span class="marks">{risk}{badges.priority_badge(row["priority"], language)}</span>'
            f'<span class="category truncate">{categories.get(row["category"], "")}</span>'
            f"{badges.status_badge(status, language)}"
            f'<span class="owner">{avatars.get(row["assignee_id"], "")}</span>'
            f'<time class="wait {late}" datetime="{row["since"].isoformat()}">'
            f"{duration(waited, language)}</time></li>"
        )
    return mark_safe("".join(lines))


def _checkbox(key: str) -> str:
    return (
        f'<label class="pick"><input type="checkbox" name="tickets" value="{key}" id="pick-{key}"'
        f' form="bulk" aria-labelledby="row-{key}"></label>'
    )


def _present(rows: Sequence[Mapping[str, Any]], column: str) -> set[Any]:
    return {row[column] for row in rows if row[column]}


def _avatar(name: str) -> str:
    label = _("Assigned to %s") % name
    return _AVATAR.format(name=escape(name), label=escape(label), initial=escape(name[:1]))
