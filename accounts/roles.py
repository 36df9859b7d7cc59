"""What each role may do in a team. The sixth role, admin, is a superuser and needs no team."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Perm(models.TextChoices):
    VIEW_TICKETS = "view_tickets", "Read tickets"
    FILE_TICKETS = "file_tickets", "File tickets and customers' messages"
    WORK_TICKETS = "work_tickets", "Work on tickets and approve replies"
    APPROVE_ACTIONS = "approve_actions", "Approve refunds and other actions"
    SUPERVISE = "supervise", "Supervise"
    MANAGE_ORDERS = "manage_orders", "Load orders and coupons"
    VIEW_KNOWLEDGE = "view_knowledge", "Read policies"
    EDIT_KNOWLEDGE = "edit_knowledge", "Edit policies"
    VIEW_REPORTS = "view_reports", "Read reports"
    VIEW_AUDIT = "view_audit", "Read the audit log"


class Role(models.TextChoices):
    AGENT = "agent", _("Agent")
    SUPERVISOR = "supervisor", _("Supervisor")
    EDITOR = "editor", _("Editor")
    AUDITOR = "auditor", _("Auditor")
    INTEGRATION = "integration", _("Integration")


_AGENT = {
    Perm.VIEW_TICKETS,
    Perm.FILE_TICKETS,
    Perm.WORK_TICKETS,
    Perm.APPROVE_ACTIONS,
    Perm.VIEW_KNOWLEDGE,
}

ROLE_PERMS: dict[str, set[Perm]] = {
    Role.AGENT: _AGENT,
    Role.SUPERVISOR: _AGENT | {Perm.SUPERVISE, Perm.MANAGE_ORDERS, Perm.VIEW_REPORTS},
    Role.EDITOR: {Perm.VIEW_KNOWLEDGE, Perm.EDIT_KNOWLEDGE},
    Role.AUDITOR: {Perm.VIEW_TICKETS, Perm.VIEW_KNOWLEDGE, Perm.VIEW_REPORTS, Perm.VIEW_AUDIT},
    Role.INTEGRATION: {Perm.VIEW_TICKETS, Perm.FILE_TICKETS, Perm.MANAGE_ORDERS},
}
