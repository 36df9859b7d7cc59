from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.models import Team
from core.ids import new_id
from tickets.choices import Priority


def _texts() -> Any:
    return ArrayField(models.TextField(), default=list)


class Rule(models.Model):
    """Sorts a team's tickets. Every condition that is set must hold, each by any of its values."""

    team = models.ForeignKey(Team, models.CASCADE, "+")
    name = models.CharField(max_length=120)
    position = models.PositiveSmallIntegerField(default=0)
    enabled = models.BooleanField(default=False)
    deleted = models.BooleanField(default=False, help_text="Kept so that traces can name it.")
    version = models.PositiveIntegerField(default=1)

    mailboxes = _texts()
    languages = _texts()
    categories = _texts()
    words = _texts()
    customer_tags = _texts()
    min_order_total = models.BigIntegerField(null=True, help_text="In minor units.")
    currency = models.CharField(max_length=3, blank=True)

    to_team = models.ForeignKey(Team, models.PROTECT, "+", null=True)
    priority = models.CharField(max_length=10, choices=Priority, blank=True)
    tags = _texts()
    assign = models.BooleanField(default=False)
    assignees = ArrayField(models.BigIntegerField(), default=list, help_text="Empty: all agents.")
    capacity = models.PositiveSmallIntegerField(default=20, help_text="Tickets for each person.")

    class Meta:
        ordering = ["team_id", "position", "pk"]

    def __str__(self) -> str:
        return self.name


class Rulebook(models.Model):
    """Changes with a team's rules and block list, so that each process can keep a copy of them."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    version = models.UUIDField(default=new_id)
