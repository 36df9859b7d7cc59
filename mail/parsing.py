"""One raw mail in, everything that the desk needs to know about it out."""

import hashlib
import re
from dataclasses import dataclass

from mail import subjects
from mail.automatic import Automatic, classify, returned_ids
from mail.headers import Address, first_address, header_text, message_ids
from mail.mime import Contents, File, Part, Unreadable, read_tree
from mail.quotes import new_text

MAX_REFERENCES = 50
_REPORT_PARTS = ("message/", "text/rfc822-headers")
_IDENTIFYING_HEADERS = ("message-id", "from", "reply-to", "date", "subject")


@dataclass(frozen=True)
class ParsedMail:
    fingerprint: str
    message_id: str
    references: list[str]  # oldest first
    sender: Address
    customer: Address  # where a reply goes
    subject: str
    text: str  # what is new
    full_text: str
    html: str
    files: list[File]
    automatic: Automatic | None


def parse_mail(raw: bytes, *, mailbox: str = "", assumed_sender: str = "") -> ParsedMail:
    """Raises `Unreadable` for a mail past the limits or with nobody to answer."""
    root = read_tree(raw)
    charset = next(filter(None, (part.label for part in _leaves(root))), None)
    contents = Contents(charset)
    full_text = contents.read(root)
    subject = header_text(root.header("subject"), charset)
    sender, customer = _addresses(root, charset, mailbox, assumed_sender)
    references = message_ids(root.header("references")) + message_ids(root.header("in-reply-to"))
    text = new_text(
        full_text,
        is_reply=bool(references) or subjects.is_reply(subject),
        is_forward=subjects.is_forward(subject),
        mailbox=mailbox,
    )
    automatic = classify(
        root, sender=sender, customer=customer, subject=subject, text=text, mailbox=mailbox
    )
    files = contents.files
    if automatic in (Automatic.BOUNCE, Automatic.REPORT):
        references += returned_ids(full_text, contents.files)
        # A report's own machinery and its copy of our mail stay in the original only.
        files = [file for file in files if not file.content_type.startswith(_REPORT_PARTS)]
    references = list(dict.fromkeys(references))
    del references[1 : -MAX_REFERENCES + 1]
    return ParsedMail(
        fingerprint=_fingerprint(root, full_text, contents.files),
        message_id=next(iter(message_ids(root.header("message-id"))), ""),
        references=references,
        sender=sender,
        customer=customer,
        subject=subject,
        text=text,
        full_text=full_text.strip(),
        html="<hr>".join(contents.html),
        files=files,
        automatic=automatic,
    )


def _leaves(part: Part) -> list[Part]:
    return [leaf for child in part.children for leaf in _leaves(child)] or [part]


def _addresses(
    root: Part, charset: str | None, mailbox: str, assumed_sender: str
) -> tuple[Address, Address]:
    addresses = (
        first_address(root.header(name), charset)
        for name in ("reply-to", "from", "sender", "return-path")
    )
    reply_to = next(addresses)
    sender = next(filter(None, addresses), reply_to)
    if sender is None and assumed_sender:
        sender = Address(assumed_sender)
    if sender is None:
        if "daemon" not in root.header("from").lower() and "<>" not in root.header("return-path"):
            raise Unreadable("NO_SENDER")
        # Mail servers may sign a bounce with no domain.
        sender = Address("mailer-daemon@unknown.invalid")
    if reply_to is None or reply_to.email in (mailbox, sender.email):
        return sender, sender
    return sender, reply_to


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


def envelope(raw: bytes) -> tuple[str, str]:
    """The sender's address and the subject, as far as the top of an unreadable mail shows."""
    top = re.split(rb"\n\r?\n", raw[:64_000].lstrip(), maxsplit=1)[0]
    root = read_tree(top + b"\n")
    sender = first_address(root.header("reply-to")) or first_address(root.header("from"))
    return sender.email if sender else "", header_text(root.header("subject"))
