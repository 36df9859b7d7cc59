"""One raw mail in, everything that the desk needs to know about it out."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

from mail import subjects
from mail.automatic import Automatic, Evidence, classify, failed_recipients, returned_ids
from mail.headers import Address, addresses, first_address, header_text, message_ids
from mail.mime import Contents, File, Part, read_tree
from mail.quotes import Thread, forwarded_senders, new_text
from mail.senders import senders_of

MAX_REFERENCES = 50
MAX_HEAD_BYTES = 64_000
_REPORT_PARTS = ("message/", "text/rfc822-headers")
_IDENTIFYING_HEADERS = ("message-id", "from", "reply-to", "date", "subject")


@dataclass(frozen=True)
class ParsedMail:
    fingerprint: str
    message_id: str
    references: list[str]  # oldest first
    sender: Address
    customer: Address  # where a reply goes
    poster: str  # whom a group that rewrote From names as the writer
    to: tuple[str, ...]
    cc: tuple[str, ...]
    sent_at: datetime | None
    authentication: str  # the topmost Authentication-Results
    loop_mark: str  # the mailbox that a helpdesk says it sent this from
    subject: str
    text: str  # what is new
    folded: bool
    full_text: str
    html: str
    files: list[File]
    automatic: Automatic | None
    root: Part = field(compare=False, repr=False)  # for its other headers
    undelivered_to: Collection[str] = ()

    def forwarded_from(self) -> Iterator[Address]:
        """The writers of the mails that this one passes on, in its text or as files."""
        yield from forwarded_senders(self.text)
        for file in self.attached_mails():
            yield from addresses(headers_of(file.content).header("from"))

    def attached_mails(self) -> Iterator[File]:
        for file in self.files:
            if file.content_type == "message/rfc822" or file.name.lower().endswith(".eml"):
                yield file


def parse_mail(raw: bytes, *, mailbox: str = "", assumed_sender: str = "") -> ParsedMail:
    """Raises `Unreadable` for a mail past the limits or with nobody to answer."""
    root = read_tree(raw)
    charset = next(filter(None, (part.label for part in root.leaves)), None)
    contents = Contents(charset)
    full_text = contents.read(root)
    subject = header_text(root.header("subject"), charset)
    senders = senders_of(root, charset, mailbox, assumed_sender)
    references = message_ids(root.header("references")) + message_ids(root.header("in-reply-to"))
    is_reply = bool(references) or subjects.is_reply(subject)
    text, folded = new_text(full_text, Thread(subject, mailbox, senders.customer.email, is_reply))
    automatic = classify(Evidence(root, senders, subject, text, mailbox))
    files = contents.files
    if automatic in (Automatic.BOUNCE, Automatic.REPORT):
        references += returned_ids(full_text, contents.files)
        # A report's own machinery and its copy of our mail stay in the original only.
        files = [file for file in files if not file.content_type.startswith(_REPORT_PARTS)]
    elif automatic == Automatic.REACTION:
        files = [file for file in files if "reaction" not in file.content_type]
    references = list(dict.fromkeys(references))
    del references[1 : -MAX_REFERENCES + 1]
    return ParsedMail(
        fingerprint=_fingerprint(root, full_text, contents.files),
        message_id=next(iter(message_ids(root.header("message-id"))), ""),
        references=references,
        sender=senders.sender,
        customer=senders.customer,
        poster=senders.poster,
        to=recipients(root.header("to")),
        cc=recipients(root.header("cc")),
        sent_at=sent_at(root.header("date")),
        authentication=root.header("authentication-results"),
        loop_mark=root.header("x-loop").strip().lower(),
        subject=subject,
        text=text,
        folded=folded,
        full_text=full_text.strip(),
        html="<hr>".join(contents.html),
        files=files,
        automatic=automatic,
        root=root,
        undelivered_to=failed_recipients(root) if automatic == Automatic.BOUNCE else (),
    )


@lru_cache(maxsize=32)  # nearly every mail has the same To
def recipients(value: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(address.email for address in addresses(value)))


def sent_at(value: str) -> datetime | None:
    try:
        at = parsedate_to_datetime(value)
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _fingerprint(root: Part, text: str, files: list[File]) -> str:
    """The same for every delivery of one mail, whatever its route and transfer encoding."""
    digest = hashlib.sha256()
    for value in (*(header_text(root.header(name)) for name in _IDENTIFYING_HEADERS), text):
        digest.update(" ".join(value.split()).encode() + b"\0")
    for file in files:
        is_text = file.content_type.startswith(("text/", "message/"))
        content = file.content.replace(b"\r\n", b"\n").rstrip() if is_text else file.content
        digest.update(file.name.encode() + b"\0" + hashlib.sha256(content).digest())
    return digest.hexdigest()


def headers_of(raw: bytes) -> Part:
    top = re.split(rb"\n\r?\n", raw[:MAX_HEAD_BYTES].lstrip(), maxsplit=1)[0]
    return read_tree(top + b"\n")


def envelope(raw: bytes) -> tuple[str, str]:
    """The sender's address and the subject, as far as the top of an unreadable mail shows."""
    root = headers_of(raw)
    sender = first_address(root.header("reply-to")) or first_address(root.header("from"))
    return sender.email if sender else "", header_text(root.header("subject"))
