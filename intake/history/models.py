from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from core.ids import new_id
from core.leases import Leased
from core.states import Machine
from integrations.models import Mailbox
from tickets.models import Ticket


class ImportKey(models.Model):
    """A hash of what a source calls a ticket. It outlives erasure, so that nothing comes back."""

    digest = models.UUIDField(primary_key=True)
    ticket = models.ForeignKey(Ticket, models.CASCADE, "+")
    # The ticket's version as the import left it. Any other means that it has been worked on here.
    version = models.PositiveIntegerField()


class Import(Leased):
    """An import that was asked for on the page, and that the delivery role carries out."""

    class Status(models.TextChoices):
        QUEUED = "QUEUED", _("Waiting")
        RUNNING = "RUNNING", _("Under way")
        TRIED = "TRIED", _("Dry run")
        DONE = "DONE", _("Done")
        FAILED = "FAILED", _("Failed")
        CANCELLED = "CANCELLED", _("Cancelled")

    class From(models.TextChoices):
        FILE = "file", _("File")
        ZENDESK = "zendesk", "Zendesk"
        FRESHDESK = "freshdesk", "Freshdesk"

    machine = Machine(
        {
            Status.QUEUED: {Status.RUNNING, Status.CANCELLED},
            Status.RUNNING: {
                Status.QUEUED,
                Status.TRIED,
                Status.DONE,
                Status.FAILED,
                Status.CANCELLED,
            },
            Status.TRIED: {Status.QUEUED, Status.CANCELLED},
        }
    )

    id = models.UUIDField(primary_key=True, default=new_id)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    mailbox = models.ForeignKey(Mailbox, models.CASCADE, "+")
    started_by = models.ForeignKey(User, models.PROTECT, "+")
    source = models.CharField(max_length=10, choices=From)
    name = models.CharField(max_length=255, help_text="The file's name, or the helpdesk's URL.")
    ours = models.JSONField(default=list, help_text="Other addresses and @domains of our own.")
    dry_run = models.BooleanField(default=False)
    # These two are kept only until the import ends.
    file = models.FileField(blank=True)
    secret = models.TextField(blank=True, help_text="Sealed for `name`.")

    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    counts = models.JSONField(default=dict)
    problems = models.JSONField(default=list, help_text="The first few, as [place, why].")
    error_code = models.CharField(max_length=30, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def team_id(self) -> int:
        return self.mailbox.team_id

    @property
    def may_be_confirmed(self) -> bool:
        return self.status == self.Status.TRIED and bool(self.file or self.secret)

    @property
    def is_live(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)
