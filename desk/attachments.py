"""Files on tickets. They are stored under their id, and served as they came only as downloads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import NamedTuple
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Perm
from accounts.models import User
from audit.trail import denied, on_failure, record, service
from core.errors import Invalid, NotFound, TooLarge
from core.ids import first_id_at
from desk.lifecycle import refuse_if_erased
from tickets.access import access_ticket
from tickets.models import Action, Attachment, Message, Note, Ticket

MAX_REPLY_FILE_BYTES = 18 * 2**20  # Encoded, that just fits the 25 MB that mail servers accept.
STRAY_AFTER = timedelta(hours=1)
SWEEP_FILES = 5000


class File(NamedTuple):
    name: str
    content_type: str
    content: bytes


def store_files(
    ticket: Ticket,
    files: Iterable[tuple[str, str, bytes]],
    *,
    message: Message | None = None,
    note: Note | None = None,
    uploaded_by: User | None = None,
) -> list[Attachment]:
    attachments = []
    for name, content_type, content in files:
        attachment = Attachment(
            ticket=ticket,
            message=message,
            note=note,
            uploaded_by=uploaded_by,
            name=_printable(name)[-255:] or "attachment",
            content_type=_printable(content_type)[:255] or "application/octet-stream",
            size=len(content),
        )
        attachment.file.save(attachment.pk.hex, ContentFile(content), save=False)
        on_failure(partial(default_storage.delete, attachment.file.name))
        attachments.append(attachment)
    return Attachment.objects.bulk_create(attachments) if attachments else []


def copy_to(mail: Action, attachment_ids: Sequence[UUID]) -> None:
    """Give an approved mail its own copies of files that the ticket has."""
    chosen = list(mail.ticket.attachments.filter(pk__in=attachment_ids))
    if len(chosen) != len(set(attachment_ids)):
        detail = _("A file wasn't uploaded to this ticket, or belongs to another reply.")
        raise Invalid("UNKNOWN_ATTACHMENT", detail, field="attachment_ids")
    check_reply_size(sum(each.size for each in chosen))
    copies = store_files(mail.ticket, map(content_of, chosen), uploaded_by=mail.approved_by)
    Attachment.objects.filter(pk__in=[each.pk for each in copies]).update(action=mail)


def content_of(attachment: Attachment) -> File:
    with attachment.file.open("rb") as file:
        return File(attachment.name, attachment.content_type, file.read())


def remove_stray_files() -> int:
    """Delete files that no row names, as a crash in mid-filing leaves. Erasure would miss them."""
    settled, removed = first_id_at(timezone.now() - STRAY_AFTER).hex, 0
    for folder, names in _folders("attachments"):
        # A file is named by its id, which begins with its time.
        old = [name for name in names if re.fullmatch("[0-9a-f]{32}", name) and name < settled]
        for start in range(0, len(old), SWEEP_FILES):
            some = old[start : start + SWEEP_FILES]
            known = {
                pk.hex for pk in Attachment.objects.filter(pk__in=some).values_list("pk", flat=True)
            }
            for name in set(some) - known:
                default_storage.delete(f"{folder}/{name}")
                removed += 1
    if removed:
        record("attachments.swept", actor=None, files=removed)
    return removed


def _folders(folder: str) -> Iterator[tuple[str, list[str]]]:
    with suppress(FileNotFoundError):
        inner, names = default_storage.listdir(folder)
        yield folder, names
        for each in inner:
            yield from _folders(f"{folder}/{each}")


def check_reply_size(size: int) -> None:
    if size > MAX_REPLY_FILE_BYTES:
        detail = _("The files of one reply may have %d MB together.") % (MAX_REPLY_FILE_BYTES >> 20)
        raise TooLarge("TOO_LARGE", detail, field="file")


@service
def upload_attachment(*, actor: User, ticket_id: UUID, file: File) -> Attachment:
    """Keep a file for a reply. It goes out only if an approval names its id."""
    ticket = access_ticket(actor, ticket_id, perm=Perm.WORK_TICKETS, lock=True)
    refuse_if_erased(ticket)
    check_reply_size(len(file.content))
    [attachment] = store_files(ticket, [file], uploaded_by=actor)
    record("attachment.uploaded", actor=actor, target=attachment, team_id=ticket.team_id)
    return attachment


def access_attachment(actor: User, ticket_id: UUID, attachment_id: UUID) -> Attachment:
    ticket = access_ticket(actor, ticket_id)
    attachment = ticket.attachments.filter(pk=attachment_id).first()
    if attachment is None:
        raise denied(NotFound(), actor=actor, target=ticket)
    return attachment


@service
def download_attachment(*, actor: User, ticket_id: UUID, attachment_id: UUID) -> FileResponse:
    attachment = access_attachment(actor, ticket_id, attachment_id)
    record("attachment.read", actor=actor, target=attachment, team_id=attachment.ticket.team_id)
    return FileResponse(
        attachment.file.open("rb"),
        as_attachment=True,
        filename=attachment.name,
        content_type="application/octet-stream",
        headers={"Content-Security-Policy": "sandbox; default-src 'none'"},
    )


def _printable(text: str) -> str:
    return "".join(char for char in text if char.isprintable() or char == "\u3000").strip()
