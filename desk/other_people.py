"""What a message does to its ticket when somebody other than the customer wrote it."""

from collections.abc import Sequence
from typing import Any

from accounts.models import User
from desk import clocks, lifecycle
from tickets.models import Message, Ticket
from tickets.risk import raised_by
from tickets.states import Status
from tickets.waiting import WokenBy, preview_of


def hear_other(actor: User, ticket: Ticket, author: str, text: str, flags: Sequence[str]) -> None:
    """Their words set no order and no language, and bring nobody else into the ticket."""
    to = Status.OPEN if ticket.status == Status.COMPLETED else ""
    why = {"woken_by": WokenBy.THIRD_PARTY}
    if author == Message.Author.THIRD_PARTY:  # No draft or approval rested on a side thread.
        lifecycle.change(ticket, to, actor=actor, cause="WOKEN", **why)
        return
    fields: dict[str, Any] = (
        raised_by(ticket, flags) | clocks.heard(ticket) | why | {"preview": preview_of(text)}
    )
    lifecycle.change_thread(ticket, to, actor=actor, hold=True, **fields)
