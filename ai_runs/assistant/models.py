from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from ai_runs.models import AIRun
from core.ids import new_id
from core.leases import Leased
from core.states import Machine
from tickets.models import Ticket


class Conversation(models.Model):
    """One agent's state on one ticket. It changes only under the ticket's lock, or to unstage."""

    user = models.ForeignKey(User, models.PROTECT, "+", db_index=False)
    ticket = models.ForeignKey(Ticket, models.PROTECT, "conversations", db_index=False)
    # One column, so a new reply and an amendment can never both be staged.
    staged = models.ForeignKey(AIRun, models.PROTECT, "+", null=True, db_index=False)
    changes = ArrayField(models.TextField(), default=list, help_text="Not in any preview yet.")
    thread_version = models.PositiveIntegerField(default=0, help_text="That the changes are about.")
    active_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "user"], name="conversation_once")]
        indexes = [
            models.Index(fields=["user"], condition=Q(staged__isnull=False), name="staged_by_user")
        ]


class TurnStatus(models.TextChoices):
    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    ANSWERED = "ANSWERED"


UNANSWERED = [TurnStatus.QUEUED, TurnStatus.RUNNING]


class Kind(models.TextChoices):
    """What the assistant showed. Only an ANSWER is in a model's own, unchecked words."""

    PREVIEW = "preview"
    CONFIRM_AGAIN = "confirm_again"
    COMMITTED = "committed"
    NOTED = "noted"
    ANSWER = "answer"
    REFUSED = "refused"


class Turn(Leased):
    """What the agent said, what they had before them as they said it, and the reply."""

    machine = Machine(
        {
            TurnStatus.QUEUED: {TurnStatus.RUNNING, TurnStatus.ANSWERED},
            TurnStatus.RUNNING: {TurnStatus.ANSWERED},
        }
    )

    id = models.UUIDField(primary_key=True, default=new_id)
    conversation = models.ForeignKey(Conversation, models.CASCADE, "turns")
    status = models.CharField(max_length=8, choices=TurnStatus, default=TurnStatus.QUEUED)
    text = models.TextField(blank=True)
    closes = models.BooleanField(default=False, help_text="Asks for the preview.")
    language = models.CharField(max_length=10)
    request_id = models.CharField(max_length=32, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    ticket_version = models.PositiveIntegerField()
    displayed_run_id = models.UUIDField(null=True)
    composer_differs = models.BooleanField(
        db_default=False, default=False, help_text="It held work that the stored draft lacks."
    )
    follows = models.CharField(
        max_length=14, choices=Kind, blank=True, help_text="The last thing shown, if of that run."
    )

    kind = models.CharField(max_length=14, choices=Kind, blank=True)
    code = models.CharField(max_length=40, blank=True)
    reply = models.TextField(blank=True)
    run_id = models.UUIDField(null=True, help_text="The run that the reply is about.")
    preview = models.JSONField(null=True)
    calls = models.JSONField(default=list, help_text="Each exact model input and answer.")

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(status__in=UNANSWERED), name="turn_waiting")
        ]

    @property
    def ticket_id(self) -> UUID:
        return self.conversation.ticket_id

    @property
    def team_id(self) -> int:
        return self.conversation.ticket.team_id
