"""Which list a person is working through. It travels in the query string, into each ticket."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self
from urllib.parse import urlencode
from uuid import UUID

from accounts.access import Perm, can
from accounts.models import User
from tickets.choices import SUPERVISOR_FLAGS
from tickets.filters import FILTERS
from tickets.inbox import Inbox, cursor_after, row_of
from tickets.models import Ticket
from tickets.states import Status
from tickets.waiting import urgency_of
from workbench import presence
from workbench.links import route, ticket_url

DEFAULT_VIEW = "queue"
GLANCE = 10
LOOK_AHEAD = 200


@dataclass(frozen=True)
class Selection:
    view: str
    filters: Mapping[str, str]
    cursor: str = ""

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Self:
        names = ("q", *FILTERS)
        filters = {name: value for name in names if (value := params.get(name, "").strip())}
        return cls(params.get("view") or DEFAULT_VIEW, filters, params.get("cursor", ""))

    @property
    def searched_view(self) -> str:
        """A search looks through every ticket, whichever tab it was typed on."""
        return "all" if "q" in self.filters else self.view

    @cached_property
    def query(self) -> str:
        params = self.filters if self.view == DEFAULT_VIEW else {"view": self.view, **self.filters}
        params = {**params, "cursor": self.cursor} if self.cursor else params
        return f"?{urlencode(params)}" if params else ""

    @property
    def url(self) -> str:
        return route("inbox") + self.query

    @property
    def first_page(self) -> Self:
        return replace(self, cursor="")

    def neighbour_url(self, user: User, ticket_id: UUID, step: int) -> str:
        """The ticket `step` rows away, or the list itself at either end."""
        rows, place = self._locate(user, ticket_id)
        wanted = 0 if place is None else place + step
        return self._url_of(rows[wanted]) if 0 <= wanted < len(rows) else self.url

    def next_to_work_on(self, user: User, ticket: Ticket) -> str:
        """The next ticket that this person may decide and that nobody else has open."""
        inbox = Inbox(user, with_shared=False)  # Those are only for reading.
        below = cursor_after(self.searched_view, row_of(ticket))
        urgency = urgency_of(ticket.priority, ticket.risk_flags)
        # What has come in above is next if it is more urgent.
        above = [("", GLANCE, urgency)] if self.searched_view == "queue" and urgency else []
        # A glance at the rows below is nearly always enough. Past the end, start from the top.
        rest = [(below, GLANCE, None), (below, LOOK_AHEAD, None), ("", LOOK_AHEAD, None)]
        for cursor, size, ahead_of in (*above, *rest):
            listed = inbox.page(self.searched_view, self.filters, cursor=cursor, size=size).rows
            rows = [row for row in listed if row["id"] != ticket.pk and _decidable(user, row)]
            if ahead_of:
                rows = [r for r in rows if urgency_of(r["priority"], r["risk_flags"]) < ahead_of]
            taken = presence.taken(user, [row["id"] for row in rows])
            if free := [row for row in rows if row["id"] not in taken]:
                return (self if cursor else self.first_page)._url_of(free[0])
        return self.first_page.url

    def _locate(self, user: User, ticket_id: UUID) -> tuple[list[dict[str, Any]], int | None]:
        page = Inbox(user).page(
            self.searched_view, self.filters, cursor=self.cursor, size=LOOK_AHEAD
        )
        rows = page.rows
        return rows, next((at for at, row in enumerate(rows) if row["id"] == ticket_id), None)

    def _url_of(self, row: Mapping[str, Any]) -> str:
        return ticket_url(row["id"]) + self.query


def _decidable(user: User, row: Mapping[str, Any]) -> bool:
    reserved = row["status"] == Status.ESCALATED or SUPERVISOR_FLAGS.intersection(row["risk_flags"])
    perm = Perm.SUPERVISE if reserved else Perm.WORK_TICKETS
    return row["status"] != Status.COMPLETED and can(user, perm, row["team_id"])
