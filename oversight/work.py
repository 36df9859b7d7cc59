"""Counting a day's work: who answered and solved, deadlines, ratings, and what came in when."""

from collections.abc import Collection, Mapping
from datetime import date, datetime

from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.utils import timezone

from audit.models import AuditEvent
from core.ids import first_id_at
from desk.recovery import RECOVERED
from oversight.tally import Tally
from tickets.models import Action, Ticket
from tickets.models.tickets import DONE, UNFINISHED
from tickets.states import ActionStatus, Status

# An imported ticket is in the backlog once its customer has written to this desk.
BACKLOG = UNFINISHED & (Q(imported_at=None) | Q(asked_at__isnull=False))
NOBODY = ""
# What can alter the figures of a day that is over.
_AMENDING = (
    Q(name__in=["ticket.tagged", "ticket.absorbed", "ticket.marked_spam", "reply.rated"])
    | Q(name__in=["ticket.open", "ticket.escalated"], data__was=Status.COMPLETED)
    | Q(name__in=["ticket.moved", "action.failed", "action.retried"])
    | Q(name="ticket.erased", actor_id__isnull=False)
)
_COUNTED = ("ticket.completed", "action.succeeded")
Tallies = Mapping[int, Tally]


def count_work(tallies: Tallies, team_ids: Collection[int], start: datetime, end: datetime) -> None:
    _count_replies(tallies, team_ids, start, end)
    _count_solved(tallies, team_ids, start, end)
    if end > timezone.now():
        _count_open(tallies, team_ids)


def _count_replies(
    tallies: Tallies, team_ids: Collection[int], start: datetime, end: datetime
) -> None:
    # The log holds the deadline that each reply was approved under.
    approval = AuditEvent.objects.filter(pk=OuterRef("approval_event_id"))
    replies = Action.objects.filter(
        message__pk__gte=first_id_at(start),  # Ids sort by time, and have an index.
        message__pk__lt=first_id_at(end),
        kind=Action.Kind.REPLY,
        status=ActionStatus.SUCCEEDED,
        ticket__team_id__in=team_ids,
        ticket__imported_at=None,
    )
    earlier = Action.objects.filter(
        ticket_id=OuterRef("ticket_id"), message__isnull=False, pk__lt=OuterRef("pk")
    )
    for reply in replies.order_by().values(
        *("ticket__team_id", "ticket__outbound", "approved_by_id", "finished_at"),
        *("rating__origin", "rating__score"),
        due=Subquery(approval.values("data__due_at")),
        follows=Exists(earlier),
    ):
        tally, agent = tallies[reply["ticket__team_id"]], reply["approved_by_id"]
        if agent:
            tally.add("agents", agent, "answered")
        if reply["due"] and (reply["follows"] or not reply["ticket__outbound"]):
            met = reply["finished_at"] <= datetime.fromisoformat(reply["due"])
            target = "next_reply" if reply["follows"] else "first_reply"
            tally.add("deadlines", target, "met" if met else "missed")
        if reply["rating__origin"]:
            for column in filter(None, ("asked", reply["rating__score"])):
                tally.add("ratings", reply["rating__origin"], column)


def _count_solved(
    tallies: Tallies, team_ids: Collection[int], start: datetime, end: datetime
) -> None:
    ending = AuditEvent.objects.filter(ticket_id=OuterRef("pk"), name="ticket.completed")
    # Sorted by a column with no index, so that the ticket's few events are what is read.
    last = ending.exclude(data__contains={"cause": RECOVERED}).order_by("-at")[:1]
    done = Ticket.objects.filter(DONE, completed_at__gte=start, completed_at__lt=end)
    own = done.filter(team_id__in=team_ids, imported_at=None, spam=False, merged_into=None)
    by, cause = Subquery(last.values("actor_id")), Subquery(last.values("data__cause"))
    for team_id, assignee, actor, why in own.values_list("team_id", "assignee_id", by, cause):
        if (agent := actor or assignee) and why != "ERASED":
            tallies[team_id].add("agents", agent, "solved")


def _count_open(tallies: Tallies, team_ids: Collection[int]) -> None:
    """As things stand now, so only today's row is read for it."""
    unfinished = Ticket.objects.filter(BACKLOG, team_id__in=team_ids).order_by()
    overdue = Count("team_id", filter=Q(due_at__lt=timezone.now()))
    rows = unfinished.values_list("team_id", "assignee_id").annotate(n=Count("team_id"), m=overdue)
    for team_id, assignee, count, late in rows:
        tallies[team_id].add("now", assignee or NOBODY, "open", count)
        tallies[team_id].add("now", assignee or NOBODY, "overdue", late)


def amended_days(since: datetime) -> dict[date, datetime]:
    """The days that something since then has altered, each with the time of the last change."""
    changes = AuditEvent.objects.filter(_AMENDING, pk__gte=first_id_at(since))
    changed_at = dict(changes.order_by("pk").values_list("ticket_id", "at"))
    ids = changes.values("ticket_id")
    opened = Ticket.objects.filter(pk__in=ids).values_list("pk", "created_at")
    steps = AuditEvent.objects.filter(ticket_id__in=ids, name__in=_COUNTED)
    days: dict[date, datetime] = {}
    for ticket_id, moment in (*opened, *steps.values_list("ticket_id", "at")):
        if at := changed_at.get(ticket_id):
            day = timezone.localdate(moment, timezone.get_default_timezone())
            days[day] = max(at, days.get(day, at))
    return days
