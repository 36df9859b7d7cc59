"""One run, from its lease to its outcome. No lock or connection is held while the model works."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef
from django.utils import timezone

from ai_runs import circuit_breaker, limits, reasons
from ai_runs.drafting.case import Case, DraftResult, Setup, ThreadMessage, default_setup
from ai_runs.drafting.order_sources import order_states
from ai_runs.drafting.pipeline import draft
from ai_runs.models import AIRun, RunStatus
from ai_runs.routing import setup_for
from audit.models import AuditEvent
from audit.trail import move, service
from checks.facts import Facts
from core.context import working_for
from core.encoders.model_cache import ModelMissing
from core.text.masking import mask
from desk import auto_send, lifecycle, runs
from desk.sorting import sort_on_classification
from knowledge import gaps
from knowledge.availability import hold_versions
from knowledge.retrieval import Scope
from tickets.choices import Priority
from tickets.facts import facts_for
from tickets.models import Attachment, Ticket
from tickets.risk import assess, raised_by
from tickets.states import ActionStatus, Status

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
MAX_MESSAGES = 20
MAX_WAIT_SECONDS = 3600


def process_run(run_id: UUID | str) -> None:
    run = claim_run(run_id)
    if run is None:
        return
    with working_for(run.request_id, run.pk, patient=not run.requested_by_id):
        try:
            case = case_for(run.ticket, run)
            outcome = _draft(run, case)
            finish_run(run, outcome, case)
        except Exception:
            logger.exception("Run %s was interrupted", run.pk)
            finish_run(run, _unavailable(reasons.INTERRUPTED(), retry_after=0))
    if run.provider != "quote" and limits.slots():
        runs.wake_next()


@service
def claim_run(run_id: UUID | str) -> AIRun | None:
    run = runs.lock_run(run_id)
    if run.status != RunStatus.QUEUED or run.due_at > timezone.now():
        return None
    if run.current_status != RunStatus.QUEUED:
        runs.supersede(run, "TICKET_CHANGED")
        return None
    setup = setup_for(run.team_id, run.ticket_id)
    # A person's request and a hazard don't wait out a pause: they get their answer, or the truth.
    urgent = run.requested_by_id or run.ticket.needs_supervisor
    if not urgent and (until := circuit_breaker.paused_until(setup.provider)):
        run.write(due_at=until)
        return None
    if not (urgent or limits.has_free_slot(setup.provider)):
        return None
    start_run(run, setup)
    return run


def start_run(run: AIRun, setup: Setup) -> None:
    lease = run.lease(settings.MODEL_DEADLINE_SECONDS + settings.LEASE_MARGIN_SECONDS)
    with working_for(run.request_id, run.pk):
        move(run, RunStatus.RUNNING, data=vars(setup), **lease, **vars(setup))


def case_for(ticket: Ticket, run: AIRun) -> Case:
    shared = ticket.messages.filter(side_thread="")  # The model never sees a side thread.
    written = shared.filter(automatic=False)
    # With none, somebody has reopened a mail that was wrongly taken for automatic.
    newest_first = (written if written.exists() else shared).reverse()[:MAX_MESSAGES]
    names = Attachment.objects.filter(message=OuterRef("pk")).values("name")
    thread = [
        ThreadMessage(author, body, timezone.localdate(sent_at), files)
        for author, body, sent_at, files in newest_first.values_list(
            "author", "body", "sent_at", ArraySubquery(names)
        )
    ]
    case = case_from(
        subject=ticket.subject,
        thread=thread[::-1],
        language=ticket.language,
        facts=facts_for(ticket, ticket.subject, *(each.text for each in thread)),
        scope=Scope(ticket.team_id, run.requested_by, ticket.product, ticket.region),
        known_flags=ticket.risk_flags,
        uncleared=_written_since_clearing(ticket),
    )
    return replace(case, customer_name=ticket.customer_name)


def case_from(
    *,
    subject: str,
    thread: Sequence[ThreadMessage],
    language: str,
    facts: Facts,
    scope: Scope,
    known_flags: Sequence[str] = (),
    uncleared: str | None = None,
) -> Case:
    """Once a supervisor has cleared the flags, only the `uncleared` text can raise one."""
    unanswered = list(takewhile(lambda turn: turn.author != "agent", reversed(thread)))
    said = [subject, *(turn.text for turn in thread if turn.author != "agent")]
    newest = said if len(unanswered) == len(thread) else [turn.text for turn in unanswered]
    latest = "\n".join(newest)
    flags = [*known_flags, *_hazards_by_meaning(latest if uncleared is None else uncleared)]
    text = "\n".join(said) if uncleared is None else uncleared
    risk = assess(text, team_id=scope.team_id, known_flags=flags, newest=latest)
    return Case(subject, thread, language, facts, risk, scope)


def _written_since_clearing(ticket: Ticket) -> str | None:
    if ticket.flags_cleared_at is None:
        return None
    to_us = ticket.messages.filter(author__in=["customer", "participant"])
    later = to_us.filter(created_at__gt=ticket.flags_cleared_at)
    return "\n".join(later.reverse().values_list("body", flat=True)[:MAX_MESSAGES])


def _hazards_by_meaning(text: str) -> list[str]:
    from checks.meaning import hazards_by_meaning  # Keeps numpy out of the web process.

    try:
        return [finding.code for finding in hazards_by_meaning(text)]
    except ModelMissing:
        return []


def _draft(run: AIRun, case: Case) -> DraftResult:
    setup = Setup(run.provider, run.model, run.prompt_version)
    if setup.provider == "quote" or case.risk.secret:  # Neither calls a model.
        return draft(case, setup)
    if circuit_breaker.over_budget():
        return _unavailable(reasons.BUDGET_SPENT())
    if not run.requested_by_id and limits.sender_is_over_limit(run):
        return DraftResult("FALLBACK", "SENDER_LIMIT", reasons.SENDER_LIMIT())
    outcome = draft(case, setup)
    limits.note_speed(setup.provider, outcome.latency_ms / 1000)
    circuit_breaker.charge_calls(outcome.model, outcome.attempts)
    if outcome.retry_after is not None:
        circuit_breaker.note_failure(setup.provider, retry_after=outcome.retry_after)
    elif outcome.output_tokens:
        circuit_breaker.note_answer(setup.provider)
    elif outcome.error_code == "MODEL_UNAVAILABLE" and _concerns_all(outcome, setup):
        circuit_breaker.note_failure(setup.provider, retry_after=0)
    return outcome


def _concerns_all(outcome: DraftResult, setup: Setup) -> bool:
    """One team's mistyped model, or one long ticket, must not pause the others."""
    too_long = getattr(outcome.detail, "code", "") == reasons.CONTEXT_OVERFLOW.code
    return setup == default_setup() and not too_long


def _unavailable(detail: str, retry_after: float | None = None) -> DraftResult:
    return DraftResult("FALLBACK", "MODEL_UNAVAILABLE", detail, retry_after=retry_after)


@service
def take_back(run_id: UUID | str) -> None:
    """The worker that held this run has died or hung."""
    run = runs.lock_run(run_id)
    if run.status == RunStatus.RUNNING and run.lease_until and run.lease_until < timezone.now():
        finish_run(run, _unavailable(reasons.INTERRUPTED(), retry_after=0))


@service
def finish_run(held: AIRun, outcome: DraftResult, case: Case | None = None) -> AIRun:
    """Store the outcome, if `held` is still the newest attempt of the ticket's active run."""
    run = runs.lock_run(held.pk)
    ticket = run.ticket
    if run.attempt != held.attempt or run.finished_at:
        return run
    if run.status not in (RunStatus.RUNNING, RunStatus.SUPERSEDED):
        return run
    evidence = _evidence(run, outcome, case)
    if case and not (ticket.flags_cleared_at and ticket.flags_cleared_at > run.created_at):
        _raise_risk(ticket, case.risk.flags)
    if run.current_status == RunStatus.SUPERSEDED:
        # What was sent to the model, and what it cost, stay on the record all the same.
        if not ticket.erased_at:
            run.write(**evidence, finished_at=timezone.now())
        if run.status == RunStatus.RUNNING:
            runs.supersede(run, "TICKET_CHANGED")
    elif _worth_retrying(run, outcome):
        postponed = run.backoff(min(outcome.retry_after or 0, MAX_WAIT_SECONDS))
        move(run, RunStatus.QUEUED, data={"code": outcome.error_code}, **evidence, **postponed)
        runs.wake_run(run, after=(run.due_at - timezone.now()).total_seconds() + 0.05)
    elif not hold_versions(evidence["source_ids"], team_id=run.team_id):
        run.write(**evidence, finished_at=timezone.now())
        runs.replace_for_lost_source(run)
    else:
        category = ticket.category
        _conclude(run, outcome, evidence)
        if ticket.category != category:
            sort_on_classification(ticket)
        if case and not run.from_assistant:
            _note_gap(run, case)
        auto_send.consider(run, repaired=any(each["findings"] for each in outcome.attempts))
    return run


def _raise_risk(ticket: Ticket, flags: Sequence[str]) -> None:
    """A run may find a hazard only after somebody has answered the ticket by hand."""
    was_reserved = ticket.needs_supervisor
    lifecycle.advance(ticket, ticket.status, **raised_by(ticket, flags))
    if ticket.needs_supervisor and not was_reserved:
        # One that is on hold stays so: only a supervisor can release it now.
        for action in ticket.actions.filter(status=ActionStatus.PENDING, held_at=None):
            lifecycle.cancel(action, "AUTHORITY_LOST")
        if ticket.status == Status.COMPLETED:
            lifecycle.escalate(ticket, "HAZARD")


def _worth_retrying(run: AIRun, outcome: DraftResult) -> bool:
    urgent = run.ticket.needs_supervisor or run.from_assistant
    return outcome.retry_after is not None and run.attempt < MAX_ATTEMPTS and not urgent


def _evidence(run: AIRun, outcome: DraftResult, case: Case | None) -> dict[str, Any]:
    return {
        "model": run.model or outcome.model[:200],
        "parameters": outcome.parameters | {"answered_by": outcome.model},
        "rule_version": case.risk.rule_version if case else "",
        "snapshot": outcome.snapshot | _still_needed(outcome),
        "attempts": outcome.attempts,
        "findings": [finding.to_json() for finding in outcome.findings],
        "checks_fired": sorted({f["code"] for each in outcome.attempts for f in each["findings"]}),
        "source_ids": sorted({source["version_id"] for source in outcome.sources} - {None}),
        "orders_seen": order_states(case.facts.orders) if case else {},
        "input_tokens": run.input_tokens + outcome.input_tokens,
        "output_tokens": run.output_tokens + outcome.output_tokens,
        "cost": run.cost + outcome.cost,
        "latency_ms": outcome.latency_ms,
    }


def _still_needed(outcome: DraftResult) -> dict[str, Any]:
    asked = outcome.missing_information
    return {"missing_information": list(asked)} if asked else {}


def _conclude(run: AIRun, outcome: DraftResult, evidence: dict[str, Any]) -> None:
    passed = outcome.status == RunStatus.WAIT_CONFIRM
    if not passed:
        outcome = replace(outcome, suggestion=None)
    data = {
        "code": outcome.error_code,
        "source_ids": evidence["source_ids"],
        "rule_version": evidence["rule_version"],
        "checks_fired": evidence["checks_fired"],
    }
    shown = {name: getattr(outcome, name) for name in ("error_code", "detail", "notice", "sources")}
    shown |= {"suggestion": outcome.suggestion, "lease_until": None, "finished_at": timezone.now()}
    move(run, outcome.status, data=data, **evidence, **shown)

    ticket = run.ticket
    if outcome.suggestion:
        runs.follow_run(ticket, Status.WAIT_CONFIRM, **_triage(ticket, outcome.suggestion))
    elif ticket.needs_supervisor and ticket.status == Status.IN_PROGRESS:
        lifecycle.escalate(ticket, "HAZARD")


def _triage(ticket: Ticket, suggestion: dict[str, Any]) -> dict[str, Any]:
    """The model fills in what nobody has set, and may raise priority and risk."""
    said = suggestion["classification"]
    # Normal says nothing, so it doesn't undo the Low of a rule or a person.
    priorities = {suggestion["priority"], ticket.priority} - {Priority.NORMAL}
    return {
        "category": said if _may_set_category(ticket, said) else ticket.category,
        "priority": max(priorities, key=Priority.values.index, default=Priority.NORMAL),
    } | raised_by(ticket, (), suggestion["risk_level"])


def _may_set_category(ticket: Ticket, category: str) -> bool:
    """The embedder's guess gives way to a later draft. What a person chose or signed does not."""
    if ticket.category in ("", category):
        return True
    guessed = ticket.runs.filter(provider="quote", suggestion__classification=ticket.category)
    by_people = AuditEvent.objects.filter(
        ticket_id=ticket.pk, name__in=["ticket.triaged", "reply.approved"]
    )
    return guessed.exists() and not by_people.exists()


def _note_gap(run: AIRun, case: Case) -> None:
    asked = [turn.text for turn in case.thread if turn.author == "customer" and turn.text]
    question = mask(asked[-1] if asked else case.subject)
    if run.kind == "no_source":
        gaps.record_gap(question=question, team_id=run.team_id, ticket_id=run.ticket_id)
    elif run.kind:
        gaps.close_gap(question=question, ticket_id=run.ticket_id)
