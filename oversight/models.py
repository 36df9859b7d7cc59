from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Team


class DailyFigures(models.Model):
    """One team's counts for one day, so that a report costs the same at any number of tickets."""

    team = models.ForeignKey(Team, models.CASCADE, "+", db_index=False)
    day = models.DateField()
    tally = models.JSONField()
    counted_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "day"], name="figures_once_a_day")]


class Alert(models.Model):
    """One episode of something that needs a supervisor. No team means that it affects them all."""

    class Kind(models.TextChoices):
        WAITING = "waiting", _("A reply or a task is overdue")
        DUE_SOON = "due_soon", _("A reply is due soon")
        EDIT_RATE = "edit_rate", _("Drafts are being changed more often")
        RUBBER_STAMP = "rubber_stamp", _("Drafts may be confirmed unread")
        MAILBOX = "mailbox", _("A mailbox isn't working")
        PROVIDER = "provider", _("The model provider isn't answering")
        UNKNOWN_ACTION = "unknown_action", _("An action's outcome is unknown")
        BUDGET = "budget", _("Today's model budget is spent")
        FLOOD = "flood", _("One customer has used their share of today's drafts")
        AUTO_SEND = "auto_send", _("Auto-send has turned itself off")

    kind = models.CharField(max_length=20, choices=Kind)
    team = models.ForeignKey(Team, models.CASCADE, "+", null=True)
    key = models.CharField(max_length=80, blank=True, help_text="The id of what it is about.")
    subject = models.CharField(max_length=254, blank=True, help_text="Its name. No customer text.")
    raised_at = models.DateTimeField(default=timezone.now)
    last_seen_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "key"], condition=Q(ended_at=None), name="one_episode_at_a_time"
            )
        ]
