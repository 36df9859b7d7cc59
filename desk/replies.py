"""A hand-written reply. Text taken from an earlier draft keeps that draft's run and sources."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _

from accounts.models import User
from ai_runs.drafting.case import Json
from ai_runs.models import AIRun
from audit.trail import denied, service
from core.errors import Conflict
from core.text.terms import search_terms
from desk.approval import MAX_REPLY_CHARS, Plan, approve
from desk.lifecycle import ticket_to_change
from desk.withdrawn_text import outdated_sentences
from knowledge.availability import hold_versions, in_force, withdrawn_versions
from knowledge.models import Chunk, Version
from tickets.models import Action, Ticket
from tickets.states import ActionStatus

MAX_CHANGED_SHARE = 0.3
MAX_COMPARED = 20
MAX_NAMED = 3


@dataclass(frozen=True)
class Earlier:
    text: str
    run_id: UUID | None
    source_ids: list[int]
    sources: list[Json]


@service
def approve_reply(*, actor: User, ticket_id: UUID, expected_version: int, plan: Plan) -> Action:
    """Approve a hand-written reply, and return its action."""
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    texts = _earlier_texts(ticket)
    alike = (each for each in texts if edit_share(each.text, plan.body) <= MAX_CHANGED_SHARE)
    held = (each for each in alike if hold_versions(each.source_ids, team_id=ticket.team_id))
    origin = next(held, Earlier("", None, [], []))
    refuse_withdrawn_text(actor, ticket, plan.body, texts)
    return approve(actor, ticket, plan, run_id=origin.run_id, source_ids=origin.source_ids)


def refuse_withdrawn_text(
    actor: User | None, ticket: Ticket, body: str, texts: list[Earlier] | None = None
) -> None:
    """Refuse a text that keeps, uncorrected, what a draft took from a policy since withdrawn."""
    texts = _earlier_texts(ticket) if texts is None else texts
    cited = {version_id for each in texts for version_id in each.source_ids}
    gone = withdrawn_versions(cited, team_id=ticket.team_id) if cited else set()
    if not gone:
        return
    current = _passages_in_force(cited, ticket.team_id)
    current += [each.text for each in texts if gone.isdisjoint(each.source_ids)]
    for earlier in texts:
        withdrawn = [source for source in earlier.sources if source["version_id"] in gone]
        if withdrawn and (
            found := outdated_sentences(
                body[:MAX_REPLY_CHARS], draft=earlier.text, withdrawn=withdrawn, current=current
            )
        ):
            detail = _(
                "Nothing was sent. “%(text)s” comes from a policy that has been withdrawn. "
                "Correct or remove it, or start from a new draft."
            ) % {"text": " … ".join(found[:MAX_NAMED])}
            refusal = Conflict("SOURCE_WITHDRAWN", detail, sentences=found)
            raise denied(refusal, actor=actor, target=ticket)


def _passages_in_force(cited: set[int], team_id: int) -> list[str]:
    """What the cited documents now say to this team's customers."""
    live = Version.objects.filter(in_force(), internal=False, document__versions__in=cited)
    ids = set(live.values_list("pk", flat=True))
    ids -= withdrawn_versions(ids, team_id=team_id)
    return list(Chunk.objects.filter(version__in=ids).values_list("text", flat=True))


def _earlier_texts(ticket: Ticket) -> list[Earlier]:
    """Drafts, and replies made from them that were undone or stopped, newest first."""
    drafts = ticket.runs.filter(suggestion__isnull=False).exclude(source_ids=[])
    stopped = ticket.actions.filter(
        kind=Action.Kind.REPLY, status__in=[ActionStatus.CANCELLED, ActionStatus.FAILED]
    ).exclude(source_ids=[])
    sources = Subquery(AIRun.objects.filter(pk=OuterRef("run_id")).values("sources"))
    texts = (
        stopped.values_list("payload__body", "run_id", "source_ids", sources),
        drafts.values_list("suggestion__draft_reply", "pk", "source_ids", "sources"),
    )
    return [
        Earlier(str(text), run_id, source_ids, cited or [])
        for rows in texts
        for text, run_id, source_ids, cited in rows.order_by("-pk")[:MAX_COMPARED]
    ]


def edit_share(before: str, after: str) -> float:
    """The share of words that were added or removed. Linear, unlike an edit distance."""
    if before == after:
        return 0
    old, new = Counter(search_terms(before)), Counter(search_terms(after))
    return 1 - (old & new).total() / max(old.total(), new.total(), 1)
