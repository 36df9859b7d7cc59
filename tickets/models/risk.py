from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models import Team
from tickets.choices import RiskFlag


class RiskRule(models.Model):
    """A phrase that raises the risk of a ticket, on top of the built-in hazard rules."""

    phrase = models.CharField(
        _("phrase"),
        max_length=100,
        help_text=_("Matches in any case, word form and script, such as “chargeback” or “拒付”."),
    )
    flag = models.CharField(
        _("meaning"),
        max_length=20,
        choices=RiskFlag,
        default=RiskFlag.RISK_WORD,
        help_text=_("A risk word needs a person. The others need a supervisor."),
    )
    team = models.ForeignKey(
        Team,
        models.CASCADE,
        "risk_rules",
        null=True,
        blank=True,
        verbose_name=_("team"),
        help_text=_("An admin may leave this empty, for every team."),
    )
    enabled = models.BooleanField(_("enabled"), default=False)

    class Meta:
        verbose_name = _("risk rule")
        verbose_name_plural = _("risk rules")

    def __str__(self) -> str:
        return self.phrase
