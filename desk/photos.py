"""Pictures in the thread. A browser gets only a new JPEG, and the server keeps no copy of it."""

import base64
from threading import BoundedSemaphore
from uuid import UUID

from django.http import HttpResponse, HttpResponseNotModified
from django.utils.translation import gettext as _

from accounts.models import User
from audit.trail import audited, record
from core.errors import Invalid
from core.files.reading import parse_apart
from desk.attachments import access_attachment

MAX_SECONDS = 20
_decoding = BoundedSemaphore(2)  # A thread with twenty photos asks for them all at once.


def show_photo(
    *, actor: User, ticket_id: UUID, attachment_id: UUID, etag: str = ""
) -> HttpResponse:
    """A browser may keep the picture, but asks each time whether it may still show it."""
    headers = {"ETag": f'"{attachment_id.hex}"', "Cache-Control": "private, no-cache"}
    with audited():
        attachment = access_attachment(actor, ticket_id, attachment_id)
        if etag.removeprefix("W/") == headers["ETag"]:
            return HttpResponseNotModified(headers=headers)
        record("attachment.read", actor=actor, target=attachment, team_id=attachment.ticket.team_id)
    refusal = Invalid("NOT_A_PHOTO", _("This file can't be shown as a picture. Download it."))
    if not attachment.is_photo:
        raise refusal
    with _decoding, attachment.file.open("rb") as file:
        try:
            encoded = parse_apart("core.files.photos:reencode", file.read(), seconds=MAX_SECONDS)
        except Invalid:
            raise refusal from None
    return HttpResponse(base64.b64decode(encoded), content_type="image/jpeg", headers=headers)
