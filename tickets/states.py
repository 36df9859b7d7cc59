"""The states of tickets and actions, and the only edges between them."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.states import Machine


class Status(models.TextChoices):
    OPEN = "OPEN", _("Open")
    IN_PROGRESS = "IN_PROGRESS", _("In progress")
    WAIT_CONFIRM = "WAIT_CONFIRM", _("To review")
    ESCALATED = "ESCALATED", _("Escalated")
    COMPLETED = "COMPLETED", _("Done")


TICKET_MACHINE = Machine(
    {
        Status.OPEN: {Status.IN_PROGRESS, Status.COMPLETED, Status.ESCALATED},
        Status.IN_PROGRESS: {Status.WAIT_CONFIRM, Status.COMPLETED, Status.ESCALATED},
        Status.WAIT_CONFIRM: {Status.IN_PROGRESS, Status.COMPLETED, Status.ESCALATED},
        Status.ESCALATED: {Status.IN_PROGRESS, Status.COMPLETED},
        Status.COMPLETED: {Status.OPEN, Status.ESCALATED},
    }
)


class ActionStatus(models.TextChoices):
    PENDING = "PENDING", _("Pending")
    RUNNING = "RUNNING", _("Under way")
    SUCCEEDED = "SUCCEEDED", _("Succeeded")
    FAILED = "FAILED", _("Failed")
    UNKNOWN = "UNKNOWN", _("Outcome unknown")
    CANCELLED = "CANCELLED", _("Cancelled")


ACTION_MACHINE = Machine(
    {
        ActionStatus.PENDING: {ActionStatus.RUNNING, ActionStatus.CANCELLED},
        ActionStatus.RUNNING: {
            ActionStatus.SUCCEEDED,
            ActionStatus.FAILED,
            ActionStatus.PENDING,
            ActionStatus.UNKNOWN,
        },
        ActionStatus.UNKNOWN: {ActionStatus.SUCCEEDED, ActionStatus.FAILED},
        ActionStatus.SUCCEEDED: {ActionStatus.FAILED},
        ActionStatus.FAILED: {ActionStatus.PENDING},
    }
)
UNSETTLED = [ActionStatus.PENDING, ActionStatus.RUNNING, ActionStatus.UNKNOWN]
# An action in one of these has happened or still may, so its money counts as spent.
COMMITTED = [*UNSETTLED, ActionStatus.SUCCEEDED]
