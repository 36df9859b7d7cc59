"""Writing to a warehouse or a carrier from a ticket, where the customer never sees it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.models import User
from audit.trail import denied, record, service
from checks.reply import unfilled_placeholders
from checks.secrets import find_secret_requests
from core.errors import Conflict, Invalid
from core.inputs import clean_line, clean_text
from desk import approval, attachments, lifecycle, snoozing
from desk.authority import approval_error
from desk.bookkeeping import add_actions
from mail.subjects import SIDE_TAG_BYTES
from tickets.choices import SUPERVISOR_FLAGS, ActionKind, WaitingOn
from tickets.models import Action, Ticket
from tickets.recipients import clean_recipients, customers_among
from tickets.search import index_text
from tickets.states import Status

MAX_SUBJECT_CHARS = 200


@dataclass(frozen=True, kw_only=True)
class SideMail:
    to: str
    body: str
    cc: Sequence[str] = ()
    subject: str = ""
    thread: str = ""  # The tag of the side thread that this continues, whose subject it takes.
    signature: str | None = None
    attachment_ids: Sequence[UUID] = ()  # Any of the ticket's files.
    wait: bool = True
    wait_until: datetime | None = None


@service
def approve_side_mail(
    *, actor: User, ticket_id: UUID, expected_version: int, mail: SideMail
) -> Action:
    """Approve a mail to somebody other than the customer, and wait for their answer."""
    ticket = lifecycle.ticket_to_change(actor, ticket_id, expected_version)
    lifecycle.require_supervisor_if_reserved(actor, ticket)
    if ticket.status == Status.COMPLETED:
        raise Conflict("TICKET_COMPLETED", _("Reopen the ticket to reply."))
    action = Action(
        ticket=ticket,
        customer_id=ticket.customer_id,
        kind=ActionKind.SIDE_MAIL,
        payload=_frozen(actor, ticket, mail),
        thread_version=ticket.thread_version,
        needs_supervisor=ticket.needs_supervisor,
        idempotency_key=approval.key_of(ticket.pk, ticket.version, ActionKind.SIDE_MAIL.value),
    )
    if findings := [*unfilled_placeholders(action.text), *find_secret_requests(action.text)]:
        approval.pass_findings(actor, ticket, findings, "")
    if refusal := approval_error(actor, action):
        raise denied(refusal, actor=actor, target=ticket, kind=action.kind)
    wait = _wait(ticket, mail)
    data = {"version": ticket.version, "actions": [{"id": action.pk, "kind": action.kind}]}
    event = record("side_mail.approved", actor=actor, target=ticket, **data)
    action.approved_by, action.approval_event_id = actor, event.pk
    action.due_at = approval.end_of_undo()
    add_actions(action)
    attachments.copy_to(action, mail.attachment_ids)
    index_text(ticket, action.payload["subject"], action.payload["body"], *action.recipients)
    lifecycle.change(ticket, actor=actor, attended=True, **wait)
    if wait:
        snoozing.record_wait(actor, ticket)
    return action


def first_of_thread(ticket: Ticket, thread: str) -> Action:
    """After a merge, a ticket has the answers to a mail that another ticket sent."""
    mails = Action.objects.filter(kind=ActionKind.SIDE_MAIL, payload__thread=thread)
    answered = ticket.messages.filter(side_thread=thread).exists()
    if first := (mails if answered else mails.filter(ticket=ticket)).first():
        return first
    raise Invalid("UNKNOWN_THREAD", _("This ticket has no such side thread."), field="thread")


def _frozen(actor: User, ticket: Ticket, mail: SideMail) -> dict[str, Any]:
    [to] = clean_recipients([mail.to], field="to")
    cc = [each for each in clean_recipients(mail.cc, field="cc") if each != to]
    if theirs := customers_among(ticket, [to, *cc]):
        detail = _("%s is the customer’s address. A side thread never goes to them.") % theirs[0]
        refusal = Invalid("CUSTOMER_ADDRESS", detail, field="to" if to in theirs else "cc")
        raise denied(refusal, actor=actor, target=ticket)
    if to == ticket.mailbox:
        raise Invalid("OWN_ADDRESS", _("%s is this ticket’s own mailbox.") % to, field="to")
    thread = clean_line(mail.thread, field="thread", limit=40, required=False)
    subject = first_of_thread(ticket, thread).payload["subject"] if thread else mail.subject
    return {
        "to": to,
        "cc": cc,
        "subject": clean_line(subject, field="subject", limit=MAX_SUBJECT_CHARS),
        "thread": thread or secrets.token_hex(SIDE_TAG_BYTES).upper(),
        "body": clean_text(mail.body, field="body", limit=approval.MAX_REPLY_CHARS),
        "signature": approval.signature_of(actor, ticket, mail.signature),
    }


def _wait(ticket: Ticket, mail: SideMail) -> dict[str, Any]:
    """A hazard stays in the queue until the customer has been answered."""
    if not mail.wait or (ticket.asked_at and SUPERVISOR_FLAGS.intersection(ticket.risk_flags)):
        return {}
    names = ("wait", "wait_until")
    return snoozing.wait_fields(ticket, WaitingOn.THIRD_PARTY, mail.wait_until, names)
