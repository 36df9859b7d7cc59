"""Two tickets of one customer become one.

The survivor gets a copy of the other's thread. Nothing is taken from the other, so its drafts,
approvals and audit events still stand beside the words that they were about.
"""

from copy import copy
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.access import Perm, can
from accounts.models import User
from audit.trail import record, service
from core.errors import Conflict, Invalid
from core.ids import new_id
from desk import lifecycle
from desk.attachments import content_of, store_files
from desk.runs import queue_run
from tickets.access import access_ticket, lock_ticket
from tickets.choices import UNTRUSTED, ActionKind, Priority
from tickets.models import Message, Note, Ticket
from tickets.risk import raised_by
from tickets.search import index_text
from tickets.states import UNSETTLED, ActionStatus, Status
from tickets.tags import with_tags

MAX_MERGED_MESSAGES = 200


@service
def merge_ticket(*, actor: User, ticket_id: UUID, expected_version: int, into: UUID) -> Ticket:
    """Close this ticket and carry on in `into`, another of the same customer's."""
    locked = {
        each: access_ticket(actor, each, perm=Perm.WORK_TICKETS, lock=True)
        for each in sorted({ticket_id, into})
    }
    ticket, survivor = lifecycle.ticket_to_change(actor, ticket_id, expected_version), locked[into]
    _require_alike(ticket, survivor)
    _require_no_approval_at_stake(ticket, survivor)
    _copy_thread(actor, ticket, survivor)
    _carry_over(actor, ticket, survivor)
    fields = lifecycle.without_draft(ticket) | {"merged_into": survivor}
    lifecycle.change(ticket, Status.COMPLETED, actor=actor, cause="MERGED", **fields)
    record("ticket.merged", actor=actor, target=ticket, into=survivor.pk)
    return ticket


def lock_receiver(named: Ticket, trust: str) -> Ticket:
    """Lock the ticket that takes a message sent to `named`: its survivor, if it has one.

    A survivor that has since been erased, vouched for or given to another customer can't take
    this sender's words. Then the merge ends, and the named ticket takes them itself.
    """
    while True:
        last = named
        while last.merged_into_id:
            last = Ticket.objects.get(pk=last.merged_into_id)
        fits = last.customer_id == named.customer_id and not (last.erased_at or last.spam)
        fits = fits and (last.unverified if trust in UNTRUSTED else True)
        ticket = lock_ticket(last.pk if fits else named.pk)
        if ticket.merged_into_id and not fits and not ticket.erased_at:
            record("ticket.unmerged", actor=None, target=ticket)
            ticket.write(merged_into=None)
            return ticket
        same = (ticket.customer_id, ticket.unverified) == (last.customer_id, last.unverified)
        if ticket.erased_at or (not ticket.merged_into_id and (same or not fits)):
            return ticket
        named = Ticket.objects.get(pk=named.pk)  # It changed while we waited for the lock.


def _require_alike(ticket: Ticket, survivor: Ticket) -> None:
    if ticket.pk == survivor.pk:
        raise Invalid("SAME_TICKET", _("Choose another ticket to merge into."), field="into")
    lifecycle.refuse_if_erased(survivor)
    if ticket.customer_id != survivor.customer_id:
        detail = _("Only one customer's tickets can be merged. Link the two addresses first.")
        raise Conflict("OTHER_CUSTOMER", detail, field="into")
    for each in (ticket, survivor):
        if each.merged_into_id:
            raise Conflict("ALREADY_MERGED", _("%s has been merged already.") % each)
        if each.spam:
            raise Conflict("SPAM", _("%s is marked as spam.") % each)
    if ticket.unverified != survivor.unverified:
        detail = _("%s may not come from the customer. Vouch for it before you merge.")
        raise Conflict("UNVERIFIED_SENDER", detail % (ticket if ticket.unverified else survivor))


def _require_no_approval_at_stake(ticket: Ticket, survivor: Ticket) -> None:
    """Only the survivor's actions can wait out a changed thread: they are put on hold."""
    waiting = survivor.actions.filter(status__in=UNSETTLED, held_at=None)
    deeds = waiting.filter(status=ActionStatus.PENDING).exclude(kind=ActionKind.REPLY)
    at_stake = {
        ticket: ticket.actions.filter(status__in=UNSETTLED),
        survivor: waiting.exclude(approval_event_id__in=deeds.values("approval_event_id")),
    }
    for each, actions in at_stake.items():
        retriable = Q(status=ActionStatus.FAILED, thread_version=each.thread_version)
        failed = each.status == Status.ESCALATED and each.actions.filter(retriable).exists()
        if failed or actions.exists():
            detail = _("Something approved on %s isn't finished. Merge when it is, or undo it.")
            raise Conflict("ACTION_UNSETTLED", detail % each)


def _copy_thread(actor: User, ticket: Ticket, survivor: Ticket) -> None:
    if ticket.messages.count() > MAX_MERGED_MESSAGES:
        detail = _("A ticket of over %d messages can't be merged away. Merge the other into it.")
        raise Conflict("TOO_MANY", detail % MAX_MERGED_MESSAGES)
    texts = [ticket.reference, ticket.subject, ticket.customer_email]
    for message in _missing_from(survivor, ticket, Message):
        files = list(message.attachments.all())
        twin = _twin(message, survivor, action=None, body=message.body or ticket.subject)
        store_files(survivor, map(content_of, files), message=twin)
        texts.append(message.body)
    for note in _missing_from(survivor, ticket, Note):
        files = list(ticket.attachments.filter(note=note))
        store_files(survivor, map(content_of, files), note=_twin(note, survivor))
        texts.append(note.body)
    body = f"{ticket} {ticket.subject}"
    note = survivor.notes.create(author=actor, kind=Note.Kind.MERGE, body=body)
    index_text(survivor, *texts)
    record("ticket.absorbed", actor=actor, target=survivor, merged=ticket.pk, note_id=note.pk)


def _missing_from(survivor: Ticket, ticket: Ticket, model: type[Message] | type[Note]) -> list[Any]:
    """After a merge that was undone, the survivor has some of them already."""

    def origin(part: Any) -> tuple[UUID, Any]:
        return part.merged_from or part.ticket_id, part.created_at

    known = set(map(origin, model.objects.filter(ticket=survivor).defer("body")))
    return [each for each in model.objects.filter(ticket=ticket) if origin(each) not in known]


def _twin(part: Any, survivor: Ticket, **fields: Any) -> Any:
    twin = copy(part)
    twin.pk, twin.merged_from = new_id(), part.merged_from or part.ticket_id
    for name, value in (fields | {"ticket": survivor}).items():
        setattr(twin, name, value)
    twin.save(force_insert=True)
    return twin


def _carry_over(actor: User, ticket: Ticket, survivor: Ticket) -> None:
    unfinished = [each for each in (ticket, survivor) if each.status != Status.COMPLETED]
    preview = (survivor if survivor.asked_at and survivor in unfinished else ticket).preview
    fields: dict[str, Any] = {
        "tags": with_tags(survivor.tags, ticket.tags),
        "priority": max(ticket.priority, survivor.priority, key=Priority.values.index),
        "participants": list(dict.fromkeys([*survivor.participants, *ticket.participants])),
        "restored_at": survivor.restored_at or ticket.restored_at,
        "follow_up_at": min(filter(None, [survivor.promised_at, ticket.promised_at]), default=None),
    } | raised_by(survivor, ticket.risk_flags, ticket.risk_level)
    for name in ("order_id", "category", "product", "region"):
        fields[name] = getattr(survivor, name) or getattr(ticket, name)
    if survivor.flags_cleared_at:  # Whoever cleared them had not read the other ticket.
        fields["flags_cleared_at"] = min(survivor.flags_cleared_at, ticket.created_at)
    heir = None if survivor.assignee_id else ticket.assignee
    if heir and can(heir, Perm.WORK_TICKETS, survivor.team_id):
        fields["assignee"] = heir
    if asked := [each.asked_at for each in unfinished if each.asked_at]:
        # The customer keeps the earlier of their two places in the queue.
        fields |= {"asked_at": min(asked), "waiting_since": min(asked), "preview": preview}
    reopened = Status.OPEN if unfinished == [ticket] else ""
    lifecycle.change_thread(survivor, reopened, actor=actor, hold=True, **fields)
    if ticket.status == Status.ESCALATED and survivor.status != Status.ESCALATED:
        lifecycle.escalate(survivor, "HANDOFF", actor=actor)
    if survivor.status != Status.COMPLETED:
        queue_run(survivor)
