from django.contrib.postgres.fields import ArrayField
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Team, User
from ai_runs.drafting.case import kind_of
from core.ids import new_id
from core.leases import Leased
from core.reasons import ReasonField
from core.states import Machine
from tickets.choices import Category
from tickets.models import Action, Ticket


class RunStatus(models.TextChoices):
    QUEUED = "QUEUED", _("Queued")
    RUNNING = "RUNNING", _("Drafting")
    WAIT_CONFIRM = "WAIT_CONFIRM", _("To review")
    COMPLETED = "COMPLETED", _("Confirmed")
    REJECTED = "REJECTED", _("Rejected")
    HUMAN_HANDOFF = "HUMAN_HANDOFF", _("Handed off")
    FAILED = "FAILED", _("Failed a check")
    FALLBACK = "FALLBACK", _("No draft")
    SUPERSEDED = "SUPERSEDED", _("Superseded")


RUN_MACHINE = Machine(
    {
        RunStatus.QUEUED: {RunStatus.RUNNING, RunStatus.SUPERSEDED},
        RunStatus.RUNNING: {
            RunStatus.QUEUED,
            RunStatus.WAIT_CONFIRM,
            RunStatus.FAILED,
            RunStatus.FALLBACK,
            RunStatus.HUMAN_HANDOFF,
            RunStatus.SUPERSEDED,
        },
        RunStatus.WAIT_CONFIRM: {
            RunStatus.COMPLETED,
            RunStatus.REJECTED,
            RunStatus.HUMAN_HANDOFF,
            RunStatus.SUPERSEDED,
        },
    }
)
LIVE = [RunStatus.QUEUED, RunStatus.RUNNING, RunStatus.WAIT_CONFIRM]
CITES_AN_ORDER = Q(sources__contains=[{"version_id": None}])


class AIRun(Leased):
    """One try at drafting: what the model was given, what it said and what the checks found."""

    machine = RUN_MACHINE
    Status = RunStatus

    id = models.UUIDField(primary_key=True, default=new_id)
    ticket = models.ForeignKey(Ticket, models.PROTECT, "runs")
    team = models.ForeignKey(Team, models.PROTECT, "+", db_index=False)
    status = models.CharField(max_length=14, choices=RunStatus, default=RunStatus.QUEUED)
    requested_by = models.ForeignKey(User, models.PROTECT, "+", null=True, db_index=False)
    from_assistant = models.BooleanField(default=False)
    # The pending action that confirming this run replaces.
    amends = models.ForeignKey(Action, models.PROTECT, "+", null=True, db_index=False)
    request_id = models.CharField(max_length=32, blank=True)

    provider = models.CharField(max_length=20, blank=True)
    model = models.CharField(max_length=200, blank=True)
    prompt_version = models.CharField(max_length=100, blank=True)
    rule_version = models.CharField(max_length=20, blank=True)
    parameters = models.JSONField(default=dict)

    error_code = models.CharField(max_length=40, blank=True)
    detail = ReasonField(blank=True)
    notice = models.TextField(blank=True, help_text="A fixed text to offer in place of a draft.")
    suggestion = models.JSONField(null=True, help_text="Only ever one that passed every check.")
    sources = models.JSONField(default=list)
    source_ids = ArrayField(models.BigIntegerField(), default=list, help_text="Policy versions.")
    findings = models.JSONField(default=list)
    checks_fired = ArrayField(models.TextField(), default=list, help_text="In any attempt.")
    # The retrieval snapshot, and each exact model input and answer. Large: defer them.
    snapshot = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    attempts = models.JSONField(default=list, encoder=DjangoJSONEncoder)
    # What it could not have known: `desk.redrafting` looks for news against these.
    orders_seen = models.JSONField(default=dict, db_default={})
    searched_at = models.DateTimeField(null=True, help_text="For a new source, since it ended.")
    sampled = models.BooleanField(default=False, help_text="Auto-send held it back for review.")

    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cost = models.DecimalField(max_digits=12, decimal_places=6, default=0, help_text="US dollars.")
    latency_ms = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["status", "due_at"], condition=Q(status__in=LIVE), name="run_live"
            ),
            models.Index(
                fields=["finished_at"], condition=Q(finished_at__isnull=False), name="run_finished"
            ),
        ]

    @property
    def kind(self) -> str:
        return kind_of(self.suggestion, self.error_code)

    @property
    def current_status(self) -> str:
        """A run is retired the moment its ticket drops it, before its own row hears of that."""
        retired = self.status in LIVE and self.ticket.active_run_id != self.pk
        return RunStatus.SUPERSEDED if retired else self.status


class Decision(models.TextChoices):
    CONFIRMED = "CONFIRMED", _("Confirmed")
    REJECTED = "REJECTED", _("Rejected")
    HUMAN_HANDOFF = "HUMAN_HANDOFF", _("Handed off")


class Confirmation(models.Model):
    """The decision on one draft. No actor means auto-send."""

    id = models.UUIDField(primary_key=True, default=new_id)
    ticket = models.ForeignKey(Ticket, models.PROTECT, "confirmations")
    run = models.OneToOneField(AIRun, models.PROTECT, related_name="confirmation")
    team = models.ForeignKey(Team, models.PROTECT, "+", db_index=False)
    actor = models.ForeignKey(User, models.PROTECT, "+", null=True, db_index=False)
    action = models.CharField(max_length=14, choices=Decision)
    reason = models.TextField(blank=True)
    ticket_version = models.PositiveIntegerField()
    category = models.CharField(max_length=20, choices=Category)

    provider = models.CharField(max_length=20)
    model = models.CharField(max_length=200, blank=True)
    prompt_version = models.CharField(max_length=100)
    retrieval_snapshot = models.JSONField(default=list, help_text="The versions that it cited.")
    ai_draft = models.TextField()
    final_reply = models.TextField(blank=True)
    reply = models.ForeignKey(Action, models.PROTECT, "+", null=True, db_index=False)

    edited = models.BooleanField(default=False, help_text="Its text or its action was changed.")
    edit_share = models.FloatField(default=0, help_text="How much of the wording changed, 0 to 1.")
    sampled = models.BooleanField(default=False)
    review_seconds = models.FloatField(null=True, help_text="Since the actor opened the draft.")
    audit_event_id = models.UUIDField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["team", "created_at"], name="confirmation_by_team")]


class DraftOpening(models.Model):
    pk = models.CompositePrimaryKey("run_id", "user_id")
    run = models.ForeignKey(AIRun, models.CASCADE, "openings", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, "+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
