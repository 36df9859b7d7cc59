"""A first pass over mail files, by their headers alone: which mails belong together.

Only a few numbers are kept of each mail, so that a mailbox of any size fits in memory.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone
from imapclient import imap_utf7

from intake.history.records import LeftOut, Position, Why
from intake.threads import SUBJECT_MEMORY
from mail import subjects
from mail.files import envelope_date, placed_mails
from mail.headers import header_text, message_ids
from mail.markers import addresses_in
from mail.mime import Part
from mail.parsing import headers_of, sent_at

EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)
# Gmail's labels and the usual folders, in lower case.
_LEFT_OUT = {
    Why.SPAM: "spam|junk|junk e-?mail|bulk mail|垃圾邮件|垃圾郵件|垃圾箱",
    Why.TRASH: "trash|bin|deleted( items| messages)?|已删除(邮件)?|回收站|废纸篓|垃圾桶",
    Why.DRAFT: "drafts?|chats?|outbox|草稿箱?|聊天",
}
SENT = re.compile("sent( items| mail| messages)?|已发送(邮件)?|已发邮件|寄件備份")
INBOX = re.compile("inbox|收件箱|收件匣")
_MAILDIR_FLAGS = {"T": Why.TRASH, "D": Why.DRAFT}


class File(NamedTuple):
    path: Path
    name: str  # as people are shown it
    folder: str  # the mail folder that it is, or is in


class Placed(NamedTuple):
    at: float
    file: int
    offset: int
    number: int


def labels_of(head: Part) -> list[str]:
    labels = header_text(head.header("x-gmail-labels")).split(",")
    return [label.strip(' "') for label in labels if label.strip()]


def folder_of(path: Path) -> str:
    """A Maildir's folder, the folder of an .eml file, or an mbox's own name."""
    if path.parent.name in ("cur", "new"):
        name = path.parent.parent.name.rpartition(".")[2]
    elif path.suffix.lower() == ".eml" or path.name == "mbox":
        name = path.parent.name.removesuffix(".mbox")
    else:
        name = path.stem
    is_encoded = re.fullmatch(r"&[A-Za-z0-9+,]{3,}-", name)
    return (imap_utf7.decode(name.encode()) if is_encoded else name).lower()


def place_of(file: File, offset: int, number: int) -> str:
    return f"{file.name}#{number}" if offset else file.name


class Index:
    def __init__(self, files: list[File]) -> None:
        self.files = files
        self._mails: list[Placed] = []
        self._joined: list[int] = []  # for each mail, another of its conversation, or itself
        self._first_with: dict[int, int] = {}
        self._by_topic: dict[int, list[int]] = defaultdict(list)
        self._headless: set[int] = set()  # replies that name no earlier mail

    def read(self) -> Iterator[LeftOut | Position]:
        for at, file in enumerate(self.files):
            mails = placed_mails(file.path, limit=settings.MAX_MAIL_BYTES)
            for number, (offset, raw) in enumerate(mails, 1):
                try:
                    why = self._add(raw, at, offset, number)
                except Exception:  # whatever one mail's headers do to a parser
                    why = Why.UNREADABLE
                if why:
                    yield LeftOut(place_of(file, offset, number), why)
                yield Position(0)

    def conversations(self) -> list[list[Placed]]:
        """Oldest first, both among and within them."""
        for same in self._by_topic.values():
            same.sort(key=self._mails.__getitem__)
            for earlier, later in pairwise(same):
                apart = self._mails[later].at - self._mails[earlier].at
                if later in self._headless and apart < SUBJECT_MEMORY.total_seconds():
                    self._join(earlier, later)
        self._first_with.clear()
        self._by_topic.clear()
        found = defaultdict(list)
        for at, mail in enumerate(self._mails):
            found[self._root(at)].append(mail)
        return sorted(map(sorted, found.values()))

    def _add(self, raw: bytes, file: int, offset: int, number: int) -> Why | None:
        if not raw.strip():
            return Why.UNREADABLE if offset else None
        head = headers_of(raw)
        if why := _unwanted(self.files[file], head):
            return why
        if len(raw) > settings.MAX_MAIL_BYTES:
            return Why.TOO_LARGE
        earlier = message_ids(head.header("references")) + message_ids(head.header("in-reply-to"))
        names = [*message_ids(head.header("message-id")), *earlier, head.header("x-gm-thrid")]
        subject = header_text(head.header("subject"))
        people = frozenset(addresses_in(f"{head.header('from')} {head.header('to')}"))
        at, topic = len(self._mails), subjects.topic(subject)
        self._mails.append(
            Placed(_time_of(head, self.files[file].path, offset), file, offset, number)
        )
        self._joined.append(at)
        for name in filter(None, names):
            self._join(at, self._first_with.setdefault(hash(name), at))
        if topic:
            self._by_topic[hash((topic, people))].append(at)
            if not earlier and subjects.is_reply(subject):
                self._headless.add(at)
        return None

    def _root(self, at: int) -> int:
        while (above := self._joined[at]) != at:
            self._joined[at] = self._joined[above]
            at = above
        return at

    def _join(self, one: int, other: int) -> None:
        self._joined[self._root(one)] = self._root(other)


def _unwanted(file: File, head: Part) -> Why | None:
    names = [file.folder, *(label.lower() for label in labels_of(head))]
    for why, pattern in _LEFT_OUT.items():
        if any(re.fullmatch(pattern, name) for name in names):
            return why
    flags = re.search(r"[:;!]2,([A-Z]*)", file.path.name)
    return next((why for flag, why in _MAILDIR_FLAGS.items() if flags and flag in flags[1]), None)


def _time_of(head: Part, path: Path, offset: int) -> float:
    """The sender's clock, unless it is plainly wrong. Then the server's, or else the file's."""
    latest = timezone.now()
    received = sent_at(head.header("received").rpartition(";")[2].strip())
    written = sent_at(head.header("date"))
    if written and received and abs(written - received) > timedelta(days=7):
        written = None
    for at in (written, received):
        if at and EARLIEST < at <= latest:
            return at.timestamp()
    stored = sent_at(envelope_date(path, offset))
    known = stored.timestamp() if stored and stored > EARLIEST else path.stat().st_mtime
    return min(known, latest.timestamp())
