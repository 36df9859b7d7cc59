"""An approval that a customer's new message has stopped, until a person has read that message."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm
from accounts.models import User
from audit.trail import audited, denied, record
from core.errors import Conflict
from desk import actions, lifecycle
from desk.authority import approval_error
from desk.settling import access_action
from tickets.choices import ActionKind
from tickets.models import Action
from tickets.states import UNSETTLED, ActionStatus, Status


def release_action(
    *, actor: User, ticket_id: UUID, action_id: UUID, expected_version: int, keep_open: bool = False
) -> Action:
    """Let a held approval go ahead, if it still holds. Its reply completes the ticket."""
    with audited():
        ticket = lifecycle.ticket_to_change(actor, ticket_id, expected_version)
        action = access_action(actor, ticket_id, action_id, Perm.WORK_TICKETS)
        if not action.held:
            raise Conflict("NOT_HELD", _("This action isn't on hold."))
        lifecycle.require_supervisor_if_reserved(actor, ticket)
        together = ticket.actions.filter(approval_event_id=action.approval_event_id)
        waiting = list(together.filter(status__in=UNSETTLED))
        deeds = [each for each in waiting if each.held and each.kind != ActionKind.REPLY]
        for each in waiting:
            if refusal := approval_error(actor, each):
                raise denied(refusal, actor=actor, target=each)
        for deed in deeds:
            _refuse_if_done_meanwhile(deed)
        stopped = next((deed for deed in deeds if not actions.still_holds(deed)), None)
        if stopped is None:
            _release(actor, waiting, keep_open=keep_open)
            return together.get(pk=action_id)
    # Raised only now, so that the cancellation is kept.
    raise Conflict(stopped.error_code, _("The approval no longer holds, so it was cancelled."))


def _refuse_if_done_meanwhile(deed: Action) -> None:
    """An approval of the same needs a reason while this one waits. A record of it needs none."""
    recorded = Action.objects.filter(
        connector=Action.ELSEWHERE, status=ActionStatus.SUCCEEDED, created_at__gt=deed.created_at
    )
    if recorded.filter(customer=deed.customer_id, order=deed.order_id, kind=deed.kind).exists():
        detail = _("The same was since recorded as done elsewhere. Drop this, or approve it anew.")
        raise Conflict("REPLACED_SINCE", detail)


def _release(actor: User, waiting: list[Action], *, keep_open: bool) -> None:
    ticket, now = waiting[0].ticket, timezone.now()
    due_at = now + timedelta(seconds=settings.UNDO_SECONDS)
    for action in waiting:
        action.write(held_at=None, thread_version=ticket.thread_version, due_at=due_at)
        record("action.released", actor=actor, target=action, kind=action.kind)
    if keep_open or waiting[-1].kind != ActionKind.REPLY:
        lifecycle.change(ticket, actor=actor)
    else:
        fields = lifecycle.without_draft(ticket)
        lifecycle.change(ticket, Status.COMPLETED, actor=actor, cause="APPROVED", **fields)
