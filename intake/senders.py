"""Who is behind a mail, as far as the desk's own records add to what its headers say."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from accounts.models import User
from core.inputs import is_email
from integrations.models import Mailbox
from mail import subjects
from mail.authentication import from_is_genuine
from mail.automatic import Automatic
from mail.composing import our_replies
from mail.headers import Address
from mail.mime import Unreadable
from mail.parsing import ParsedMail, parse_mail
from mail.senders import origin_of
from shop.customers import addresses_of, customer_with
from tickets.choices import UNTRUSTED, Trust

MAX_FORWARDS = 5


@dataclass(frozen=True)
class Identified:
    parsed: ParsedMail
    trust: Trust

    @property
    def is_trusted(self) -> bool:
        return self.trust not in UNTRUSTED

    @property
    def origin(self) -> str:
        return (
            "" if self.is_trusted else origin_of(self.trust, self.parsed.sender, self.parsed.poster)
        )


def identify(mailbox: Mailbox, parsed: ParsedMail) -> Identified:
    genuine = from_is_genuine(parsed.authentication, server_id=mailbox.authserv_id)
    if genuine is False:
        return Identified(parsed, Trust.FAILED)
    if not parsed.automatic and _is_from_our_desk(parsed):
        parsed = replace(parsed, automatic=Automatic.LOOP)
    elif not parsed.automatic and (customer := _forwarded_by_staff(parsed)):
        parsed = replace(_opened(parsed, customer), customer=customer, poster=customer.email)
    if parsed.poster or not _same_person(parsed.sender.email, parsed.customer.email):
        return Identified(parsed, Trust.OTHER_SENDER)
    return Identified(parsed, Trust.VERIFIED if genuine else Trust.UNCHECKED)


def _opened(forward: ParsedMail, customer: Address) -> ParsedMail:
    """With the words and files of the customer's mail, if that was passed on as a file."""
    for file in islice(forward.attached_mails(), MAX_FORWARDS):
        with suppress(Unreadable):
            if (inner := parse_mail(file.content)).sender.email == customer.email:
                text = f"{forward.text}\n\n{inner.text}".strip()
                return replace(forward, text=text, files=[*forward.files, *inner.files])
    return forward


def _same_person(sender: str, named: str) -> bool:
    return sender == named or sender in addresses_of(customer_with(named))


def _is_from_our_desk(parsed: ParsedMail) -> bool:
    mark = parsed.loop_mark or (our_replies([parsed.message_id]) and parsed.sender.email)
    return bool(mark) and Mailbox.objects.filter(address=mark).exists()


def _forwarded_by_staff(parsed: ParsedMail) -> Address | None:
    """The first writer of what a colleague passes on who is not one of us."""
    if subjects.is_reply(parsed.subject):
        return None
    named = [each for each in islice(parsed.forwarded_from(), MAX_FORWARDS) if is_email(each.email)]
    if not named:
        return None
    everyone = [parsed.customer.email, *(each.email for each in named)]
    staff = set(
        User.objects.filter(email__in=everyone, is_active=True).values_list("email", flat=True)
    )
    if parsed.customer.email not in staff:
        return None
    ours = staff.union(Mailbox.objects.values_list("address", flat=True))
    return next((each for each in named if each.email not in ours), None)
