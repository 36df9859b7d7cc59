"""The checks on a reply's final text: when it is approved, retried, and about to leave."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from django.utils import timezone

from ai_runs.models import AIRun
from checks.claims import find_claims
from checks.evidence import Evidence
from checks.facts import Deed, Facts
from checks.findings import Finding
from checks.reading import Reading
from checks.record import unsupported_claims
from checks.reply import (
    check_meaning,
    is_about_an_attachment,
    needs_the_record,
    unfilled_placeholders,
)
from checks.secrets import find_secret_requests
from checks.states import speaks_of_a_state, wrong_states
from desk.repeats import done_before
from tickets.choices import ActionKind
from tickets.facts import deed_of, facts_for
from tickets.models import Action, Ticket
from tickets.proposals import Proposal
from tickets.states import COMMITTED


def check_reply(
    ticket: Ticket,
    body: str,
    proposals: Sequence[Proposal] | Proposal | None = (),
    *,
    run_id: UUID | None = None,
    attached: bool = False,
) -> list[Finding]:
    """What stops this text from being approved with these proposals. `run_id` has its sources."""
    proposals = [proposals] if isinstance(proposals, Proposal) else proposals or ()
    deeds = [each.deed for each in proposals]
    about = next((each.order for each in proposals if each.order), "")
    findings = [*find_secret_requests(body), *unfilled_placeholders(body)]
    if find_claims(body) or needs_the_record(body):
        facts = facts_for(ticket, body, about)
        evidence = evidence_for(ticket, facts, deeds, _passages(run_id))
        claims = _false_claims(body, facts, about, deeds)
        findings = [
            *(each for each in claims if not (attached and is_about_an_attachment(each))),
            *findings,
            *(each for each in check_typed(body, evidence) if each.blocking),
        ]
    return [*findings, Finding("REPEATED_ACTION")] if done_before(ticket, proposals) else findings


def check_typed(body: str, evidence: Evidence) -> list[Finding]:
    """A person may leave the sum to the bank's own notice, so its absence only warns."""
    return [
        replace(each, blocking=False) if each.code == "AMOUNT_NOT_STATED" else each
        for each in check_meaning(body, evidence)
    ]


def evidence_for(
    ticket: Ticket, facts: Facts, actions: Sequence[Deed], passages: Sequence[str] = ()
) -> Evidence:
    return Evidence(
        today=timezone.localdate(),
        asked_on=timezone.localdate(ticket.created_at),
        facts=facts,
        actions=actions,
        passages=passages,
    )


def check_approved(reply: Action) -> list[Finding]:
    """What would stop an approved reply today, less what its approver overrode."""
    body = reply.payload["body"]
    evidence = replace(_evidence_of(reply), passages=_passages(reply.run_id))
    findings = [*_untrue_claims(reply, evidence.facts), *find_secret_requests(body)]
    return _standing(reply, [*findings, *check_typed(body, evidence)])


def no_longer_true(reply: Action) -> list[Finding]:
    """A refund may have failed, or the order shipped, since the text was approved."""
    body = reply.payload["body"]
    reading = Reading(body)
    if not find_claims(body) and not speaks_of_a_state(reading):
        return []
    evidence = _evidence_of(reply)
    return _standing(
        reply, [*_untrue_claims(reply, evidence.facts), *wrong_states(reading, evidence)]
    )


def _evidence_of(reply: Action) -> Evidence:
    ticket = reply.ticket
    together = ticket.actions.filter(
        approval_event_id=reply.approval_event_id, status__in=COMMITTED
    )
    deeds = together.exclude(kind=ActionKind.REPLY).order_by("pk") if reply.depends_on_id else ()
    facts = facts_for(ticket, reply.payload["body"], reply.about)
    return evidence_for(ticket, facts, [deed_of(each) for each in deeds])


def _untrue_claims(reply: Action, facts: Facts) -> list[Finding]:
    claims = _false_claims(reply.payload["body"], facts, reply.about)
    if any(map(is_about_an_attachment, claims)) and reply.attachments.exists():
        return [each for each in claims if not is_about_an_attachment(each)]
    return claims


def _standing(reply: Action, findings: list[Finding]) -> list[Finding]:
    overridden = reply.payload["overridden"]
    return [each for each in findings if each.blocking and each.code not in overridden]


def _false_claims(
    body: str, facts: Facts, about: str, approved: Sequence[Deed] = ()
) -> list[Finding]:
    """A claim that names no order is taken to be about order `about`, else the ticket's."""
    return unsupported_claims(
        body,
        deeds=[*facts.deeds, *approved],
        order_numbers=facts.order_numbers,
        ticket_order=about or facts.ticket_order,
        totals={order.number: order.total for order in facts.orders},
    )


def _passages(run_id: UUID | None) -> list[str]:
    cited = AIRun.objects.filter(pk=run_id).values_list("sources", flat=True) if run_id else ()
    return [passage for sources in cited for passage in passages_in(sources)]


def passages_in(sources: Sequence[dict[str, str]]) -> list[str]:
    """A run's cited passages, each under its heading."""
    return [
        f"{source.get('section') or source.get('title', '')}\n{source['text']}"
        for source in sources
        if not source.get("order")
    ]
