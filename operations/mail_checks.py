"""Try each mailbox's servers, for `signoff doctor`. Nothing is fetched or sent."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from django.conf import settings

from delivery.connectors import smtp
from intake import imap
from integrations.models import Mail, Mailbox
from integrations.problems import Trouble


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    fix: str = ""


def check_mailboxes() -> list[Check]:
    checks = []
    for mailbox in Mailbox.objects.filter(enabled=True):
        if mailbox.imap_host:
            checks.append(_try(f"IMAP for {mailbox}", imap.session, mailbox))
        if mailbox.smtp_host:
            checks.append(_try(f"SMTP for {mailbox}", smtp.session, mailbox))
    if settings.SANDBOX:
        checks.append(Check("mail", True, "replies and refunds go to the sandbox"))
    elif not checks:
        checks.append(Check("mail", True, "no mail server is set up, so people send the replies"))
    if waiting := Mail.objects.filter(status=Mail.Status.SET_ASIDE).count():
        fix = "Retry or dismiss them on the Mail page."
        checks.append(Check("set-aside mail", False, f"{waiting} could not be filed", fix))
    return checks


def _try(
    name: str, session: Callable[[Mailbox], AbstractContextManager[Any]], mailbox: Mailbox
) -> Check:
    try:
        with session(mailbox):
            return Check(name, True, "signed in")
    except Trouble as trouble:
        return Check(name, False, trouble.problem.value, str(trouble.problem.label))
