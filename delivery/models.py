from django.db import models
from django.utils import timezone

from core.ids import new_id
from integrations.models import Mailbox
from tickets.models import Action


class StaffMail(models.Model):
    """A mail to a colleague, such as a password reset. Sealed while it waits, deleted once sent."""

    id = models.UUIDField(primary_key=True, default=new_id)
    to = models.EmailField()
    sealed = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)


class SentCopy(models.Model):
    """A reply that may be missing from its mailbox's Sent folder. Deleted once it is there."""

    action = models.OneToOneField(Action, models.CASCADE, primary_key=True, related_name="+")
    mailbox = models.ForeignKey(Mailbox, models.CASCADE, related_name="+")
    message_id = models.TextField()
    sent_at = models.DateTimeField()
    # Both the lease of whoever is saving it and the pause after a failure.
    due_at = models.DateTimeField(default=timezone.now)


class SandboxEntry(models.Model):
    """What the demo would have sent or paid. The content is the action's own frozen payload."""

    id = models.UUIDField(primary_key=True, default=new_id)
    action = models.OneToOneField(Action, models.CASCADE, related_name="sandbox_entry")
    created_at = models.DateTimeField(default=timezone.now)
