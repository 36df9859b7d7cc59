"""The one way anything reaches a customer, whether a model or a person wrote it."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from audit.trail import denied, record
from checks.facts import Facts
from checks.findings import Finding
from core.errors import Conflict, Invalid
from core.inputs import clean_choice, clean_text
from desk import lifecycle, snoozing
from desk.attachments import check_reply_size
from desk.authority import approval_error
from desk.bookkeeping import add_actions
from desk.plans import Plan as Plan
from desk.reply_checks import check_reply
from desk.signatures import signature_for
from desk.working import keep_note
from shop.facts import orders_of
from shop.models import Order
from tickets.choices import ActionKind, Category, WaitingOn
from tickets.facts import facts_for
from tickets.models import Action, Note, Ticket
from tickets.models.actions import signed
from tickets.proposals import Proposal, Step, given_fields, read_proposals
from tickets.recipients import clean_cc
from tickets.states import COMMITTED, Status

MAX_REPLY_CHARS = 20_000


def approve(
    actor: User | None,
    ticket: Ticket,
    plan: Plan,
    *,
    run_id: UUID | None = None,
    source_ids: Sequence[int] = (),
    confirming: bool = False,
) -> Action:
    """Check the plan against the locked ticket and freeze it into actions. No actor: auto-send."""
    if actor:
        lifecycle.require_supervisor_if_reserved(actor, ticket)
    elif needs_a_person(ticket) or plan.steps or plan.override_reason or plan.cc:
        raise Conflict("PERSON_REQUIRED", _("Only a person may approve this."))
    if ticket.status == Status.COMPLETED:
        raise Conflict("TICKET_COMPLETED", _("Reopen the ticket to reply."))
    body = clean_text(
        plan.body, field="final_reply" if confirming else "body", limit=MAX_REPLY_CHARS
    )
    cc, signature = clean_cc(ticket, plan.cc), signature_of(actor, ticket, plan.signature)
    category = plan.category and clean_choice(plan.category, Category.values, field="category")
    wait = _wait_after(ticket, plan)
    orders = lock_orders(ticket, *(step.get("proposal") for step in plan.steps))
    proposals = read_proposals(plan.steps, facts_of(ticket, plan.steps)) if plan.steps else []
    attached = bool(plan.attachment_ids)
    findings = check_reply(
        ticket, signed(body, signature), proposals, run_id=run_id, attached=attached
    )
    overridden = pass_findings(actor, ticket, findings, plan.override_reason)

    deeds = deed_actions(ticket, proposals, orders)
    reply = _reply(ticket, body, overridden, after=deeds[-1] if deeds else None)
    reply.payload |= {"cc": cc, "signature": signature}
    actions = [*deeds, reply]
    for action in actions:
        action.needs_supervisor = ticket.needs_supervisor
        if actor and (refusal := approval_error(actor, action)):
            raise denied(refusal, actor=actor, target=ticket, kind=action.kind)

    event = record(
        "reply.approved",
        actor=actor,
        target=ticket,
        run_id=run_id,
        version=ticket.version,
        actions=[
            {"id": each.pk, "kind": each.kind, "amount": each.amount, "currency": each.currency}
            for each in actions
        ],
        source_ids=source_ids,
        overridden=overridden,
        due_at=ticket.due_at,
    )
    due_at = end_of_undo()
    for action in actions:
        action.approved_by, action.approval_event_id, action.due_at = actor, event.pk, due_at
        action.run_id, action.source_ids = run_id, list(source_ids)
    for held in lifecycle.held_on(ticket):
        if held.kind == ActionKind.REPLY:  # Its actions stay held, but this is the answer now.
            lifecycle.cancel(held, "ANSWERED_SINCE", actor=actor)
    add_actions(*actions)
    _attach(reply, plan.attachment_ids)

    to = Status.IN_PROGRESS if plan.keep_open or wait else Status.COMPLETED
    fields: dict[str, Any] = (
        {"active_run_id": None} if confirming else lifecycle.without_draft(ticket)
    )
    fields["category"] = category or ticket.category
    fields |= wait
    lifecycle.change(
        ticket, to, actor=actor, cause="APPROVED", restored_at=None, attended=False, **fields
    )
    if wait:
        snoozing.record_wait(actor, ticket)
    return reply


def _wait_after(ticket: Ticket, plan: Plan) -> dict[str, Any]:
    if not (plan.wait_for or plan.wait_until):
        return {}
    waiting_on = plan.wait_for or WaitingOn.CUSTOMER
    return snoozing.wait_fields(ticket, waiting_on, plan.wait_until, ("wait_for", "wait_until"))


def signature_of(actor: User | None, ticket: Ticket, given: str | None) -> str:
    if given is None:
        return signature_for(actor, ticket)
    return clean_text(given, field="signature", limit=MAX_REPLY_CHARS, required=False)


def end_of_undo() -> datetime:
    return timezone.now() + timedelta(seconds=settings.UNDO_SECONDS)


def needs_a_person(ticket: Ticket) -> bool:
    doubtful = ticket.unverified or ticket.restored_at is not None
    return ticket.needs_supervisor or doubtful or bool(lifecycle.held_on(ticket))


def lock_orders(ticket: Ticket, *proposals: Mapping[str, Any] | None) -> dict[str, Order]:
    """Two tickets may be about one order, so what is left to refund is read under its lock."""
    numbers = [given_fields(each)["order"].upper() for each in proposals]
    if not numbers:
        return {}
    named = orders_of(ticket.customer_id).filter(number__in=numbers).order_by("pk")
    locked = named.select_for_update(no_key=True)
    return {order.number: order for order in sorted(locked, key=lambda o: o.pk == ticket.order_id)}


def facts_of(ticket: Ticket, steps: Sequence[Step], *texts: str) -> Facts:
    given = [given_fields(step.get("proposal")) for step in steps]
    return facts_for(ticket, *(each[n] for each in given for n in ("order", "coupon")), *texts)


def facts_about(ticket: Ticket, proposal: Mapping[str, Any] | None, *texts: str) -> Facts:
    return facts_of(ticket, [{"proposal": proposal}], *texts)


def deed_actions(
    ticket: Ticket, proposals: Sequence[Proposal], orders: Mapping[str, Order]
) -> list[Action]:
    """Not yet saved. Each waits for the one before it."""
    deeds = [deed_action(ticket, each, orders.get(each.order)) for each in proposals]
    for before, deed in pairwise(deeds):
        deed.depends_on = before
    return deeds


def deed_action(ticket: Ticket, proposal: Proposal, order: Order | None) -> Action:
    frozen = proposal.to_json() | {"customer_email": ticket.customer_email}
    if order:
        frozen["payment_reference"] = order.payment_reference
    key = key_of(ticket.pk, ticket.thread_version, proposal.kind, proposal.to_json())
    refuse_if_approved(key)
    return Action(
        ticket=ticket,
        kind=proposal.kind,
        payload=frozen,
        order=order,
        customer_id=ticket.customer_id,
        coupon=proposal.coupon,
        amount=proposal.amount,
        currency=proposal.currency,
        thread_version=ticket.thread_version,
        idempotency_key=key,
    )


def refuse_if_approved(key: str) -> None:
    if Action.objects.filter(idempotency_key=key, status__in=COMMITTED).exists():
        detail = _("The same action has already been approved on this ticket.")
        raise Conflict("DUPLICATE_ACTION", detail)


def pass_findings(
    actor: User | None, ticket: Ticket, findings: Sequence[Finding], reason: str
) -> list[str]:
    """Refuse, or return the codes of the findings that the person has overridden."""
    if findings and actor and reason.strip():
        keep_note(actor, ticket, Note.Kind.OVERRIDE, reason, field="override_reason")
    elif findings:
        shown = [finding.to_json() | {"detail": finding.detail} for finding in findings]
        refusal = Invalid(findings[0].code, findings[0].detail, field="body", findings=shown)
        raise denied(refusal, actor=actor, target=ticket)
    return sorted({finding.code for finding in findings})


def _reply(ticket: Ticket, body: str, overridden: list[str], *, after: Action | None) -> Action:
    return Action(
        ticket=ticket,
        customer_id=ticket.customer_id,
        depends_on=after,
        kind=ActionKind.REPLY,
        payload={
            "to": ticket.customer_email,
            "subject": ticket.subject,
            "body": body,
            "overridden": overridden,
        },
        thread_version=ticket.thread_version,
        idempotency_key=key_of(ticket.pk, ticket.version, "reply"),
    )


def _attach(reply: Action, attachment_ids: Sequence[UUID]) -> None:
    if not attachment_ids:
        return
    files = reply.ticket.attachments.filter(pk__in=attachment_ids, message=None)
    files = files.exclude(action__kind=ActionKind.SIDE_MAIL)
    if files.exclude(action__status__in=COMMITTED).update(action=reply) != len(set(attachment_ids)):
        detail = _("A file wasn't uploaded to this ticket, or belongs to another reply.")
        raise Invalid("UNKNOWN_ATTACHMENT", detail, field="attachment_ids")
    check_reply_size(files.aggregate(size=Sum("size"))["size"])


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
