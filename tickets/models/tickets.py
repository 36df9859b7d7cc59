from datetime import datetime
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone
from guardian.models import UserObjectPermissionBase

from accounts.models import Team, User
from core.ids import new_id
from core.states import Stateful
from shop.models import Customer, Order
from tickets.choices import SUPERVISOR_FLAGS, Category, Priority, RiskLevel, WaitingOn
from tickets.states import TICKET_MACHINE, Status
from tickets.waiting import MAX_PREVIEW_CHARS, TURN, URGENCY, WokenBy

MAX_TAG_CHARS = 40
DONE = Q(status=Status.COMPLETED)
UNFINISHED = ~DONE
WITH_OTHERS = ~Q(participants=[])
HAZARDOUS = Q(risk_flags__overlap=sorted(flag.value for flag in SUPERVISOR_FLAGS))
RESERVED = Q(status=Status.ESCALATED) | HAZARDOUS
FOR_SUPERVISORS = UNFINISHED & RESERVED
OUR_TURN = UNFINISHED & Q(waiting_on=WaitingOn.US.value, snoozed_until=None)
WAITING = UNFINISHED & (~Q(waiting_on=WaitingOn.US.value) | Q(snoozed_until__isnull=False))
# The queue in three parts. Each has its own index, so nobody reads past other people's tickets.
QUEUED_FOR_ANYONE = OUR_TURN & ~RESERVED & Q(assignee=None)
QUEUED_FOR_ASSIGNEE = OUR_TURN & ~RESERVED & Q(assignee__isnull=False)
QUEUED_FOR_SUPERVISORS = OUR_TURN & RESERVED


def _queue_index(name: str, condition: Q, *first: str) -> models.Index:
    return models.Index(
        *first, URGENCY, TURN, "id", include=["team"], condition=condition, name=name
    )


class Ticket(Stateful):
    machine = TICKET_MACHINE

    id = models.UUIDField(primary_key=True, default=new_id)
    team = models.ForeignKey(Team, models.PROTECT, "tickets", db_index=False)
    # The team that it was filed with, which scopes `external_id` even after a move.
    filed_with_id = models.BigIntegerField(null=True)
    external_id = models.CharField(max_length=200, blank=True)
    mailbox = models.EmailField(blank=True, help_text="Our address, if it came by mail.")
    subject = models.CharField(max_length=300)
    customer = models.ForeignKey(Customer, models.PROTECT, "tickets", null=True)  # None once erased
    customer_email = models.EmailField(help_text="Where replies go.")
    customer_name = models.CharField(max_length=120, blank=True)
    unverified = models.BooleanField(default=False, help_text="Somebody else may have written it.")
    outbound = models.BooleanField(default=False, help_text="We wrote first.")
    # Whom the customer or a reply of ours has copied. They may answer into the ticket.
    participants = ArrayField(models.TextField(), default=list)
    language = models.CharField(max_length=10, blank=True)

    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN)
    version = models.PositiveIntegerField(default=1)
    thread_version = models.PositiveIntegerField(default=1)
    attended = models.BooleanField(default=False, help_text="A person has begun an answer.")
    active_run_id = models.UUIDField(null=True)
    assignee = models.ForeignKey(User, models.PROTECT, "+", null=True, db_index=False)

    category = models.CharField(max_length=20, choices=Category, blank=True)
    priority = models.CharField(max_length=10, choices=Priority, default=Priority.NORMAL)
    risk_level = models.CharField(max_length=10, choices=RiskLevel, default=RiskLevel.LOW)
    risk_flags = ArrayField(models.CharField(max_length=20), default=list)
    flags_cleared_at = models.DateTimeField(null=True, blank=True)
    order = models.ForeignKey(Order, models.PROTECT, "+", null=True, db_index=False)
    product = models.CharField(max_length=80, blank=True)
    region = models.CharField(max_length=80, blank=True)
    tags = ArrayField(models.TextField(), default=list)
    spam = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.PROTECT, "+", null=True, db_index=False)

    created_at = models.DateTimeField(default=timezone.now)
    waiting_on = models.CharField(max_length=11, choices=WaitingOn, default=WaitingOn.US)
    waiting_since = models.DateTimeField(default=timezone.now)
    # When the customer's oldest unanswered message came. None once they have been answered.
    asked_at = models.DateTimeField(null=True, default=timezone.now)
    preview = models.CharField(max_length=MAX_PREVIEW_CHARS, blank=True, help_text="First words.")
    snoozed_until = models.DateTimeField(null=True)
    closes_if_silent = models.BooleanField(default=False, help_text="At `snoozed_until`.")
    # A promised follow-up whose wait a message has cut short. It still brings the ticket back.
    follow_up_at = models.DateTimeField(null=True)
    woken_by = models.CharField(max_length=11, choices=WokenBy, blank=True)
    due_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)
    # Set while the ticket may lack what happened between a backup and this restore of it.
    restored_at = models.DateTimeField(null=True)
    first_reply_at = models.DateTimeField(null=True)
    erased_at = models.DateTimeField(null=True)
    imported_at = models.DateTimeField(null=True, help_text="Set if it is imported history.")

    class Meta:
        indexes = [
            models.Index(fields=["waiting_since", "id"], condition=UNFINISHED, name="open_by_wait"),
            models.Index(
                fields=["team", "status", "waiting_since"],
                include=["assignee", "risk_flags", "snoozed_until", "imported_at", "asked_at"],
                condition=UNFINISHED,
                name="open_by_team",
            ),
            models.Index(
                fields=["assignee", "waiting_since"],
                include=["team", "snoozed_until"],
                condition=UNFINISHED,
                name="open_by_assignee",
            ),
            _queue_index("queue_for_anyone", QUEUED_FOR_ANYONE),
            _queue_index("queue_for_assignee", QUEUED_FOR_ASSIGNEE, "assignee"),
            _queue_index("queue_for_supervisors", QUEUED_FOR_SUPERVISORS),
            models.Index(
                fields=["waiting_since", "id"],
                include=["team"],
                condition=WAITING,
                name="ticket_waiting",
            ),
            models.Index(
                fields=["snoozed_until"],
                condition=Q(snoozed_until__isnull=False),
                name="ticket_by_snooze",
            ),
            models.Index(
                fields=["follow_up_at"],
                condition=Q(follow_up_at__isnull=False),
                name="ticket_by_follow_up",
            ),
            models.Index(
                fields=["team", "due_at"], condition=Q(due_at__isnull=False), name="ticket_by_due"
            ),
            models.Index(
                fields=["completed_at", "id"], include=["team"], condition=DONE, name="done_by_time"
            ),
            models.Index(
                fields=["team", "waiting_since"], condition=FOR_SUPERVISORS, name="escalated"
            ),
            models.Index(fields=["team", "id"], name="ticket_by_team"),
            models.Index(fields=["customer_email"], name="ticket_by_customer"),
            models.Index(fields=["created_at"], name="ticket_by_age"),
            # Not partial: a second condition on tags makes the planner take a common tag for rare.
            GinIndex(fields=["tags"], fastupdate=False, name="ticket_by_tag"),
            # For filters that few tickets pass. A new ticket is in none of these.
            models.Index(fields=["category"], condition=~Q(category=""), name="ticket_by_category"),
            models.Index(
                fields=["priority"], condition=~Q(priority="normal"), name="ticket_by_priority"
            ),
            models.Index(
                fields=["risk_level"], condition=~Q(risk_level="low"), name="ticket_by_risk"
            ),
            models.Index(
                fields=["assignee"], condition=Q(assignee__isnull=False), name="ticket_by_assignee"
            ),
            models.Index(fields=["team", "id"], condition=Q(spam=True), name="ticket_spam"),
            GinIndex(
                fields=["participants"],
                condition=WITH_OTHERS,
                fastupdate=False,
                name="ticket_by_participant",
            ),
            models.Index(
                fields=["merged_into"], condition=Q(merged_into__isnull=False), name="ticket_merged"
            ),
            models.Index(
                fields=["first_reply_at"],
                condition=Q(first_reply_at__isnull=False),
                name="ticket_by_first_reply",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["external_id", "filed_with_id"],
                condition=~Q(external_id=""),
                name="external_id_once",
            )
        ]

    def __str__(self) -> str:
        return f"#{self.reference}"

    @property
    def reference(self) -> str:
        return self.reference_of(self.pk)

    @staticmethod
    def reference_of(ticket_id: UUID) -> str:
        """The id's random end, for people. Unlike a counter it says nothing of other tickets."""
        return ticket_id.hex[-8:].upper()

    @property
    def since(self) -> datetime:
        """The time that lists show and sort by."""
        return self.completed_at or self.waiting_since

    @property
    def is_waiting(self) -> bool:
        away = self.waiting_on != WaitingOn.US or self.snoozed_until is not None
        return away and self.status != Status.COMPLETED

    @property
    def promised_at(self) -> datetime | None:
        """When the customer was told that we would write again."""
        waits_for_it = self.waiting_on == WaitingOn.US and not self.asked_at
        return self.follow_up_at or (self.snoozed_until if waits_for_it else None)

    @property
    def needs_supervisor(self) -> bool:
        return self.status == Status.ESCALATED or self.is_hazardous

    @property
    def is_hazardous(self) -> bool:
        return not SUPERVISOR_FLAGS.isdisjoint(self.risk_flags)


class TicketGrant(UserObjectPermissionBase):
    """Guardian's grant that shares one ticket, read-only."""

    content_object = models.ForeignKey(Ticket, models.CASCADE, "grants")


class TicketTerms(models.Model):
    """Every search term of a ticket, kept apart so that the ticket's own row stays small."""

    ticket = models.OneToOneField(Ticket, models.CASCADE, primary_key=True, related_name="search")
    terms = ArrayField(models.TextField())

    class Meta:
        # Each search reads the whole pending list, so keep it short.
        indexes = [GinIndex(fields=["terms"], gin_pending_list_limit=1024, name="ticket_by_term")]
