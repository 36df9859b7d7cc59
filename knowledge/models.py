from datetime import datetime
from typing import Any

import pgtrigger
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from guardian.models import GroupObjectPermissionBase, UserObjectPermissionBase
from pgvector.django import HalfVectorField

from accounts.models import Team, User
from core.leases import Leased
from core.reasons import ReasonField
from core.states import Machine

# What a version says and where it applies. None of it ever changes.
WORDING = ("title", "text", "products", "regions", "internal")
CONTENT = (*WORDING, "starts_at", "ends_at")


class Document(models.Model):
    slug = models.CharField(_("slug"), max_length=200, unique=True)
    # Kept apart from the grants, so that deleting the last grantee opens the document to nobody.
    restricted = models.BooleanField(_("restricted"), default=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    # Where an import last found it, so that the next one can notice that it has gone.
    folder = models.TextField(blank=True, default="")
    source_file = models.TextField(blank=True, default="")
    file_gone = models.BooleanField(default=False)
    # While it nearly repeats this other document, its versions are held.
    repeats = models.ForeignKey("self", models.SET_NULL, "+", null=True, blank=True)

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")

    def __str__(self) -> str:
        return self.slug


class UserGrant(UserObjectPermissionBase):
    content_object = models.ForeignKey(Document, models.CASCADE, related_name="user_grants")


class GroupGrant(GroupObjectPermissionBase):
    content_object = models.ForeignKey(Document, models.CASCADE, related_name="group_grants")


class Status(models.TextChoices):
    PROCESSING = "PROCESSING", _("Being indexed")
    READY = "READY", _("Indexed, not yet live")
    AVAILABLE = "AVAILABLE", _("Live")
    FAILED = "FAILED", _("Failed")
    DISABLED = "DISABLED", _("Disabled")


class Ending(models.TextChoices):
    REPLACED = "replaced", _("Replaced")
    EXPIRED = "expired", _("Expired")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class Origin(models.TextChoices):
    """Why Signoff made a version. One that a person saved has no origin."""

    RETURNED = "returned"
    CORRECTED = "corrected"


class Version(Leased):
    machine = Machine(
        {
            Status.PROCESSING: {Status.AVAILABLE, Status.READY, Status.FAILED, Status.DISABLED},
            Status.READY: {Status.AVAILABLE, Status.DISABLED},
            Status.AVAILABLE: {Status.DISABLED},
            Status.FAILED: {Status.DISABLED},
        }
    )

    document = models.ForeignKey(Document, models.PROTECT, "versions", db_index=False)
    number = models.PositiveIntegerField(_("version"))
    title = models.CharField(_("title"), max_length=300, blank=True)
    text = models.TextField(_("text"))
    products = ArrayField(models.TextField(), verbose_name=_("products"), default=list, blank=True)
    regions = ArrayField(models.TextField(), verbose_name=_("regions"), default=list, blank=True)
    internal = models.BooleanField(_("internal"), default=False)
    starts_at = models.DateTimeField(_("starts"), null=True, blank=True)
    ends_at = models.DateTimeField(_("ends"), null=True, blank=True)
    source_name = models.CharField(_("file"), max_length=300, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, "+", db_index=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    # What the file's reader left out or doubted, as in `knowledge.readers.notes`.
    notes = models.JSONField(default=list, blank=True)
    origin = models.CharField(max_length=12, choices=Origin, blank=True)
    based_on = models.ForeignKey("self", models.SET_NULL, "+", null=True, blank=True)
    # At the end of a temporary version, the text beneath it returns.
    temporary = models.BooleanField(default=False)
    beneath = models.ForeignKey("self", models.SET_NULL, "+", null=True, blank=True)
    # The number of the correction that this scheduled version would have undone.
    held_by = models.PositiveIntegerField(null=True, blank=True)

    status = models.CharField(_("status"), max_length=12, choices=Status, default=Status.PROCESSING)
    # When it is meant to take over; of two versions, the later wins. A candidate has no such time.
    takes_over_at = models.DateTimeField(null=True, blank=True)
    error = ReasonField(_("error"), blank=True)
    available_at = models.DateTimeField(_("live since"), null=True, blank=True)
    disabled_at = models.DateTimeField(_("disabled"), null=True, blank=True)
    ending = models.CharField(max_length=12, choices=Ending, blank=True)
    reason = models.TextField(_("reason"), blank=True)

    class Meta:
        verbose_name = _("version")
        verbose_name_plural = _("versions")
        constraints = [
            models.UniqueConstraint(fields=["document", "number"], name="version_number_once"),
            models.UniqueConstraint(
                fields=["document"], condition=Q(status="AVAILABLE"), name="one_live_version"
            ),
        ]
        indexes = [
            models.Index("id", condition=Q(status="PROCESSING"), name="version_to_index"),
            models.Index("takes_over_at", condition=Q(status="READY"), name="version_to_start"),
            models.Index("ends_at", condition=Q(status="AVAILABLE"), name="version_to_end"),
            models.Index("id", condition=~Q(products=[], regions=[]), name="version_scoped"),
        ]
        triggers: Any = [
            pgtrigger.ReadOnly(name="immutable", fields=["document", "number", *CONTENT])
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.number}"

    @property
    def name(self) -> str:
        return self.title or self.document.slug

    @property
    def is_candidate(self) -> bool:
        return self.takes_over_at is None

    @property
    def start(self) -> datetime:
        assert self.takes_over_at, "A candidate has no start."
        return self.takes_over_at

    @property
    def precedence(self) -> tuple[datetime, int]:
        return self.start, self.number

    def progress(self) -> tuple[int, int]:
        """How many of its passages are embedded, and how many there are."""
        return self.embeddings.values("chunk").distinct().count(), self.chunks.count()


class Chunk(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, "chunks", db_index=False)
    position = models.PositiveIntegerField()
    # The same in every version of the document that holds this passage unchanged.
    key = models.CharField(max_length=16)
    section = models.TextField(blank=True)
    page = models.PositiveIntegerField(null=True)
    text = models.TextField()
    terms = ArrayField(models.TextField())
    # Of the words that are embedded, so that the same words are embedded only once.
    digest = models.UUIDField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "position"], name="chunk_once")]
        indexes = [GinIndex(fields=["terms"], name="chunk_terms")]


class Embedding(models.Model):
    """Kept narrow and apart from the text, because a search reads every row in scope."""

    chunk = models.ForeignKey(Chunk, models.CASCADE, "embeddings", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, "embeddings")
    space = models.ForeignKey("Space", models.CASCADE, "embeddings")
    vector = HalfVectorField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chunk", "space"], name="embedding_once")]


class Space(models.Model):
    """The vectors of one embedder. Searches use the active space, and only that one."""

    model = models.TextField(unique=True)
    active = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["active"], condition=Q(active=True), name="one_space")
        ]

    @classmethod
    def current(cls) -> "Space":
        defaults = {"model": settings.EMBEDDING_MODEL}
        return cls.objects.get_or_create(active=True, defaults=defaults)[0]


class Gap(models.Model):
    """A question that no policy answered. Gaps that mean the same share a `topic`."""

    team = models.ForeignKey(Team, models.CASCADE, "+")
    ticket_id = models.UUIDField(unique=True)
    question = models.TextField()
    topic = models.UUIDField(db_index=True)
    embedder = models.TextField(blank=True)
    vector = HalfVectorField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
