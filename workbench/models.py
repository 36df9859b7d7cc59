from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Team, User
from tickets.models import Ticket


class SavedReply(models.Model):
    """Text to start a reply from. It is one person's or one team's."""

    owner = models.ForeignKey(User, models.CASCADE, "+", null=True)
    team = models.ForeignKey(Team, models.CASCADE, "+", null=True)
    title = models.CharField(_("title"), max_length=120)
    body = models.TextField(_("text"))

    class Meta:
        ordering = ["title", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(owner=None) ^ models.Q(team=None), name="reply_has_one_owner"
            )
        ]


class TypedText(models.Model):
    """What one person has typed on one ticket and not yet sent."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, "+", db_index=False)
    # With no user, it was handed off with the ticket, for whichever supervisor decides it.
    user = models.ForeignKey(User, models.CASCADE, "+", null=True, db_index=False)
    values = models.JSONField()
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "user"], name="typed_once")]


class Presence(models.Model):
    """When a person's browser last said that it had a ticket open."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, "+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, "+", db_index=False)
    writing = models.BooleanField(default=False)
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "user"], name="present_once")]
