"""A reply's way out through a mailbox."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from idna import IDNAError

from delivery import ratings
from delivery.connectors import smtp
from delivery.connectors.result import ActionResult, Outcome
from delivery.models import SentCopy
from desk import actions
from desk.attachments import content_of
from integrations.models import Mailbox
from integrations.problems import Problem, Trouble
from mail.composing import compose, reply_id
from mail.headers import message_ids
from mail.mime import File
from mail.subjects import reply_subject, tagged
from tickets.models import Action, Attachment

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ByMail:
    mailbox: Mailbox
    name = "smtp"

    def perform(self, action: Action) -> ActionResult:
        try:
            message_id, raw = self._prepare(action)
        except IDNAError:
            return ActionResult(Outcome.REFUSED, Problem.ADDRESS_REFUSED)
        except Trouble:
            raise
        except Exception:  # nothing has left yet, so the outcome is not unknown
            logger.exception("Reply %s could not be put together", action.pk)
            raise Trouble(Problem.INTERNAL_ERROR) from None
        try:
            result = smtp.send(
                self.mailbox,
                to=action.payload["to"],
                cc=action.cc,
                raw=raw,
                renew_lease=lambda: _renew(action),
            )
        except Trouble as trouble:
            self._show(trouble.problem)
            raise
        self._show("")
        return ActionResult(result.outcome, result.code, f"<{message_id}>")

    def look_up(self, action: Action) -> ActionResult:
        return ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)  # SMTP cannot be asked

    def _prepare(self, action: Action) -> tuple[str, bytes]:
        message_id = reply_id(action.pk, action.attempt, self.mailbox.sender.domain)
        now = timezone.now()
        ratings.offer(action)
        raw = as_mail(action, self.mailbox, message_id, now)
        if self.mailbox.imap_host:
            copy = {"mailbox": self.mailbox, "message_id": message_id, "sent_at": now}
            SentCopy.objects.update_or_create(action=action, defaults=copy)
        return message_id, raw

    def _show(self, problem: str) -> None:
        if problem != self.mailbox.smtp_problem:
            Mailbox.objects.filter(pk=self.mailbox.pk).update(smtp_problem=problem)


def as_mail(reply: Action, mailbox: Mailbox, message_id: str, sent_at: datetime) -> bytes:
    references = _references(reply, sent_at)
    return compose(
        sender=mailbox.sender,
        to=reply.payload["to"],
        cc=reply.cc,
        subject=_subject(reply, is_first=not references),
        body=reply.text + ratings.footer(reply),
        message_id=message_id,
        references=references,
        auto_submitted="" if reply.approved_by_id else "auto-replied",
        files=[_read(attachment) for attachment in reply.attachments.all()],
        sent_at=sent_at,
    )


def _renew(action: Action) -> None:
    until = timezone.now() + timedelta(seconds=actions.LEASE_SECONDS)
    Action.objects.filter(**action.unchanged()).update(lease_until=until)


def _read(attachment: Attachment) -> File:
    try:
        return File(*content_of(attachment))
    except Exception as error:  # each storage has errors of its own, and S3's are not OSError
        logger.warning("File %s could not be read: %s", attachment.pk, type(error).__name__)
        raise Trouble(Problem.FILE_UNREADABLE) from None


def _subject(reply: Action, *, is_first: bool) -> str:
    subject, ticket = reply.payload["subject"], reply.ticket
    if reply.kind == Action.Kind.SIDE_MAIL:
        return tagged(subject if is_first else f"Re: {subject}", f"S-{reply.payload['thread']}")
    if ticket.outbound and is_first:
        return tagged(subject, f"#{ticket.reference}")
    return reply_subject(subject, ticket.reference)


def _references(reply: Action, sent_at: datetime) -> list[str]:
    """Those of the latest mail in its own thread, then that mail. With none, our earlier mails."""
    ticket, thread = reply.ticket, reply.payload.get("thread", "")
    mails = ticket.mails.filter(automatic="", received_at__lte=sent_at, message__side_thread=thread)
    if latest := mails.values_list("references", "header_id").last():
        return [each for each in (*latest[0], latest[1]) if each]
    sent = ticket.actions.filter(kind=reply.kind, status=Action.Status.SUCCEEDED, pk__lt=reply.pk)
    ours = (each for each in sent if each.payload.get("thread", "") == thread)
    return message_ids("".join(each.reference for each in ours if each.connector == ByMail.name))
