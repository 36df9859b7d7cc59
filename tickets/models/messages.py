import re

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from core.ids import new_id
from tickets.choices import Trust
from tickets.models.actions import Action
from tickets.models.tickets import Ticket

_PHOTO = re.compile(r"(?:^image/|\.)(?:p?jpe?g|png|gif|webp|hei[cf]|avif|bmp)$", re.I)


class Message(models.Model):
    """What the customer or somebody else wrote, or a reply of ours that really left."""

    class Author(models.TextChoices):
        CUSTOMER = "customer"
        AGENT = "agent"
        PARTICIPANT = "participant"  # somebody in Cc
        THIRD_PARTY = "third_party"  # an answer in a side thread

    OTHERS = (Author.PARTICIPANT, Author.THIRD_PARTY)

    id = models.UUIDField(primary_key=True, default=new_id)
    ticket = models.ForeignKey(Ticket, models.PROTECT, "messages")
    author = models.CharField(max_length=12, choices=Author)
    body = models.TextField(blank=True)
    automatic = models.BooleanField(default=False, help_text="An auto-reply, bounce or bulk mail.")
    acknowledgement = models.BooleanField(default=False, help_text="A bare thanks.")
    action = models.OneToOneField(Action, models.PROTECT, null=True, related_name="message")
    sender_email = models.CharField(max_length=254, blank=True, help_text="Who really sent it.")
    sender_name = models.CharField(max_length=120, blank=True)
    trust = models.CharField(max_length=12, choices=Trust, default=Trust.UNCHECKED)
    to = ArrayField(models.TextField(), default=list)
    cc = ArrayField(models.TextField(), default=list)
    side_thread = models.CharField(max_length=10, blank=True, help_text="Its tag.")
    merged_from = models.UUIDField(null=True, help_text="The ticket that has the original.")
    sent_at = models.DateTimeField(default=timezone.now, help_text="By its sender's clock.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "pk"]


class Note(models.Model):
    """Text for colleagues only. Reasons are kept here, as the audit log holds no text."""

    class Kind(models.TextChoices):
        NOTE = "note", _("Note")
        HANDOFF = "handoff", _("Handed off")
        CLOSE = "close", _("Closed")
        REOPEN = "reopen", _("Reopened")
        OVERRIDE = "override", _("Check overridden")
        MERGE = "merge", _("Merged")
        SETTLE = "settle", _("Action settled")
        VOUCH = "vouch", _("Sender vouched for")
        CUSTOMER = "customer", _("Customer changed")
        CLEAR = "clear", _("Flags cleared")

    id = models.UUIDField(primary_key=True, default=new_id)
    ticket = models.ForeignKey(Ticket, models.PROTECT, "notes")
    author = models.ForeignKey(User, models.PROTECT, "+", db_index=False)
    author_name = models.CharField(max_length=120, blank=True, help_text="Of an imported note.")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.NOTE)
    body = models.TextField()
    merged_from = models.UUIDField(null=True, help_text="The ticket that has the original.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "pk"]


class Attachment(models.Model):
    """A file of a message, an approved reply or an imported note, or else one for a reply."""

    id = models.UUIDField(primary_key=True, default=new_id)
    ticket = models.ForeignKey(Ticket, models.PROTECT, "attachments")
    message = models.ForeignKey(Message, models.PROTECT, "attachments", null=True)
    action = models.ForeignKey(Action, models.PROTECT, "attachments", null=True)
    note = models.ForeignKey(Note, models.PROTECT, "attachments", null=True, db_index=False)
    uploaded_by = models.ForeignKey(User, models.PROTECT, "+", null=True, db_index=False)
    name = models.CharField(max_length=255)
    content_type = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    file = models.FileField(upload_to="attachments/%Y/%m")

    class Meta:
        ordering = ["pk"]

    @property
    def is_photo(self) -> bool:
        """By its label or its name: phones often send a photo as application/octet-stream."""
        return bool(_PHOTO.search(self.content_type) or _PHOTO.search(self.name))
