"""Which model drafts for whom, when it may not, and where its drafts may leave unreviewed."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Team, User
from tickets.choices import Category


class ModelRoute(models.Model):
    """Pins a team's model and prompt, and may give a share of its tickets to a second pair."""

    team = models.OneToOneField(Team, models.CASCADE, related_name="+", verbose_name=_("team"))
    model = models.CharField(
        _("model"), max_length=200, blank=True, help_text=_("Leave empty for the default.")
    )
    prompt_version = models.CharField(_("prompt version"), max_length=100, blank=True)
    trial_model = models.CharField(_("trial model"), max_length=200, blank=True)
    trial_prompt_version = models.CharField(_("trial prompt version"), max_length=100, blank=True)
    trial_percent = models.PositiveSmallIntegerField(_("trial share in percent"), default=0)

    class Meta:
        verbose_name = _("model choice")
        verbose_name_plural = _("model choices")

    def __str__(self) -> str:
        return str(self.team)


class ProviderPause(models.Model):
    """Exists from a provider's first failure until its next answer."""

    provider = models.CharField(max_length=20, primary_key=True)
    failures = models.PositiveIntegerField(default=0)
    since = models.DateTimeField(default=timezone.now)
    until = models.DateTimeField(default=timezone.now)


class ModelSpend(models.Model):
    day = models.DateField(primary_key=True)
    cost = models.DecimalField(max_digits=14, decimal_places=6, default=0)


class AutoSend(models.Model):
    """Earned by one model and prompt in one category. Another pair must earn it again."""

    team = models.ForeignKey(Team, models.CASCADE, "+")
    category = models.CharField(max_length=20, choices=Category)
    model = models.CharField(max_length=200)
    prompt_version = models.CharField(max_length=100)
    enabled = models.BooleanField()
    changed_by = models.ForeignKey(User, models.PROTECT, "+", null=True)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "category"], name="auto_send_once")]
