"""What is waiting for a supervisor's hand."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import User
from ai_runs.models import AIRun, RunStatus
from audit.models import AuditEvent
from tickets.models import Action, Note, Ticket
from tickets.models.actions import IN_DOUBT
from tickets.models.tickets import FOR_SUPERVISORS
from tickets.states import COMMITTED, ActionStatus, Status


def escalated_tickets(actor: User) -> QuerySet[Ticket]:
    require_anywhere(actor, Perm.SUPERVISE)
    own = Ticket.objects.filter(FOR_SUPERVISORS, team_id__in=teams_with(actor, Perm.SUPERVISE))
    return own.select_related("team").order_by("waiting_since")


def unsettled_actions(actor: User) -> QuerySet[Action]:
    """Unknown outcomes, failures that can still be retried, and tasks that wait for a person."""
    require_anywhere(actor, Perm.SUPERVISE)
    failed = Q(
        status=ActionStatus.FAILED,
        ticket__status=Status.ESCALATED,
        thread_version=F("ticket__thread_version"),
    )
    task = Q(status=ActionStatus.PENDING, connector=Action.PERSON)
    stuck = Action.objects.filter(IN_DOUBT | failed | task)
    own = stuck.filter(ticket__team_id__in=teams_with(actor, Perm.SUPERVISE))
    return own.select_related("ticket").order_by("-status", "pk")


@dataclass(frozen=True)
class Reasons:
    """Why each ticket is with a supervisor now, without what an earlier escalation was about."""

    notes: dict[UUID, str]
    run_codes: dict[UUID, str]
    stuck: set[UUID]  # An action has failed or is in doubt.
    untold: set[UUID]  # Something was done or is being tried again, but its reply was dropped.
    stopped_codes: dict[UUID, str]


def reasons_for(tickets: Collection[Ticket]) -> Reasons:
    def not_given_back_since(moment: str) -> Q:
        later = AuditEvent.objects.filter(ticket_id=OuterRef("ticket_id"), at__gt=OuterRef(moment))
        left = later.filter(target_type="ticket", data__was=Status.ESCALATED)
        return Q(~Exists(left), ticket__in=tickets)

    notes = Note.objects.filter(not_given_back_since("created_at"), kind=Note.Kind.HANDOFF)
    runs = AIRun.objects.filter(not_given_back_since("created_at"), status=RunStatus.HUMAN_HANDOFF)
    ended = Action.objects.filter(not_given_back_since("finished_at"))
    stopped = ended.filter(status=ActionStatus.CANCELLED).exclude(error_code="DEPENDENCY_FAILED")
    stuck = ended.filter(status__in=[ActionStatus.FAILED, ActionStatus.UNKNOWN])
    own = Action.objects.filter(ticket_id=OuterRef("ticket_id"), status__in=COMMITTED)
    untold = ended.filter(
        Exists(own.filter(approval_event_id=OuterRef("approval_event_id"))),
        ~Exists(own.filter(kind=Action.Kind.REPLY, pk__gt=OuterRef("pk"))),
        kind=Action.Kind.REPLY,
        status=ActionStatus.CANCELLED,
    )
    return Reasons(
        notes=dict(notes.values_list("ticket_id", "body")),
        run_codes=dict(runs.order_by("pk").values_list("ticket_id", "error_code")),
        stuck=set(stuck.values_list("ticket_id", flat=True)),
        untold=set(untold.values_list("ticket_id", flat=True)),
        stopped_codes=dict(stopped.values_list("ticket_id", "error_code")),
    )
