"""One query that says what a ticket has, so that the screen asks only for what exists."""

from typing import NamedTuple

from core.database import execute
from tickets.models import Ticket

# Plain SQL, because building these subqueries costs the ORM more than running them costs.
_CENSUS = """
SELECT (SELECT count(*) FROM audit_auditevent
        WHERE ticket_id = %(p1)s AND allowed AND name NOT LIKE '%%.read'),
       EXISTS (SELECT FROM tickets_action WHERE ticket_id = %(p1)s),
       EXISTS (SELECT FROM tickets_note WHERE ticket_id = %(p1)s),
       EXISTS (SELECT FROM tickets_attachment WHERE ticket_id = %(p1)s),
       EXISTS (SELECT FROM ai_runs_confirmation WHERE ticket_id = %(p1)s),
       EXISTS (SELECT FROM tickets_ticket WHERE customer_id = %(p2)s AND id <> %(p1)s),
       (SELECT name FROM accounts_team WHERE id = %(p3)s),
       (SELECT coalesce(nullif(name, ''), email) FROM accounts_user WHERE id = %(p4)s)
"""


class Census(NamedTuple):
    # Differs whenever the screen would, since every change leaves an audit event.
    stamp: str
    has_actions: bool
    has_notes: bool
    has_files: bool
    has_decisions: bool
    has_other_tickets: bool
    team: str
    assignee: str | None


def census_of(ticket: Ticket) -> Census:
    params = [ticket.pk, ticket.customer_id, ticket.team_id, ticket.assignee_id]
    [(events, *rest)] = execute(_CENSUS, {f"p{n}": each for n, each in enumerate(params, 1)})
    return Census(f"{ticket.version}-{ticket.status}-{events}", *rest)
