from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.ids import new_id
from core.states import Machine, Stateful
from integrations.models.setup import Mailbox
from mail.automatic import Automatic
from tickets.models import Message, Ticket


class Mail(Stateful):
    """One incoming mail, byte for byte. Kept in the database, so it commits with its ticket."""

    class Status(models.TextChoices):
        FILED = "FILED", _("Filed")
        SET_ASIDE = "SET_ASIDE", _("Set aside")
        REFETCH = "REFETCH", _("To be fetched again")
        DISMISSED = "DISMISSED", _("Dismissed")

    class Reason(models.TextChoices):
        NO_SENDER = "NO_SENDER", _("It names no address that a reply could go to.")
        TOO_COMPLEX = "TOO_COMPLEX", _("It has too many parts, lines or headers.")
        TOO_LARGE = "TOO_LARGE", _("It is over the size limit, and is still on the mail server.")
        EMPTY = "EMPTY", _("The mail is empty.")
        NOT_FETCHED = "NOT_FETCHED", _("The mail server would not hand it over.")
        NOT_FILED = "NOT_FILED", _("Filing it failed. The log has the details.")

    machine = Machine(
        {
            Status.SET_ASIDE: {Status.FILED, Status.REFETCH, Status.DISMISSED},
            Status.REFETCH: {Status.SET_ASIDE},
        }
    )

    id = models.UUIDField(primary_key=True, default=new_id)
    mailbox = models.ForeignKey(Mailbox, models.PROTECT, related_name="mails", db_index=False)
    status = models.CharField(max_length=10, choices=Status)
    reason = models.CharField(max_length=12, choices=Reason, blank=True)
    fingerprint = models.CharField(max_length=64)
    raw = models.BinaryField()
    size = models.BigIntegerField()
    # Set when `raw` holds at most the headers, and the whole mail is still on the server.
    imap_uid = models.BigIntegerField(null=True)
    received_at = models.DateTimeField(default=timezone.now)

    customer_email = models.CharField(max_length=254, blank=True)
    # Who sent it and how far that is known, so that only they can follow it up. See intake.threads.
    origin = models.TextField(blank=True, default="")
    subject = models.TextField(blank=True)
    header_id = models.CharField(max_length=250, blank=True)
    references = ArrayField(models.TextField(), default=list)
    automatic = models.CharField(max_length=12, choices=Automatic, blank=True)
    folded = models.BooleanField(default=False)  # whether its message leaves some text out
    ticket = models.ForeignKey(Ticket, models.CASCADE, null=True, related_name="mails")
    message = models.OneToOneField(Message, models.CASCADE, null=True, related_name="mail")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["mailbox", "fingerprint"], name="mail_arrives_once")
        ]
        indexes = [
            models.Index(fields=["customer_email", "header_id"], name="mail_by_thread"),
            models.Index(
                fields=["mailbox", "id"],
                condition=~models.Q(status="FILED"),
                name="mail_set_aside",
            ),
            models.Index(fields=["id"], condition=~models.Q(automatic=""), name="mail_automatic"),
        ]

    @property
    def team_id(self) -> int:
        return self.mailbox.team_id
