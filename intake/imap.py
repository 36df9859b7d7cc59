"""Fetch new mail. A mail is marked as read, and passed, only after it has been committed."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from accounts.access import system_user
from audit.trail import move
from intake.inbound import receive_mail, set_aside
from integrations.models import Mail, Mailbox, Security
from integrations.oauth import access_token, forget_token
from integrations.problems import Problem, Trouble, connection_problem

LEASE = timedelta(minutes=2)
# Long enough that a wrong password does not get the account locked.
PAUSE_AFTER_FAILURE = timedelta(minutes=1)
_HEADER_BYTES = 64_000


class _Superseded(Exception):
    """The mailbox was edited, or another worker took the poll over."""


def due_mailboxes() -> QuerySet[Mailbox]:
    due = Mailbox.objects.filter(enabled=True, next_poll_at__lte=timezone.now())
    return due.exclude(imap_host="")


def poll(mailbox_id: int) -> None:
    if due_mailboxes().filter(pk=mailbox_id).update(next_poll_at=timezone.now() + LEASE):
        with suppress(_Superseded):
            _Poll(Mailbox.objects.get(pk=mailbox_id)).run()


@contextmanager
def session(mailbox: Mailbox) -> Iterator[tuple[IMAPClient, dict[bytes, Any]]]:
    """A signed-in client with the folder open. Any failure of the connection is `Trouble`."""
    context = ssl.create_default_context()
    implicit_tls = mailbox.imap_security == Security.TLS
    stage = Problem.UNREACHABLE
    try:
        with IMAPClient(
            mailbox.imap_host,
            mailbox.imap_port,
            ssl=implicit_tls,
            ssl_context=context,
            timeout=settings.CONNECTOR_TIMEOUT_SECONDS,
        ) as client:
            stage = Problem.NO_TLS
            if not implicit_tls:
                client.starttls(context)
            stage = Problem.LOGIN_REFUSED
            _sign_in(client, mailbox)
            stage = Problem.NO_FOLDER
            folder = client.select_folder(mailbox.imap_folder)
            stage = Problem.NO_ANSWER
            yield client, folder
    except OSError as error:
        raise Trouble(connection_problem(error)) from None
    except IMAPClientError:
        forget_token(mailbox)
        raise Trouble(stage) from None


def _sign_in(client: IMAPClient, mailbox: Mailbox) -> None:
    if mailbox.uses_oauth:
        client.oauth2_login(mailbox.login, access_token(mailbox))
        return
    password = mailbox.reveal("password")
    if (mailbox.login + password).isascii():
        client.login(mailbox.login, password)
    else:
        client.plain_login(mailbox.login, password)


class _Poll:
    client: IMAPClient
    uid_validity: int

    def __init__(self, mailbox: Mailbox) -> None:
        self.mailbox = mailbox
        self.actor = system_user()

    def run(self) -> None:
        started = timezone.now()
        try:
            with session(self.mailbox) as (self.client, folder):
                self.uid_validity = folder[b"UIDVALIDITY"]
                if self.uid_validity != self.mailbox.uid_validity:
                    self._start_over()
                self._take_new()
                self._take_retried()
        except Trouble as trouble:
            pause = timezone.now() + PAUSE_AFTER_FAILURE
            self._save(imap_problem=trouble.problem, next_poll_at=pause)
        else:
            self._save(imap_problem="", polled_at=started, next_poll_at=timezone.now())

    def _start_over(self) -> None:
        """A new folder gives its unread mail; a renumbered one also its recent mail."""
        newest = max(self.client.search(["UID", "*"]), default=0)
        wanted: list[Any] = ["UNSEEN"]
        if self.mailbox.polled_at:
            wanted = ["OR", "UNSEEN", "SINCE", self.mailbox.polled_at.date() - timedelta(days=1)]
        for uid in sorted(self.client.search(wanted)):
            if uid <= newest:
                self._take(uid)
                self._save()
        self._save(uid_validity=self.uid_validity, last_uid=newest)

    def _take_new(self) -> None:
        for uid in sorted(self.client.search(["UID", f"{self.mailbox.last_uid + 1}:*"])):
            if uid > self.mailbox.last_uid:  # "n:*" names the last mail even when nothing is new
                self._take(uid)
                self._save(last_uid=uid)

    def _take_retried(self) -> None:
        for mail in self.mailbox.mails.filter(status=Mail.Status.REFETCH).defer("raw"):
            # Set aside first, so that a mail which breaks the connection is tried only once.
            move(mail, Mail.Status.SET_ASIDE)
            uid = mail.imap_uid or 0
            if mail.fingerprint == self._place(uid) and self._store(uid):
                move(mail, Mail.Status.DISMISSED, raw=b"", data={"fetched": True})
            self._save()

    def _take(self, uid: int) -> None:
        if self.mailbox.mails.filter(fingerprint=self._place(uid)).exists():
            return
        try:
            if self._store(uid) or uid not in self.client.search(["UID", str(uid)]):
                return  # stored, or just deleted by somebody else
            size = self._ask(uid, "RFC822.SIZE") or 0
            headers = self._ask(uid, f"BODY.PEEK[HEADER]<0.{_HEADER_BYTES}>") or b""
        except (IMAPClientAbortError, OSError):
            # Some servers hang up on a damaged mail. It gets one more try, after the others.
            self._leave(uid, Mail.Status.REFETCH)
            raise
        self._leave(uid, Mail.Status.SET_ASIDE, headers, size)

    def _store(self, uid: int) -> bool:
        if (self._ask(uid, "RFC822.SIZE") or 0) > settings.MAX_MAIL_BYTES:
            return False
        raw = self._ask(uid, "BODY.PEEK[]")
        if not raw or len(raw) > settings.MAX_MAIL_BYTES:
            return False
        receive_mail(actor=self.actor, mailbox=self.mailbox, raw=raw)
        with suppress(IMAPClientError):  # a read-only folder; the cursor is what counts
            self.client.add_flags([uid], [SEEN], silent=True)
        return True

    def _leave(self, uid: int, status: str, headers: bytes = b"", size: int = 0) -> None:
        too_large = size > settings.MAX_MAIL_BYTES
        mail = Mail(mailbox=self.mailbox, fingerprint=self._place(uid), raw=headers, size=size)
        mail.status, mail.imap_uid = status, uid
        set_aside(self.actor, mail, Mail.Reason.TOO_LARGE if too_large else Mail.Reason.NOT_FETCHED)

    def _place(self, uid: int) -> str:
        return f"imap:{self.uid_validity}:{uid}"

    def _ask(self, uid: int, item: str) -> Any:
        """One item of one mail, or None if the server declines."""
        try:
            answer = self.client.fetch([uid], [item]).get(uid, {})
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            return None
        name = item.replace(".PEEK", "").partition("<")[0].encode()
        return next((value for key, value in answer.items() if key.startswith(name)), None)

    def _save(self, **fields: Any) -> None:
        """Write progress and renew the lease, if it is still this poll's."""
        fields = {"next_poll_at": timezone.now() + LEASE, **fields}
        row = Mailbox.objects.filter(pk=self.mailbox.pk, next_poll_at=self.mailbox.next_poll_at)
        if not row.update(**fields):
            raise _Superseded
        for name, value in fields.items():
            setattr(self.mailbox, name, value)
