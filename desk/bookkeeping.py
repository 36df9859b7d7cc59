"""Every step of an action comes through here, so that its order always agrees with it."""

from typing import Any

from audit.trail import move
from checks.facts import Fulfilment
from core.database.prepared import insert_together
from shop import ledger
from shop.models import Order, Refund
from tickets.choices import ActionKind
from tickets.models import Action
from tickets.states import ActionStatus

_STATES: dict[str, str] = {
    ActionStatus.PENDING: Refund.State.RESERVED,
    ActionStatus.RUNNING: Refund.State.SENT,
    ActionStatus.UNKNOWN: Refund.State.SENT,
    ActionStatus.SUCCEEDED: Refund.State.PAID,
    ActionStatus.FAILED: Refund.State.VOID,
    ActionStatus.CANCELLED: Refund.State.VOID,
}


def add_actions(*actions: Action) -> None:
    insert_together(*actions)
    for action in actions:
        _book(action)


def move_action(action: Action, to: str, **options: Any) -> None:
    undone = action.status == ActionStatus.SUCCEEDED
    move(action, to, **options)
    _book(action)
    if undone and action.kind == ActionKind.CANCEL:
        cancelled = Order.objects.filter(actions=action, fulfilment=Fulfilment.CANCELLED)
        cancelled.update(fulfilment=Fulfilment.UNKNOWN, status="")


def _book(action: Action) -> None:
    if action.order_id and action.status == ActionStatus.SUCCEEDED:
        order = Order.objects.filter(pk=action.order_id)
        if action.kind == ActionKind.CANCEL:
            order.update(fulfilment=Fulfilment.CANCELLED, status=Fulfilment.CANCELLED)
        elif action.kind == ActionKind.CHANGE_ADDRESS and (text := action.payload.get("address")):
            order.update(address=action.payload.get("address_fields") or {"line1": text})
    if action.pays_from_order:
        recorded = action.connector == Action.ELSEWHERE
        entry = Refund(
            order_id=action.order_id or 0,
            action_id=action.pk,
            source=Refund.Source.RECORDED if recorded else Refund.Source.SIGNOFF,
            state=_STATES[action.status],
            amount=action.amount or 0,
            is_credit=action.kind != ActionKind.REFUND,
            reference=action.reference,
        )
        ledger.follow_action(entry)
