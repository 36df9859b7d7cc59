"""Trying a failed action again. That is a new approval, on a record that may have moved on."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm
from accounts.models import User
from audit.trail import denied, record, service
from checks.facts import OrderFacts
from checks.findings import Finding
from core.errors import Conflict
from desk import approval, lifecycle
from desk.authority import approval_error
from desk.bookkeeping import move_action
from desk.repeats import done_before
from desk.replies import refuse_withdrawn_text
from desk.reply_checks import check_approved
from desk.settling import access_action, require_its_turn
from tickets.choices import MAIL_KINDS, ActionKind
from tickets.models import Action
from tickets.proposals import read_proposal
from tickets.states import COMMITTED, ActionStatus


@dataclass(frozen=True)
class RetryReview:
    findings: list[Finding]
    later: list[Action]  # what the customer has been sent or given since
    order: OrderFacts | None = None


def review_retry(action: Action) -> RetryReview:
    """What a supervisor must see first. Raises a refusal if no reason could allow the retry."""
    ticket = action.ticket
    if action.status != ActionStatus.FAILED:
        raise Conflict("NOT_FAILED", _("Only a failed action can be retried."))
    if action.thread_version != ticket.thread_version:
        raise Conflict("THREAD_CHANGED", _("The ticket has changed since. Approve it afresh."))
    require_its_turn(action)
    approval.refuse_if_approved(action.idempotency_key)
    if action.kind == ActionKind.SIDE_MAIL:
        return RetryReview([], [])
    later = _in_its_place(action)
    findings = [Finding("REPLACED_SINCE")] if later else []
    if action.kind == ActionKind.REPLY:
        found = check_approved(action)
        return RetryReview([*findings, *found], later)
    facts = approval.facts_about(ticket, action.payload)
    proposal = read_proposal(action.kind, action.payload, facts)
    if done_before(ticket, [proposal]):
        findings.insert(0, Finding("REPEATED_ACTION"))
    return RetryReview(findings, later, facts.order(proposal.order))


@service
def retry_action(
    *, actor: User, ticket_id: UUID, action_id: UUID, override_reason: str = ""
) -> Action:
    """A supervisor approves a failed action again. It is checked as any approval is."""
    action = access_action(actor, ticket_id, action_id, Perm.SUPERVISE)
    ticket = action.ticket
    approval.lock_orders(ticket, action.payload)
    findings = review_retry(action).findings
    if refusal := approval_error(actor, action):
        raise denied(refusal, actor=actor, target=action)
    overridden = approval.pass_findings(actor, ticket, findings, override_reason)
    fields: dict[str, Any] = {"retries": action.retries + 1, "retried_by": actor}
    fields |= dict.fromkeys(["connector", "error_code", "provider_code", "reference"], "")
    fields |= {"due_at": timezone.now() + timedelta(seconds=settings.UNDO_SECONDS)}
    if action.kind == ActionKind.REPLY:
        refuse_withdrawn_text(actor, ticket, action.payload["body"])
        every = sorted({*action.payload["overridden"], *overridden})
        fields["payload"] = action.payload | {"overridden": every}
    record("action.retried", actor=actor, target=action, overridden=overridden)
    move_action(action, ActionStatus.PENDING, actor=actor, finished_at=None, **fields)
    lifecycle.change(ticket, actor=actor)
    return action


def _in_its_place(action: Action) -> list[Action]:
    """Any later reply to this customer may stand for a reply, and any later remedy for a remedy."""
    later = (
        Action.objects.filter(customer=action.ticket.customer_id, status__in=COMMITTED)
        .filter(Q(pk__gt=action.pk) | Q(retries__gt=0))
        .exclude(approval_event_id=action.approval_event_id)
    )
    if action.kind == ActionKind.REPLY:
        return list(later.filter(kind=ActionKind.REPLY, pk__gt=action.pk))
    related = Q(order=None) | Q(order_id=action.order_id) | Q(ticket_id=action.ticket_id)
    return list(later.filter(related if action.order_id else Q()).exclude(kind__in=MAIL_KINDS))
