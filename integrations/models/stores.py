"""A store's live connection, and when it was last asked about whom."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from integrations.models.setup import HoldsSecrets
from integrations.problems import problem_choices
from shop.models import Customer, Store


class StoreLink(HoldsSecrets):
    class Kind(models.TextChoices):
        SHOPIFY = "shopify", "Shopify"
        WEBHOOK = "webhook", _("Your own system, by webhook")

    PREFIX = "store"
    secrets = {"secret": ("kind", "url")}

    store = models.OneToOneField(Store, models.PROTECT, related_name="link", editable=False)
    kind = models.CharField(max_length=10, choices=Kind)
    url = models.CharField(max_length=500)
    client_id = models.CharField(max_length=254, blank=True, help_text="Blank for a fixed token.")
    secret = models.TextField(blank=True, editable=False)
    actions = ArrayField(models.CharField(max_length=20), default=list, blank=True)

    # The test of the connection, which is due while `tested_at` is empty.
    tested_at = models.DateTimeField(null=True, editable=False)
    test_problem = models.CharField(
        max_length=30, choices=problem_choices, blank=True, editable=False
    )
    missing_scopes = ArrayField(models.CharField(max_length=40), default=list, editable=False)
    # How the latest read went.
    problem = models.CharField(max_length=30, choices=problem_choices, blank=True, editable=False)
    failed_at = models.DateTimeField(null=True, editable=False)

    synced_at = models.DateTimeField(null=True, editable=False, help_text="Complete up to then.")
    sync_started_at = models.DateTimeField(null=True, editable=False)
    cursor = models.TextField(blank=True, editable=False)
    # Both the lease of a running sync and the pause before the next.
    due_at = models.DateTimeField(default=timezone.now, editable=False)
    unreadable = models.JSONField(default=dict, editable=False, help_text="Order number to code.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.PREFIX}:{self.pk}"


class StoreLookup(models.Model):
    """The latest question to a store about one customer. Forgotten after a day."""

    link = models.ForeignKey(StoreLink, models.CASCADE, "lookups", db_index=False)
    customer = models.ForeignKey(Customer, models.CASCADE, "+")
    asked_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "customer"], name="looked_up_once")]
