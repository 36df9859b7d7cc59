"""An approved action's way through its states, as the executor reports it."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from ai_runs.models import AutoSend, Confirmation
from ai_runs.routing import is_teams_own
from audit.trail import record, service
from core import leases
from core.errors import Conflict, Invalid
from desk import lifecycle, recovery
from desk.authority import approval_error
from desk.bookkeeping import move_action
from desk.reply_checks import no_longer_true
from desk.runs import redraft
from knowledge.availability import hold_versions
from shop.facts import order_facts, orders_of
from tickets.access import lock_ticket
from tickets.choices import ActionKind
from tickets.lines import choose_lines
from tickets.models import Action, Message, Ticket
from tickets.models.actions import AWAITED
from tickets.models.tickets import UNFINISHED
from tickets.order_states import LEADS_TO, ruled_out
from tickets.recipients import customers_among, with_participants
from tickets.search import index_text
from tickets.states import ActionStatus, Status

LEASE_SECONDS = 120
MAX_PROVIDER_WAIT = timedelta(days=1)


def due_actions() -> QuerySet[Action]:
    ready = Q(depends_on=None) | Q(depends_on__status=ActionStatus.SUCCEEDED)
    pending = Action.objects.filter(leases.due(), ready, status=ActionStatus.PENDING)
    return pending.filter(held_at=None).exclude(connector=Action.PERSON).order_by("due_at", "pk")


def expired_actions() -> QuerySet[Action]:
    return Action.objects.filter(leases.expired(), status=ActionStatus.RUNNING)


def lock_action(action_id: UUID | str) -> Action:
    """A fresh copy under its ticket's lock, which guards all of that ticket's actions."""
    ticket_id = Action.objects.values_list("ticket_id", flat=True).get(pk=action_id)
    return lock_ticket(ticket_id).actions.get(pk=action_id)


@service
def claim_action(action_id: UUID | str, *, connector: str, seconds: float = 0) -> Action | None:
    """Take the lease if the action is due and its approval still holds; else return None."""
    action = lock_action(action_id)
    if not due_actions().filter(pk=action.pk).exists() or not still_holds(action):
        return None
    lease = action.lease(seconds or LEASE_SECONDS)
    move_action(
        action, ActionStatus.RUNNING, data={"connector": connector}, connector=connector, **lease
    )
    return action


@service
def leave_to_person(action_id: UUID | str) -> None:
    """With no connector, the action stays pending until a person records its reference."""
    action = lock_action(action_id)
    if action.status == ActionStatus.PENDING and action.connector != Action.PERSON:
        action.write(connector=Action.PERSON)
        record("action.left_to_person", actor=None, target=action)


def still_holds(action: Action) -> bool:
    """Whether a locked, pending action may run, once released. If not, it is cancelled."""
    if action.thread_version != action.ticket.thread_version and not action.held:
        abandon(action, "THREAD_CHANGED", escalate=False)
    elif action.approver and approval_error(action.approver, action):
        abandon(action, "AUTHORITY_LOST")
    elif action.approver is None and not _auto_send_stayed_on(action):
        abandon(action, "AUTO_SEND_OFF", escalate=False)
        lifecycle.change(
            action.ticket,
            lifecycle.unanswered(action.ticket, [action]),
            actor=None,
            cause="WITHDRAWN",
        )
        redraft(action.ticket)
    elif action.kind == ActionKind.SIDE_MAIL and customers_among(action.ticket, action.recipients):
        abandon(action, "CUSTOMER_ADDRESS")
    elif _order_changed(action):
        abandon(action, "ORDER_CHANGED")
    elif action.source_ids and not hold_versions(action.source_ids, team_id=action.team_id):
        abandon(action, "SOURCE_WITHDRAWN")
        redraft(action.ticket)
    elif action.kind == ActionKind.REPLY and (untrue := no_longer_true(action)):
        abandon(action, untrue[0].code)
    return action.status == ActionStatus.PENDING


def _auto_send_stayed_on(action: Action) -> bool:
    category = Confirmation.objects.filter(ticket=action.ticket, reply=action).values("category")
    switches = AutoSend.objects.filter(team_id=action.team_id, category__in=category, enabled=True)
    return any(map(is_teams_own, switches.filter(changed_at__lte=action.created_at)))


def _order_changed(action: Action) -> bool:
    """The order may have been refunded, shipped or corrected. `spent` includes this action."""
    if not action.order_id:
        return False
    own = orders_of(action.ticket.customer_id).select_for_update(no_key=True)
    order = own.filter(pk=action.order_id).first()
    if order is None:
        return True
    known, _deeds = order_facts(order)
    if action.pays_from_order and known.spent > known.paid:
        return True
    # Whoever does it by hand may be seen to have done it before they record it here.
    if known.fulfilment == LEADS_TO.get(action.kind):
        return False
    try:
        choose_lines(known, action.payload.get("lines"))
    except Invalid:
        return True
    return bool(ruled_out(action.kind, known))


def abandon(action: Action, code: str, *, escalate: bool = True) -> None:
    lifecycle.cancel(action, code)
    _cancel_dependents(action)
    if escalate:
        lifecycle.escalate(action.ticket, code)


@service
def succeed(action: Action, *, reference: str, code: str = "", actor: User | None = None) -> None:
    """Like the three below, this raises Conflict if `action` is no longer as it was read."""
    ticket = _relock(action)
    _finish(
        action,
        ActionStatus.SUCCEEDED,
        actor,
        reference=reference[:300],
        error_code=code,
        provider_code="",
    )
    if action.kind == ActionKind.REPLY:
        _show_as_sent(ticket, action)
        if ticket.status == Status.ESCALATED:
            recovery.after_reply(ticket, action)


@service
def fail(action: Action, *, code: str, provider_code: str = "", actor: User | None = None) -> None:
    """A definite refusal, or a late failure such as a bounce."""
    ticket = _relock(action)
    _finish(
        action, ActionStatus.FAILED, actor, error_code=code[:60], provider_code=provider_code[:60]
    )
    _cancel_dependents(action)
    lifecycle.escalate(ticket, "ACTION_FAILED")


@service
def mark_unknown(action: Action, *, code: str, reference: str = "") -> None:
    """It may or may not have happened, so it is never tried again until somebody knows."""
    ticket = _relock(action)
    _finish(action, ActionStatus.UNKNOWN, None, error_code=code[:60], reference=reference[:300])
    lifecycle.escalate(ticket, "ACTION_UNKNOWN")


@service
def await_provider(action: Action, *, reference: str, provider_code: str) -> None:
    """The provider has it, and needs time. That is normal, so nobody is called on the first day."""
    ticket = _relock(action)
    fields = {"reference": reference[:300], "provider_code": provider_code[:60]}
    if action.status == ActionStatus.RUNNING:
        _finish(action, ActionStatus.UNKNOWN, None, error_code=AWAITED, **fields)
    elif (action.finished_at or action.created_at) > timezone.now() - MAX_PROVIDER_WAIT:
        action.write(error_code=AWAITED, **fields)
    elif action.error_code != "REFUND_OVERDUE":
        action.write(error_code="REFUND_OVERDUE", **fields)
        record("action.overdue", actor=None, target=action, code=provider_code)
        lifecycle.escalate(ticket, "ACTION_UNKNOWN")


@service
def postpone(action: Action, *, code: str, at_least: float = 0) -> None:
    """It certainly did not happen: back off and try again."""
    _relock(action)
    if action.status != ActionStatus.RUNNING:
        raise Conflict("NOT_RUNNING", _("Only a supervisor retries an action that has ended."))
    fields: dict[str, Any] = action.backoff(at_least) | {"error_code": code[:60]}
    move_action(action, ActionStatus.PENDING, data={"code": code}, **fields)


@service
def hold_after_restore() -> int:
    """What was waiting when a backup was taken may have run since, so a supervisor settles it."""
    waiting = Action.objects.filter(status__in=[ActionStatus.PENDING, ActionStatus.RUNNING])
    action_ids = list(waiting.values_list("pk", flat=True))
    for action in map(lock_action, action_ids):
        if action.status == ActionStatus.PENDING:
            move_action(action, ActionStatus.RUNNING, data={"code": "RESTORED"}, **action.lease(0))
        mark_unknown(action, code="RESTORED")
    Ticket.objects.filter(UNFINISHED).update(restored_at=timezone.now())
    return len(action_ids)


def _relock(action: Action) -> Ticket:
    action.ticket = lock_ticket(action.ticket_id)
    return action.ticket


def _finish(action: Action, to: str, actor: User | None, **fields: Any) -> None:
    data = {"kind": action.kind, "connector": action.connector, "code": fields["error_code"]}
    move_action(
        action, to, actor=actor, data=data, lease_until=None, finished_at=timezone.now(), **fields
    )


def _cancel_dependents(action: Action) -> None:
    for waiting in action.later:
        if waiting.status == ActionStatus.PENDING:
            lifecycle.cancel(waiting, "DEPENDENCY_FAILED")


def _show_as_sent(ticket: Ticket, reply: Action) -> None:
    sent = {"author": Message.Author.AGENT, "body": reply.text, "cc": reply.cc}
    sent |= {"sender_email": ticket.mailbox, "to": [reply.payload.get("to", ticket.customer_email)]}
    message, _created = ticket.messages.get_or_create(action=reply, defaults=sent)
    reply.attachments.update(message=message)
    index_text(ticket, message.body)
    if reply.cc:
        ticket.write(participants=with_participants(ticket, reply.cc))
    if ticket.first_reply_at is None:
        ticket.write(first_reply_at=message.created_at)
    if ticket.asked_at and reply.thread_version == ticket.thread_version:  # It left after all.
        lifecycle.advance(ticket, ticket.status, asked_at=None, waiting_since=message.created_at)
