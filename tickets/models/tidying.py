from django.db import models
from django.utils import timezone

from accounts.models import Team
from shop.models import Customer
from tickets.choices import Trust
from tickets.models.tickets import MAX_TAG_CHARS


class CustomerTag(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE, "tags", db_index=False)
    name = models.CharField(max_length=MAX_TAG_CHARS)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["customer", "name"], name="tagged_once")]


class BlockedSender(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, "+")
    sender = models.CharField(max_length=254, help_text="An address, or @ and a domain.")
    trust = models.CharField(
        max_length=12,
        choices=Trust,
        blank=True,
        help_text="That of the mail which was marked as spam. Empty if a supervisor typed it.",
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sender", "team"], name="blocked_once")]
