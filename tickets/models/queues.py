from datetime import datetime
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.models import Team, User
from tickets.business_hours import BusinessHours


def default_targets() -> dict[str, int]:
    return {"urgent": 60, "high": 4 * 60, "normal": 8 * 60, "low": 24 * 60}


class ServiceLevel(models.Model):
    """When a team is open and how soon it answers. A team without a row has the defaults."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    version = models.PositiveIntegerField(default=0)
    first_reply_minutes = models.JSONField(default=default_targets, help_text="By priority.")
    next_reply_minutes = models.JSONField(default=default_targets, help_text="By priority.")
    warn_minutes = models.PositiveIntegerField(default=30, help_text="Alert this long before.")
    time_zone = models.CharField(max_length=64, blank=True, help_text="Blank: the server's.")
    hours = models.JSONField(default=dict, help_text='As {"mon": ["09:00-18:00"]}. Empty: always.')
    holidays = models.CharField(max_length=12, blank=True, help_text='As "CN" or "GB-ENG".')
    closed_days = ArrayField(models.DateField(), default=list)
    open_days = ArrayField(models.DateField(), default=list)
    close_after_days = models.PositiveSmallIntegerField(
        null=True, help_text="Of a customer's silence. Null: never."
    )
    # Set until the team's open tickets have been given their new deadlines.
    changed_at = models.DateTimeField(null=True)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or settings.TIME_ZONE)

    @property
    def business_hours(self) -> BusinessHours:
        return BusinessHours(self.zone, self.hours, self.holidays, self.closed_days, self.open_days)

    def due(self, start: datetime, priority: str, *, first: bool) -> datetime:
        targets = self.first_reply_minutes if first else self.next_reply_minutes
        return self.business_hours.after(start, targets[priority])

    @classmethod
    def of(cls, team_id: int, reader: User | None = None) -> "ServiceLevel":
        """With a reader it costs no query: it is kept under the version of their grants."""

        def read() -> "ServiceLevel":
            return cls.objects.filter(pk=team_id).first() or cls(team_id=team_id)

        return reader.remembered(f"service-level-{team_id}", read) if reader else read()


class SavedView(models.Model):
    """A list with its filters, under a name. With a team, that team's members see it too."""

    owner = models.ForeignKey(User, models.CASCADE, "+")
    team = models.ForeignKey(Team, models.CASCADE, "+", null=True)
    name = models.CharField(max_length=40)
    view = models.CharField(max_length=20)
    filters = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="view_name_once")]
