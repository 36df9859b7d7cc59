"""The lists that agents work from. A page or count costs the same at any number of tickets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Field, Func, IntegerField, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThan
from django.utils.translation import gettext as _

from accounts.access import Perm, teams_with
from accounts.models import User
from core.database.prepared import prepared
from core.errors import Invalid
from core.inputs import clean_choice, clean_line
from tickets import search
from tickets.access import reach_of, within
from tickets.filters import FILTERS as FILTERS
from tickets.filters import conditions_of
from tickets.models import Action, Ticket
from tickets.models.actions import HELD
from tickets.models.tickets import (
    DONE,
    FOR_SUPERVISORS,
    HAZARDOUS,
    OUR_TURN,
    QUEUED_FOR_ANYONE,
    QUEUED_FOR_ASSIGNEE,
    QUEUED_FOR_SUPERVISORS,
    UNFINISHED,
    WAITING,
)
from tickets.states import ActionStatus, Status
from tickets.waiting import TURN, URGENCY, urgency_of

VIEWS = (
    *("queue", "review", "mine", "unassigned", "waiting"),
    *("escalated", "tasks", "open", "done", "all"),
)
COUNTED_VIEWS = VIEWS[:-1]
COUNT_LIMIT = 1000
MAX_QUERY_CHARS = 300
ROW = (
    *("id", "subject", "customer_email", "customer_name", "language", "team_id", "assignee_id"),
    *("status", "version", "category", "priority", "risk_level", "risk_flags"),
    *("created_at", "waiting_on", "unverified", "preview", "snoozed_until", "due_at", "woken_by"),
    *("tags", "spam"),
)
SINCE = Coalesce("completed_at", "waiting_since")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Page:
    rows: list[dict[str, Any]]
    next_cursor: str


class _Reader(NamedTuple):
    """Part of each statement and not its parameters, so that the kept plan suits their size."""

    team_ids: tuple[int, ...]
    supervised: tuple[int, ...]
    shared: tuple[UUID, ...]


class _List(NamedTuple):
    reader: _Reader
    view: str
    size: int


class _Place(NamedTuple):
    urgency: int
    at: datetime
    id: UUID


class Inbox:
    def __init__(self, user: User, *, with_shared: bool = True) -> None:
        team_ids, shared = reach_of(user, with_shared=with_shared)
        supervised = teams_with(user, Perm.SUPERVISE)
        self._reader = _Reader(tuple(team_ids), tuple(supervised), tuple(shared))
        self._user_id = user.pk

    def counts(self) -> dict[str, int]:
        """One query. A count stops at COUNT_LIMIT, to be shown as "999+"."""
        [counts] = _counts(self._user_id, reader=self._reader)
        others = len(COUNTED_VIEWS) - 1
        queue = min(sum(counts[others:]), COUNT_LIMIT)
        return dict(zip(COUNTED_VIEWS, (queue, *counts[:others]), strict=True))

    def page(
        self, view: str, filters: Mapping[str, str], *, cursor: str = "", size: int = 50
    ) -> Page:
        """The queue by urgency and then deadline; "done" by latest completion; "all" and any
        search newest first; the others by longest wait. `filters` are `q` and those of FILTERS.
        """
        conditions = conditions_of(filters)
        of = _List(self._reader, clean_choice(view, VIEWS, field="view"), size + 1)
        after = _read_cursor(cursor) if cursor else None
        found: Sequence[Any]
        if query := filters.get("q"):
            query = clean_line(query, field="q", limit=MAX_QUERY_CHARS, required=False)
            found = self._search(query, conditions, after, of)
        elif after and view == "queue" and self._reader.team_ids and not conditions:
            found = _queue_after(self._user_id, *after, of=of)
        elif conditions or after or not self._reader.team_ids:
            found = list(_listed(self._user_id, conditions, after, of=of))
        else:
            found = _first_page(self._user_id, of=of)
        rows = [dict(zip((*ROW, "since"), each, strict=False)) for each in found[:size]]
        return Page(rows, cursor_after(view, rows[-1]) if len(found) > size else "")

    def _search(
        self, query: str, conditions: Sequence[Q], after: _Place | None, of: _List
    ) -> Sequence[Any]:
        terms, eithers = search.terms_asked(query)
        found: Sequence[Any] = []
        for periods in search.widening_periods(after.id if after else None) if terms else ():
            marks = [*filter(None, [periods]), *eithers]
            if conditions or after or of.view != "all" or not self._reader.team_ids:
                found = list(_found(self._user_id, conditions, after, terms, marks, of=of))
            else:
                found = _first_found(self._user_id, terms, *marks, of=of)
            if len(found) == of.size:
                break
        return found


def _queue(reader: _Reader, user_id: int) -> list[Q]:
    """Its parts, which don't overlap. A ticket that is only shared needs nothing of the reader."""
    by_hand = Q(status=ActionStatus.PENDING, connector=Action.PERSON, held_at=None)
    tasks = Action.objects.filter(by_hand | (HELD & Q(ticket__snoozed_until=None)))
    with_tasks = Q(pk__among=ArraySubquery(tasks.order_by().values("ticket_id")))
    theirs = Q(assignee=None) | Q(assignee_id=user_id)
    teams = Q(team_id__in=reader.team_ids)
    parts = [
        teams & QUEUED_FOR_ANYONE,
        teams & QUEUED_FOR_ASSIGNEE & Q(assignee_id=user_id),
        teams & with_tasks & ~OUR_TURN & theirs,
    ]
    if reader.supervised:
        parts.append(Q(team_id__in=reader.supervised) & QUEUED_FOR_SUPERVISORS)
    return parts


def _view(name: str, reader: _Reader, user_id: int) -> QuerySet[Ticket]:
    if name == "queue":
        return Ticket.objects.filter(Q(*_queue(reader, user_id), _connector=Q.OR))
    may_decide = ~HAZARDOUS | Q(team_id__in=reader.supervised)
    tasks = Action.objects.filter(Q(status=ActionStatus.PENDING, connector=Action.PERSON) | HELD)
    awake = UNFINISHED & Q(snoozed_until=None)
    conditions = {
        "review": awake & Q(status=Status.WAIT_CONFIRM) & may_decide,
        "mine": awake & Q(assignee_id=user_id),
        "unassigned": awake & Q(assignee=None),
        "waiting": WAITING,
        "escalated": FOR_SUPERVISORS,
        "tasks": Q(pk__in=tasks.values("ticket_id")),
        "open": UNFINISHED,
        "done": DONE,
        "all": Q(),
    }
    return within(list(reader.team_ids), list(reader.shared)).filter(conditions[name])


class _CountOf(Subquery):
    template = "(SELECT count(*) FROM (%(subquery)s) AS counted)"
    output_field = IntegerField()
    empty_result_set_value = 0


class _Row(Func):
    function = "ROW"
    output_field: "Field[Any, Any]" = Field()


@prepared
def _counts(user_id: int, *, reader: _Reader) -> QuerySet[User, Any]:
    """Of the other views, and then of each part of the queue."""
    views = [_view(name, reader, user_id) for name in COUNTED_VIEWS[1:]]
    views += map(Ticket.objects.filter, _queue(reader, user_id))
    counts = (_CountOf(view.values("team_id")[:COUNT_LIMIT]) for view in views)
    return User.objects.filter(pk=user_id).values_list(*counts)


def _found(
    user_id: int,
    conditions: Sequence[Q],
    after: _Place | None,
    terms: list[str],
    marks: Sequence[list[str]],
    *,
    of: _List,
) -> QuerySet[Ticket, Any]:
    reach = search.marks_of(of.reader.team_ids, of.reader.shared)
    ids = search.matching(terms, *marks, reach)
    tickets = _view(of.view, of.reader, user_id).filter(*conditions)
    if after:
        ids = ids.filter(ticket_id__lt=after.id)
    # Neither form lets the planner walk every ticket in order, in hope of early matches. With
    # filters, it may still start from whichever side is smaller.
    if conditions or of.view != "all":
        tickets = tickets.filter(pk__in=ids).order_by(Coalesce("pk", "pk").desc())
    else:
        tickets = tickets.filter(pk__among=ArraySubquery(ids)).order_by("-pk")
    return tickets.values_list(*ROW, SINCE)[: of.size]


@prepared
def _first_found(user_id: int, terms: Any, *marks: Any, of: _List) -> QuerySet[Ticket, Any]:
    return _found(user_id, (), None, terms, marks, of=of)


@prepared
def _first_page(user_id: int, *, of: _List) -> QuerySet[Ticket, Any]:
    return _listed(user_id, (), None, of=of)


@prepared
def _queue_after(user_id: int, *after: Any, of: _List) -> QuerySet[Ticket, Any]:
    """Each sign-off reads this, to choose the next ticket."""
    return _queued(user_id, (), _Place(*after), of=of)


def _listed(
    user_id: int, conditions: Sequence[Q], after: _Place | None, *, of: _List
) -> QuerySet[Ticket, Any]:
    if of.view == "queue":
        return _queued(user_id, conditions, after, of=of)
    tickets = _view(of.view, of.reader, user_id).filter(*conditions)
    if of.view == "all":
        tickets = (tickets.filter(pk__lt=after.id) if after else tickets).order_by("-pk")
    elif of.view == "done":
        if after:
            tickets = tickets.filter(completed_at__lte=after.at).exclude(
                completed_at=after.at, pk__gte=after.id
            )
        tickets = tickets.order_by("-completed_at", "-pk")
    else:
        if after:
            tickets = tickets.filter(waiting_since__gte=after.at).exclude(
                waiting_since=after.at, pk__lte=after.id
            )
        tickets = tickets.order_by("waiting_since", "pk")
    return tickets.values_list(*ROW, SINCE)[: of.size]


def _queued(
    user_id: int, conditions: Sequence[Q], after: _Place | None, *, of: _List
) -> QuerySet[Ticket, Any]:
    """A page of each part, read from its index in order, and the first page of those together."""
    tickets = Ticket.objects.filter(*conditions).annotate(shown=SINCE, urgency=URGENCY, turn=TURN)
    if after:
        tickets = tickets.filter(GreaterThan(_Row(URGENCY, TURN, "id"), _Row(*after)))
    order = ("urgency", "turn", "id")
    rows = tickets.values_list(*ROW, "shown", "urgency", "turn").order_by(*order)
    first, *others = (rows.filter(part)[: of.size] for part in _queue(of.reader, user_id))
    return first.union(*others, all=True).order_by(*order)[: of.size]


def row_of(ticket: Ticket) -> dict[str, Any]:
    return {name: getattr(ticket, name) for name in (*ROW, "since")}


def cursor_after(view: str, row: Mapping[str, Any]) -> str:
    if view != "queue":
        return f"{(row['since'] - _EPOCH) // _MICROSECOND}-{row['id'].hex}"
    turn = ((row["due_at"] or row["since"]) - _EPOCH) // _MICROSECOND
    return f"{turn}-{row['id'].hex}-{urgency_of(row['priority'], row['risk_flags'])}"


def _read_cursor(cursor: str) -> _Place:
    try:
        microseconds, last_id, *urgency = cursor.split("-", 2)
        at = _EPOCH + int(microseconds) * _MICROSECOND
        return _Place(int(urgency[0]) if urgency else 0, at, UUID(last_id))
    except (ValueError, OverflowError):
        raise Invalid("INVALID_CURSOR", _("cursor is not one of ours."), field="cursor") from None
