"""A customer writes: their words are stored, and a draft is queued."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Model, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm, can, require
from accounts.models import User
from ai_runs.models import AIRun
from audit.models import AuditEvent
from audit.trail import audited, record
from core.database import advisory_lock
from core.database.prepared import first, insert_together, prepared_objects
from core.errors import Conflict
from core.inputs import clean_email, clean_line, clean_text
from core.text.language import language_of
from desk import clocks
from desk.acknowledging import only_acknowledges, reaction_in
from desk.attachments import store_files
from desk.lifecycle import change_thread, escalate, refuse_if_erased
from desk.merging import lock_receiver
from desk.order_links import order_fields
from desk.other_people import hear_other
from desk.runs import queue_run
from desk.sorting import announce, sort_on_arrival
from desk.spam import is_more_spam, keep_as_spam
from mail.subjects import topic
from shop.customers import customer_for
from tickets.access import access_ticket, lock_ticket, parts_of
from tickets.blocking import is_blocked
from tickets.choices import UNTRUSTED, Trust
from tickets.models import Action, Message, Ticket, TicketTerms
from tickets.recipients import with_participants
from tickets.risk import assess, raised_by
from tickets.rulebook import TeamRules, rules_of
from tickets.search import index_text, terms_of
from tickets.states import Status
from tickets.waiting import preview_of

MAX_SUBJECT_CHARS = 300
MAX_BODY_CHARS = 100_000
MAX_NAME_CHARS = 120
# A mail that is older than this on arrival may be coming for the second time, after a restore.
LATE = timedelta(seconds=30)


@dataclass(frozen=True, kw_only=True)
class Incoming:
    body: str
    automatic: bool = False
    reaction: bool = False  # An emoji, sent with a mail program's button.
    subject: str = ""
    files: Sequence[tuple[str, str, bytes]] = ()
    sender_email: str = ""  # if it is not the customer's
    sender_name: str = ""
    trust: str = Trust.UNCHECKED
    to: Sequence[str] = ()
    cc: Sequence[str] = ()
    sent_at: datetime | None = None
    author: str = Message.Author.CUSTOMER
    side_thread: str = ""
    copied: Sequence[str] = ()  # the people among To and Cc


@dataclass(frozen=True, kw_only=True)
class NewTicket(Incoming):
    subject: str = field()
    customer_email: str
    customer_name: str = ""
    external_id: str = ""
    mailbox: str = ""
    product: str = ""
    region: str = ""


class Filed(NamedTuple):
    """`message` is None when the ticket had been filed before under the same `external_id`."""

    ticket: Ticket
    message: Message | None
    run: AIRun | None = None


@audited(joining=True)
def open_ticket(*, actor: User, team_id: int, new: NewTicket) -> Filed:
    require(actor, Perm.FILE_TICKETS, team_id)
    ticket = unsaved_ticket(team_id, new)
    body = _clean_body(new, by_mail=bool(new.mailbox))
    if ticket.external_id and (earlier := filed_before(actor, ticket)):
        return Filed(earlier, None)
    ticket.customer_id = customer_for(ticket.customer_email, ticket.customer_name)
    text = f"{ticket.subject}\n{body}"
    own = rules_of(team_id)
    flags = _risk_in(text, ticket, own)
    for name, value in _learnt_from(ticket, text, flags, new).items():
        setattr(ticket, name, value)
    blocked = bool(new.mailbox) and own.blocks_senders and is_blocked(ticket, new.trust)
    if flags:  # A risk reaches a person, however automatic the mail looks.
        new = replace(new, automatic=False)
    elif new.automatic or blocked:  # Findable in case it was misjudged, but in nobody's queue.
        ticket.status, ticket.completed_at = Status.COMPLETED, ticket.created_at
        ticket.spam = blocked
    sorting = sort_on_arrival(ticket, text, own.rules)
    clocks.start(ticket, body, actor)
    record("ticket.created", actor=actor, target=ticket, risk_flags=ticket.risk_flags)
    announce(ticket, sorting)
    who = (ticket.reference, ticket.customer_email, ticket.customer_name, ticket.external_id)
    terms = terms_of(ticket.pk, ticket.team_id, *who, ticket.subject, body)
    rows = (ticket, TicketTerms(ticket=ticket, terms=terms))
    return _store(actor, ticket, body, new, drafted=not blocked, along_with=rows)


@audited(joining=True)
def receive_message(*, actor: User, ticket_id: UUID, new: Incoming) -> Filed:
    named = access_ticket(actor, ticket_id, perm=Perm.FILE_TICKETS)
    body = _clean_body(new, by_mail=actor.is_system)
    own = rules_of(named.team_id)
    flags = _risk_in(body, named, own)
    # A bounce is about a reply of the named ticket's, even after a merge.
    ticket = (
        lock_ticket(named.pk) if new.automatic and not flags else lock_receiver(named, new.trust)
    )
    refuse_if_erased(ticket)
    if ticket.team_id != named.team_id:
        own = rules_of(ticket.team_id)
        flags = tuple({*flags, *_risk_in(body, ticket, own)})
    if new.author in Message.OTHERS:
        new = replace(new, automatic=new.automatic and not flags)
        thanks = not (new.automatic or new.side_thread or flags) and _acknowledges(
            ticket, parts_of(ticket, Action, "approved_by"), body, new
        )
        if not (new.automatic or thanks):
            hear_other(actor, ticket, new.author, body, flags)
        index_text(ticket, body)
        drafted = not (new.side_thread or thanks)
        return _store(actor, ticket, body, new, drafted=drafted, thanks=thanks)
    by_mail = actor.is_system and not new.automatic
    blocked = by_mail and own.blocks_senders and is_more_spam(ticket, new.sender_email, new.trust)
    if blocked and not flags:
        keep_as_spam(ticket)
        index_text(ticket, body)
        return _store(actor, ticket, body, new, drafted=False)
    actions = parts_of(ticket, Action) if new.reaction or not new.automatic else None
    if actions and not flags and _acknowledges(ticket, actions, body, new):
        index_text(ticket, body)
        return _store(actor, ticket, body, new, drafted=False, thanks=True)
    means_something = flags or (new.reaction and new.trust not in UNTRUSTED)
    if means_something and new.sender_email in ("", ticket.customer_email):
        new = replace(new, automatic=False)
    if not new.automatic:
        if new.trust in UNTRUSTED and not ticket.unverified:
            raise Conflict("UNVERIFIED_SENDER", _("Only its customer may write into this ticket."))
        reopened = Status.OPEN if ticket.status == Status.COMPLETED else ""
        fields = _learnt_from(ticket, body, flags, new)
        fields |= {"spam": False, "preview": preview_of(body)}
        change_thread(ticket, reopened, actor=actor, hold=True, actions=actions, **fields)
    elif not set(flags) <= set(ticket.risk_flags):
        ticket.write(**raised_by(ticket, flags))
        escalate(ticket, "HAZARD")
    index_text(ticket, body)
    return _store(actor, ticket, body, new, drafted=not blocked)


def unsaved_ticket(team_id: int, new: NewTicket) -> Ticket:
    return Ticket(
        team_id=team_id,
        filed_with_id=team_id,
        external_id=clean_line(new.external_id, field="external_id", limit=200, required=False),
        mailbox=new.mailbox,
        subject=clean_line(new.subject, field="subject", limit=MAX_SUBJECT_CHARS),
        customer_email=clean_email(new.customer_email),
        customer_name=clean_line(
            new.customer_name, field="customer_name", limit=MAX_NAME_CHARS, required=False
        ),
        product=clean_line(new.product, field="product", limit=80, required=False),
        region=clean_line(new.region, field="region", limit=80, required=False),
        unverified=new.trust in UNTRUSTED,
    )


def _acknowledges(ticket: Ticket, actions: Sequence[Action], body: str, new: Incoming) -> bool:
    retitled = new.subject and topic(new.subject) != topic(ticket.subject)
    if new.files or new.trust in UNTRUSTED or retitled:
        return False
    said = reaction_in(body) if new.reaction else body
    return only_acknowledges(ticket, actions, said, new.sender_name)


def _clean_body(new: Incoming, *, by_mail: bool) -> str:
    # A mail may say everything in its subject or its files.
    return clean_text(new.body, field="body", limit=MAX_BODY_CHARS, required=not by_mail)


def filed_before(actor: User, ticket: Ticket) -> Ticket | None:
    # Makes a simultaneous retry wait here and then find the first one's ticket.
    advisory_lock(f"external_id {ticket.external_id}")
    earlier = first(_with_external_id(ticket.team_id, ticket.external_id))
    if earlier and not (
        can(actor, Perm.VIEW_TICKETS, earlier.team_id)
        and earlier.customer_email == ticket.customer_email
    ):
        detail = _("This external_id has been used before.")
        raise Conflict("EXTERNAL_ID_USED", detail, field="external_id")
    return earlier


@prepared_objects(Ticket)
def _with_external_id(team_id: int, external_id: str) -> QuerySet[Ticket]:
    same = Ticket.objects.filter(filed_with_id=team_id, external_id=external_id)
    return same.exclude(external_id="")  # As its index does.


def _risk_in(text: str, ticket: Ticket, own: TeamRules) -> tuple[str, ...]:
    return assess(text, team_id=ticket.team_id, newest="", phrases=own.risk_phrases).flags


def _learnt_from(ticket: Ticket, text: str, flags: Sequence[str], new: Incoming) -> dict[str, Any]:
    fields = raised_by(ticket, flags) | {"language": language_of(text) or ticket.language}
    if new.copied and new.trust not in UNTRUSTED:
        fields["participants"] = with_participants(ticket, new.copied)
    if new.sent_at and new.sent_at < timezone.now() - LATE:
        restores = AuditEvent.objects.filter(name="backup.restored", at__gt=new.sent_at)
        fields["restored_at"] = restores.values_list("at", flat=True).last() or ticket.restored_at
    return fields | order_fields(ticket, text)


def _store(
    actor: User,
    ticket: Ticket,
    body: str,
    new: Incoming,
    *,
    drafted: bool = True,
    thanks: bool = False,
    along_with: Sequence[Model] = (),
) -> Filed:
    sender = new.sender_email or ticket.customer_email
    known_name = ticket.customer_name if sender == ticket.customer_email else ""
    message = Message(
        ticket=ticket,
        author=new.author,
        side_thread=new.side_thread,
        body=body,
        automatic=new.automatic,
        acknowledgement=thanks,
        sender_email=sender,
        sender_name=(new.sender_name or known_name)[:MAX_NAME_CHARS],
        trust=new.trust,
        to=list(new.to),
        cc=list(new.cc),
        sent_at=new.sent_at or timezone.now(),
    )
    data = {"team_id": ticket.team_id, "automatic": new.automatic, "files": len(new.files)}
    event = "message.from_other" if new.author in Message.OTHERS else "message.received"
    record(event, actor=actor, target=message, acknowledgement=thanks, **data)
    run = None
    if drafted and not new.automatic:
        run = queue_run(ticket, along_with=(*along_with, message))
    else:
        insert_together(*along_with, message)
    store_files(ticket, new.files, message=message)
    return Filed(ticket, message, run)
