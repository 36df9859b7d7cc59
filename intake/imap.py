"""Fetch new mail. A mail is marked as read, and passed, only after it has been committed."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from enum import Enum, auto
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from accounts.access import system_user
from audit.trail import move
from intake.inbound import receive_mail, set_aside
from integrations.imap import MAX_UIDS_A_FETCH, fetch_each, session
from integrations.models import Mail, Mailbox
from integrations.problems import Problem, Trouble
from mail.parsing import MAX_HEAD_BYTES

LEASE = timedelta(minutes=2)
# Long enough that a wrong password does not get the account locked.
PAUSE_AFTER_FAILURE = timedelta(minutes=1)
# How long a mail that the server declines, while it serves others, is asked for again.
KEEP_ASKING_FOR = timedelta(hours=1)
MAX_DECLINED_IN_A_ROW = 20


class _Fetch(Enum):
    STORED = auto()
    DECLINED = auto()
    TOO_LARGE = auto()
    EMPTY = auto()


class _Superseded(Exception):
    """The mailbox was edited, or another worker took the poll over."""


def due_mailboxes() -> QuerySet[Mailbox]:
    due = Mailbox.objects.filter(enabled=True, next_poll_at__lte=timezone.now())
    return due.exclude(imap_host="")


def poll(mailbox_id: int) -> None:
    if due_mailboxes().filter(pk=mailbox_id).update(next_poll_at=timezone.now() + LEASE):
        with suppress(_Superseded):
            _Poll(Mailbox.objects.get(pk=mailbox_id)).run()


class _Poll:
    client: IMAPClient
    uid_validity: int
    uid_next: int | None  # some servers don't say

    def __init__(self, mailbox: Mailbox) -> None:
        self.mailbox = mailbox
        self.actor = system_user()

    def run(self) -> None:
        started = timezone.now()
        try:
            with session(self.mailbox) as (self.client, folder):
                self.uid_validity, self.uid_next = folder[b"UIDVALIDITY"], folder.get(b"UIDNEXT")
                is_known = self.uid_validity == self.mailbox.uid_validity
                served = self._take_new() if is_known else self._start_over()
                if served:
                    self._take_retried()
            problem = "" if served else Problem.SERVER_BUSY
        except Trouble as trouble:
            problem = trouble.problem
        if problem:
            self._save(imap_problem=problem, next_poll_at=timezone.now() + PAUSE_AFTER_FAILURE)
        else:
            self._save(imap_problem="", polled_at=started, next_poll_at=timezone.now())

    def _start_over(self) -> bool:
        """A new folder gives its unread mail; a renumbered one also its recent mail."""
        newest = self.uid_next - 1 if self.uid_next else max(self.client.search(["ALL"]), default=0)
        since = self.mailbox.polled_at and self.mailbox.polled_at.date() - timedelta(days=1)
        found = self.client.search(["OR", "UNSEEN", "SINCE", since] if since else ["UNSEEN"])
        # Some servers ignore the criteria, and would give the whole archive.
        wanted = [
            uid
            for uid, mail in fetch_each(self.client, found, ["FLAGS", "INTERNALDATE"])
            if SEEN not in mail[b"FLAGS"] or (since and mail[b"INTERNALDATE"].date() >= since)
        ]
        if not self._take_all((uid for uid in wanted if uid <= newest), move_cursor=False):
            return False
        self._save(uid_validity=self.uid_validity, last_uid=newest)
        return True

    def _take_new(self) -> bool:
        first = self.mailbox.last_uid + 1
        if self.uid_next and self.uid_next - first <= MAX_UIDS_A_FETCH:
            found = list(self.client.fetch(range(first, self.uid_next), ["FLAGS"]))
        else:
            found = self.client.search(["UID", f"{first}:*"])
        # "n:*" names the last mail even when nothing is new.
        return self._take_all((uid for uid in found if uid >= first), move_cursor=True)

    def _take_all(self, uids: Iterable[int], *, move_cursor: bool) -> bool:
        """False if the server is throttling, which is when it serves no later mail either."""
        declined: list[int] = []
        for uid in sorted(uids):
            if self._take(uid):
                while declined:
                    self._leave(declined.pop(0), Mail.Status.REFETCH, Mail.Reason.NOT_FETCHED)
                self._save(**({"last_uid": uid} if move_cursor else {}))
            else:
                declined.append(uid)
                if len(declined) >= MAX_DECLINED_IN_A_ROW:
                    break
        return not declined

    def _take(self, uid: int) -> bool:
        """False if the server declined."""
        if self.mailbox.mails.filter(fingerprint=self._place(uid)).exists():
            return True
        try:
            result = self._store(uid)
        except (IMAPClientAbortError, OSError):
            # Some servers hang up on a damaged mail. It gets one more try, after the others.
            self._leave(uid, Mail.Status.REFETCH, Mail.Reason.NOT_FETCHED)
            raise
        if result == _Fetch.TOO_LARGE:
            headers = self._ask(uid, f"BODY.PEEK[HEADER]<0.{MAX_HEAD_BYTES}>") or b""
            size = self._ask(uid, "RFC822.SIZE") or 0
            self._leave(uid, Mail.Status.SET_ASIDE, Mail.Reason.TOO_LARGE, headers, size)
        elif result == _Fetch.EMPTY:
            self._leave(uid, Mail.Status.SET_ASIDE, Mail.Reason.EMPTY)
        return result != _Fetch.DECLINED

    def _take_retried(self) -> None:
        waiting = self.mailbox.mails.filter(status=Mail.Status.REFETCH).defer("raw").order_by("pk")
        for mail in waiting:
            uid, result = mail.imap_uid or 0, None
            try:
                result = self._store(uid) if mail.fingerprint == self._place(uid) else None
            finally:  # so that a mail which breaks the connection is tried only once
                is_young = mail.received_at > timezone.now() - KEEP_ASKING_FOR
                if not (result == _Fetch.DECLINED and is_young):
                    move(mail, Mail.Status.SET_ASIDE)
            if result == _Fetch.STORED:
                move(mail, Mail.Status.DISMISSED, raw=b"", data={"fetched": True})
            self._save()

    def _store(self, uid: int) -> _Fetch:
        size = self._ask(uid, "RFC822.SIZE")
        if (size or 0) > settings.MAX_MAIL_BYTES:
            return _Fetch.TOO_LARGE
        raw = self._ask(uid, "BODY.PEEK[]") or b""
        if not raw and size != 0:
            return _Fetch.DECLINED
        if len(raw) > settings.MAX_MAIL_BYTES:
            return _Fetch.TOO_LARGE
        if not raw.strip():
            return _Fetch.EMPTY
        receive_mail(actor=self.actor, mailbox=self.mailbox, raw=raw)
        with suppress(IMAPClientError):  # a read-only folder; the cursor is what counts
            self.client.add_flags([uid], [SEEN], silent=True)
        return _Fetch.STORED

    def _leave(self, uid: int, status: str, reason: str, top: bytes = b"", size: int = 0) -> None:
        mail = Mail(mailbox=self.mailbox, fingerprint=self._place(uid), raw=top, size=size)
        mail.status, mail.imap_uid = status, uid
        set_aside(self.actor, mail, reason)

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
