"""What is waiting for a supervisor's hand."""

from django.db.models import F, Q, QuerySet

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import User
from tickets.models import Action, Ticket
from tickets.models.actions import IN_DOUBT
from tickets.models.tickets import FOR_SUPERVISORS
from tickets.states import ActionStatus, Status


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
