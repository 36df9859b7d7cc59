"""Queueing and retiring runs. A ticket has at most one active run."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm
from accounts.models import User
from ai_runs.models import AIRun, RunStatus
from ai_runs.models.runs import LIVE
from audit.trail import move, record, service
from core.context import origin
from core.database.prepared import first, insert_together, prepared_objects
from core.errors import Conflict
from core.tasks import QueueName, wake
from desk import lifecycle
from tickets.access import access_ticket, lock_ticket
from tickets.models import Action, Ticket
from tickets.states import Status


def latest_run(ticket: Ticket) -> AIRun | None:
    return run_of(ticket, None)


def run_of(ticket: Ticket, run_id: UUID | str | None) -> AIRun | None:
    """The ticket's run with this id, or its newest, without the parts that only the trace needs."""
    if run := first(_newest(ticket.pk, run_id, by_id=bool(run_id))):
        run.ticket = ticket
    return run


@prepared_objects(AIRun, defer=["snapshot", "attempts"])
def _newest(ticket_id: UUID, run_id: UUID, *, by_id: bool) -> QuerySet[AIRun]:
    own = AIRun.objects.filter(ticket_id=ticket_id)
    return (own.filter(pk=run_id) if by_id else own).order_by("-pk")[:1]


@service
def request_run(*, actor: User, ticket_id: UUID) -> AIRun:
    """Ask for a fresh draft, ahead of any backlog."""
    ticket = access_ticket(actor, ticket_id, perm=Perm.WORK_TICKETS, lock=True)
    return queue_run(ticket, requested_by=actor)


def queue_run(
    ticket: Ticket, *, requested_by: User | None = None, along_with: Sequence[Model] = ()
) -> AIRun:
    """`along_with` are new rows to store in the same statement, perhaps the ticket among them."""
    run = activate_run(ticket, requested_by=requested_by, along_with=along_with)
    wake_run(run)
    return run


def activate_run(
    ticket: Ticket,
    *,
    requested_by: User | None = None,
    from_assistant: bool = False,
    amends: Action | None = None,
    along_with: Sequence[Model] = (),
) -> AIRun:
    """Make a new run the locked ticket's active one, in place of any other."""
    lifecycle.refuse_if_erased(ticket)
    if ticket.status == Status.COMPLETED and not amends:
        raise Conflict("TICKET_COMPLETED", _("Reopen the ticket to get a new draft."))
    earlier = run_of(ticket, ticket.active_run_id) if ticket.active_run_id else None
    if earlier and earlier.status in LIVE:
        supersede(earlier, "REPLACED")
    run = AIRun(
        ticket=ticket,
        team_id=ticket.team_id,
        requested_by=requested_by,
        from_assistant=from_assistant,
        amends=amends,
        request_id=origin().request_id,
    )
    record("airun.queued", actor=requested_by, target=run)
    follow_run(ticket, Status.IN_PROGRESS, active_run_id=run.pk)
    insert_together(*along_with, run)
    return run


def follow_run(ticket: Ticket, to: str, **fields: Any) -> None:
    """A run moves its ticket along, but never out of an escalation or a completion."""
    stays = ticket.status in (Status.ESCALATED, Status.COMPLETED)
    lifecycle.advance(ticket, ticket.status if stays else to, **fields)


def wake_run(run: AIRun, *, after: float | None = None) -> None:
    # Only for a person's own request. A hazard is in the supervisors' list before any run.
    queue: QueueName = "ai_now" if run.requested_by_id else "ai"
    wake("desk.process_run", str(run.pk), queue=queue, after=after)


def wake_next() -> None:
    """A slot at the model has come free."""
    queued = AIRun.objects.filter(status=RunStatus.QUEUED, due_at__lte=timezone.now())
    # Two, so that there is one for a slot that has just been added.
    for run in queued.only("requested_by").order_by("due_at")[:2]:
        wake_run(run)


def lock_run(run_id: UUID | str) -> AIRun:
    """A fresh copy under its ticket's lock, which guards all of that ticket's runs."""
    ticket_id = AIRun.objects.values_list("ticket_id", flat=True).get(pk=run_id)
    run = run_of(lock_ticket(ticket_id), run_id)
    assert run is not None
    return run


def supersede(run: AIRun, code: str) -> None:
    move(run, RunStatus.SUPERSEDED, data={"code": code}, error_code=code, lease_until=None)


@service
def retire_if_dropped(run_id: UUID | str) -> None:
    run = lock_run(run_id)
    if run.status != run.current_status:
        supersede(run, "TICKET_CHANGED")


def replace_for_lost_source(run: AIRun) -> None:
    supersede(run, "SOURCE_WITHDRAWN")
    if run.ticket.status != Status.COMPLETED:
        queue_run(run.ticket)


def redraft(ticket: Ticket) -> None:
    if not (ticket.active_run_id or ticket.erased_at or ticket.status == Status.COMPLETED):
        queue_run(ticket)
