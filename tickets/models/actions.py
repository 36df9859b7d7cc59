from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from core.ids import new_id
from core.leases import Leased
from shop.models import Customer, Order
from tickets.choices import ActionKind
from tickets.lines import frozen_lines
from tickets.models.tickets import Ticket
from tickets.proposals import Proposal
from tickets.states import ACTION_MACHINE, COMMITTED, ActionStatus

# The code of an UNKNOWN action that the provider has accepted and not yet completed.
AWAITED = "REFUND_PENDING"
IN_DOUBT = Q(status=ActionStatus.UNKNOWN) & ~Q(error_code=AWAITED)
HELD = Q(status=ActionStatus.PENDING, held_at__isnull=False)


def signed(body: str, signature: str) -> str:
    return f"{body}\n\n{signature}" if signature else body


class Action(Leased):
    """Something approved, with its payload frozen. Only the executor or a person performs it."""

    machine = ACTION_MACHINE
    Status = ActionStatus
    Kind = ActionKind
    PERSON = "person"
    ELSEWHERE = "elsewhere"

    id = models.UUIDField(primary_key=True, default=new_id)
    ticket = models.ForeignKey(Ticket, models.PROTECT, "actions")
    kind = models.CharField(max_length=20, choices=ActionKind)
    status = models.CharField(max_length=10, choices=ActionStatus, default=ActionStatus.PENDING)
    payload = models.JSONField(default=dict)
    order = models.ForeignKey(Order, models.PROTECT, "actions", null=True)
    # Who was given what. Unlike the payload and the ticket, these outlive the retention period.
    customer = models.ForeignKey(Customer, models.PROTECT, "actions", null=True)
    coupon = models.CharField(max_length=64, blank=True)
    amount = models.BigIntegerField(null=True, help_text="In minor units.")
    currency = models.CharField(max_length=3, blank=True)
    depends_on = models.ForeignKey("self", models.PROTECT, "dependents", null=True)
    # The same for the same deed, so that it cannot be approved twice.
    idempotency_key = models.CharField(max_length=64)

    approved_by = models.ForeignKey(User, models.PROTECT, "+", null=True, db_index=False)
    retried_by = models.ForeignKey(User, models.PROTECT, "+", null=True, db_index=False)
    approval_event_id = models.UUIDField()
    needs_supervisor = models.BooleanField(default=False)
    thread_version = models.PositiveIntegerField()
    # Set when the customer writes before it has run. It then waits for a person to release it.
    held_at = models.DateTimeField(null=True)
    run_id = models.UUIDField(null=True)
    source_ids = ArrayField(models.BigIntegerField(), default=list, help_text="Policy versions.")

    connector = models.CharField(max_length=20, blank=True)
    reference = models.CharField(max_length=300, blank=True, help_text="The receipt.")
    error_code = models.CharField(max_length=60, blank=True)
    provider_code = models.CharField(max_length=60, blank=True, help_text="Its own reason.")
    retries = models.PositiveSmallIntegerField(default=0, help_text="By a supervisor.")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(
                fields=["status", "due_at"],
                condition=Q(status__in=["PENDING", "RUNNING", "UNKNOWN", "FAILED"]),
                name="action_unsettled",
            ),
            GinIndex(fields=["source_ids"], name="action_by_source"),
            models.Index(
                models.F("payload__thread"), condition=Q(kind="side_mail"), name="side_thread"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["idempotency_key"], condition=Q(status__in=COMMITTED), name="deed_once"
            )
        ]

    @property
    def team_id(self) -> int:
        return self.ticket.team_id

    @property
    def approver(self) -> User | None:
        """On whose authority it runs now. None is auto-send."""
        return self.retried_by if self.retried_by_id else self.approved_by

    @property
    def held(self) -> bool:
        return self.status == ActionStatus.PENDING and self.held_at is not None

    @property
    def earlier(self) -> list["Action"]:
        """The actions of its approval that go before it, in order."""
        return [*self.depends_on.earlier, self.depends_on] if self.depends_on else []

    @property
    def later(self) -> list["Action"]:
        """Those that go after it. The last is the reply."""
        following = None if self.kind == ActionKind.REPLY else self.dependents.first()
        return [following, *following.later] if following else []

    @property
    def proposal(self) -> Proposal:
        """As it was approved. After the retention period, only what the row itself holds."""
        texts = ("address", "item", "exchange_for")
        return Proposal(
            self.kind,
            self.payload.get("order") or (self.order.number if self.order else ""),
            self.amount,
            self.currency,
            self.coupon,
            lines=frozen_lines(self.payload, self.currency),
            address_fields=self.payload.get("address_fields", {}),
            **{name: self.payload.get(name, "") for name in texts},
        )

    @property
    def text(self) -> str:
        """What a mail says, with its signature."""
        return signed(self.payload.get("body", ""), self.payload.get("signature", ""))

    @property
    def cc(self) -> list[str]:
        return list(self.payload.get("cc", ()))

    @property
    def recipients(self) -> list[str]:
        return list(filter(None, [self.payload.get("to"), *self.cc]))

    @property
    def about(self) -> str:
        """For a reply, the order that a claim is about when it names none."""
        return next(filter(None, (each.payload.get("order") for each in self.earlier)), "")

    @property
    def pays_from_order(self) -> bool:
        return bool(self.order_id and self.amount and not self.coupon)

    @property
    def awaited(self) -> bool:
        return self.status == ActionStatus.UNKNOWN and self.error_code == AWAITED

    @property
    def provider_key(self) -> str:
        """For a provider's idempotency header. It changes only when a definite failure is retried,
        because providers replay their first answer, also a refusal."""
        return f"{self.pk}-{self.retries}"
