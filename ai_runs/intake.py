"""A new question, or new facts about it: the ticket's own step, and a draft queued with it."""

from typing import NamedTuple
from uuid import UUID

from accounts.models import User
from ai_runs.models import AIRun
from ai_runs.runs import queue_run
from audit.trail import audited, service
from tickets import filing, working
from tickets.filing import Filed, Incoming, NewTicket
from tickets.lifecycle import ticket_to_change
from tickets.models import Message, Ticket
from tickets.states import Status


class Taken(NamedTuple):
    ticket: Ticket
    message: Message | None
    run: AIRun | None


@audited(joining=True)
def open_ticket(*, actor: User, team_id: int, new: NewTicket) -> Taken:
    return _with_draft(filing.file_ticket(actor=actor, team_id=team_id, new=new))


@audited(joining=True)
def receive_message(*, actor: User, ticket_id: UUID, new: Incoming) -> Taken:
    return _with_draft(filing.file_message(actor=actor, ticket_id=ticket_id, new=new))


def _with_draft(filed: Filed) -> Taken:
    wants_answer = filed.message and not filed.message.automatic
    return Taken(*filed, queue_run(filed.ticket) if wants_answer else None)


@service
def change_facts(
    *,
    actor: User,
    ticket_id: UUID,
    expected_version: int,
    order: str = "",
    product: str = "",
    region: str = "",
) -> Ticket:
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    working.set_facts(actor, ticket, order=order, product=product, region=region)
    if ticket.status != Status.COMPLETED:
        queue_run(ticket, requested_by=actor)
    return ticket


@service
def move_ticket(*, actor: User, ticket_id: UUID, expected_version: int, team: str) -> Ticket:
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    working.set_team(actor, ticket, team)
    if ticket.status != Status.COMPLETED:
        queue_run(ticket)
    return ticket
