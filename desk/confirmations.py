"""The decision on a draft: confirm it, perhaps edited, reject it, or hand the ticket off."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from ai_runs.models import AIRun, Confirmation, Decision, DraftOpening, RunStatus
from audit.trail import denied, move, service
from core.database.prepared import first, insert_together, prepared
from core.errors import Conflict, Invalid
from core.inputs import clean_choice, clean_text
from core.tasks import wake
from desk import lifecycle
from desk.approval import Plan, approve
from desk.replies import edit_share, refuse_withdrawn_text
from desk.runs import run_of
from desk.settling import withdraw
from desk.working import MAX_NOTE_CHARS, hand_off
from knowledge.availability import hold_versions
from shop.facts import order_facts
from tickets.lines import choose_lines, lines_named_in
from tickets.models import Action, Ticket
from tickets.proposals import Step, address_in, given_fields
from tickets.search import index_text
from tickets.states import Status

RUN_AFTER = {
    Decision.CONFIRMED: RunStatus.COMPLETED,
    Decision.REJECTED: RunStatus.REJECTED,
    Decision.HUMAN_HANDOFF: RunStatus.HUMAN_HANDOFF,
}


def drafted_plan(run: AIRun) -> Plan:
    """The draft exactly as the model left it."""
    suggestion = run.suggestion or {}
    return Plan(
        body=suggestion.get("draft_reply", ""),
        action=suggestion.get("action", "reply"),
        proposal=suggestion.get("proposal"),
        actions=suggestion.get("actions") or (),
        keep_open=run.kind == "question",
    )


def mark_opened(*, actor: User, run: AIRun) -> None:
    """Start the reviewer's clock, on a ticket that they have just been allowed to read."""
    if run.current_status == RunStatus.WAIT_CONFIRM:
        DraftOpening.objects.bulk_create([DraftOpening(run=run, user=actor)], ignore_conflicts=True)


@service
def decide(
    *,
    actor: User,
    ticket_id: UUID,
    expected_version: int,
    run_id: UUID,
    decision: str,
    plan: Plan | Mapping[str, Any] | None = None,
    reason: str = "",
) -> Confirmation:
    """`plan` is what the person signs: a whole Plan, or only the fields that they changed."""
    ticket = lifecycle.ticket_to_change(actor, ticket_id, expected_version)
    decision = Decision(clean_choice(decision, Decision.values, field="action"))
    confirming = decision == Decision.CONFIRMED
    reason = clean_text(reason, field="reason", limit=MAX_NOTE_CHARS, required=not confirming)
    run = _waiting_run(actor, ticket, run_id)
    if confirming:
        signed = plan if isinstance(plan, Plan) else drafted_plan(run).changed(**(plan or {}))
        return confirm(actor, run, signed, reason)

    confirmation = _store(actor, run, decision, ticket.version, reason)
    if decision == Decision.HUMAN_HANDOFF:
        hand_off(actor, ticket, reason)
    else:
        index_text(ticket, reason)
        to = Status.IN_PROGRESS if ticket.status == Status.WAIT_CONFIRM else ""
        lifecycle.change(ticket, to, actor=actor, cause="REJECTED", active_run_id=None)
    return confirmation


def confirm(actor: User | None, run: AIRun, plan: Plan, reason: str = "") -> Confirmation:
    """Approve the waiting run of a locked ticket. No actor means auto-send."""
    ticket, version = run.ticket, run.ticket.version
    if not hold_versions(run.source_ids, team_id=ticket.team_id):
        detail = _("A policy that this draft cites has been withdrawn. A new draft is on its way.")
        raise denied(Conflict("SOURCE_WITHDRAWN", detail), actor=actor, target=run)
    if plan.body.split() != drafted_plan(run).body.split():
        refuse_withdrawn_text(actor, ticket, plan.body)
    if actor and run.amends_id:
        withdraw(actor, ticket.actions.get(pk=run.amends_id))
    reply = approve(actor, ticket, plan, run_id=run.pk, source_ids=run.source_ids, confirming=True)
    return _store(actor, run, Decision.CONFIRMED, version, reason, reply)


def _waiting_run(actor: User, ticket: Ticket, run_id: UUID) -> AIRun:
    run = run_of(ticket, run_id) if run_id else None
    if run is None or run.current_status != RunStatus.WAIT_CONFIRM:
        detail = _("ai_run_id is not the draft that is waiting on this ticket.")
        stale = Conflict("STALE_RUN", detail, field="ai_run_id", current_version=ticket.version)
        raise denied(stale, actor=actor, target=ticket)
    return run


@prepared
def _opened_at(run_id: UUID, user_id: int) -> QuerySet[DraftOpening, tuple[datetime]]:
    return DraftOpening.objects.filter(run_id=run_id, user_id=user_id).values_list("at")


def _store(
    actor: User | None,
    run: AIRun,
    decision: Decision,
    version: int,
    reason: str,
    reply: Action | None = None,
) -> Confirmation:
    drafted = drafted_plan(run)
    final = reply.payload["body"] if reply else ""
    opened = first(_opened_at(run.pk, actor.pk)) if actor else None
    confirmation = Confirmation(
        ticket=run.ticket,
        run=run,
        team_id=run.team_id,
        actor=actor,
        action=decision,
        reason=reason,
        ticket_version=version,
        category=run.ticket.category,
        provider=run.provider,
        model=run.model,
        prompt_version=run.prompt_version,
        retrieval_snapshot=[
            {name: source[name] for name in ("id", "document", "version", "version_id")}
            for source in run.sources
            if source["version_id"]
        ],
        ai_draft=drafted.body,
        final_reply=final,
        reply=reply,
        edited=bool(reply and _differs(drafted, reply)),
        edit_share=edit_share(drafted.body, final) if reply else 0,
        sampled=run.sampled,
        review_seconds=(timezone.now() - opened[0]).total_seconds() if opened else None,
    )
    data = {"confirmation_id": confirmation.pk, "version": version, "edited": confirmation.edited}
    confirmation.audit_event_id = move(run, RUN_AFTER[decision], actor=actor, data=data).pk
    insert_together(confirmation)
    if run.sampled:
        wake("desk.review_auto_send", run.team_id)
    return confirmation


def _differs(drafted: Plan, reply: Action) -> bool:
    deeds = reply.earlier
    if drafted.body.split() != reply.payload["body"].split() or len(deeds) != len(drafted.steps):
        return True
    return not all(map(_as_proposed, drafted.steps, deeds))


def _as_proposed(step: Step, deed: Action) -> bool:
    given, signed = step.get("proposal") or {}, deed.proposal
    texts = {name: " ".join(text.lower().split()) for name, text in given_fields(given).items()}
    approved = {name: " ".join(str(deed.payload.get(name, "")).lower().split()) for name in texts}
    if signed.lines and texts["item"] in approved["item"]:  # which also lists the lines
        texts["item"] = ""
    return (
        step["kind"] == deed.kind
        and all(approved[name] in (text, "") for name, text in texts.items() if text)
        and signed.address_fields in ({}, address_in(given))
        and _same_lines(given, deed)
    )


def _same_lines(given: Mapping[str, Any], deed: Action) -> bool:
    if not (deed.order and (given.get("lines") or deed.payload.get("lines"))):
        return True
    order, _deeds = order_facts(deed.order)
    try:
        chosen = choose_lines(order, given.get("lines"))
    except Invalid:
        return False
    return deed.proposal.lines == (chosen or lines_named_in(order, given.get("item") or ""))
