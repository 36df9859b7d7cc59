"""A customer's bare thanks, which stays in the thread and asks nothing of anyone."""

import re
from collections.abc import Sequence

from checks.courtesy import Courtesy, courtesy_in
from tickets.choices import ActionKind, WaitingOn
from tickets.models import Action, Ticket
from tickets.states import ActionStatus

_ANSWERED = (ActionStatus.PENDING, ActionStatus.RUNNING, ActionStatus.SUCCEEDED)
_QUESTION = re.compile(r"\?(?![\w=&])|？|吗")
_OUTLOOK_REACTIONS = {"[like]": "👍", "[heart]": "❤", "[celebrate]": "🎉"}


def reaction_in(text: str) -> str:
    """The emoji of a reaction, without the mail program's sentence about it."""
    first = "".join(text.split()[:1])
    return _OUTLOOK_REACTIONS.get(first, first)


def only_acknowledges(ticket: Ticket, actions: Sequence[Action], text: str, sender: str) -> bool:
    """`actions` are all of the ticket's, with who approved them. Any doubt makes it False."""
    replies = [each for each in actions if each.kind == ActionKind.REPLY]
    if ticket.asked_at or ticket.risk_flags or not replies or replies[-1].status not in _ANSWERED:
        return False
    agent = replies[-1].approved_by
    courtesy = courtesy_in(text, [ticket.customer_name, sender, agent.name if agent else ""])
    if courtesy != Courtesy.ASSENT:
        return courtesy is not None
    we_asked = ticket.is_waiting and ticket.waiting_on == WaitingOn.CUSTOMER
    # They may be answering the last reply that reached them, and not the one that is leaving.
    read = [each for each in replies if each.status == ActionStatus.SUCCEEDED][-1:]
    return not (we_asked or any(_QUESTION.search(each.text) for each in [*read, replies[-1]]))
