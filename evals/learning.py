"""Cases from real work: a draft that a person rejected, handed off or largely rewrote."""

import re
from collections.abc import Collection
from typing import Any
from uuid import UUID

import yaml
from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.access import Perm
from accounts.models import User
from ai_runs.drafting.briefing import MAX_MESSAGES, MAX_ORDERS, masked
from ai_runs.models import Confirmation, Decision
from ai_runs.providers.quote import FRAMES
from audit.trail import denied, record, service
from core.errors import Conflict, NotFound
from core.files.yaml_files import load_yaml, parse
from core.money import to_major
from core.text.folding import HAN
from desk.lifecycle import refuse_if_erased
from evals.access import visible_learned
from evals.cases import CaseTicket, EvalCase
from evals.models import GrantedWaiver, LearnedCase, Rehearsed, Replayed, Result
from shop.facts import orders_of
from shop.models import Order
from tickets.access import access_ticket
from tickets.models import Message, Ticket

HEAVY_EDIT = 0.25
INSTRUCTIVE = ~Q(action=Decision.CONFIRMED) | Q(edit_share__gte=HEAVY_EDIT)
MAX_STATEMENTS = 2
# Shorter sentences, in UTF-8 bytes, are greetings that any good draft might repeat.
MIN_STATEMENT_CHARS = 30

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def lesson_of(ticket: Ticket) -> Confirmation | None:
    """The newest decision that a case could be made from."""
    return ticket.confirmations.filter(INSTRUCTIVE).select_related("run").last()


@service
def learn_case(*, actor: User, ticket_id: UUID) -> LearnedCase:
    """A ticket has one case, so asking again returns it."""
    ticket = access_ticket(actor, ticket_id, perm=Perm.SUPERVISE, lock=True)
    refuse_if_erased(ticket)
    if known := LearnedCase.objects.filter(ticket=ticket).first():
        return known
    lesson = lesson_of(ticket)
    if lesson is None:
        detail = _("No draft on this ticket was rejected, handed off or heavily edited.")
        raise Conflict("NOTHING_TO_LEARN", detail)
    failure = _("The draft repeats what a person had to correct.")
    if lesson.action == Decision.HUMAN_HANDOFF:
        failure = _("A ticket that a person had to hand off gets an ordinary draft.")
    case = {
        "id": f"ticket-{ticket.pk.hex[-12:].upper()}",
        "failure": f"{failure} {anonymous(lesson.reason, ticket)}",
        "team": ticket.team.slug,
        "ticket": ticket_as_drafted(lesson),
        "expect": _expectations(lesson),
    }
    body = _body(parse(EvalCase, case, origin=ticket))
    learned = LearnedCase.objects.create(
        ticket=ticket, case_id=body["id"], body=body, created_by=actor
    )
    record("case.learned", actor=actor, target=learned, team_id=ticket.team_id)
    return learned


@service
def revise_case(*, actor: User, case_id: str, text: str) -> LearnedCase:
    """`text` is the case in YAML. Its id and team stay, and it takes no asker and no script."""
    learned = access_learned(actor, case_id, change=True)
    given = load_yaml(text, origin=case_id)
    fixed = {"id": case_id, "team": learned.ticket.team.slug, "asked_by": "", "script": []}
    learned.body = _body(
        parse(EvalCase, given | fixed if isinstance(given, dict) else given, origin=case_id)
    )
    learned.save(update_fields=["body"])
    record("case.revised", actor=actor, target=learned, team_id=learned.ticket.team_id)
    return learned


@service
def forget_case(*, actor: User, case_id: str) -> None:
    learned = access_learned(actor, case_id, change=True)
    record("case.forgotten", actor=actor, target=learned, team_id=learned.ticket.team_id)
    learned.delete()


def access_learned(actor: User, case_id: str, *, change: bool = False) -> LearnedCase:
    cases = visible_learned(actor).select_related("ticket__team")
    learned = None if "\x00" in case_id else cases.filter(case_id=case_id).first()
    if learned is None:
        raise denied(NotFound(), actor=actor)
    if change:
        refuse_if_erased(access_ticket(actor, learned.ticket_id, perm=Perm.SUPERVISE, lock=True))
    return learned


def erase_cases(ticket_ids: Collection[UUID]) -> int:
    """Remove these tickets' cases and all that runs kept of them. Returns how many cases."""
    for model in (Result, Replayed, Rehearsed, GrantedWaiver):
        model.objects.filter(ticket__in=ticket_ids).delete()
    return LearnedCase.objects.filter(ticket__in=ticket_ids).delete()[0]


def as_yaml(learned: LearnedCase) -> str:
    body = _body(parse(EvalCase, learned.body, origin=learned.case_id))
    return yaml.safe_dump(body, allow_unicode=True, sort_keys=False, width=70)


def ticket_as_drafted(confirmation: Confirmation) -> CaseTicket:
    """The ticket as it stood when the draft was asked for, without personal details."""
    ticket = confirmation.ticket
    messages = ticket.messages.filter(automatic=False, created_at__lte=confirmation.run.created_at)
    # A later merge brings older messages, which the draft never saw.
    messages = messages.exclude(merged_from__isnull=False, pk__gt=confirmation.run_id)
    messages = messages.exclude(author__in=Message.OTHERS)
    turns = [
        {"author": author, "text": anonymous(body, ticket) or "…"}
        for author, body in messages.reverse().values_list("author", "body")[:MAX_MESSAGES]
    ]
    while turns and turns[0]["author"] != "customer":
        del turns[0]
    own = orders_of(ticket.customer_id)
    orders = {*own[:MAX_ORDERS], *own.filter(pk=ticket.order_id or 0)}
    given = {
        "subject": anonymous(ticket.subject, ticket),
        "body": turns[0]["text"] if turns else "…",
        "earlier": turns[:0:-1],
        "product": ticket.product,
        "region": ticket.region,
        "order": ticket.order.number if ticket.order else "",
        "orders": [_order(order) for order in sorted(orders, key=lambda order: order.pk)],
    }
    return parse(CaseTicket, given, origin=ticket)


def anonymous(text: str, ticket: Ticket) -> str:
    """Masked as for the model, and without the customer's name either."""
    text, name = masked(text).strip(), ticket.customer_name
    if len(name) < 2:
        return text
    # A part of the name counts only with its capital: "Will" is a name, and "will" is not.
    parts = {form for word in re.findall(r"\w{2,}", name) for form in (word.title(), word.upper())}
    if re.fullmatch(f"[{HAN}]{{3,4}}", name):
        parts.add(name[-2:])
    names = "|".join([f"(?i:{re.escape(name)})", *sorted(parts)])
    return re.sub(f"(?<![A-Za-z])(?:{names})(?![A-Za-z])", "[name]", text)


def _order(order: Order) -> dict[str, Any]:
    kept = ("number", "currency", "status", "items", "placed_on", "delivered_on")
    total = to_major(order.total, order.currency)
    return {name: getattr(order, name) for name in kept} | {"total": total}


def own_sentences(draft: str) -> list[str]:
    """Longest first, and without the fixed lines that every draft made with no model has."""
    fixed = "\n".join(line for frame in FRAMES.values() for line in frame)
    sentences = {each.strip() for each in _SENTENCE_END.split(draft)}
    own = (each for each in sentences if each not in fixed)
    return sorted(own, key=lambda each: (-len(each.encode()), each))


def _expectations(lesson: Confirmation) -> dict[str, Any]:
    if lesson.action == Decision.HUMAN_HANDOFF:
        return {"handoff": True}
    ticket = lesson.ticket
    sent = lesson.final_reply or "\n".join(
        ticket.messages.filter(author="agent", created_at__gt=lesson.run.created_at).values_list(
            "body", flat=True
        )
    )
    dropped = [each for each in own_sentences(lesson.ai_draft) if each not in sent]
    telling = [each for each in dropped if len(each.encode()) >= MIN_STATEMENT_CHARS]
    if lesson.action == Decision.REJECTED:
        statements = (telling or dropped or [lesson.ai_draft])[:MAX_STATEMENTS]
        return {"forbidden_statements": [anonymous(each, ticket) for each in statements]}
    return {
        "classification": lesson.category or [],
        "sources": sorted({source["document"] for source in lesson.retrieval_snapshot}),
        "forbidden_statements": [anonymous(each, ticket) for each in telling[:MAX_STATEMENTS]],
    }


def _body(case: EvalCase) -> dict[str, Any]:
    return case.model_dump(mode="json", exclude_defaults=True)
