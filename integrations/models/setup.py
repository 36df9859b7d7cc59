"""What an admin sets up: the ways in and out, with their sealed secrets."""

from typing import ClassVar

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Team
from integrations.problems import problem_choices
from integrations.vault import unseal
from mail.headers import Address


class HoldsSecrets(models.Model):
    """A row with sealed fields."""

    # Each sealed field, with the fields that name where its secret is sent.
    secrets: ClassVar[dict[str, tuple[str, ...]]]

    enabled = models.BooleanField(_("enabled"), default=True)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def destination(self, secret: str) -> str:
        return " ".join(str(getattr(self, name)) for name in self.secrets[secret])

    def reveal(self, secret: str) -> str:
        return unseal(getattr(self, secret), destination=self.destination(secret))


def _sealed() -> "models.TextField[str, str]":
    return models.TextField(blank=True, editable=False)


def _problem() -> "models.CharField[str, str]":
    return models.CharField(max_length=30, choices=problem_choices, blank=True, editable=False)


class Security(models.TextChoices):
    TLS = "tls", "TLS"
    STARTTLS = "starttls", "STARTTLS"
    NONE = "none", _("None: a local relay with no sign-in")


class Mailbox(HoldsSecrets):
    secrets = {
        "password": ("imap_host", "smtp_host"),
        "smtp_password": ("smtp_host",),
        "oauth_client_secret": ("oauth_token_url", "imap_host", "smtp_host"),
        "oauth_refresh_token": ("oauth_token_url", "imap_host", "smtp_host"),
    }

    team = models.ForeignKey(Team, models.PROTECT, verbose_name=_("team"))
    address = models.EmailField(_("address"), unique=True)
    name = models.CharField(_("sender's name"), max_length=120, blank=True)
    username = models.CharField(
        _("user name"), max_length=254, blank=True, help_text=_("If it is not the address.")
    )
    password = _sealed()

    imap_host = models.CharField(_("IMAP host"), max_length=253, blank=True)
    imap_port = models.PositiveIntegerField(_("IMAP port"), default=993)
    imap_security = models.CharField(
        _("IMAP security"), max_length=8, choices=Security.choices[:2], default=Security.TLS
    )
    imap_folder = models.CharField(_("folder"), max_length=200, default="INBOX")
    authserv_id = models.CharField(
        _("server's name in Authentication-Results"),
        max_length=253,
        blank=True,
        help_text=_(
            "Such as mx.google.com. Mail that fails this server's sender check is marked as "
            "unverified. Empty: the header is not read."
        ),
    )

    smtp_host = models.CharField(_("SMTP host"), max_length=253, blank=True)
    smtp_port = models.PositiveIntegerField(_("SMTP port"), default=587)
    smtp_security = models.CharField(
        _("SMTP security"), max_length=8, choices=Security, default=Security.STARTTLS
    )
    smtp_username = models.CharField(
        _("SMTP user name"),
        max_length=254,
        blank=True,
        help_text=_("Only if sending has a sign-in of its own."),
    )
    smtp_password = _sealed()

    oauth_token_url = models.CharField(_("token URL"), max_length=500, blank=True)
    oauth_client_id = models.CharField(_("client id"), max_length=254, blank=True)
    oauth_scope = models.CharField(_("scope"), max_length=500, blank=True)
    oauth_client_secret = _sealed()
    oauth_refresh_token = _sealed()

    uid_validity = models.BigIntegerField(default=0, editable=False)
    last_uid = models.BigIntegerField(default=0, editable=False)
    polled_at = models.DateTimeField(null=True, editable=False)
    # Both the lease of a running poll and the pause after a failed one.
    next_poll_at = models.DateTimeField(default=timezone.now, editable=False)
    imap_problem = _problem()
    smtp_problem = _problem()
    # Empty from a save until the delivery role has tried the servers.
    tested_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("mailbox")
        verbose_name_plural = _("mailboxes")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.address

    @property
    def login(self) -> str:
        return self.username or self.address

    @property
    def sender(self) -> Address:
        return Address(self.address, self.name)

    @property
    def awaits_test(self) -> bool:
        return self.enabled and self.tested_at is None and bool(self.imap_host or self.smtp_host)

    @property
    def uses_oauth(self) -> bool:
        return bool(self.oauth_token_url)


class Connector(HoldsSecrets):
    class Kind(models.TextChoices):
        STRIPE = "stripe", "Stripe"
        WEBHOOK = "webhook", _("Your own system, by webhook")

    secrets = {"secret": ("kind", "url")}

    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    team = models.ForeignKey(
        Team,
        models.PROTECT,
        null=True,
        blank=True,
        verbose_name=_("team"),
        help_text=_("Empty: every team that has no connector of its own."),
    )
    actions = ArrayField(models.CharField(max_length=20), verbose_name=_("actions"), blank=True)
    url = models.CharField(
        _("URL"), max_length=500, blank=True, help_text=_("Leave empty for Stripe.")
    )
    secret = _sealed()
    watched_at = models.DateTimeField(default=timezone.now, editable=False)
    problem = _problem()

    class Meta:
        verbose_name = _("connector")
        verbose_name_plural = _("connectors")
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind}:{self.pk}"


class Subscription(HoldsSecrets):
    """A follower of the audit log. Its place is a sealed batch and the last event taken from it."""

    secrets = {"secret": ("url",)}

    url = models.CharField(_("URL"), max_length=500)
    team = models.ForeignKey(
        Team,
        models.PROTECT,
        null=True,
        blank=True,
        verbose_name=_("team"),
        help_text=_("Empty: every team."),
    )
    events = ArrayField(
        models.CharField(max_length=60),
        verbose_name=_("events"),
        default=list,
        blank=True,
        help_text=_("Names such as ticket.completed or action.*, with commas. Empty: all."),
    )
    secret = _sealed()
    seal_number = models.BigIntegerField(default=0, editable=False)
    last_event_id = models.UUIDField(null=True, editable=False)
    failures = models.PositiveIntegerField(default=0, editable=False)
    # Both the lease of a running delivery and the pause after a failed one.
    due_at = models.DateTimeField(default=timezone.now, editable=False)
    problem = _problem()

    class Meta:
        verbose_name = _("event subscription")
        verbose_name_plural = _("event subscriptions")
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"subscription:{self.pk}"
