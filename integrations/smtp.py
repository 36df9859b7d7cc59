"""Connections to a mailbox's SMTP server."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings

from integrations.models import Mailbox, Security
from integrations.oauth import access_token, forget_token
from integrations.problems import Problem, Trouble, connection_problem
from mail.composing import ascii_domain


@contextmanager
def session(mailbox: Mailbox) -> Iterator[smtplib.SMTP]:
    """A signed-in connection. Any failure of the connection leaves as `Trouble`."""
    server = None
    try:
        server = _connect(mailbox)
        if mailbox.smtp_security == Security.STARTTLS:
            server.starttls(context=ssl.create_default_context())
        server.ehlo_or_helo_if_needed()
        _sign_in(server, mailbox)
        yield server
    except smtplib.SMTPNotSupportedError:
        raise Trouble(Problem.NO_TLS) from None
    except UnicodeError:  # a host name that cannot be encoded
        raise Trouble(Problem.UNREACHABLE) from None
    except OSError as error:
        raise Trouble(_temporary(error) or connection_problem(error)) from None
    finally:
        if server is not None:
            # Not quit(): waiting for a goodbye would delay the record of what was sent.
            with suppress(OSError):
                server.putcmd("quit")
            server.close()


def _connect(mailbox: Mailbox) -> smtplib.SMTP:
    address = (mailbox.smtp_host, mailbox.smtp_port, ascii_domain(mailbox.sender.domain))
    timeout = settings.CONNECTOR_TIMEOUT_SECONDS
    if mailbox.smtp_security == Security.TLS:
        return smtplib.SMTP_SSL(*address, timeout=timeout, context=ssl.create_default_context())
    return smtplib.SMTP(*address, timeout=timeout)


def _sign_in(server: smtplib.SMTP, mailbox: Mailbox) -> None:
    if mailbox.smtp_security == Security.NONE:
        return  # a local relay; no secret ever travels in the clear
    username = mailbox.smtp_username or mailbox.login
    try:
        if mailbox.smtp_password:
            server.login(username, mailbox.reveal("smtp_password"))
        elif mailbox.uses_oauth:
            answer = f"user={username}\1auth=Bearer {access_token(mailbox)}\1\1"
            # A challenge carries the server's complaint, and wants an empty line back.
            server.auth("XOAUTH2", lambda challenge=None: answer if challenge is None else "")
        elif mailbox.password:
            server.login(username, mailbox.reveal("password"))
    except (smtplib.SMTPResponseException, smtplib.SMTPNotSupportedError, UnicodeError) as error:
        forget_token(mailbox)
        raise Trouble(_temporary(error) or Problem.LOGIN_REFUSED) from None


def _temporary(error: Exception) -> Problem | None:
    is_temporary = isinstance(error, smtplib.SMTPResponseException) and error.smtp_code // 100 == 4
    return Problem.SERVER_BUSY if is_temporary else None
