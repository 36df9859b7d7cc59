"""The sidebar. A page is listed for whoever holds its permission in any team."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from accounts.roles import Perm
from workbench.links import icon, route

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True, eq=False)
class Entry:
    url_name: str
    label: "StrOrPromise"
    icon: str
    perms: tuple[str, ...]
    key: str = ""


ADMIN = "admin"  # No role has this permission, so only an admin gets the entry.
SECTIONS: "list[tuple[StrOrPromise, list[Entry]]]" = [
    (
        "",
        [
            Entry("inbox", _("Inbox"), "inbox", (Perm.VIEW_TICKETS,), key="i"),
            Entry("notifications", _("Notifications"), "message", (Perm.VIEW_TICKETS,), key="y"),
            Entry("new_ticket", _("New ticket"), "edit", (Perm.FILE_TICKETS,), key="c"),
            Entry("orders", _("Orders"), "package", (Perm.WORK_TICKETS, Perm.MANAGE_ORDERS)),
            Entry("saved_replies", _("Saved replies"), "bookmark", (Perm.WORK_TICKETS,)),
            Entry("spam", _("Spam"), "ban", (Perm.WORK_TICKETS,)),
        ],
    ),
    (
        _("Knowledge"),
        [
            Entry("documents", _("Policies"), "book", (Perm.VIEW_KNOWLEDGE,)),
            Entry("try_question", _("Try a question"), "search", (Perm.VIEW_KNOWLEDGE,)),
            Entry("gaps", _("Gaps"), "help", (Perm.EDIT_KNOWLEDGE, Perm.VIEW_REPORTS)),
        ],
    ),
    (
        _("Oversight"),
        [
            Entry("dashboard", _("Dashboard"), "chart", (Perm.VIEW_REPORTS,)),
            Entry("escalations", _("Escalations"), "escalate", (Perm.SUPERVISE,)),
            Entry("deadlines", _("Deadlines"), "clock", (Perm.SUPERVISE,)),
            Entry("alerts", _("Alerts"), "bell", (Perm.VIEW_REPORTS,)),
            Entry("evals", _("Evals"), "check-circle", (Perm.VIEW_REPORTS, Perm.EDIT_KNOWLEDGE)),
            Entry("audit", _("Audit log"), "shield", (Perm.VIEW_AUDIT,)),
        ],
    ),
    (
        _("Setup"),
        [
            Entry("checklist", _("Get started"), "list", (ADMIN,)),
            Entry("stores", _("Stores"), "package", (ADMIN,)),
            Entry("rules", _("Rules"), "filter", (Perm.SUPERVISE,)),
            Entry("import_history", _("Import history"), "history", (ADMIN,)),
            Entry("mail", _("Mail"), "mail", (Perm.SUPERVISE,)),
            Entry(
                "sandbox", _("Sandbox"), "flask", (Perm.VIEW_TICKETS,) if settings.SANDBOX else ()
            ),
            Entry("admin:index", _("Admin"), "settings", (Perm.SUPERVISE, Perm.EDIT_KNOWLEDGE)),
        ],
    ),
]


def entries_for(user: User) -> tuple[Entry, ...]:
    return tuple(
        entry
        for _title, entries in SECTIONS
        for entry in entries
        if any(user.is_superuser or perm in user.grants for perm in entry.perms)
    )


def render_navigation(user: User, path: str) -> SafeString:
    """The current entry is the one whose address is the longest start of `path`."""
    entries = entries_for(user)
    above = [entry for entry in entries if path.startswith(route(entry.url_name))]
    current = max(above, key=lambda entry: len(route(entry.url_name)), default=None)
    return _markup(entries, current, get_language())


@lru_cache(maxsize=512)
def _markup(allowed: tuple[Entry, ...], current: Entry | None, language: str) -> SafeString:
    parts = []
    for title, entries in SECTIONS:
        links = [_link(entry, entry is current) for entry in entries if entry in allowed]
        if links and title:
            parts.append(format_html('<p class="eyebrow"><span class="label">{}</span></p>', title))
        parts += links
    return mark_safe("".join(parts))


def _link(entry: Entry, current: bool) -> SafeString:
    return format_html(
        '<a href="{url}" title="{label}" data-key="{key}"{current}>'
        '{icon}<span class="label">{label}</span></a>',
        url=route(entry.url_name),
        label=entry.label,
        key=entry.key,
        current=mark_safe(' aria-current="page"' if current else ""),
        icon=icon(entry.icon),
    )
