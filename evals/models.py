from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Team, User
from ai_runs.drafting.case import Setup
from core.ids import new_id
from core.leases import Leased
from core.reasons import ReasonField
from core.states import Machine
from knowledge.models import Version
from tickets.models import Ticket


class Kind(models.TextChoices):
    GATE = "gate", _("Gate")
    REPLAY = "replay", _("Replay")
    REHEARSAL = "rehearsal", _("Rehearsal")


class Status(models.TextChoices):
    QUEUED = "QUEUED", _("Queued")
    RUNNING = "RUNNING", _("Running")
    FINISHED = "FINISHED", _("Finished")
    FAILED = "FAILED", _("Failed")


class Change(models.TextChoices):
    REGRESSED = "regressed", _("Regressed")
    IMPROVED = "improved", _("Improved")
    NEW = "new", _("New")
    UNCHANGED = "unchanged", _("Unchanged")


class EvalRun(Leased):
    # A run that was interrupted is not tried again by itself, because it may cost money.
    machine = Machine(
        {Status.QUEUED: {Status.RUNNING}, Status.RUNNING: {Status.FINISHED, Status.FAILED}}
    )

    id = models.UUIDField(primary_key=True, default=new_id)
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    requested_by = models.ForeignKey(User, models.PROTECT, "+", db_index=False)
    team_ids = ArrayField(models.BigIntegerField())
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    # What to try. A blank leaves it as each team has it.
    provider = models.CharField(max_length=20, blank=True)
    model = models.CharField(max_length=200, blank=True)
    prompt_version = models.CharField(max_length=100, blank=True)
    repeats = models.PositiveSmallIntegerField(default=1)
    candidate = models.ForeignKey(Version, models.PROTECT, "+", null=True, db_index=False)
    against_quote = models.BooleanField(default=False)
    recent_tickets = models.PositiveSmallIntegerField(default=0)  # or a rehearsal's sample

    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    cost = models.DecimalField(max_digits=12, decimal_places=6, default=0)
    error = ReasonField(blank=True)
    # Everything that could explain a change: see `conditions.current_conditions`.
    conditions = models.JSONField(default=dict)
    baseline_conditions = models.JSONField(default=dict)

    def tried_on(self, setup: Setup) -> Setup:
        provider = self.provider or setup.provider
        model = "" if provider == "quote" else self.model or setup.model
        return Setup(provider, model, self.prompt_version or setup.prompt_version)

    @property
    def is_over(self) -> bool:
        return self.status in (Status.FINISHED, Status.FAILED)


class Row(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, "+", db_index=False)
    # Set where the row holds a real customer's words, which are erased with them.
    ticket = models.ForeignKey(Ticket, models.CASCADE, "+", null=True)
    case_id = models.CharField(max_length=80)
    question = models.TextField()
    critical = models.BooleanField(default=False)
    change = models.CharField(max_length=10, choices=Change, blank=True)
    misses = models.JSONField(default=list)
    error = ReasonField(blank=True)

    class Meta:
        abstract = True


class Result(Row):
    """One case in one run of the gate."""

    run = models.ForeignKey(EvalRun, models.CASCADE, "results")
    failure = models.TextField()
    scripted = models.BooleanField()
    seen = models.JSONField()
    unstable = models.BooleanField(default=False)
    baseline_misses = models.JSONField(null=True)
    waiver = models.JSONField(null=True)
    accepted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["case_id", "-accepted_at"],
                condition=Q(accepted_at__isnull=False),
                name="result_accepted",
            )
        ]

    @property
    def passed(self) -> bool:
        return not (self.misses or self.error)

    @property
    def waivable(self) -> bool:
        return self.change == Change.REGRESSED and not (self.critical or self.error)

    @property
    def closes_gate(self) -> bool:
        if self.error or (self.critical and self.misses):
            return True
        return self.change == Change.REGRESSED and not self.waiver


class Replayed(Row):
    """One case or confirmed ticket, drafted as things are and as they would be."""

    run = models.ForeignKey(EvalRun, models.CASCADE, "replayed")
    differences = ArrayField(models.CharField(max_length=20), default=list)
    now = models.JSONField(null=True)
    then = models.JSONField(null=True)
    sent = models.JSONField(null=True)

    @property
    def is_notable(self) -> bool:
        return bool(self.differences or self.error or self.change == Change.REGRESSED)


class LearnedCase(models.Model):
    """A case made from a real ticket. It belongs to whichever team has the ticket."""

    ticket = models.OneToOneField(Ticket, models.CASCADE, related_name="+")
    case_id = models.CharField(max_length=80, unique=True)
    body = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, "+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)


class GrantedWaiver(models.Model):
    case_id = models.CharField(max_length=80)
    ticket = models.ForeignKey(Ticket, models.CASCADE, "+", null=True)
    owner = models.CharField(max_length=120)
    plan = models.TextField()
    expires = models.DateField()
    granted_by = models.ForeignKey(User, models.PROTECT, "+", db_index=False)


class Mark(models.TextChoices):
    RIGHT = "right"
    WRONG = "wrong"


class Rehearsed(models.Model):
    """One past ticket, drafted for as it stood before the team's answer. Its texts are masked."""

    run = models.ForeignKey(EvalRun, models.CASCADE, "rehearsed", db_index=False)
    ticket = models.ForeignKey(Ticket, models.CASCADE, "+")
    day = models.DateField()
    category = models.CharField(max_length=20, blank=True)
    language = models.CharField(max_length=10, blank=True)
    asked = models.JSONField(help_text="The ticket as a case has it.")
    answer = models.TextField()
    seen = models.JSONField()
    error = ReasonField(blank=True)
    unknowns = ArrayField(models.CharField(max_length=20), default=list)
    conflicts = models.JSONField(default=list)
    # Where no policy answered: the question and answer for an editor, and their group.
    lesson = models.JSONField(null=True)
    topic = models.UUIDField(null=True)
    mark = models.CharField(max_length=5, choices=Mark, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "ticket"], name="rehearsed_once")]

    @property
    def passed(self) -> bool:
        return bool(self.seen["draft"])
