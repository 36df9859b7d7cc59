from django.db import models


class Heartbeat(models.Model):
    """When any worker of a role was last alive."""

    role = models.CharField(primary_key=True, max_length=20)
    at = models.DateTimeField()
