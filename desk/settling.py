"""What people do to actions: undo, perform by hand, record from elsewhere and settle."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm
from accounts.models import User
from audit.trail import audited, denied, record, service
from checks.facts import Facts
from core.errors import Conflict, Invalid, NotFound
from core.inputs import clean_choice, clean_line
from core.money import clean_currency, to_minor
from desk import actions, approval, lifecycle
from desk.bookkeeping import add_actions, move_action
from desk.working import keep_note
from tickets.access import access_ticket, require_on
from tickets.choices import DEED_KINDS, ActionKind, WaitingOn
from tickets.lines import choose_lines
from tickets.models import Action, Note
from tickets.proposals import Proposal, amount_within, given_fields, own_order
from tickets.states import ActionStatus


def access_action(actor: User, ticket_id: UUID, action_id: UUID, perm: str) -> Action:
    ticket = access_ticket(actor, ticket_id, perm=perm, lock=True)
    action = ticket.actions.filter(pk=action_id).first()
    if action is None:
        raise denied(NotFound(), actor=actor, target=ticket)
    lifecycle.refuse_if_erased(ticket)
    return action


def require_its_turn(action: Action) -> None:
    if action.depends_on and action.depends_on.status != ActionStatus.SUCCEEDED:
        raise Conflict("DEPENDENCY_PENDING", _("The action before this one isn't done yet."))


@service
def withdraw_action(*, actor: User, ticket_id: UUID, action_id: UUID) -> Action:
    """Undo an approval: cancel whatever of it has not started. This also drops a held one."""
    action = access_action(actor, ticket_id, action_id, Perm.WORK_TICKETS)
    withdraw(actor, action)
    return action.ticket.actions.get(pk=action_id)


def withdraw(actor: User, action: Action) -> None:
    ticket = action.ticket
    lifecycle.require_supervisor_if_reserved(actor, ticket)
    if action.needs_supervisor:
        require_on(actor, Perm.SUPERVISE, ticket)
    if action.status != ActionStatus.PENDING:
        raise Conflict("TOO_LATE", _("This is no longer waiting, so it can't be undone."))
    together = ticket.actions.filter(approval_event_id=action.approval_event_id)
    for pending in together.filter(status=ActionStatus.PENDING):
        lifecycle.cancel(pending, "WITHDRAWN", actor=actor)
    if action.held:  # The customer's message has reopened the ticket, and has its own answer.
        lifecycle.change(ticket, actor=actor)
        return
    if action.kind == ActionKind.SIDE_MAIL:  # The customer's draft or reply didn't rest on it.
        waited = ticket.is_waiting and ticket.waiting_on == WaitingOn.THIRD_PARTY
        lifecycle.change(ticket, actor=actor, cause="WOKEN" if waited else "", woken_by="")
        return
    to = lifecycle.unanswered(ticket, [action])
    lifecycle.change(ticket, to, actor=actor, cause="WITHDRAWN", **lifecycle.without_draft(ticket))


def complete_task(
    *,
    actor: User,
    ticket_id: UUID,
    action_id: UUID,
    reference: str,
) -> Action:
    """A person has done what no connector does, under the same guards as the executor."""
    with audited():
        action = access_action(actor, ticket_id, action_id, Perm.WORK_TICKETS)
        reference = clean_line(reference, field="reference", limit=300)
        if action.status != ActionStatus.PENDING or action.connector != Action.PERSON:
            raise Conflict("NOT_A_TASK", _("This action isn't waiting for a person."))
        if action.held:
            detail = _("The customer has written since. Read that, and release this first.")
            raise Conflict("HELD", detail)
        require_its_turn(action)
        if actions.still_holds(action):
            move_action(
                action, ActionStatus.RUNNING, actor=actor, **action.lease(actions.LEASE_SECONDS)
            )
            actions.succeed(action, reference=reference, actor=actor)
            return action
    # Raised only now, so that the cancellation is kept.
    raise Conflict(action.error_code, _("The approval no longer holds, so it was cancelled."))


@service
def record_done_elsewhere(
    *,
    actor: User,
    ticket_id: UUID,
    expected_version: int,
    kind: str,
    reference: str,
    proposal: Mapping[str, Any] | None = None,
) -> Action:
    """Put something that happened outside Signoff on the record, so that a reply may say it."""
    ticket = lifecycle.ticket_to_change(
        actor, ticket_id, expected_version, perm=Perm.APPROVE_ACTIONS
    )
    clean_choice(kind, DEED_KINDS, field="kind")
    reference = clean_line(reference, field="reference", limit=300)
    orders = approval.lock_orders(ticket, proposal)
    done = _read_done(kind, proposal or {}, approval.facts_about(ticket, proposal))
    action = approval.deed_action(ticket, done, orders.get(done.order))
    event = record("action.done_elsewhere", actor=actor, target=action, kind=kind)
    action.status, action.connector = ActionStatus.SUCCEEDED, Action.ELSEWHERE
    action.approved_by, action.approval_event_id = actor, event.pk
    action.reference, action.finished_at = reference, timezone.now()
    add_actions(action)
    lifecycle.change(ticket, actor=actor)
    return action


def _read_done(kind: str, proposal: Mapping[str, Any], facts: Facts) -> Proposal:
    """It has happened, so the order's state rules nothing out."""
    given = given_fields(proposal)
    pays = kind == ActionKind.REFUND or (kind == ActionKind.COMPENSATE and given["amount"])
    if not facts.orders:
        number = clean_line(given["order"], field="order", limit=64, required=False).upper()
        if not (pays and given["amount"]):
            return Proposal(kind, number)
        currency = clean_currency(clean_line(given["currency"], field="currency", limit=20))
        if not (amount := to_minor(given["amount"], currency)):
            detail = _("The amount must be more than zero.")
            raise Invalid("INVALID_PROPOSAL", detail, field="amount")
        return Proposal(kind, number, amount, currency)
    # A refund counts against its order, or the same money could be paid again here.
    if not (given["order"] or given["amount"] or pays or proposal.get("lines")):
        return Proposal(kind)
    order = own_order(given["order"], facts)
    lines = choose_lines(order, proposal.get("lines"))
    paid = amount_within(order, given, lines) if pays else None
    return Proposal(kind, order.number, paid, order.currency, lines=lines)


@service
def settle_action(
    *,
    actor: User,
    ticket_id: UUID,
    action_id: UUID,
    succeeded: bool,
    reason: str,
    reference: str = "",
) -> Action:
    """A supervisor has found out what became of an action whose outcome was unknown."""
    action = access_action(actor, ticket_id, action_id, Perm.SUPERVISE)
    if action.status != ActionStatus.UNKNOWN:
        raise Conflict("NOT_UNKNOWN", _("Only an action with an unknown outcome is settled."))
    keep_note(actor, action.ticket, Note.Kind.SETTLE, reason)
    if succeeded:
        reference = clean_line(reference or action.reference, field="reference", limit=300)
        actions.succeed(action, reference=reference, actor=actor)
    else:
        actions.fail(action, code="SETTLED_AS_FAILED", actor=actor)
    return action
