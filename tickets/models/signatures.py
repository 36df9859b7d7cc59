from django.db import models

from accounts.models import Team, User


class Signature(models.Model):
    """What ends a reply. It is one person's or one team's."""

    owner = models.OneToOneField(User, models.CASCADE, related_name="+", null=True)
    team = models.OneToOneField(Team, models.CASCADE, related_name="+", null=True)
    version = models.PositiveIntegerField(default=0)
    text = models.TextField(blank=True)
    chinese_text = models.TextField(blank=True, help_text="For a ticket in Chinese.")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(owner=None) ^ models.Q(team=None), name="signature_has_one_owner"
            )
        ]
