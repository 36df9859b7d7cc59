"""Full-text search of tickets, in any word order.

The index cannot give its matches in order, so a search that read them all would slow down as
tickets pile up. Each ticket is therefore also indexed under marks for its team and its age, and a
search looks in ever longer periods until it has a page.
Marks only make it quick: who may see a ticket is decided by its row.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from uuid import UUID

from django.db.models import QuerySet

from core.database import execute
from core.database.prepared import run_prepared
from core.ids import millisecond_of, new_id
from core.text.folding import HAN, HAN_CHARACTER, fold
from core.text.terms import search_terms
from tickets.models import Ticket, TicketTerms

MAX_EITHERS = 12
_HAN_RUN = re.compile(f"[{HAN}]{{4,}}")
SHARED = "@shared"
# Periods of about 19 hours and 25 days, in milliseconds, as powers of two.
_SHORT, _LONG = 26, 31
_LOOK_BACK = ((_SHORT, 2), (_SHORT, 12), (_LONG, 3))


def terms_of(ticket_id: UUID, team_id: int, *texts: str) -> list[str]:
    text = "\n".join(texts)
    periods = (_period(ticket_id, length) for length in (_SHORT, _LONG))
    # Single characters too, or a Chinese surname could not be found.
    return sorted(
        {*search_terms(text), *HAN_CHARACTER.findall(fold(text)), _team(team_id), *periods}
    )


def index_text(ticket: Ticket, *texts: str, shared: bool = False) -> None:
    """Add to what finds the ticket. Call it too when the ticket is moved or shared."""
    terms = terms_of(ticket.pk, ticket.team_id, *texts) + [SHARED] * shared
    run_prepared(
        """
        INSERT INTO tickets_ticketterms AS known (ticket_id, terms)
        VALUES ($1, string_to_array($2, ' ')) ON CONFLICT (ticket_id) DO UPDATE
        SET terms = ARRAY(SELECT unnest(known.terms) UNION SELECT unnest(excluded.terms))
        WHERE NOT known.terms @> excluded.terms
        """,
        [ticket.pk, " ".join(terms)],
    )


def merge_recent_terms() -> None:
    """Done here, or the request that fills the index's waiting list would have to do it."""
    execute("SELECT gin_clean_pending_list('ticket_by_term')")


def terms_asked(query: str) -> tuple[list[str], list[list[str]]]:
    """The terms that a ticket must have, and pairs of terms of which it must have one.

    Chinese has no spaces, so two characters of a query may be the ends of different words. It is
    enough that each character is found beside one of its neighbours.
    """
    runs = [search_terms(run) for run in _HAN_RUN.findall(fold(query))]
    ends = (term for pairs in runs for term in (pairs[0], pairs[-1]))
    either = [list(two) for pairs in runs for two in pairwise(pairs[1:-1])]
    return sorted({*search_terms(_HAN_RUN.sub(" ", fold(query))), *ends}), either[:MAX_EITHERS]


def marks_of(team_ids: Iterable[int], shared: Collection[UUID]) -> list[str]:
    return [*map(_team, team_ids), *([SHARED] if shared else [])]


def widening_periods(before: UUID | None) -> Iterator[list[str] | None]:
    """The marks of ever longer times that reach up to this ticket, or to now. None is all time."""
    newest = before or new_id()
    # Another machine's clock may be ahead of ours.
    ahead = 0 if before else 1
    for length, count in _LOOK_BACK:
        yield [_period(newest, length, back) for back in range(-ahead, count)]
    yield None


def matching(terms: list[str], *marks: list[str]) -> QuerySet[TicketTerms, UUID]:
    """The ids of the tickets that have all the terms, and one of each given list of marks.

    The index tries the lists in this order, so give the narrowest first.
    """
    found = TicketTerms.objects.filter(terms__contains=terms)
    for any_of in marks:
        found = found.filter(terms__overlap=any_of)
    return found.values_list("ticket_id", flat=True)


def holding(text: str) -> QuerySet[TicketTerms, UUID]:
    """The ids of the tickets, of any team and age, that a search for the text finds."""
    terms, eithers = terms_asked(text)
    return matching(terms, *eithers)


def _team(team_id: int) -> str:
    return f"@team{team_id}"


def _period(ticket_id: UUID, length: int, back: int = 0) -> str:
    return f"@{length}:{(millisecond_of(ticket_id) >> length) - back}"
