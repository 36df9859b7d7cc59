"""An approved reply as a mail. Its Message-ID names the action, so answers can be traced back."""

import re
from collections.abc import Sequence
from datetime import datetime
from email import policy
from email.headerregistry import Address as HeaderAddress
from email.message import EmailMessage
from email.utils import formatdate
from uuid import UUID

import idna

from mail.headers import Address
from mail.html_part import as_html
from mail.mime import File

# Repeats the Message-ID, which some servers replace, so that their copy in Sent is still known.
ID_HEADER = "X-Signoff-Id"

_OUR_ID = re.compile(r"signoff\.([0-9a-f]{32})\.(\d{1,6})@.+")
_MAX_REFERENCES = 20


class _Policy(policy.EmailPolicy):
    def header_store_parse(self, name: str, value: str) -> tuple[str, str]:
        return (name, value) if name in ("To", "Cc") else super().header_store_parse(name, value)

    def fold_binary(self, name: str, value: str) -> bytes:
        # The library would turn a long id into encoded words, which no client threads on.
        # It would do the same to an address that is not ASCII, which then names nobody.
        if name in ("Message-ID", "In-Reply-To", "References", "To", "Cc", ID_HEADER):
            folded = value.replace("> <", ">\r\n <").replace(", ", ",\r\n ")
            return f"{name}: {folded}\r\n".encode()
        return super().fold_binary(name, value)


def reply_id(action_id: UUID, attempt: int, domain: str) -> str:
    return f"signoff.{action_id.hex}.{attempt}@{ascii_domain(domain)}"


def our_replies(message_ids: Sequence[str]) -> dict[UUID, int]:
    """The actions, each with its attempt, that these Message-IDs name."""
    return {UUID(found[1]): int(found[2]) for found in map(_OUR_ID.fullmatch, message_ids) if found}


def ascii_domain(domain: str) -> str:
    """By IDNA 2008. Python's own codec would turn straße.de into strasse.de, another domain."""
    return domain if domain.isascii() else idna.encode(domain, uts46=True).decode()


def ascii_address(email: str) -> str:
    return f"{Address(email).local}@{ascii_domain(Address(email).domain)}"


def compose(
    *,
    sender: Address,
    to: str,
    subject: str,
    body: str,
    message_id: str,
    cc: Sequence[str] = (),
    references: Sequence[str] = (),
    auto_submitted: str = "",
    files: Sequence[File] = (),
    sent_at: datetime | None = None,
) -> bytes:
    mail = EmailMessage(_Policy(linesep="\r\n", cte_type="7bit"))
    mail["From"] = HeaderAddress(_inert(sender.name), addr_spec=ascii_address(sender.email))
    mail["To"] = _inert(ascii_address(to))
    if cc:
        mail["Cc"] = ", ".join(_inert(ascii_address(each)) for each in cc)
    mail["Subject"] = _inert(subject)
    mail["Date"] = formatdate(sent_at.timestamp() if sent_at else None)
    mail["Message-ID"] = mail[ID_HEADER] = f"<{message_id}>"
    if ids := [f"<{each}>" for each in references if "=?" not in each]:
        del ids[1 : -_MAX_REFERENCES + 1]
        mail["In-Reply-To"] = ids[-1]
        mail["References"] = " ".join(ids)
    if auto_submitted:
        mail["Auto-Submitted"] = auto_submitted
    mail["X-Auto-Response-Suppress"] = "OOF, AutoReply"
    mail["X-Loop"] = ascii_address(sender.email)
    mail.set_content(body)
    mail.add_alternative(as_html(body), subtype="html")
    for file in files:
        known = re.fullmatch(r"(application|audio|image|text|video)/([\w.+-]+)", file.content_type)
        major, minor = known.groups() if known else ("application", "octet-stream")
        mail.add_attachment(file.content, major, minor, filename=_inert(file.name))
    return mail.as_bytes()


def _inert(text: str) -> str:
    """The library decodes encoded words that it is given, and they can hide a line break."""
    return " ".join(text.split()).replace("=?", "= ?")
