"""Turning a ticket command into a POST view, and the views for files."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import FileResponse, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework.decorators import api_view, parser_classes
from rest_framework.exceptions import APIException
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import FileField, Serializer

from accounts.access import Perm
from accounts.models import User
from accounts.service_admin import actor_of
from core.errors import Invalid
from core.files.reading import uploaded_files
from core.rest import Input, fields_of, shown, valid
from desk import attachments
from desk.api.answers import AttachmentSerializer
from desk.photos import show_photo
from tickets.access import access_ticket


def body_for(request: Request, ticket_id: UUID, perm: str, body: type[Input]) -> dict[str, Any]:
    """The request's body. Who may not act on the ticket hears that, not what else was wrong."""
    try:
        data = request.data
        if isinstance(data, dict) and "expected_version" not in fields_of(body):
            # Any command on a ticket may be given the version, also one that can't conflict.
            data = {name: value for name, value in data.items() if name != "expected_version"}
        return valid(body, data)
    except APIException:
        access_ticket(actor_of(request), ticket_id, perm=perm)
        raise


def command(
    service: Callable[..., Any],
    body: type[Input],
    answer: type[Serializer[Any]],
    *,
    perm: str = Perm.WORK_TICKETS,
    status: int = 200,
    fill: Callable[[User, Any], Any] = lambda actor, result: result,
) -> Callable[..., Any]:
    """A POST view that hands a ticket service the ids in its path and the fields in its body."""

    @extend_schema(request=body, responses={status: answer}, description=service.__doc__)
    @api_view(["POST"])
    def view(request: Request, ticket_id: UUID, **ids: UUID) -> Response:
        fields = body_for(request, ticket_id, perm, body)
        actor = actor_of(request)
        result = service(actor=actor, ticket_id=ticket_id, **ids, **fields)
        return Response(shown(answer, fill(actor, result)), status=status)

    return view


@extend_schema(
    request=inline_serializer("ReplyFile", {"file": FileField()}),
    responses={201: AttachmentSerializer},
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, ticket_id: UUID) -> Response:
    """Keep a file for a reply, which names it in `attachment_ids`."""
    actor = actor_of(request)
    access_ticket(actor, ticket_id, perm=Perm.WORK_TICKETS)
    sent, *others = uploaded_files(request)
    if others:
        raise Invalid("ONE_FILE", "Send one file at a time.", field="file")
    file = attachments.File(sent.name or "", sent.content_type or "", sent.read())
    kept = attachments.upload_attachment(actor=actor, ticket_id=ticket_id, file=file)
    return Response(AttachmentSerializer(kept).data, status=201)


@extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
@api_view(["GET"])
def download(request: Request, ticket_id: UUID, attachment_id: UUID) -> FileResponse:
    return attachments.download_attachment(
        actor=actor_of(request), ticket_id=ticket_id, attachment_id=attachment_id
    )


@extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
@api_view(["GET"])
def photo(request: Request, ticket_id: UUID, attachment_id: UUID) -> HttpResponse:
    """The picture as a new JPEG, without its metadata."""
    return show_photo(actor=actor_of(request), ticket_id=ticket_id, attachment_id=attachment_id)
