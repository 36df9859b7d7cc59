"""The lists that agents work from. A page or count costs the same at any number of tickets."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import BooleanField, F, Func, IntegerField, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from accounts.access import Perm, teams_with
from accounts.models import Team, User
from core.errors import Invalid
from core.inputs import clean_choice, clean_line
from tickets import search
from tickets.access import reach_of, within
from tickets.choices import Category, Priority, RiskLevel
from tickets.models import Action, Ticket
from tickets.models.actions import HELD
from tickets.models.tickets import DONE, FOR_SUPERVISORS, HAZARDOUS, UNFINISHED
from tickets.states import ActionStatus, Status

VIEWS = ("review", "mine", "unassigned", "escalated", "tasks", "open", "done", "all")
COUNTED_VIEWS = VIEWS[:-1]
COUNT_LIMIT = 1000
LONG_WAIT = timedelta(hours=1)
MAX_QUERY_CHARS = 300
CHOICE_FILTERS = {
    "status": Status.values,
    "category": Category.values,
    "priority": Priority.values,
    "risk_level": RiskLevel.values,
}
ROW = (
    *("id", "subject", "customer_email", "customer_name", "language", "team_id", "assignee_id"),
    *("status", "version", "category", "priority", "risk_level", "risk_flags"),
    *("created_at", "waiting_on", "unverified"),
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


class _List(NamedTuple):
    reader: _Reader
    view: str
    filtered_by: tuple[str, ...]
    size: int


class Inbox:
    def __init__(self, user: User, *, with_shared: bool = True) -> None:
        team_ids, self._shared = reach_of(user, with_shared=with_shared)
        self._reader = _Reader(tuple(team_ids), tuple(teams_with(user, Perm.SUPERVISE)))
        self._user_id = user.pk

    def counts(self) -> dict[str, int]:
        """One query. A count stops at COUNT_LIMIT, to be shown as "999+"."""
        [counts] = _counts(self._user_id, self._shared, reader=self._reader)
        return dict(zip(COUNTED_VIEWS, counts, strict=True))

    def page(
        self, view: str, filters: Mapping[str, str], *, cursor: str = "", size: int = 50
    ) -> Page:
        """Longest wait first; "done" by latest completion; "all" and any search newest first.

        Filters: q, team (slug), assignee (id), customer_email, external_id and CHOICE_FILTERS.
        """
        exact = _exact(filters)
        of = _List(self._reader, clean_choice(view, VIEWS, field="view"), tuple(exact), size + 1)
        since, last_id = _read_cursor(cursor) if cursor else (None, None)
        given = (self._user_id, self._shared, *exact.values())
        if query := filters.get("q"):
            terms = search.terms_asked(
                clean_line(query, field="q", limit=MAX_QUERY_CHARS, required=False)
            )
            reach = search.marks_of(self._reader.team_ids, self._shared)
            for periods in search.widening_periods(last_id):
                rows = list(_found(terms, reach, periods, last_id, *given, of=of))
                if len(rows) > size:
                    break
        else:
            rows = list(_listed(since, last_id, *given, of=of))
        last = rows[size - 1] if len(rows) > size else None
        return Page(rows[:size], cursor_after(last["since"], last["id"]) if last else "")


def _view(name: str, reader: _Reader, user_id: int, shared: list[UUID]) -> QuerySet[Ticket]:
    may_decide = ~HAZARDOUS | Q(team_id__in=list(reader.supervised))
    tasks = Action.objects.filter(Q(status=ActionStatus.PENDING, connector=Action.PERSON) | HELD)
    conditions = {
        "review": UNFINISHED & Q(status=Status.WAIT_CONFIRM) & may_decide,
        "mine": UNFINISHED & Q(assignee_id=user_id),
        "unassigned": UNFINISHED & Q(assignee=None),
        "escalated": FOR_SUPERVISORS,
        # Their tickets are usually completed, so no other view would show them.
        "tasks": Q(pk__in=tasks.values("ticket_id")),
        "open": UNFINISHED,
        "done": DONE,
        "all": Q(),
    }
    return within(list(reader.team_ids), shared).filter(conditions[name])


class _Among(Func):
    template = "%(expressions)s)"
    arg_joiner = " = ANY("
    output_field = BooleanField()


class _CountOf(Subquery):
    template = "(SELECT count(*) FROM (%(subquery)s) AS counted)"
    output_field = IntegerField()
    empty_result_set_value = 0


def _counts(user_id: int, shared: list[UUID], *, reader: _Reader) -> QuerySet[User, Any]:
    views = (_view(name, reader, user_id, shared) for name in COUNTED_VIEWS)
    counts = (_CountOf(view.values("team_id")[:COUNT_LIMIT]) for view in views)
    return User.objects.filter(pk=user_id).values_list(*counts)


def _filtered(of: _List, user_id: int, shared: list[UUID], *values: Any) -> QuerySet[Ticket]:
    exact = dict(zip(of.filtered_by, values, strict=True))
    return _view(of.view, of.reader, user_id, shared).filter(**exact)


def _found(
    terms: list[str],
    reach: list[str],
    periods: list[str] | None,
    last_id: UUID | None,
    *given: Any,
    of: _List,
) -> QuerySet[Ticket, Any]:
    ids, tickets = search.matching(terms, periods, reach), _filtered(of, *given)
    if last_id:
        ids = ids.filter(ticket_id__lt=last_id)
    # Neither form lets the planner walk every ticket in order, in hope of early matches. With
    # filters, it may still start from whichever side is smaller.
    if of.filtered_by or of.view != "all":
        tickets = tickets.filter(pk__in=ids).order_by(Coalesce("pk", "pk").desc())
    else:
        tickets = tickets.filter(_Among(F("pk"), ArraySubquery(ids))).order_by("-pk")
    return tickets.values(*ROW, since=SINCE)[: of.size]


def _listed(
    since: datetime | None, last_id: UUID | None, *given: Any, of: _List
) -> QuerySet[Ticket, Any]:
    tickets = _filtered(of, *given)
    if of.view == "all":
        tickets = (tickets.filter(pk__lt=last_id) if last_id else tickets).order_by("-pk")
    elif of.view == "done":
        if since and last_id:
            tickets = tickets.filter(completed_at__lte=since).exclude(
                completed_at=since, pk__gte=last_id
            )
        tickets = tickets.order_by("-completed_at", "-pk")
    else:
        if since and last_id:
            tickets = tickets.filter(waiting_since__gte=since).exclude(
                waiting_since=since, pk__lte=last_id
            )
        tickets = tickets.order_by("waiting_since", "pk")
    return tickets.values(*ROW, since=SINCE)[: of.size]


def _exact(filters: Mapping[str, str]) -> dict[str, Any]:
    exact: dict[str, Any] = {
        name: clean_choice(filters[name], choices, field=name)
        for name, choices in CHOICE_FILTERS.items()
        if filters.get(name)
    }
    if slug := filters.get("team"):
        exact["team_id"] = Team.objects.filter(slug=slug).values_list("pk", flat=True).first() or 0
    if email := filters.get("customer_email"):
        exact["customer_email"] = email.strip().lower()
    if external_id := filters.get("external_id"):
        exact["external_id"] = external_id
    if assignee := filters.get("assignee"):
        if not (assignee.isascii() and assignee.isdigit() and len(assignee) < 19):
            raise Invalid("INVALID_ASSIGNEE", _("assignee is a user's id."), field="assignee")
        exact["assignee_id"] = int(assignee)
    return exact


def cursor_after(since: datetime, ticket_id: UUID) -> str:
    return f"{(since - _EPOCH) // _MICROSECOND}-{ticket_id.hex}"


def _read_cursor(cursor: str) -> tuple[datetime, UUID]:
    try:
        microseconds, last_id = cursor.split("-")
        return _EPOCH + int(microseconds) * _MICROSECOND, UUID(last_id)
    except (ValueError, OverflowError):
        raise Invalid("INVALID_CURSOR", _("cursor is not one of ours."), field="cursor") from None
