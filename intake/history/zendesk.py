"""Zendesk's tickets, from its JSON export or its API. Both have the same shapes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from intake.history.helpdesk import Gone, Helpdesk, Time, person
from intake.history.mail_index import File
from intake.history.plans import digest_of, known_keys
from intake.history.records import Entry, Kind, LeftOut, Link, Position, Source, Thread, Why
from mail.headers import Address, message_ids
from mail.html import html_to_text
from tickets.choices import Priority, WaitingOn

MAX_RECORD_BYTES = 64 * 2**20
_WAITING_ON = {"pending": WaitingOn.CUSTOMER, "hold": WaitingOn.THIRD_PARTY}


class Person(BaseModel):
    id: int
    name: str | None = None
    email: str | None = None
    role: str | None = None

    @property
    def is_staff(self) -> bool:
        return self.role in ("agent", "admin")


class Attachment(BaseModel):
    id: int | None = None
    file_name: str = ""
    content_type: str | None = None
    content_url: str
    deleted: bool | None = None


class Comment(BaseModel):
    id: int | None = None
    author_id: int | None = None
    public: bool = True
    body: str | None = None
    plain_body: str | None = None
    html_body: str | None = None
    created_at: Time
    attachments: list[Attachment] | None = None
    via: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None


class Ticket(BaseModel):
    id: int
    url: str | None = None
    status: str
    subject: str | None = None
    description: str | None = None
    priority: str | None = None
    tags: list[str] | None = None
    created_at: Time
    updated_at: Time | None = None
    requester_id: int | None = None
    assignee_id: int | None = None
    collaborator_ids: list[int] | None = None
    # The export has these in place of their ids.
    requester: Person | None = None
    submitter: Person | None = None
    assignee: Person | None = None
    collaborator: list[Person | None] | None = None
    comments: list[Comment] | None = None

    @property
    def people(self) -> dict[int, Person]:
        named = [*(self.collaborator or ()), self.submitter, self.assignee, self.requester]
        return {each.id: each for each in named if each}


def read_export(files: Sequence[File], host: str) -> Source:
    """A comment names its author by id alone, so a first pass collects the people."""
    people: dict[int, Person] = {}
    total = 0
    for _place, record in _records(files):
        with suppress(ValidationError):
            if _is_person(record):
                people[record["id"]] = Person.model_validate(record)
                continue
            total += 1
            for role in ("assignee", "submitter"):
                if _at(record, role, "role") in ("agent", "admin"):
                    agent = Person.model_validate(record[role])
                    people[agent.id] = agent
        yield Position(0)
    tickets = (each for each in _records(files) if not _is_person(each[1]))
    for done, (place, record) in enumerate(tickets, 1):
        try:
            ticket = Ticket.model_validate(record)
            own_host = urlsplit(ticket.url or "").netloc[:100] or host
        except ValueError:
            yield LeftOut(place, Why.UNREADABLE)
        else:
            if ticket.comments is None and ticket.status != "deleted":
                yield LeftOut(place, Why.NO_TEXT)
            else:
                yield _thread(place, own_host, ticket, people)
        yield Position(done, total)


def _is_person(record: Any) -> bool:
    return isinstance(record, dict) and "role" in record and "status" not in record


def _records(files: Sequence[File]) -> Iterator[tuple[str, Any]]:
    """A record a line, as Zendesk writes them, or one document, as other tools save them."""
    for file in files:
        if file.path.stat().st_size <= MAX_RECORD_BYTES and (
            whole := _parsed(file.path.read_bytes())
        ):
            yield from ((f"{file.name}#{n}", each) for n, each in enumerate(_within(whole), 1))
            continue
        with file.path.open("rb") as lines:
            for number, line in enumerate(iter(lambda: lines.readline(MAX_RECORD_BYTES), b""), 1):
                if line.strip():
                    yield from ((f"{file.name}:{number}", each) for each in _within(_parsed(line)))


def _parsed(data: bytes) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def _within(value: Any) -> list[Any]:
    if isinstance(value, dict) and "id" not in value:
        lists = [value.get("users"), value.get("tickets")]
        return [record for each in lists if isinstance(each, list) for record in each] or [value]
    return value if isinstance(value, list) else [value]


def read_api(helpdesk: Helpdesk) -> Source:
    params: dict[str, Any] = {"start_time": 0}
    done = 0
    while True:
        page, _more = helpdesk.get("incremental/tickets/cursor", params | {"include": "users"})
        people = _people(page)
        for record in page["tickets"]:
            yield _from_api(helpdesk, record, people)
            done += 1
            yield Position(done)
        if page["end_of_stream"]:
            return
        params = {"cursor": page["after_cursor"]}


def _people(page: dict[str, Any]) -> dict[int, Person]:
    people = {}
    for record in page.get("users") or ():
        with suppress(ValidationError):
            people[record.get("id")] = Person.model_validate(record)
    return people


def _from_api(helpdesk: Helpdesk, record: Any, people: dict[int, Person]) -> Thread | LeftOut:
    place = f"{helpdesk.host}#{_at(record, 'id')}"
    try:
        ticket = Ticket.model_validate(record)
        stamp = f"{place} {ticket.updated_at} {_at(record, 'generated_timestamp')}"
        # Comments cost a request each, which a resumed or second import is spared.
        if ticket.status != "deleted" and not known_keys([stamp]):
            ticket.comments = list(_comments(helpdesk, ticket.id, people))
            if ticket.requester_id and ticket.requester_id not in people:
                with suppress(Gone):
                    found, _more = helpdesk.get(f"users/{ticket.requester_id}")
                    people[ticket.requester_id] = Person.model_validate(found["user"])
    except (ValidationError, Gone):
        return LeftOut(place, Why.UNREADABLE)
    return _thread(place, helpdesk.host, ticket, people, stamp)


def _comments(helpdesk: Helpdesk, number: int, people: dict[int, Person]) -> Iterator[Comment]:
    params = {"include": "users", "include_inline_images": "true", "page[size]": 100}
    while True:
        page, _more = helpdesk.get(f"tickets/{number}/comments", params)
        people.update(_people(page))
        yield from map(Comment.model_validate, page["comments"])
        if not _at(page, "meta", "has_more"):
            return
        params["page[after]"] = page["meta"]["after_cursor"]


def _thread(
    place: str, host: str, ticket: Ticket, people: Mapping[int, Person], stamp: str = ""
) -> Thread | LeftOut:
    if ticket.status == "deleted":
        return LeftOut(place, Why.TRASH)
    key, own = f"{host or 'zendesk'}#{ticket.id}", ticket.people

    def who(pk: int | None) -> Person | None:
        return None if pk is None else own.get(pk) or people.get(pk)

    requester = ticket.requester or who(ticket.requester_id) or Person(id=ticket.requester_id or 0)
    assignee = ticket.assignee or who(ticket.assignee_id)
    stand_in = f"{host}-{requester.id or f'ticket-{ticket.id}'}"
    customer = person(requester.email, requester.name, stand_in=stand_in)
    comments = ticket.comments
    if comments == []:
        comments = [
            Comment(author_id=requester.id, body=ticket.description, created_at=ticket.created_at)
        ]
    entries = []
    for number, comment in enumerate(sorted(comments or (), key=lambda each: each.created_at)):
        entry = _entry(f"{key} {comment.id or number}", comment, who(comment.author_id), ticket)
        if comment.author_id == requester.id:
            entry.author = customer
            entry.kind = Kind.CUSTOMER if comment.public else Kind.NOTE
        entries.append(entry)
    updated_at = max([ticket.updated_at or ticket.created_at, *(entry.at for entry in entries)])
    # `updated_at` moves again when Zendesk closes a solved ticket, days later.
    last_word = entries[-1].at if entries else updated_at
    return Thread(
        place=place,
        keys=[key],
        stamp=stamp,
        number=str(ticket.id),
        external_id=key,
        subject=ticket.subject or (ticket.description or "")[:80],
        customer=customer,
        created_at=ticket.created_at,
        updated_at=updated_at,
        completed_at=last_word if ticket.status in ("solved", "closed") else None,
        waiting_on=_WAITING_ON.get(ticket.status, WaitingOn.US),
        priority=ticket.priority if ticket.priority in Priority.values else Priority.NORMAL,
        assignee=person(assignee.email, "").email if assignee else "",
        tags=ticket.tags or (),
        participants=[each.author.email for each in entries if each.kind == Kind.PARTICIPANT],
        entries=entries,
    )


def _entry(key: str, comment: Comment, author: Person | None, ticket: Ticket) -> Entry:
    mailed_by = [_text_at(comment.via, "source", "from", each) for each in ("address", "name")]
    if author and author.role:
        is_staff = author.is_staff
    else:  # Somebody whom the export doesn't describe.
        copied = {*(ticket.collaborator_ids or ()), *(e.id for e in ticket.collaborator or () if e)}
        is_staff = not (mailed_by[0] or comment.author_id in copied)
    kind = Kind.NOTE if not comment.public else Kind.AGENT if is_staff else Kind.PARTICIPANT
    sender: Address = person(author.email, author.name) if author else person(*mailed_by)
    links = [
        Link(
            f"{key} file {each.id or n}", each.file_name, each.content_type or "", each.content_url
        )
        for n, each in enumerate(comment.attachments or ())
        if not each.deleted
    ]
    mail = None
    if named := message_ids(_text_at(comment.metadata, "system", "message_id")):
        mail = {"raw": b"", "fingerprint": digest_of(key).hex, "header_id": named[0]}
    return Entry(
        key=key,
        kind=kind,
        at=comment.created_at,
        author=sender,
        body=comment.body or comment.plain_body or html_to_text(comment.html_body or ""),
        automatic=_at(comment.via, "channel") == "rule",
        links=links,
        mail=mail,
    )


def _at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _text_at(value: Any, *path: str) -> str:
    found = _at(value, *path)
    return found if isinstance(found, str) else ""
