"""One customer's raw mail: for handing over, and for erasing."""

import re
from collections.abc import Collection, Iterator
from uuid import UUID

from django.db.models import Q, QuerySet

from integrations.models import Mail
from tickets.models import Message


def erase_mail(*, ticket_ids: Collection[UUID] = (), address: str = "") -> int:
    """The caller authorises and audits. Fingerprints stay, so a redelivery brings nothing back."""
    blank = dict.fromkeys(["customer_email", "origin", "subject", "header_id"], "")
    mails = _mail_of(ticket_ids, address)
    mails.filter(status__in=[Mail.Status.SET_ASIDE, Mail.Status.REFETCH]).update(
        status=Mail.Status.DISMISSED
    )
    return mails.update(raw=b"", size=0, references=[], folded=False, **blank)


def export_mail(
    *, ticket_ids: Collection[UUID] = (), address: str = ""
) -> Iterator[tuple[str, bytes]]:
    """A file name and the bytes of each mail, read one at a time."""
    theirs = Q(ticket_id__in=ticket_ids)
    if address:
        on_none_of_theirs = Q(ticket=None) | Q(message__author__in=Message.OTHERS)
        theirs |= on_none_of_theirs & Q(customer_email=address.lower())
    for mail in Mail.objects.filter(theirs).exclude(size=0).defer("raw").order_by("pk"):
        yield f"{mail.pk}.eml", bytes(mail.raw)


def _mail_of(ticket_ids: Collection[UUID], address: str) -> QuerySet[Mail]:
    ids = set(Mail.objects.filter(ticket_id__in=ticket_ids).values_list("pk", flat=True))
    if address:
        in_anothers_name = Q(origin__regex=rf" {re.escape(address.lower())}( |$)")
        written = Mail.objects.filter(Q(customer_email=address.lower()) | in_anothers_name)
        ids.update(written.values_list("pk", flat=True))
        # A mail that was set aside may name its sender only somewhere inside.
        whole_word = re.compile(rb"(?<![\w.+-])%s(?![\w-])" % re.escape(address.encode()), re.I)
        unfiled = Mail.objects.exclude(status=Mail.Status.FILED).exclude(size=0)
        rows = unfiled.values_list("pk", "raw").iterator(chunk_size=5)
        ids.update(pk for pk, raw in rows if whole_word.search(raw))
    return Mail.objects.filter(pk__in=ids)
