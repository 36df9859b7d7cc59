from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.models import Team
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


class RatedTeam(models.Model):
    """A team whose last reply on a ticket asks for a rating. The others have no row."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")


class Rating(models.Model):
    """Made when a reply asks for a rating. It has a score once the customer has given one."""

    class Score(models.TextChoices):
        GOOD = "good", pgettext_lazy("a rating", "Good")
        BAD = "bad", pgettext_lazy("a rating", "Bad")

    class Origin(models.TextChoices):
        UNCHANGED = "unchanged", _("Unchanged drafts")
        EDITED = "edited", _("Edited drafts")
        HAND_WRITTEN = "hand_written", _("Hand-written replies")
        AUTO_SENT = "auto_sent", _("Auto-sent replies")

    reply = models.OneToOneField(Action, models.CASCADE, primary_key=True, related_name="rating")
    # All that the link holds. Unlike our other ids it doesn't even tell the time.
    key = models.UUIDField(unique=True, default=uuid4)
    origin = models.CharField(max_length=12, choices=Origin)
    language = models.CharField(max_length=10)
    asked_at = models.DateTimeField(default=timezone.now)
    score = models.CharField(max_length=4, choices=Score, blank=True)
    times_rated = models.PositiveSmallIntegerField(default=0)
    rated_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["score", "rated_at"], name="rating_by_score")]
