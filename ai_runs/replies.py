"""A hand-written reply. Text taken from an earlier draft keeps that draft's run and sources."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.models import User
from audit.trail import denied, service
from core.errors import Conflict
from core.terms import search_terms
from knowledge.availability import hold_versions
from tickets.approval import Plan, approve
from tickets.lifecycle import ticket_to_change
from tickets.models import Action, Ticket
from tickets.states import ActionStatus

MOST_CHANGED = 0.3
MOST_COMPARED = 5


@dataclass(frozen=True)
class Earlier:
    text: str
    run_id: UUID | None
    source_ids: list[int]


@service
def approve_reply(*, actor: User, ticket_id: UUID, expected_version: int, plan: Plan) -> Action:
    """Approve a hand-written reply, and return its action."""
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    alike = [
        each for each in _unsent_texts(ticket) if edit_share(each.text, plan.body) <= MOST_CHANGED
    ]
    for earlier in alike:
        if hold_versions(earlier.source_ids, team_id=ticket.team_id):
            return approve(
                actor, ticket, plan, run_id=earlier.run_id, source_ids=earlier.source_ids
            )
    # Once reworded it is the person's own text: they may well have corrected it.
    if any(edit_share(earlier.text, plan.body) == 0 for earlier in alike):
        detail = _("This text was drafted from a policy that has been withdrawn. Rewrite it.")
        raise denied(Conflict("SOURCE_WITHDRAWN", detail), actor=actor, target=ticket)
    return approve(actor, ticket, plan)


def _unsent_texts(ticket: Ticket) -> list[Earlier]:
    """Drafts, and replies made from them that were undone or stopped, newest first."""
    drafts = ticket.runs.filter(suggestion__isnull=False).exclude(source_ids=[])
    stopped = ticket.actions.filter(
        kind=Action.Kind.REPLY, status__in=[ActionStatus.CANCELLED, ActionStatus.FAILED]
    ).exclude(source_ids=[])
    texts = (
        stopped.values_list("payload__body", "run_id", "source_ids"),
        drafts.values_list("suggestion__draft_reply", "pk", "source_ids"),
    )
    return [
        Earlier(str(text), run_id, source_ids)
        for rows in texts
        for text, run_id, source_ids in rows.order_by("-pk")[:MOST_COMPARED]
    ]


def edit_share(before: str, after: str) -> float:
    """The share of words that were added or removed. Linear, unlike an edit distance."""
    if before == after:
        return 0
    old, new = Counter(search_terms(before)), Counter(search_terms(after))
    return 1 - (old & new).total() / max(old.total(), new.total(), 1)
