"""The lists that agents work from. A page or count costs the same at any number of tickets."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.access import Perm, teams_with
from accounts.models import User
from core.errors import Invalid
from core.inputs import clean_choice
from tickets.access import visible_tickets
from tickets.choices import Category, Priority, RiskLevel
from tickets.models import Ticket
from tickets.models.tickets import DONE, FOR_SUPERVISORS, HAZARDOUS, UNFINISHED
from tickets.search import matching
from tickets.states import Status

VIEWS = ("review", "mine", "unassigned", "escalated", "open", "done", "all")
COUNTED_VIEWS = VIEWS[:-1]
COUNT_LIMIT = 1000
CHOICE_FILTERS = {
    "status": Status.values,
    "category": Category.values,
    "priority": Priority.values,
    "risk_level": RiskLevel.values,
}
ROW = (
    *("id", "subject", "customer_email", "customer_name", "language", "team_id", "assignee_id"),
    *("status", "version", "category", "priority", "risk_level", "risk_flags"),
    *("created_at", "since"),
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Page:
    rows: list[dict[str, Any]]
    next_cursor: str


class Inbox:
    def __init__(self, user: User) -> None:
        self.user = user
        self.visible = visible_tickets(user)

    def view(self, name: str) -> QuerySet[Ticket]:
        conditions = {
            "review": UNFINISHED & Q(status=Status.WAIT_CONFIRM) & self._may_decide(),
            "mine": UNFINISHED & Q(assignee_id=self.user.pk),
            "unassigned": UNFINISHED & Q(assignee=None),
            "escalated": FOR_SUPERVISORS,
            "open": UNFINISHED,
            "done": DONE,
            "all": Q(),
        }
        return self.visible.filter(conditions[clean_choice(name, VIEWS, field="view")])

    def _may_decide(self) -> Q:
        return ~HAZARDOUS | Q(team_id__in=teams_with(self.user, Perm.SUPERVISE))

    def counts(self) -> dict[str, int]:
        """One query. A count stops at COUNT_LIMIT, to be shown as "999+"."""
        parts = []
        params: list[Any] = []
        for name in COUNTED_VIEWS:
            tickets = self.view(name).values("team_id")[:COUNT_LIMIT]
            sql, values = tickets.query.sql_with_params()
            parts.append(f"(SELECT count(*) FROM ({sql}) AS counted)")
            params += values
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(parts)}", params)
            return dict(zip(COUNTED_VIEWS, cursor.fetchone(), strict=True))

    def page(
        self, view: str, filters: Mapping[str, str], *, cursor: str = "", size: int = 50
    ) -> Page:
        """Longest wait first; "done" by latest completion; "all" and any search newest first.

        Filters: q, team (slug), assignee (id), customer_email, external_id and CHOICE_FILTERS.
        """
        tickets = _filtered(self.view(view), filters)
        if view == "all" or filters.get("q"):
            tickets = tickets.order_by("-pk")
            tickets = tickets.filter(pk__lt=_read_cursor(cursor)[1]) if cursor else tickets
        else:
            tickets = _by_since(tickets, cursor, newest_first=view == "done")
        rows = [dict(row) for row in tickets.values(*ROW)[: size + 1]]
        for row in rows:
            row["reference"] = Ticket.reference_of(row["id"])
        return Page(rows[:size], _cursor_after(rows[size - 1]) if len(rows) > size else "")


def _filtered(tickets: QuerySet[Ticket], filters: Mapping[str, str]) -> QuerySet[Ticket]:
    exact: dict[str, Any] = {
        name: clean_choice(filters[name], choices, field=name)
        for name, choices in CHOICE_FILTERS.items()
        if filters.get(name)
    }
    if slug := filters.get("team"):
        exact["team__slug"] = slug
    if email := filters.get("customer_email"):
        exact["customer_email"] = email.strip().lower()
    if external_id := filters.get("external_id"):
        exact["external_id"] = external_id
    if assignee := filters.get("assignee"):
        if not (assignee.isascii() and assignee.isdigit() and len(assignee) < 19):
            raise Invalid("INVALID_ASSIGNEE", _("assignee is a user's id."), field="assignee")
        exact["assignee_id"] = int(assignee)
    tickets = tickets.filter(**exact) if exact else tickets
    return matching(tickets, filters["q"]) if filters.get("q") else tickets


def _by_since(tickets: QuerySet[Ticket], cursor: str, *, newest_first: bool) -> QuerySet[Ticket]:
    tickets = tickets.order_by("-since", "-pk") if newest_first else tickets.order_by("since", "pk")
    if not cursor:
        return tickets
    since, last_id = _read_cursor(cursor)
    if newest_first:
        return tickets.filter(since__lte=since).exclude(since=since, pk__gte=last_id)
    return tickets.filter(since__gte=since).exclude(since=since, pk__lte=last_id)


def _cursor_after(row: Mapping[str, Any]) -> str:
    return f"{(row['since'] - _EPOCH) // _MICROSECOND}-{row['id'].hex}"


def _read_cursor(cursor: str) -> tuple[datetime, UUID]:
    try:
        microseconds, last_id = cursor.split("-")
        return _EPOCH + int(microseconds) * _MICROSECOND, UUID(last_id)
    except (ValueError, OverflowError):
        raise Invalid("INVALID_CURSOR", _("cursor is not one of ours."), field="cursor") from None
