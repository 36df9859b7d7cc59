"""A mail as it arrived: to read safely, or to download."""

import base64
import io
from dataclasses import dataclass
from uuid import UUID

from django.http import FileResponse

from accounts.models import User
from audit.trail import record, service
from intake.access import access_original, access_set_aside
from intake.senders import identify
from integrations.models import Mail
from mail.html import safe_html
from mail.mime import File
from mail.parsing import ParsedMail, parse_mail

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_MAX_PICTURE_BYTES = 2 * 2**20


@dataclass(frozen=True)
class Original:
    mail: Mail
    parsed: ParsedMail
    html: str | None


@service
def read_original(*, actor: User, message_id: UUID) -> Original:
    mail = access_original(actor, message_id)
    record("mail.read", actor=actor, target=mail)
    parsed = parse_mail(
        bytes(mail.raw), mailbox=mail.mailbox.address, assumed_sender=mail.customer_email
    )
    parsed = identify(mail.mailbox, parsed).parsed
    pictures = {
        file.content_id: _data_url(file)
        for file in parsed.files
        if file.content_id and file.content_type in _PICTURES
        if len(file.content) <= _MAX_PICTURE_BYTES
    }
    return Original(mail, parsed, safe_html(parsed.html, pictures))


def _data_url(file: File) -> str:
    return f"data:{file.content_type};base64,{base64.b64encode(file.content).decode()}"


@service
def download_original(*, actor: User, message_id: UUID) -> FileResponse:
    return _download(actor, access_original(actor, message_id))


@service
def download_set_aside(*, actor: User, mail_id: UUID) -> FileResponse:
    return _download(actor, access_set_aside(actor, mail_id))


def _download(actor: User, mail: Mail) -> FileResponse:
    record("mail.downloaded", actor=actor, target=mail)
    return FileResponse(
        io.BytesIO(mail.raw),
        as_attachment=True,
        filename=f"{mail.pk}.eml",
        content_type="application/octet-stream",
    )
