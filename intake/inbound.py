"""Mail comes in. It is stored whole with its ticket, or stored and set aside; never dropped."""

import hashlib
import logging
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.access import Perm, require, system_user
from accounts.models import User
from audit.trail import audited, move, record, service
from core.database import advisory_lock
from core.database.prepared import first, insert_together, prepared_objects
from core.errors import Conflict, Invalid, TooLarge
from core.inputs import clean_email
from desk import actions, filing
from desk.filing import MAX_BODY_CHARS, MAX_NAME_CHARS, MAX_SUBJECT_CHARS, Incoming, NewTicket
from intake.access import access_set_aside
from intake.other_people import copied_by
from intake.senders import Identified, identify
from intake.threads import find_place
from integrations.models import Mail, Mailbox
from integrations.problems import Problem
from mail.automatic import Automatic
from mail.composing import our_replies
from mail.mime import Unreadable
from mail.parsing import ParsedMail, envelope, parse_mail
from mail.quotes import is_typed_into, without_echo
from tickets.choices import MAIL_KINDS, Trust
from tickets.models import Action

logger = logging.getLogger(__name__)

_CUT = "\n[…]"


@dataclass(frozen=True)
class Received:
    mail: Mail
    parsed: ParsedMail | None
    duplicate: bool = False

    def summary(self) -> dict[str, Any]:
        parsed, filed = self.parsed, self.mail.status == Mail.Status.FILED
        return {
            "ticket_id": self.mail.ticket_id and str(self.mail.ticket_id),
            "duplicate": self.duplicate,
            "automatic": bool(self.mail.automatic if filed else parsed and parsed.automatic),
            "reply_to": parsed.customer.email if parsed else self.mail.customer_email,
            "subject": parsed.subject if parsed else self.mail.subject,
            "text": _body(parsed) if parsed else "",
            "attachments": [file.name for file in parsed.files] if parsed else [],
        } | ({} if filed else {"set_aside": self.mail.reason})


def receive_mail(*, actor: User, mailbox: Mailbox, raw: bytes) -> Received:
    """Once this returns the mail is committed, and its sender may be told so."""
    require(actor, Perm.FILE_TICKETS, mailbox.team_id)
    if len(raw) > settings.MAX_MAIL_BYTES:
        detail = _("The mail is over the limit of %d MB.") % (settings.MAX_MAIL_BYTES >> 20)
        raise TooLarge("TOO_LARGE", detail, field="body")
    if not raw or raw.isspace():
        raise Invalid("EMPTY_MAIL", _("The mail is empty."), field="body")
    mail = Mail(mailbox=mailbox, raw=raw, size=len(raw), status=Mail.Status.FILED)
    parsed = None
    try:
        read = _read(mailbox, raw)
        parsed = read.parsed
        mail.fingerprint = parsed.fingerprint
        with audited():
            if earlier := _earlier_delivery(mail, parsed.customer.email):
                return Received(earlier, parsed, duplicate=True)
            for name, value in _file(actor, mailbox, read).items():
                setattr(mail, name, value)
            insert_together(mail)
            record("mail.filed", actor=actor, target=mail, automatic=mail.automatic)
        return Received(mail, parsed)
    except Unreadable as error:
        reason = error.args[0]
    except (OperationalError, InterfaceError):
        raise  # no fault of this mail's: it stays unacknowledged and comes again
    except Exception:
        logger.exception("Mail %s could not be filed", mail.pk)
        reason = Mail.Reason.NOT_FILED
    fingerprint = mail.fingerprint or hashlib.sha256(raw).hexdigest()
    aside = Mail(id=mail.pk, mailbox=mailbox, raw=raw, size=len(raw), fingerprint=fingerprint)
    kept = set_aside(actor, aside, reason)
    return Received(kept, parsed, duplicate=kept is not aside)


@service
def set_aside(actor: User, mail: Mail, reason: str) -> Mail:
    """Keep a mail for a supervisor. Returns the earlier row if it has been here before."""
    mail.status, mail.reason = mail.status or Mail.Status.SET_ASIDE, reason
    try:
        mail.customer_email, subject = envelope(bytes(mail.raw))
        mail.subject = subject[:MAX_SUBJECT_CHARS]
    except Exception:  # whatever broke the first reading must not stop it being kept
        logger.warning("The headers of mail %s could not be read", mail.pk)
    if earlier := _earlier_delivery(mail, mail.customer_email):
        return earlier
    mail.save(force_insert=True)
    record("mail.set_aside", actor=actor, target=mail, reason=reason)
    return mail


@service
def retry_mail(*, actor: User, mail_id: UUID, customer_email: str = "") -> Mail:
    """Try a set-aside mail again. `customer_email` stands in if the mail names no sender."""
    mail = access_set_aside(actor, mail_id, lock=True)
    mail.machine.check(mail.status, Mail.Status.FILED)
    if mail.imap_uid is not None:
        move(mail, Mail.Status.REFETCH, actor=actor)
        return mail
    sender = customer_email and clean_email(customer_email)
    try:
        read = _read(mail.mailbox, bytes(mail.raw), assumed_sender=sender)
    except Unreadable as error:
        raise Conflict(error.args[0], Mail.Reason(error.args[0]).label) from None
    if mail.reason != Mail.Reason.NO_SENDER:  # a redelivery will now be known by its content
        mail.fingerprint = read.parsed.fingerprint
    if _earlier_delivery(mail, read.parsed.customer.email):
        move(mail, Mail.Status.DISMISSED, actor=actor, data={"duplicate": True})
        return mail
    fields = _file(actor, mail.mailbox, read)
    move(mail, Mail.Status.FILED, actor=actor, fingerprint=mail.fingerprint, reason="", **fields)
    return mail


@service
def dismiss_mail(*, actor: User, mail_id: UUID) -> Mail:
    mail = access_set_aside(actor, mail_id, lock=True)
    move(mail, Mail.Status.DISMISSED, actor=actor)
    return mail


def _read(mailbox: Mailbox, raw: bytes, *, assumed_sender: str = "") -> Identified:
    parsed = parse_mail(raw, mailbox=mailbox.address, assumed_sender=assumed_sender)
    return identify(mailbox, _compared_with_our_reply(parsed))


def _compared_with_our_reply(parsed: ParsedMail) -> ParsedMail:
    """Where the marks leave it open what is history, the reply that we sent settles it."""
    hides_unmarked = parsed.folded and "\n>" not in parsed.full_text
    ends_marked = parsed.text.rpartition("\n")[2].startswith(">")
    named = our_replies(parsed.references[-1:])
    if not named or parsed.automatic or not (hides_unmarked or ends_marked):
        return parsed
    reply = Action.objects.filter(pk__in=named).only("payload").first()
    sent = reply.text if reply else ""
    if ends_marked:
        text = without_echo(parsed.text, sent)
        return replace(parsed, text=text, folded=parsed.folded or text != parsed.text)
    if is_typed_into(parsed.full_text, sent):
        return replace(parsed, text=parsed.full_text, folded=False)
    return parsed


def _earlier_delivery(mail: Mail, customer_email: str) -> Mail | None:
    # One sender's mails are filed one at a time, so that a twin or a follow-up finds the first.
    advisory_lock(f"mail from {customer_email}")
    return first(_twins(mail.mailbox_id, mail.fingerprint, mail.pk))


@prepared_objects(Mail, defer=["raw"])
def _twins(mailbox_id: int, fingerprint: str, mail_id: UUID) -> QuerySet[Mail]:
    return Mail.objects.filter(mailbox_id=mailbox_id, fingerprint=fingerprint).exclude(pk=mail_id)


def _file(actor: User, mailbox: Mailbox, read: Identified) -> dict[str, Any]:
    """Open or continue a ticket, and return what the mail's row should say."""
    parsed = read.parsed
    subject = parsed.subject[:MAX_SUBJECT_CHARS].strip()
    content: dict[str, Any] = {
        "body": _body(parsed),
        "automatic": bool(parsed.automatic),
        "reaction": parsed.automatic == Automatic.REACTION,
        "files": [(file.name, file.content_type, file.content) for file in parsed.files],
        "sender_email": parsed.sender.email,
        "sender_name": parsed.sender.name,
        "trust": read.trust,
        "to": parsed.to,
        "cc": parsed.cc,
        "sent_at": parsed.sent_at,
        "copied": copied_by(parsed, mailbox),
    }
    if place := find_place(mailbox, read):
        content |= {"author": place.author, "side_thread": place.side_thread}
        if place.side_thread and not read.is_trusted:
            content["trust"] = Trust.UNCHECKED  # Its Reply-To speaks for no customer.
        if place.side_thread and parsed.automatic == Automatic.BULK:
            content["automatic"] = False  # A carrier's own helpdesk answers from "no-reply".
        # The thread may since have moved to a team that whoever delivered the mail cannot see.
        desk = actor if actor.is_system else system_user()
        filed = filing.receive_message(
            actor=desk, ticket_id=place.ticket_id, new=Incoming(subject=subject, **content)
        )
    else:
        new = NewTicket(
            subject=subject or "(no subject)",
            customer_email=parsed.customer.email,
            customer_name=parsed.customer.name[:MAX_NAME_CHARS],
            mailbox=mailbox.address,
            **content,
        )
        filed = filing.open_ticket(actor=actor, team_id=mailbox.team_id, new=new)
    if parsed.automatic == Automatic.BOUNCE:
        _mark_undelivered(filed.ticket.pk, parsed)
    # The desk hands a mail that reports a risk to a person, however automatic it looks.
    is_automatic = filed.message and filed.message.automatic
    return {
        "ticket": filed.ticket,
        "message": filed.message,
        "customer_email": parsed.customer.email,
        "subject": subject,
        "header_id": parsed.message_id,
        "references": parsed.references,
        "automatic": parsed.automatic if is_automatic else "",
        "origin": read.origin,
        "folded": parsed.folded or len(parsed.text) > MAX_BODY_CHARS,
    }


def _body(parsed: ParsedMail) -> str:
    text = parsed.text
    return text if len(text) <= MAX_BODY_CHARS else text[: MAX_BODY_CHARS - len(_CUT)] + _CUT


def _mark_undelivered(ticket_id: UUID, bounce: ParsedMail) -> None:
    named = our_replies(bounce.references)
    # Earlier replies in the returned mail's References did arrive: the newest one bounced.
    reply = Action.objects.filter(pk__in=named, ticket_id=ticket_id, kind__in=MAIL_KINDS).last()
    if reply and bounce.undelivered_to and set(bounce.undelivered_to) <= set(reply.cc):
        return  # The one that it was for has it.
    is_latest_try = reply and reply.attempt == named[reply.pk]
    if reply and is_latest_try and reply.machine.allows(reply.status, Action.Status.FAILED):
        actions.fail(reply, code=Problem.BOUNCED)
