"""Django's own mail (password resets, alerts) waits as rows for the worker that can send it."""

import json
import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.utils import timezone

from core.tasks import wake
from delivery.connectors.result import Outcome
from delivery.models import StaffMail
from integrations.models import Mailbox
from integrations.problems import Trouble
from integrations.vault import seal, unseal
from mail.composing import ascii_domain, compose

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=1)
RETRY_AFTER = timedelta(minutes=5)


class QueueBackend(BaseEmailBackend):
    @property
    def can_send(self) -> bool:
        """Asked by the pages that would otherwise promise a mail."""
        return _sending_mailbox() is not None

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            # Sealed, because a reset link is as good as a password.
            content = json.dumps({"subject": str(message.subject), "body": str(message.body)})
            for to in message.recipients():
                StaffMail.objects.create(to=to, sealed=seal(content, destination=to))
        wake("delivery.send_staff_mail")
        return len(email_messages)


def send_due_staff_mail() -> None:
    from delivery.connectors import smtp  # the web process imports this module and sends nothing

    now = timezone.now()
    dropped, _ = StaffMail.objects.filter(created_at__lt=now - KEPT_FOR).delete()
    if dropped:
        logger.warning("%d mails to staff could not be sent within a day", dropped)
    mailbox = _sending_mailbox()
    if mailbox is None:
        return
    for mail in StaffMail.objects.filter(due_at__lte=now).order_by("pk")[:100]:
        row = StaffMail.objects.filter(pk=mail.pk)
        if not row.filter(due_at=mail.due_at).update(due_at=timezone.now() + RETRY_AFTER):
            continue
        try:
            raw = compose(
                sender=mailbox.sender,
                to=mail.to,
                message_id=f"{mail.pk.hex}@{ascii_domain(mailbox.sender.domain)}",
                auto_submitted="auto-generated",
                **json.loads(unseal(mail.sealed, destination=mail.to)),
            )
            result = smtp.send(mailbox, to=mail.to, raw=raw, renew_lease=partial(_renew, mail))
        except Trouble as trouble:
            logger.warning("A mail to staff has to wait: %s", trouble.problem.value)
            return
        if result.outcome != Outcome.DONE:
            logger.warning("A mail to staff was not confirmed as sent: %s", result.code)
        if result.outcome != Outcome.LATER:
            row.delete()


def _sending_mailbox() -> Mailbox | None:
    if settings.SANDBOX:
        return None
    return Mailbox.objects.filter(enabled=True).exclude(smtp_host="").first()


def _renew(mail: StaffMail) -> None:
    StaffMail.objects.filter(pk=mail.pk).update(due_at=timezone.now() + RETRY_AFTER)
