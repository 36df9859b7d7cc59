"""A reply's way out through a mailbox."""

from dataclasses import dataclass

from delivery.connectors import smtp
from delivery.connectors.result import ActionResult, Outcome
from integrations.models import Mailbox
from integrations.problems import Problem, Trouble
from mail.composing import compose, reply_id
from mail.mime import File
from mail.subjects import reply_subject
from tickets.models import Action, Attachment, Ticket


@dataclass(frozen=True)
class ByMail:
    mailbox: Mailbox
    name = "smtp"

    def perform(self, action: Action) -> ActionResult:
        mailbox, to = self.mailbox, action.payload["to"]
        message_id = reply_id(action.pk, action.attempt, mailbox.sender.domain)
        raw = compose(
            sender=mailbox.sender,
            to=to,
            subject=reply_subject(action.payload["subject"], action.ticket.reference),
            body=action.payload["body"],
            message_id=message_id,
            references=references_for(action.ticket),
            auto_submitted="" if action.approved_by_id else "auto-replied",
            files=[_read(attachment) for attachment in action.attachments.all()],
        )
        try:
            result = smtp.send(mailbox, to=to, raw=raw)
        except Trouble as trouble:
            self._show(trouble.problem)
            raise
        self._show("")
        return ActionResult(result.outcome, result.code, f"<{message_id}>")

    def look_up(self, action: Action) -> ActionResult:
        return ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)  # SMTP cannot be asked

    def _show(self, problem: str) -> None:
        if problem != self.mailbox.smtp_problem:
            Mailbox.objects.filter(pk=self.mailbox.pk).update(smtp_problem=problem)


def _read(attachment: Attachment) -> File:
    try:
        with attachment.file.open("rb") as file:
            return File(attachment.name, attachment.content_type, file.read())
    except OSError:
        raise Trouble(Problem.FILE_UNREADABLE) from None


def references_for(ticket: Ticket) -> list[str]:
    """The References of a reply: those of the customer's latest mail, then that mail."""
    latest = ticket.mails.filter(automatic="").values_list("references", "header_id").last()
    return [each for each in (*latest[0], latest[1]) if each] if latest else []
