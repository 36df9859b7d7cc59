"""One old mail: whether it is ours or a customer's, and what it said."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from accounts.models import User
from desk.attachments import File
from desk.filing import MAX_BODY_CHARS
from intake.history.mail_index import SENT, labels_of
from intake.history.records import Entry, Kind
from intake.senders import identify
from integrations.models import Mailbox
from mail import quotes
from mail.automatic import Automatic
from mail.headers import Address, addresses
from mail.mime import Part
from mail.parsing import ParsedMail, parse_mail
from tickets.choices import UNTRUSTED, Trust

# A shop's address may be at one of these, and so may its customers'.
_SHARED_DOMAINS = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|msn|yahoo|aol|icloud|me|gmx|web|proton|protonmail"
    r"|zoho|yandex|mail|qq|foxmail|163|126|139|189|yeah|sina|sohu|aliyun)(\.\w{2,3}){1,2}"
)


@dataclass(frozen=True)
class OldMail:
    place: str
    entry: Entry
    parsed: ParsedMail
    labels: list[str]
    gmail_thread: str
    # Whose ticket it may be on: who wrote it, or whom we wrote to.
    customers: list[Address]
    copied: list[str]  # others whom it let into the thread
    origin: str = ""  # set if somebody else may have written it in their name

    @property
    def ids(self) -> list[str]:
        parsed = self.parsed
        named = [parsed.fingerprint, parsed.message_id, *parsed.references[::-1], self.gmail_thread]
        return list(filter(None, named))


class Reader:
    def __init__(self, mailbox: Mailbox, ours: Collection[str]) -> None:
        """`ours` has further addresses of the shop's, and whole domains as @shop.example."""
        self.mailbox = mailbox
        self.ours = {
            mailbox.address,
            *ours,
            *Mailbox.objects.values_list("address", flat=True),
            *User.objects.values_list("email", flat=True),
        }
        domain = Address(mailbox.address).domain
        self.domain = "" if _SHARED_DOMAINS.fullmatch(domain) else domain

    def read(self, raw: bytes, *, place: str, folder: str, at: datetime) -> OldMail:
        parsed = parse_mail(raw, mailbox=self.mailbox.address)
        head = parsed.root
        labels, sender = labels_of(head), parsed.sender
        read = identify(self.mailbox, parsed)
        trust, origin, kind = read.trust, read.origin, Kind.CUSTOMER
        customers = [read.parsed.customer]
        was_sent = any(SENT.fullmatch(name.lower()) for name in [folder, *labels])
        outside = self._outside(head, parsed)
        if trust == Trust.FAILED and not was_sent:
            customers = [] if self._is_ours(parsed.customer.email) else customers
        elif was_sent or self._is_ours(sender.email) or self._is_colleague(sender, parsed, outside):
            if outside:
                trust, kind, customers = Trust.UNCHECKED, Kind.AGENT, outside
                parsed = self._as_answer(parsed, head, outside[0])
            elif self._is_ours(customers[0].email) or customers[0].email == sender.email:
                trust, kind, customers = Trust.UNCHECKED, Kind.NOTE, []
        if parsed.automatic in (Automatic.BOUNCE, Automatic.REPORT) and kind == Kind.CUSTOMER:
            customers = []
        origin = origin if trust in UNTRUSTED else ""
        entry = Entry(
            key=f"mail {self.mailbox.address} {parsed.fingerprint}",
            kind=kind,
            at=at,
            author=sender,
            body=parsed.text,
            automatic=bool(parsed.automatic) and kind != Kind.NOTE,
            trust=trust,
            to=parsed.to,
            cc=parsed.cc,
            files=[File(file.name, file.content_type, file.content) for file in parsed.files],
            mail={
                "raw": raw,
                "fingerprint": parsed.fingerprint,
                "header_id": parsed.message_id,
                "references": parsed.references,
                "origin": origin,
                "automatic": parsed.automatic or "",
                "folded": parsed.folded or len(parsed.text) > MAX_BODY_CHARS,
            },
        )
        # With no origin, nobody can be told to be the same sender.
        origin = origin or (parsed.fingerprint if trust in UNTRUSTED else "")
        thread = head.header("x-gm-thrid").strip()
        # Each To of a mail of ours may be a customer who knows nothing of the others.
        named = parsed.cc if kind == Kind.AGENT else (*parsed.to, *parsed.cc)
        others = {each.email for each in outside if each.domain != self.domain}
        copied = [] if origin or kind == Kind.NOTE else [each for each in named if each in others]
        return OldMail(place, entry, parsed, labels, thread, customers, copied, origin)

    def _is_ours(self, address: str) -> bool:
        return address in self.ours or f"@{Address(address).domain}" in self.ours

    def _outside(self, head: Part, parsed: ParsedMail) -> list[Address]:
        """The recipients who are not us, those of other domains first."""
        if all(map(self._is_ours, [*parsed.to, *parsed.cc])) and not head.header("bcc"):
            return []
        named = [each for name in ("to", "cc", "bcc") for each in addresses(head.header(name))]
        others = (each for each in named if not self._is_ours(each.email))
        return sorted(others, key=lambda each: each.domain == self.domain)

    def _is_colleague(self, sender: Address, parsed: ParsedMail, outside: list[Address]) -> bool:
        """Somebody of our domain, with no account here, who writes to another domain."""
        addressed = (each for each in outside if each.email in parsed.to)
        return sender.domain == self.domain and any(e.domain != self.domain for e in addressed)

    def _as_answer(self, parsed: ParsedMail, head: Part, customer: Address) -> ParsedMail:
        """It was read as a mail to us, in which a customer's quoted words are a third party's."""
        thread = quotes.Thread(parsed.subject, self.mailbox.address, customer.email, True)
        text, folded = quotes.new_text(parsed.full_text, thread)
        by_machine = head.header("auto-submitted").strip().lower() not in ("", "no")
        automatic = None if parsed.automatic == Automatic.LOOP else parsed.automatic
        automatic = automatic or (Automatic.AUTO_REPLY if by_machine else None)
        return replace(parsed, text=text, folded=folded, automatic=automatic)
