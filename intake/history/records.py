"""What every source of history is read into. A source yields threads, omissions and positions."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Any, NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from desk.attachments import File
from mail.headers import Address
from tickets.choices import Priority, Trust, WaitingOn


class Why(models.TextChoices):
    SPAM = "spam", _("Spam")
    TRASH = "trash", _("Deleted")
    DRAFT = "draft", _("Unsent draft or chat")
    NO_CUSTOMER = "no_customer", _("No customer took part")
    ERASED = "erased", _("Erased here")
    EXPIRED = "expired", _("Older than tickets are kept")
    UNREADABLE = "unreadable", _("It could not be read")
    NO_SENDER = "no_sender", _("It names no sender")
    TOO_LARGE = "too_large", _("It is over the size limit")
    NO_TEXT = "no_text", _("It was exported without its comments")
    NOT_STORED = "not_stored", _("Storing it failed; the log has the details")
    FILE_ELSEWHERE = "file_elsewhere", _("An attachment is not on the helpdesk's own hosts")
    FILE_NOT_FETCHED = "file_not_fetched", _("An attachment could not be fetched")


ON_PURPOSE = (Why.SPAM, Why.TRASH, Why.DRAFT, Why.NO_CUSTOMER, Why.ERASED, Why.EXPIRED)


class LeftOut(NamedTuple):
    place: str  # a file and a number in it, never anybody's words
    why: Why


class Position(NamedTuple):
    """How far the source is. Nothing is stored between two positions."""

    done: int
    total: int | None = None


class Link(NamedTuple):
    """An attachment that is still at the helpdesk."""

    key: str
    name: str
    content_type: str
    url: str


class Kind(Enum):
    CUSTOMER = "customer"
    AGENT = "agent"
    PARTICIPANT = "participant"
    NOTE = "note"


@dataclass(kw_only=True)
class Entry:
    key: str  # the same in every import of this message or note
    kind: Kind
    at: datetime
    author: Address
    body: str
    automatic: bool = False
    trust: str = Trust.UNCHECKED
    to: Sequence[str] = ()
    cc: Sequence[str] = ()
    files: Sequence[File] = ()
    links: Sequence[Link] = ()
    # The fields of its `Mail` row, if it was a mail. A later reply is threaded by that row.
    mail: dict[str, Any] | None = None

    @property
    def size(self) -> int:
        raw = self.mail["raw"] if self.mail else b""
        return len(self.body) + len(raw) + sum(len(file.content) for file in self.files)


@dataclass(kw_only=True)
class Thread:
    place: str
    keys: list[str]  # any of them finds its ticket again
    aliases: Sequence[str] = ()  # these let another thread find it
    stamp: str = ""  # a key that changes whenever the source's ticket does
    number: str = ""
    external_id: str = ""
    subject: str
    customer: Address
    unverified: bool = False
    created_at: datetime
    updated_at: datetime
    completed_at: datetime | None
    waiting_on: str = WaitingOn.US
    priority: str = Priority.NORMAL
    assignee: str = ""
    tags: Sequence[str] = ()
    participants: Sequence[str] = ()
    entries: list[Entry] = field(default_factory=list)


Source = Generator[Thread | LeftOut | Position, None, None]
