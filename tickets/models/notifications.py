from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from core.ids import new_id
from tickets.models.tickets import Ticket


class Notification(models.Model):
    """Holds no text, so what it shows is read from the ticket with the reader's own access."""

    class Kind(models.TextChoices):
        ASSIGNED = "assigned", _("Assigned to you")
        MENTIONED = "mentioned", _("You were mentioned")
        WOKEN = "woken", _("Back in your queue")

    id = models.UUIDField(primary_key=True, default=new_id)
    user = models.ForeignKey(User, models.CASCADE, "+", db_index=False)
    ticket = models.ForeignKey(Ticket, models.CASCADE, "+")
    kind = models.CharField(max_length=10, choices=Kind)
    by = models.ForeignKey(User, models.PROTECT, "+", null=True, db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)
    mail_pending = models.BooleanField(default=True)

    class Meta:
        indexes = [
            models.Index(fields=["user", "created_at"], name="notification_by_user"),
            models.Index(fields=["user"], condition=Q(read_at=None), name="notification_unread"),
            models.Index(
                fields=["created_at"], condition=Q(mail_pending=True), name="notification_to_mail"
            ),
        ]


class AgentSettings(models.Model):
    """A person without a row has the defaults."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="agent")
    away = models.BooleanField(default=False, help_text="Rules assign them nothing.")
    notify_by_mail = models.BooleanField(default=False)
