"""A ticket that we start. It has no message until a reply is approved on it, like any other."""

from typing import Any

from accounts.access import Perm, access_team
from accounts.models import User
from audit.trail import record, service
from core.text.language import language_of
from desk.filing import NewTicket, filed_before, unsaved_ticket
from desk.order_links import order_fields
from shop.customers import customer_for
from tickets.models import Ticket
from tickets.search import index_text
from tickets.states import Status


@service
def start_ticket(*, actor: User, team: str = "", **fields: Any) -> tuple[Ticket, bool]:
    """`fields` are those of a NewTicket. Also returns whether the ticket is new."""
    team_id = access_team(actor, Perm.WORK_TICKETS, team).pk
    ticket = unsaved_ticket(team_id, NewTicket(body="", **fields))
    if ticket.external_id and (earlier := filed_before(actor, ticket)):
        return earlier, False
    ticket.customer_id = customer_for(ticket.customer_email, ticket.customer_name)
    ticket.outbound, ticket.status, ticket.asked_at = True, Status.IN_PROGRESS, None
    ticket.assignee, ticket.language = actor, language_of(ticket.subject)
    for name, value in order_fields(ticket, ticket.subject).items():
        setattr(ticket, name, value)
    ticket.save(force_insert=True)
    record("ticket.started", actor=actor, target=ticket)
    who = (ticket.reference, ticket.customer_email, ticket.customer_name, ticket.external_id)
    index_text(ticket, *who, ticket.subject)
    return ticket, True
