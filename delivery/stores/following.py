"""What fresher facts mean for the tickets that are waiting on the older ones."""

import json
from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import Q

from ai_runs.models import AIRun, RunStatus
from audit.trail import record, service
from desk import lifecycle, runs
from desk.order_links import order_fields
from shop.models import Order
from tickets.access import lock_ticket
from tickets.models import Action, Message, Ticket
from tickets.models.tickets import UNFINISHED

# A queued run has not read the facts yet, and the others' outcomes didn't depend on them.
_READ_THE_FACTS = (RunStatus.RUNNING, RunStatus.WAIT_CONFIRM, RunStatus.FAILED)


def follow_orders(changed: Sequence[Order], *, new: Collection[str]) -> None:
    customers = {order.customer_id for order in changed}
    in_hand = UNFINISHED | Q(actions__status=Action.Status.PENDING)
    tickets = Ticket.objects.filter(in_hand, customer__in=customers).distinct()
    for ticket_id, customer_id in tickets.values_list("pk", "customer"):
        own = [order for order in changed if order.customer_id == customer_id]
        _follow(ticket_id, own, any_new=any(order.number in new for order in own))


@service
def _follow(ticket_id: UUID, changed: Sequence[Order], *, any_new: bool) -> None:
    ticket = lock_ticket(ticket_id)
    if ticket.erased_at:
        return
    # An open page reloads when its ticket has a new event.
    record("orders.refreshed", actor=None, target=ticket, order_ids=[each.pk for each in changed])
    pending = list(ticket.actions.filter(status=Action.Status.PENDING, held_at=None))
    if any(action.approved_by_id for action in pending):
        return  # A person's approval is judged again when the executor claims it.
    written = ticket.messages.filter(author=Message.Author.CUSTOMER).values_list("body", flat=True)
    said = "\n".join([ticket.subject, *written])
    run = runs.latest_run(ticket)
    stale = _may_rest_on(changed, ticket, said + json.dumps(run and run.suggestion))
    linked = order_fields(ticket, said) if any_new and not ticket.order_id else {}
    if pending and stale:  # Auto-send was about to mail what nobody has read.
        lifecycle.change_thread(ticket, actor=None, **linked)
        runs.redraft(ticket)
    elif not pending:
        lifecycle.advance(ticket, ticket.status, **linked)
        if run and stale and _is_waiting(run):
            runs.queue_run(ticket, requested_by=run.requested_by)


def _may_rest_on(changed: Sequence[Order], ticket: Ticket, text: str) -> bool:
    return not ticket.order_id or any(
        order.pk == ticket.order_id or order.number.lstrip("#") in text.upper() for order in changed
    )


def _is_waiting(run: AIRun) -> bool:
    """What a person had the assistant prepare is theirs, and is checked when they confirm it."""
    active = run.pk == run.ticket.active_run_id and not run.ticket.completed_at
    return active and run.status in _READ_THE_FACTS and not run.from_assistant
