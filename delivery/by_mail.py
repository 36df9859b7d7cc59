"""A reply's way out through a mailbox."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from idna import IDNAError

from delivery.connectors import smtp
from delivery.connectors.result import ActionResult, Outcome
from delivery.models import SentCopy
from desk import actions
from integrations.models import Mailbox
from integrations.problems import Problem, Trouble
from mail.composing import compose, reply_id
from mail.mime import File
from mail.subjects import reply_subject
from tickets.models import Action, Attachment, Ticket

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
                self.mailbox, to=action.payload["to"], raw=raw, renew_lease=lambda: _renew(action)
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
        raw = as_mail(action, self.mailbox, message_id, now)
        if self.mailbox.imap_host:
            copy = {"mailbox": self.mailbox, "message_id": message_id, "sent_at": now}
            SentCopy.objects.update_or_create(action=action, defaults=copy)
        return message_id, raw

    def _show(self, problem: str) -> None:
        if problem != self.mailbox.smtp_problem:
            Mailbox.objects.filter(pk=self.mailbox.pk).update(smtp_problem=problem)


def as_mail(reply: Action, mailbox: Mailbox, message_id: str, sent_at: datetime) -> bytes:
    return compose(
        sender=mailbox.sender,
        to=reply.payload["to"],
        subject=reply_subject(reply.payload["subject"], reply.ticket.reference),
        body=reply.payload["body"],
        message_id=message_id,
        references=_references(reply.ticket, sent_at),
        auto_submitted="" if reply.approved_by_id else "auto-replied",
        files=[_read(attachment) for attachment in reply.attachments.all()],
        sent_at=sent_at,
    )


def _renew(action: Action) -> None:
    until = timezone.now() + timedelta(seconds=actions.LEASE_SECONDS)
    Action.objects.filter(**action.unchanged()).update(lease_until=until)


def _read(attachment: Attachment) -> File:
    try:
        with attachment.file.open("rb") as file:
            return File(attachment.name, attachment.content_type, file.read())
    except Exception as error:  # each storage has errors of its own, and S3's are not OSError
        logger.warning("File %s could not be read: %s", attachment.pk, type(error).__name__)
        raise Trouble(Problem.FILE_UNREADABLE) from None


def _references(ticket: Ticket, sent_at: datetime) -> list[str]:
    """Those of the customer's latest mail, then that mail."""
    mails = ticket.mails.filter(automatic="", received_at__lte=sent_at)
    latest = mails.values_list("references", "header_id").last()
    return [each for each in (*latest[0], latest[1]) if each] if latest else []
