"""Connections to a mailbox's IMAP server. They are kept, as providers limit sign-ins."""

import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from integrations.models import Mailbox, Security
from integrations.oauth import access_token, forget_token
from integrations.problems import Problem, Trouble, connection_problem

MAX_IDLE_SECONDS = 300
MAX_UIDS_A_FETCH = 500
# RFC 5530's codes, and the words of providers that use none.
_TEMPORARY = re.compile(
    r"\[(?:UNAVAILABLE|LIMIT|INUSE|SERVERBUG|OVERQUOTA)\]|throttl|too many|try again|temporar|"
    r"not connected|server unavailable",
    re.I,
)

Folder = dict[bytes, Any]


@dataclass(frozen=True)
class _Idle:
    client: IMAPClient
    settings_of: datetime
    since: float


# By mailbox. Whoever uses a connection takes it out, so no two threads share one.
_idle: dict[int, _Idle] = {}


@contextmanager
def session(mailbox: Mailbox) -> Iterator[tuple[IMAPClient, Folder]]:
    """A signed-in client with the folder open. Any failure of the connection is `Trouble`."""
    client, folder = _resumed(mailbox) or _connected(mailbox)
    usable = False
    try:
        with _as_trouble(Problem.NO_ANSWER):
            yield client, folder
        usable = True
    finally:
        idle = _Idle(client, mailbox.updated_at, time.monotonic())
        if not usable or _idle.setdefault(mailbox.pk, idle) is not idle:
            _hang_up(client)


def close_idle(*, after_seconds: float = MAX_IDLE_SECONDS) -> None:
    for mailbox_id, idle in list(_idle.items()):
        if time.monotonic() - idle.since >= after_seconds and (old := _idle.pop(mailbox_id, None)):
            _hang_up(old.client)


def fetch_each(client: IMAPClient, uids: list[int], items: list[str]) -> Iterator[tuple[int, Any]]:
    for start in range(0, len(uids), MAX_UIDS_A_FETCH):
        yield from client.fetch(uids[start : start + MAX_UIDS_A_FETCH], items).items()


def _resumed(mailbox: Mailbox) -> tuple[IMAPClient, Folder] | None:
    if idle := _idle.pop(mailbox.pk, None):
        if idle.settings_of == mailbox.updated_at:
            with suppress(OSError, IMAPClientError):  # it timed out, or its token has expired
                return idle.client, idle.client.select_folder(mailbox.imap_folder)
        _hang_up(idle.client)
    return None


def _connected(mailbox: Mailbox) -> tuple[IMAPClient, Folder]:
    context = ssl.create_default_context()
    implicit_tls = mailbox.imap_security == Security.TLS
    with _as_trouble(Problem.UNREACHABLE):
        client = IMAPClient(
            mailbox.imap_host,
            mailbox.imap_port,
            ssl=implicit_tls,
            ssl_context=context,
            timeout=settings.CONNECTOR_TIMEOUT_SECONDS,
        )
    try:
        if not implicit_tls:
            with _as_trouble(Problem.NO_TLS):
                client.starttls(context)
        with _as_trouble(Problem.LOGIN_REFUSED):
            _sign_in(client, mailbox)
        with _as_trouble(Problem.NO_FOLDER):
            # 163 and 126 open no folder for a client that has not named itself.
            with suppress(IMAPClientError):
                client.id_({"name": "Signoff", "version": "1", "vendor": "Signoff"})
            return client, client.select_folder(mailbox.imap_folder)
    except BaseException:
        forget_token(mailbox)
        _hang_up(client)
        raise


def _sign_in(client: IMAPClient, mailbox: Mailbox) -> None:
    if mailbox.uses_oauth:
        client.oauth2_login(mailbox.login, access_token(mailbox))
        return
    password = mailbox.reveal("password")
    if (mailbox.login + password).isascii():
        client.login(mailbox.login, password)
    else:
        client.plain_login(mailbox.login, password)


@contextmanager
def _as_trouble(refusal: Problem) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Trouble(connection_problem(error)) from None
    except UnicodeError:  # a host name that cannot be encoded, or a garbled answer
        raise Trouble(refusal) from None
    except IMAPClientError as error:
        if _TEMPORARY.search(str(error)):
            raise Trouble(Problem.SERVER_BUSY) from None
        # The library reports a connection lost while signing in as a refused sign-in.
        hung_up = any(isinstance(each, IMAPClientAbortError) for each in (error, error.__context__))
        raise Trouble(Problem.NO_ANSWER if hung_up else refusal) from None


def _hang_up(client: IMAPClient) -> None:
    # Not logout(), which would wait on a server that has stopped answering.
    with suppress(OSError):
        client.shutdown()
