"""Delivering mail, and what was kept of it."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.service_admin import actor_of
from core.errors import Invalid
from core.rest import Input, shown, valid
from intake import inbound, originals
from intake.access import access_mailbox, set_aside_mail
from integrations.models import Mail

_FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


class ReceivedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    duplicate = serializers.BooleanField()
    automatic = serializers.BooleanField()
    ticket_id = serializers.UUIDField(allow_null=True)
    set_aside = serializers.CharField(allow_null=True)


class InboundMail(APIView):
    @extend_schema(
        request={"message/rfc822": OpenApiTypes.BINARY},
        responses=dict.fromkeys([200, 201, 202], ReceivedSerializer),
    )
    def post(self, request: Request, address: str) -> Response:
        """Deliver one raw mail: 201 filed, 200 seen before, 202 stored but set aside."""
        actor = actor_of(request)
        mailbox = access_mailbox(actor, address)
        if request.content_type.startswith(("application/json", "multipart/")):
            raise exceptions.UnsupportedMediaType(request.content_type)
        if request.stream is None:
            raise Invalid("EMPTY_MAIL", "Send the mail as the body, with its length.", field="body")
        raw = request.stream.read(settings.MAX_MAIL_BYTES + 1)
        if len(raw) < min(int(request.headers["content-length"]), settings.MAX_MAIL_BYTES):
            raise Invalid("INCOMPLETE_MAIL", "The body ended early. Send it again.", field="body")
        received = inbound.receive_mail(actor=actor, mailbox=mailbox, raw=raw)
        body = {"id": received.mail.pk, "set_aside": None, **received.summary()}
        status = 202 if body["set_aside"] else 200 if received.duplicate else 201
        return Response(shown(ReceivedSerializer, body), status)


class MailSerializer(serializers.ModelSerializer[Mail]):
    mailbox = serializers.CharField(source="mailbox.address")
    ticket_id = serializers.UUIDField(allow_null=True)

    class Meta:
        model = Mail
        fields = [
            *("id", "mailbox", "status", "reason", "received_at"),
            *("customer_email", "subject", "size", "ticket_id"),
        ]


class SetAsideList(generics.ListAPIView[Mail]):
    """Mail that could not be filed, for the supervisors of its mailbox's team."""

    queryset = Mail.objects.none()
    serializer_class = MailSerializer

    def get_queryset(self) -> Any:
        return set_aside_mail(actor_of(self.request))


class RetrySerializer(serializers.Serializer[Any]):
    customer_email = serializers.EmailField(required=False, help_text="If the mail names none.")


class RetryMail(APIView):
    @extend_schema(request=RetrySerializer, responses=MailSerializer)
    def post(self, request: Request, mail_id: UUID) -> Response:
        values = valid(RetrySerializer, request.data)
        mail = inbound.retry_mail(actor=actor_of(request), mail_id=mail_id, **values)
        return Response(MailSerializer(mail).data)


class DismissMail(APIView):
    @extend_schema(request=None, responses=MailSerializer)
    def post(self, request: Request, mail_id: UUID) -> Response:
        valid(Input, request.data)
        mail = inbound.dismiss_mail(actor=actor_of(request), mail_id=mail_id)
        return Response(MailSerializer(mail).data)


class SetAsideFile(APIView):
    @extend_schema(responses=_FILE)
    def get(self, request: Request, mail_id: UUID) -> FileResponse:
        return originals.download_set_aside(actor=actor_of(request), mail_id=mail_id)


class OriginalFile(APIView):
    @extend_schema(responses=_FILE)
    def get(self, request: Request, message_id: UUID) -> FileResponse:
        """The mail behind a customer's message, byte for byte."""
        return originals.download_original(actor=actor_of(request), message_id=message_id)
