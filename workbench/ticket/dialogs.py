"""What each dialog of the ticket screen needs. A dialog is fetched when it is opened."""

from collections.abc import Callable
from typing import Any

from accounts.models import Team, User
from tickets.choices import ActionKind
from tickets.facts import facts_for
from tickets.models import Ticket
from workbench.people import workers_in
from workbench.replies.saved import filled_in, visible_replies

Context = dict[str, Any]


def _nothing(user: User, ticket: Ticket) -> Context:
    return {}


def _colleagues(user: User, ticket: Ticket) -> Context:
    return {"workers": workers_in([ticket.team_id])}


def _teams(user: User, ticket: Ticket) -> Context:
    return {"teams": Team.objects.exclude(pk=ticket.team_id)}


def _readers(user: User, ticket: Ticket) -> Context:
    return {"grants": ticket.grants.select_related("user")}


def _record(user: User, ticket: Ticket) -> Context:
    return {"facts": facts_for(ticket), "kinds": ActionKind.choices[1:]}


def _saved_replies(user: User, ticket: Ticket) -> Context:
    replies = visible_replies(user)
    return {"replies": [(reply.title, filled_in(reply, ticket, user)) for reply in replies]}


DIALOGS: dict[str, Callable[[User, Ticket], Context]] = {
    "assign": _colleagues,
    "close": _nothing,
    "complete": _nothing,
    "elsewhere": _record,
    "facts": _record,
    "hand_off": _nothing,
    "move": _teams,
    "override": _nothing,
    "reject": _nothing,
    "reopen": _nothing,
    "saved_replies": _saved_replies,
    "settle": _nothing,
    "share": _readers,
}
