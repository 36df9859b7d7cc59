"""Drafting for each past ticket of the sample. It only reads, and keeps every text masked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any
from uuid import UUID

from django.conf import settings

from ai_runs.drafting import briefing
from ai_runs.drafting.case import Case, Json, Setup
from ai_runs.providers.intents import read_intent
from ai_runs.routing import setup_for
from core.encoders.local import encoder
from core.ids import new_id
from core.money import to_major
from core.text.language import language_of
from evals.drafting import Drafter, error_of, in_parallel, seen_in
from evals.learning import anonymous
from evals.models import EvalRun, Rehearsed
from evals.rehearsal import contradictions
from evals.rehearsal.past import Past, past_of
from knowledge.gaps import SAME_MEANING
from knowledge.models import Space
from knowledge.questions import essence
from knowledge.retrieval import retrieve
from tickets.choices import Category
from tickets.models import Ticket

MIN_IDENTIFIER_BYTES = 4
# An order, tracking or voucher number that the record doesn't hold.
_REFERENCE = re.compile(
    r"\b(?!(?:USD|RMB|CNY|EUR|GBP)\d)[A-Z]{1,8}-?\d{4}[A-Z\d-]*|\b\d{6,}\w*|#\d{3,}", re.ASCII
)


def rehearse_all(
    tickets: Sequence[Ticket], run: EvalRun, drafter: Drafter, jobs: int
) -> Iterator[Rehearsed]:
    setups = {team_id: run.tried_on(setup_for(team_id)) for team_id in run.team_ids}
    met: list[tuple[Any, UUID]] = []
    for row in in_parallel(lambda t: rehearse(t, setups[t.team_id], drafter), tickets, jobs):
        if row.lesson:
            # Grouped as gaps are: with the nearest question, if it means the same.
            vector = encoder(Space.current().model).encode([row.lesson["question"]])[0]
            near = ((float(vector @ other), topic) for other, topic in met)
            likeness, topic = max(near, default=(0.0, new_id()))
            row.topic = topic if likeness >= SAME_MEANING else new_id()
            met.append((vector, row.topic))
        yield row


def rehearse(ticket: Ticket, setup: Setup, drafter: Drafter) -> Rehearsed:
    past = past_of(ticket)
    case = past.case
    outcome = drafter.draft(case, setup)
    seen = seen_in(outcome, case)
    row = Rehearsed(
        ticket_id=ticket.pk,
        day=case.today,
        # A short question may not show its language, where the answer to it does.
        language=case.language or language_of(past.answer.body) or "",
        asked=_as_case_ticket(past),
        answer=_masked(past.answer.body, past),
        seen=asdict(replace(seen, draft=_masked(seen.draft, past))),
        error=error_of(outcome),
        unknowns=past.unknowns,
    )
    if row.error:
        return row
    question, context = briefing.question(case)
    # Not the draft's own category: those without a draft have none, and every rate would be 100%.
    row.category = ticket.category or read_intent(context[0], question, []).category
    # A ticket about a secret reaches neither search nor model.
    passages = (
        () if case.risk.secret else retrieve(question, scope=case.scope, context=context).passages
    )
    by_model = setup.provider != "quote"
    quotable = by_model or not (passages or row.language[:2] not in ("", "en", "zh"))
    if seen.kind == "no_source" and row.category == Category.ORDER_STATUS:
        row.seen["ending"] = "NO_ORDER_STATE"
    elif seen.kind == "no_source" and not quotable:
        row.seen["ending"] = "NOT_QUOTABLE"
    elif seen.kind == "no_source":
        asked = essence(row.asked["body"]) or row.asked["subject"]
        row.lesson = {"question": _general(asked, past), "answer": _general(row.answer, past)}
    if not passages:
        row.unknowns.append("not_compared")
        return row
    conflicts = list(contradictions.by_rules(row.answer, case, passages))
    read = None
    if by_model and settings.SECOND_READING:
        read = contradictions.by_reading(row.answer, passages, setup, drafter)
    if read is None:
        row.unknowns.append("unread")
    row.conflicts = list({each["said"]: each for each in [*(read or []), *conflicts]}.values())
    return row


def _masked(text: str, past: Past) -> str:
    for name in sorted(past.names, key=len, reverse=True):
        text = anonymous(text, Ticket(customer_name=name))
    return text


def _general(text: str, past: Past) -> str:
    """For an editor, who may not read tickets: without numbers or addresses either."""
    for value in sorted(past.identifiers, key=len, reverse=True):
        if len(value.encode()) >= MIN_IDENTIFIER_BYTES:
            text = re.sub(re.escape(value), "[…]", text, flags=re.IGNORECASE)
    return _REFERENCE.sub("[…]", text)


def _as_case_ticket(past: Past) -> Json:
    case = past.case
    *earlier, newest = (
        {"author": turn.author, "text": _masked(turn.text, past) or "…"} for turn in case.thread
    )
    return {
        "subject": _masked(case.subject, past) or "…",
        "body": newest["text"],
        "earlier": earlier,
        "product": case.scope.product,
        "region": case.scope.region,
        "order": case.facts.ticket_order,
        "orders": list(_orders(case)),
    }


def _orders(case: Case) -> Iterator[Json]:
    for order in briefing.relevant_orders(case):
        yield {
            "number": order.number,
            "total": str(to_major(order.total, order.currency)),
            "currency": order.currency,
            "status": order.fulfilment,
            "items": order.items,
            "placed_on": order.placed_on and str(order.placed_on),
            "delivered_on": order.delivered_on and str(order.delivered_on),
        }
