"""Put sent replies into the Sent folder, unless the server has done so by itself."""

import logging
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from imapclient import SEEN, IMAPClient
from imapclient.imapclient import SENT

from delivery.by_mail import as_mail
from delivery.models import SentCopy
from integrations import imap
from integrations.models import Mailbox
from integrations.problems import Trouble
from mail.composing import ID_HEADER
from mail.headers import message_ids
from mail.parsing import headers_of
from tickets.models import Action

logger = logging.getLogger(__name__)

# Gmail and Microsoft 365 file their own copy, but not at once.
SERVERS_TURN = timedelta(minutes=2)
LEASE = timedelta(minutes=10)
KEPT_FOR = timedelta(days=1)
MAX_COPIES_A_TURN = 100
# Beyond those that we have sent since, for what people have sent from the same mailbox.
_OTHER_MAILS = 200
_CHINESE_NAMES = ("已发送", "已發送", "寄件備份")


def save_sent_copies() -> None:
    now = timezone.now()
    given_up = Q(sent_at__lt=now - KEPT_FOR) | Q(action__ticket__erased_at__isnull=False)
    SentCopy.objects.filter(given_up).delete()
    due = SentCopy.objects.filter(
        action__status=Action.Status.SUCCEEDED,
        action__finished_at__lte=now - SERVERS_TURN,
        due_at__lte=now,
    )
    mailboxes = Mailbox.objects.filter(pk__in=due.values("mailbox"), enabled=True, imap_problem="")
    for mailbox in mailboxes.exclude(imap_host=""):
        copies = due.filter(mailbox=mailbox).select_related("action__ticket").order_by("sent_at")
        if held := [copy for copy in copies[:MAX_COPIES_A_TURN] if _hold(copy)]:
            try:
                _save(mailbox, held)
            except Trouble as trouble:
                logger.warning("Copies for Sent have to wait: %s", trouble.problem.value)


def _hold(copy: SentCopy) -> bool:
    """Take or renew the lease, unless another worker has taken it."""
    row = SentCopy.objects.filter(pk=copy.pk, due_at=copy.due_at)
    copy.due_at = timezone.now() + LEASE
    return bool(row.update(due_at=copy.due_at))


def _save(mailbox: Mailbox, copies: list[SentCopy]) -> None:
    sent_since = SentCopy.objects.filter(mailbox=mailbox).count()
    with imap.session(mailbox) as (client, _):
        folder = _sent_folder(client)
        there = _newest_ids(client, folder, sent_since + _OTHER_MAILS)
        for copy in filter(_hold, copies):
            # A reply that a supervisor settled, or sent by hand, has another reference.
            if copy.message_id not in there and copy.action.reference == f"<{copy.message_id}>":
                raw = as_mail(copy.action, mailbox, copy.message_id, copy.sent_at)
                client.append(folder, raw, [SEEN], copy.sent_at)
            copy.delete()


def _sent_folder(client: IMAPClient) -> str:
    if found := client.find_special_folder(SENT):
        return str(found)
    for _flags, _delimiter, name in client.list_folders():
        if name in _CHINESE_NAMES:
            return str(name)
    prefix = client.namespace().personal[0][0] if client.has_capability("NAMESPACE") else ""
    client.create_folder(f"{prefix}Sent")
    return f"{prefix}Sent"


def _newest_ids(client: IMAPClient, folder: str, count: int) -> set[str]:
    """Read, not searched for: some servers answer a search by header wrongly."""
    client.select_folder(folder, readonly=True)
    newest = sorted(client.search(["ALL"]))[-count:]
    found: set[str] = set()
    wanted = f"BODY.PEEK[HEADER.FIELDS (MESSAGE-ID {ID_HEADER})]"
    for _, answer in imap.fetch_each(client, newest, [wanted]):
        top = headers_of(b"".join(raw or b"" for key, raw in answer.items() if b"BODY[" in key))
        found.update(message_ids(top.header("message-id") + top.header(ID_HEADER.lower())))
    return found
