"""Full-text search of tickets, in any word order."""

import re

from django.db.models import QuerySet

from core.statements import execute
from core.terms import search_terms
from core.text import fold
from tickets.models import Ticket

LONGEST_QUERY = 200
_HAN = re.compile("[\u3400-\u9fff]")


def terms_of(*texts: str) -> list[str]:
    text = "\n".join(texts)
    # Single characters too, or a Chinese surname could not be found.
    return sorted({*search_terms(text), *_HAN.findall(fold(text))})


def index_text(ticket: Ticket, *texts: str) -> None:
    execute(
        """
        INSERT INTO tickets_ticketterms AS known (ticket_id, terms)
        VALUES ($1, string_to_array($2, ' ')) ON CONFLICT (ticket_id) DO UPDATE
        SET terms = ARRAY(SELECT unnest(known.terms) UNION SELECT unnest(excluded.terms))
        WHERE NOT known.terms @> excluded.terms
        """,
        [ticket.pk, " ".join(terms_of(*texts))],
    )


def terms_asked(query: str) -> list[str]:
    return sorted(set(search_terms(query[:LONGEST_QUERY])))


def having(tickets: QuerySet[Ticket], terms: list[str]) -> QuerySet[Ticket]:
    return tickets.filter(search__terms__contains=terms) if terms else tickets.none()
