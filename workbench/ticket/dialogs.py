"""What each dialog of the ticket screen needs. A dialog is fetched when it is opened."""

from collections.abc import Callable
from typing import Any

from accounts.models import Team
from core.errors import NotFound, Refusal
from desk.retrying import review_retry
from shop.customers import addresses_of
from tickets.choices import DEED_KINDS, ActionKind
from tickets.facts import facts_for
from tickets.models import Action, Ticket
from tickets.notifications import mentioned_in, readers_of
from workbench.pages import SignedIn, read_id
from workbench.people import workers_in
from workbench.replies.saved import fields_of, filled_in, visible_replies
from workbench.ticket import tidying
from workbench.ticket.side_threads import side_mail_dialog
from workbench.ticket.timeline import summary_of

Context = dict[str, Any]


def _nothing(request: SignedIn, ticket: Ticket) -> Context:
    return {}


def _colleagues(request: SignedIn, ticket: Ticket) -> Context:
    return {"workers": workers_in([ticket.team_id])}


def _mentionable(request: SignedIn, ticket: Ticket) -> Context:
    """By name, or by address where the name would tell others too."""
    people = readers_of(ticket)
    others = [each for each in people if each != request.user]
    named = [(each, mentioned_in(f"@{each}", people) == [each]) for each in others]
    return {"handles": [(each, each if unique else each.email) for each, unique in named]}


def _teams(request: SignedIn, ticket: Ticket) -> Context:
    return {"teams": Team.objects.exclude(pk=ticket.team_id)}


def _readers(request: SignedIn, ticket: Ticket) -> Context:
    return {"grants": ticket.grants.select_related("user")}


def _record(request: SignedIn, ticket: Ticket) -> Context:
    return {"facts": facts_for(ticket), "kinds": [(k, ActionKind(k).label) for k in DEED_KINDS]}


def _saved_replies(request: SignedIn, ticket: Ticket) -> Context:
    replies, fields = visible_replies(request.user), fields_of(ticket, request.user)
    return {"replies": [(reply.title, filled_in(reply, fields)) for reply in replies]}


def _addresses(request: SignedIn, ticket: Ticket) -> Context:
    return {
        "others": [
            each for each in addresses_of(ticket.customer_id) if each != ticket.customer_email
        ]
    }


def _action_asked(request: SignedIn, ticket: Ticket) -> Action:
    action_id = read_id(request.GET.get("action_id", ""), field="action_id")
    if action := ticket.actions.filter(pk=action_id).first():
        return action
    raise NotFound()


def _action(request: SignedIn, ticket: Ticket) -> Context:
    return {"summary": summary_of(_action_asked(request, ticket))}


def _retry(request: SignedIn, ticket: Ticket) -> Context:
    action = _action_asked(request, ticket)
    try:
        review = review_retry(action)
    except Refusal as refusal:
        return {"obstacle": refusal.detail}
    refunds = [each for each in action.order.refunds.all() if each.stands] if action.order else []
    later = [(each, summary_of(each)) for each in review.later]
    return {"summary": summary_of(action), "review": review, "later": later, "refunds": refunds}


DIALOGS: dict[str, Callable[[SignedIn, Ticket], Context]] = {
    "assign": _colleagues,
    "clear_flags": _nothing,
    "complete": _action,
    "customer": _nothing,
    "elsewhere": _record,
    "facts": _record,
    "link": _addresses,
    "merge": tidying.merge_dialog,
    "mention": _mentionable,
    "move": _teams,
    "override": _nothing,
    "reopen": _nothing,
    "retry": _retry,
    "saved_replies": _saved_replies,
    "settle": _action,
    "share": _readers,
    "side_mail": side_mail_dialog,
    "snooze": _nothing,
    "spam": tidying.spam_dialog,
    "tags": tidying.tags_dialog,
    "vouch": _nothing,
}
