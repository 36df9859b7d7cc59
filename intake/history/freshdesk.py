"""Freshdesk's tickets, from its API."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from intake.history.helpdesk import Gone, Helpdesk, Time, person
from intake.history.plans import known_keys
from intake.history.records import Entry, Kind, LeftOut, Link, Position, Source, Thread, Why
from mail.headers import Address, addresses
from mail.html import html_to_text
from tickets.choices import Priority, WaitingOn

PER_PAGE = 100
_DONE = (4, 5)
_WAITING_ON = {3: WaitingOn.CUSTOMER, 6: WaitingOn.CUSTOMER, 7: WaitingOn.THIRD_PARTY}
_PRIORITIES = dict(enumerate(Priority.values, 1))
_FROM_OUTBOUND_MAIL = 10


class Contact(BaseModel):
    name: str | None = None
    email: str | None = None


class Attachment(BaseModel):
    id: int
    name: str = ""
    content_type: str | None = None
    attachment_url: str


class Stats(BaseModel):
    resolved_at: Time | None = None


class Ticket(BaseModel):
    id: int
    status: int
    priority: int | None = None
    source: int | None = None
    subject: str | None = None
    description: str | None = None
    description_text: str | None = None
    tags: list[str] | None = None
    requester_id: int
    responder_id: int | None = None
    requester: Contact = Contact()
    stats: Stats = Stats()
    cc_emails: list[str] | None = None
    attachments: list[Attachment] | None = None
    spam: bool | None = None
    deleted: bool | None = None
    created_at: Time
    updated_at: Time


class Conversation(BaseModel):
    id: int
    user_id: int | None = None
    incoming: bool
    private: bool
    body: str | None = None
    body_text: str | None = None
    from_email: str | None = None
    to_emails: list[str] | None = None
    cc_emails: list[str] | None = None
    attachments: list[Attachment] | None = None
    created_at: Time


def read_api(helpdesk: Helpdesk) -> Source:
    agents: dict[int | None, Address] = {}
    with suppress(Gone):  # only an administrator's key may list them
        for agent in _paged(helpdesk, "agents"):
            agents[agent["id"]] = person(
                agent["contact"].get("email"), agent["contact"].get("name")
            )
    for done, record in enumerate(_listed(helpdesk), 1):
        place = f"{helpdesk.host}#{record['id']}"
        try:
            yield _thread(helpdesk, place, Ticket.model_validate(record), agents)
        except (ValidationError, Gone):
            yield LeftOut(place, Why.UNREADABLE)
        yield Position(done)


def _listed(helpdesk: Helpdesk) -> Iterator[dict[str, Any]]:
    """Paged by time. Page numbers end at 300, and skip a ticket whenever another is updated."""
    since, page = "2000-01-01T00:00:00Z", 1
    seen: set[int] = set()  # those whose time is `since`
    order = {"order_by": "updated_at", "order_type": "asc", "include": "requester,stats"}
    while True:
        params = order | {"updated_since": since, "per_page": PER_PAGE, "page": page}
        records, more = helpdesk.get("tickets", params)
        yield from (r for r in records if not (r["updated_at"] == since and r["id"] in seen))
        if not (more and records):
            return
        if (latest := records[-1]["updated_at"]) == since:
            page += 1
        else:
            since, page, seen = latest, 1, set()
        seen.update(record["id"] for record in records if record["updated_at"] == since)


def _paged(helpdesk: Helpdesk, path: str) -> Iterator[dict[str, Any]]:
    page, more = 0, True
    while more:
        page += 1
        records, more = helpdesk.get(path, {"per_page": PER_PAGE, "page": page})
        yield from records


def _thread(
    helpdesk: Helpdesk, key: str, ticket: Ticket, agents: Mapping[int | None, Address]
) -> Thread | LeftOut:
    if ticket.spam or ticket.deleted:
        return LeftOut(key, Why.SPAM if ticket.spam else Why.TRASH)
    stand_in = f"{helpdesk.host}-{ticket.requester_id}"
    customer = person(ticket.requester.email, ticket.requester.name, stand_in=stand_in)
    stamp, entries = f"{key} {ticket.updated_at}", []
    if not known_keys([stamp]):
        # The list has neither the first message nor its files.
        whole = Ticket.model_validate(helpdesk.get(f"tickets/{ticket.id}")[0])
        entries = [_first(key, whole, customer, agents)]
        for record in _paged(helpdesk, f"tickets/{ticket.id}/conversations"):
            each = Conversation.model_validate(record)
            entries.append(_later(f"{key} {each.id}", each, ticket, customer, agents))
        entries.sort(key=lambda entry: entry.at)
    done_at = ticket.stats.resolved_at or ticket.updated_at
    return Thread(
        place=key,
        keys=[key],
        stamp=stamp,
        number=str(ticket.id),
        external_id=key,
        subject=ticket.subject or "",
        customer=customer,
        created_at=ticket.created_at,
        updated_at=max([ticket.updated_at, *(entry.at for entry in entries)]),
        completed_at=done_at if ticket.status in _DONE else None,
        waiting_on=_WAITING_ON.get(ticket.status, WaitingOn.US),
        priority=_PRIORITIES.get(ticket.priority or 0, Priority.NORMAL),
        assignee=agents.get(ticket.responder_id, Address("")).email,
        tags=ticket.tags or (),
        participants=[each.author.email for each in entries if each.kind == Kind.PARTICIPANT],
        entries=entries,
    )


def _first(
    key: str, ticket: Ticket, customer: Address, agents: Mapping[int | None, Address]
) -> Entry:
    ours = ticket.source == _FROM_OUTBOUND_MAIL
    return Entry(
        key=f"{key} description",
        kind=Kind.AGENT if ours else Kind.CUSTOMER,
        at=ticket.created_at,
        author=agents.get(ticket.responder_id, Address("")) if ours else customer,
        body=_text(ticket.description, ticket.description_text),
        cc=_emails(ticket.cc_emails),
        links=_links(key, ticket.attachments),
    )


def _later(
    key: str,
    said: Conversation,
    ticket: Ticket,
    customer: Address,
    agents: Mapping[int | None, Address],
) -> Entry:
    theirs = said.user_id == ticket.requester_id
    sender = next(iter(addresses(said.from_email or "")), Address(""))
    other = Kind.PARTICIPANT if said.incoming and said.user_id not in agents else Kind.AGENT
    kind = Kind.NOTE if said.private else Kind.CUSTOMER if theirs else other
    return Entry(
        key=key,
        kind=kind,
        at=said.created_at,
        author=customer if theirs else agents.get(said.user_id, sender),
        body=_text(said.body, said.body_text),
        to=_emails(said.to_emails),
        cc=_emails(said.cc_emails),
        links=_links(key, said.attachments),
    )


def _text(html: str | None, plain: str | None) -> str:
    """Freshdesk's own plain text has lost its line breaks."""
    return html_to_text(html or "") or plain or ""


def _emails(named: list[str] | None) -> list[str]:
    return [each.email for each in addresses(", ".join(named or ()))]


def _links(key: str, files: list[Attachment] | None) -> list[Link]:
    return [
        Link(f"{key} file {each.id}", each.name, each.content_type or "", each.attachment_url)
        for each in files or ()
    ]
