"""Writing a batch of history in one short transaction. No draft, deadline or webhook follows."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db.models import Model
from django.utils import timezone

from accounts.access import Perm, can, system_user
from accounts.models import User
from audit.trail import audited, record
from core.database import advisory_lock
from core.database.copying import copy_in
from core.errors import Invalid
from core.ids import id_at
from core.inputs import UNSTORABLE
from core.text.language import language_of
from desk import lifecycle
from desk.attachments import store_files
from desk.filing import MAX_BODY_CHARS, MAX_NAME_CHARS, MAX_SUBJECT_CHARS
from desk.order_links import order_fields
from intake.history.models import ImportKey
from intake.history.plans import Plan, digest_of, entry_id, known_keys, plan
from intake.history.records import Entry, Kind, Thread
from integrations.models import Mail, Mailbox
from shop.customers import Reach, customers_for
from tickets.models import Message, Note, Ticket, TicketTerms
from tickets.models.tickets import MAX_TAG_CHARS
from tickets.recipients import with_participants
from tickets.risk import assess, raised_by
from tickets.search import index_text, terms_of
from tickets.states import Status
from tickets.tags import clean_tag, with_tags
from tickets.waiting import preview_of

_CUT = "\n[…]"


def hold_imports() -> None:
    """No batch is stored until this transaction ends. An erasure could miss its tickets."""
    advisory_lock("storing history")


def store(
    actor: User, mailbox: Mailbox, threads: Sequence[Thread], fetched: Mapping[str, Path]
) -> list[Plan]:
    """`fetched` has the attachments that were downloaded, by their keys."""
    with audited():
        hold_imports()
        plans = plan(mailbox, threads, lock=True)
        kept = [each for each in plans if not each.left_out and (each.ticket or each.is_new)]
        _Batch(actor, mailbox, fetched).write(kept)
    return plans


class _Batch:
    def __init__(self, actor: User, mailbox: Mailbox, fetched: Mapping[str, Path]) -> None:
        self.actor, self.mailbox, self.fetched = actor, mailbox, fetched
        self.system = system_user()
        self.rows: dict[type[Model], list[Model]] = defaultdict(list)

    def write(self, plans: Sequence[Plan]) -> None:
        new = [each.thread for each in plans if each.is_new]
        customers = customers_for(
            {Reach.email(each.customer.email): _name(each.customer.name) for each in new}
        )
        assignees = self._assignees(new)
        keys: dict[str, Ticket] = {}
        for each in plans:
            thread = each.thread
            if each.ticket is None:
                customer_id = customers[Reach.email(thread.customer.email)]
                each.ticket = self._open(each, customer_id, assignees.get(thread.assignee))
            elif not self._continue(each, each.ticket) and not thread.stamp:
                continue
            self._add_entries(each, each.ticket)
            links = [link.key for _entry, link in each.links if link.key in self.fetched]
            stamp = [thread.stamp] if thread.stamp and len(links) == len(each.links) else []
            keys = dict.fromkeys(thread.aliases, each.ticket) | keys if thread.aliases else keys
            keys |= dict.fromkeys([*thread.keys, *links, *stamp], each.ticket)
        touched = {each.ticket for each in plans if not (each.is_new or each.untouched)}
        for key in keys.keys() - known_keys(keys).keys():
            version = 0 if keys[key] in touched else keys[key].version
            self._keep(ImportKey(digest=digest_of(key), ticket_id=keys[key].pk, version=version))
        for rows in self.rows.values():
            copy_in(rows)
        for each in plans:
            self._add_files(each)

    def _keep(self, row: Model) -> None:
        self.rows[type(row)].append(row)

    def _assignees(self, threads: Iterable[Thread]) -> dict[str, User]:
        users = User.objects.people().filter(
            email__in={each.assignee for each in threads if each.assignee}, is_active=True
        )
        return {u.email: u for u in users if can(u, Perm.WORK_TICKETS, self.mailbox.team_id)}

    def _open(self, each: Plan, customer_id: UUID, assignee: User | None) -> Ticket:
        thread, team_id = each.thread, self.mailbox.team_id
        subject = _line(thread.subject, MAX_SUBJECT_CHARS)
        asked = [_body(entry) for entry in each.entries if entry.kind == Kind.CUSTOMER]
        answers = (e.at for e in each.entries if e.kind == Kind.AGENT and not e.automatic)
        ticket = Ticket(
            id=id_at(thread.created_at, secrets.randbits(80)),
            team_id=team_id,
            filed_with_id=team_id,
            external_id=thread.external_id,
            mailbox=self.mailbox.address,
            subject=subject or "(no subject)",
            customer_id=customer_id,
            customer_email=thread.customer.email,
            customer_name=_name(thread.customer.name),
            unverified=thread.unverified,
            outbound=each.entries[0].kind == Kind.AGENT,
            language=language_of("\n".join([subject, *asked[:1]])) or "",
            assignee=assignee,
            created_at=thread.created_at,
            first_reply_at=min(answers, default=None),
            asked_at=None,
            preview=preview_of(asked[-1] if asked else _body(each.entries[0])),
            imported_at=timezone.now(),
        )
        for name, value in _state(ticket, each).items():
            setattr(ticket, name, value)
        who = (ticket.reference, ticket.customer_email, ticket.customer_name, thread.number)
        terms = terms_of(ticket.pk, team_id, *who, subject, *map(_body, each.entries))
        self._keep(ticket)
        self._keep(TicketTerms(ticket_id=ticket.pk, terms=terms))
        self._record(each, ticket)
        return ticket

    def _continue(self, each: Plan, ticket: Ticket) -> bool:
        """Bring a known ticket up to date. False if there is nothing to do."""
        thread = each.thread
        closed = each.untouched and thread.completed_at and not ticket.completed_at
        if not (each.entries or closed or any(link.key in self.fetched for _e, link in each.links)):
            return False
        said = ticket.messages.filter(automatic=False).values_list("created_at", flat=True)
        latest = said.last() or ticket.created_at
        spoken = [entry for entry in each.entries if not entry.automatic]
        if each.untouched:
            fields = _earlier_dates(ticket, each)
            if thread.updated_at >= latest and (spoken or closed):
                fields |= _state(ticket, each)
            version = ticket.version + 1
            ticket.write(version=version, thread_version=ticket.thread_version + 1, **fields)
            ImportKey.objects.filter(ticket=ticket).update(version=version)
        elif any(entry.kind != Kind.NOTE and entry.at > latest for entry in spoken):
            # It is being worked on here, and no draft or approval has seen these words.
            reopened = Status.OPEN if ticket.completed_at and not thread.completed_at else ""
            risk = _risk(ticket, each.entries)
            lifecycle.change_thread(ticket, reopened, actor=self.actor, **risk)
        index_text(ticket, *map(_body, each.entries))
        self._record(each, ticket)
        return True

    def _record(self, each: Plan, ticket: Ticket) -> None:
        # Not a "ticket." event, which subscribers would be sent.
        data = {"new": each.is_new, "entries": len(each.entries), "status": ticket.status}
        record("history.imported", actor=self.actor, target=ticket, **data)

    def _add_entries(self, each: Plan, ticket: Ticket) -> None:
        at = None
        for entry in each.entries:
            # Clocks in mail tell only seconds, and two of one second must keep their order.
            at = max(entry.at, at + timedelta(microseconds=1)) if at else entry.at
            pk, name = entry_id(entry), _name(entry.author.name)
            common = {"id": pk, "ticket_id": ticket.pk, "body": _body(entry), "created_at": at}
            if entry.kind == Kind.NOTE:
                name = name or _name(entry.author.email)
                self._keep(Note(author_id=self.system.pk, author_name=name, **common))
            else:
                message = Message(
                    author=entry.kind.value,
                    automatic=entry.automatic,
                    sender_email=entry.author.email,
                    sender_name=name,
                    trust=entry.trust,
                    to=list(entry.to),
                    cc=list(entry.cc),
                    sent_at=entry.at,
                    **common,
                )
                self._keep(message)
            if entry.mail:
                self._keep(self._mail(ticket, entry, entry.mail))

    def _mail(self, ticket: Ticket, entry: Entry, fields: dict[str, Any]) -> Mail:
        has_original = fields["raw"] and entry.kind != Kind.NOTE
        return Mail(
            id=entry_id(entry),
            mailbox_id=self.mailbox.pk,
            status=Mail.Status.FILED,
            size=len(fields["raw"]),
            received_at=entry.at,
            customer_email=ticket.customer_email,
            subject=ticket.subject,
            ticket_id=ticket.pk,
            message_id=entry_id(entry) if has_original else None,
            **fields,
        )

    def _add_files(self, each: Plan) -> None:
        assert each.ticket
        for entry in each.entries:
            if entry.files:
                store_files(each.ticket, entry.files, **_owner(entry))
        for entry, link in each.links:
            if path := self.fetched.get(link.key):
                file = (link.name, link.content_type, path.read_bytes())
                store_files(each.ticket, [file], **_owner(entry))


def _owner(entry: Entry) -> dict[str, Any]:
    pk = entry_id(entry)
    return {"note": Note(pk=pk)} if entry.kind == Kind.NOTE else {"message": Message(pk=pk)}


def _state(ticket: Ticket, each: Plan) -> dict[str, Any]:
    thread = each.thread
    fields = {
        "status": Status.COMPLETED if thread.completed_at else Status.OPEN,
        "completed_at": thread.completed_at,
        "waiting_on": thread.waiting_on,
        "waiting_since": max((entry.at for entry in thread.entries), default=thread.updated_at),
        "priority": thread.priority,
        "participants": with_participants(ticket, each.participants),
        "tags": with_tags(ticket.tags, _tags(thread.tags)),
    }
    if thread.completed_at:
        return fields
    # Somebody will answer this one, so a hazard must reach a supervisor as any other does.
    text = "\n".join([ticket.subject, *map(_body, each.entries)])
    order = {} if ticket.order_id else order_fields(ticket, text)
    return fields | order | _risk(ticket, thread.entries)


def _risk(ticket: Ticket, entries: Iterable[Entry]) -> dict[str, Any]:
    asked = (_body(entry) for entry in entries if entry.kind == Kind.CUSTOMER)
    risk = assess("\n".join([ticket.subject, *asked]), team_id=ticket.team_id, newest="")
    return raised_by(ticket, risk.flags)


def _earlier_dates(ticket: Ticket, each: Plan) -> dict[str, Any]:
    """A thread's start may be imported after its end, as when Sent comes before the inbox."""
    answers = [e.at for e in each.entries if e.kind == Kind.AGENT and not e.automatic]
    fields: dict[str, Any] = {
        "first_reply_at": min(filter(None, [ticket.first_reply_at, *answers]), default=None)
    }
    if each.entries and each.thread.created_at < ticket.created_at:
        first = each.entries[0]
        subject = _line(each.thread.subject, MAX_SUBJECT_CHARS) or ticket.subject
        fields |= {"created_at": each.thread.created_at, "subject": subject}
        if first.kind == Kind.CUSTOMER:
            fields["outbound"] = False
            fields["language"] = language_of(f"{subject}\n{first.body}") or ticket.language
    return fields


def _tags(names: Iterable[str]) -> set[str]:
    tags = set()
    for name in names:
        with suppress(Invalid):
            tags.add(clean_tag(_line(name.replace(",", " "), MAX_TAG_CHARS)))
    return tags - {""}


def _body(entry: Entry) -> str:
    text = UNSTORABLE.sub("\ufffd", entry.body.replace("\r\n", "\n").strip())
    return text if len(text) <= MAX_BODY_CHARS else text[: MAX_BODY_CHARS - len(_CUT)] + _CUT


def _line(text: str, limit: int) -> str:
    return " ".join(UNSTORABLE.sub("", text).split())[:limit].strip()


def _name(text: str) -> str:
    return _line(text, MAX_NAME_CHARS)
