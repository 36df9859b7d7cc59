"""Whose turn it is, and giving back the tickets of those who have left."""

from uuid import UUID

from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery

from accounts.access import Perm, can
from accounts.models import Membership, User
from accounts.roles import Role
from audit.trail import record, service
from core.database import advisory_lock
from core.database.prepared import prepared
from desk import lifecycle
from tickets.access import lock_ticket
from tickets.choices import WaitingOn
from tickets.models import Notification, Rule, Ticket
from tickets.models.tickets import UNFINISHED

SWEEP_ROWS = 500


def next_in_turn(rule: Rule, team_id: int) -> int | None:
    """The id of the available person with room who was given a ticket longest ago.

    Assign in this transaction: until it ends, no other rule counts anyone's tickets.
    """
    advisory_lock("assigning")  # One for all teams, as a person's tickets may be in several.
    for user_id, role, load in _available(team_id):
        included = user_id in rule.assignees if rule.assignees else role == Role.AGENT
        if included and load < rule.capacity:
            return user_id
    return None


@prepared
def _available(team_id: int) -> QuerySet[Membership, tuple[int, str, int]]:
    working = Ticket.objects.filter(
        UNFINISHED, assignee=OuterRef("user"), waiting_on=WaitingOn.US.value, snoozed_until=None
    )
    load = working.values(count=Func("pk", function="count", output_field=IntegerField()))
    given = Notification.objects.filter(
        user=OuterRef("user"), kind=Notification.Kind.ASSIGNED.value
    )
    last_turn = Subquery(given.order_by("-created_at").values("created_at")[:1])
    people = Membership.objects.filter(
        team_id=team_id, role__in=[Role.AGENT.value, Role.SUPERVISOR.value], user__is_active=True
    )
    present = people.exclude(user__agent__away=True)
    in_turn = present.order_by(last_turn.asc(nulls_first=True), F("user_id"))
    return in_turn.values_list("user_id", "role", Subquery(load))


def unassign_departed() -> None:
    """Whoever was deactivated, or lost their role in a team, keeps none of its open tickets."""
    assigned = Ticket.objects.filter(UNFINISHED, assignee__isnull=False)
    pairs = list(assigned.values_list("assignee_id", "team_id").distinct())
    people = User.objects.in_bulk({user_id for user_id, _team_id in pairs})
    for user_id, team_id in pairs:
        if not can(people[user_id], Perm.WORK_TICKETS, team_id):
            theirs = assigned.filter(assignee=user_id, team=team_id).values_list("pk", flat=True)
            for ticket_id in theirs[:SWEEP_ROWS]:
                _give_back(ticket_id)


@service
def _give_back(ticket_id: UUID) -> None:
    ticket = lock_ticket(ticket_id)
    if ticket.assignee and not can(ticket.assignee, Perm.WORK_TICKETS, ticket.team_id):
        lifecycle.change(ticket, actor=None, assignee=None)
        record("ticket.assigned", actor=None, target=ticket, assignee_id=None, cause="DEPARTED")
