"""The admin's pages, grouped by purpose. Its sidebar and its first page both show these."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from workbench.links import route

SECTIONS = [
    (
        _("People"),
        [
            ("accounts.user", "person", _("Accounts, passwords and second factors.")),
            ("accounts.team", "group", _("Each has its own tickets and amount limits.")),
            ("accounts.membership", "badge", _("Who may do what, in which team.")),
            ("accounts.apitoken", "key", _("See and revoke the tokens of API clients.")),
        ],
    ),
    (
        _("Policies and drafts"),
        [
            ("knowledge.document", "menu_book", _("Policies, their versions and their readers.")),
            ("tickets.riskrule", "flag", _("Phrases that need a person or a supervisor.")),
            ("ai_runs.modelroute", "tune", _("A team's model and prompt, and trials of others.")),
        ],
    ),
    (
        _("Connections"),
        [
            ("integrations.mailbox", "mail", _("Where tickets come from and replies leave.")),
            ("integrations.connector", "cable", _("What carries out refunds and other actions.")),
            (
                "integrations.subscription",
                "webhook",
                _("Webhooks that tell your systems of events."),
            ),
        ],
    ),
]


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    back = {"title": _("Back to Signoff"), "icon": "arrow_back", "link": "/", "active": False}
    groups: list[dict[str, Any]] = [{"items": [back]}]
    for title, pages in SECTIONS:
        if items := [_item(*page) for page in pages if _may_open(request, page[0])]:
            groups.append({"title": title, "items": items})
    return groups


def _may_open(request: HttpRequest, label: str) -> bool:
    return admin.site.get_model_admin(apps.get_model(label)).has_view_permission(request)


def _item(label: str, icon: str, purpose: object) -> dict[str, Any]:
    return {
        "title": capfirst(apps.get_model(label)._meta.verbose_name_plural),
        "icon": icon,
        "purpose": purpose,
        "link": route(f"admin:{label.replace('.', '_')}_changelist"),
    }
