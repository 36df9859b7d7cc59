"""Mail out. SMTP has no idempotency, so silence after the message was handed over is final."""

import smtplib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from django.conf import settings
from django.db import Error as DatabaseError

from delivery.connectors.result import ActionResult, Outcome
from integrations.models import Mailbox
from integrations.problems import Problem, Trouble
from integrations.smtp import session
from mail.composing import ascii_address

RENEW_EVERY_SECONDS = 5.0
_SIGN_IN_FIRST = 530


def send(
    mailbox: Mailbox,
    *,
    to: str,
    raw: bytes,
    renew_lease: Callable[[], object],
    cc: Sequence[str] = (),
) -> ActionResult:
    """`renew_lease` is called again and again while a slow server thinks the message over."""
    sender, recipient = ascii_address(mailbox.address), ascii_address(to)
    copied = [ascii_address(each) for each in cc]
    options = [] if "".join([sender, recipient, *copied]).isascii() else ["SMTPUTF8"]
    with session(mailbox) as server:
        if options and not server.has_extn("smtputf8"):
            return ActionResult(Outcome.REFUSED, Problem.ADDRESS_REFUSED)
        code, _ = server.mail(f"<{sender}>", options)
        if code == _SIGN_IN_FIRST:
            raise Trouble(Problem.LOGIN_REFUSED)
        if code != 250:
            return _refusal(code, Problem.REFUSED)
        code, _ = server.rcpt(f"<{recipient}>")
        if code not in (250, 251):
            return _refusal(code, Problem.ADDRESS_REFUSED)
        # A mistyped Cc must not keep the mail from the one that it is for.
        refused = {server.rcpt(f"<{each}>")[0] for each in copied} - {250, 251}
        if refused and min(refused) < 500:
            return ActionResult(Outcome.LATER, Problem.SERVER_BUSY)
        try:
            code = _hand_over(server, raw, renew_lease)
        except smtplib.SMTPDataError as error:  # refused before the message was sent
            return _refusal(error.smtp_code, Problem.REFUSED)
        except OSError:
            code = 0
        if code == 250:
            return ActionResult(Outcome.DONE, Problem.CC_REFUSED if refused else "")
        if 400 <= code < 600:
            return _refusal(code, Problem.REFUSED)
        return ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)


def _hand_over(server: smtplib.SMTP, raw: bytes, renew_lease: Callable[[], object]) -> int:
    # A lease that is renewed, not a long one, so that a killed executor is still noticed soon.
    assert server.sock is not None
    server.sock.settimeout(settings.SMTP_DATA_TIMEOUT_SECONDS)
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(server.data, raw)
        while not wait([answer], RENEW_EVERY_SECONDS).done:
            with suppress(DatabaseError):
                renew_lease()
    return answer.result()[0]


def _refusal(code: int, problem: Problem) -> ActionResult:
    if code >= 500:
        return ActionResult(Outcome.REFUSED, problem)
    return ActionResult(Outcome.LATER, Problem.SERVER_BUSY)
