"""Signatures, side threads and tickets that we start."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import (
    BooleanField,
    CharField,
    DateTimeField,
    IntegerField,
    ListField,
    UUIDField,
)
from rest_framework.views import APIView

from accounts.access import Perm, access_team, require_anywhere
from accounts.models import User
from accounts.service_admin import actor_of
from core.rest import Input, optional_text, shown, valid
from desk import signatures
from desk.api.answers import TicketSerializer, in_full
from desk.api.bodies import VersionedInput, cc_field, signature_field
from desk.outbound import start_ticket
from desk.side_threads import SideMail, approve_side_mail
from tickets.models import Action


class SideMailInput(VersionedInput):
    to = CharField()
    cc = cc_field()
    subject = CharField(required=False, help_text="For a new side thread.")
    thread = CharField(required=False, help_text="To continue one: its `payload.thread`.")
    body = CharField()
    signature = signature_field()
    attachment_ids = ListField(child=UUIDField(), required=False, max_length=100)
    wait = BooleanField(required=False, help_text="Default: the ticket waits for the answer.")
    wait_until = DateTimeField(required=False)


class OutboundInput(Input):
    subject = CharField()
    customer_email = CharField()
    customer_name = optional_text()
    team = optional_text()
    external_id = optional_text()


class SignatureBody(Input):
    text = CharField(allow_blank=True)
    chinese_text = optional_text()
    version = IntegerField(read_only=True)
    expected_version = IntegerField(required=False, write_only=True)


def side_mail(*, actor: User, ticket_id: UUID, expected_version: int, **fields: Any) -> Action:
    """Approve a mail to a warehouse, a carrier or anyone else but the customer."""
    return approve_side_mail(
        actor=actor, ticket_id=ticket_id, expected_version=expected_version, mail=SideMail(**fields)
    )


@extend_schema(request=OutboundInput, responses={200: TicketSerializer, 201: TicketSerializer})
@api_view(["POST"])
def outbound(request: Request) -> Response:
    """Open a ticket with no message. A reply approved on it is the first mail."""
    actor = actor_of(request)
    require_anywhere(actor, Perm.WORK_TICKETS)
    ticket, is_new = start_ticket(actor=actor, **valid(OutboundInput, request.data))
    return Response(shown(TicketSerializer, in_full(actor, ticket)), status=201 if is_new else 200)


class SignatureView(APIView):
    @extend_schema(responses=SignatureBody)
    def get(self, request: Request, team: str = "") -> Response:
        signature = signatures.read_signature(actor=actor_of(request), team=team)
        return Response(shown(SignatureBody, signature))

    @extend_schema(request=SignatureBody, responses=SignatureBody)
    def put(self, request: Request, team: str = "") -> Response:
        actor = actor_of(request)
        access_team(actor, Perm.SUPERVISE if team else Perm.WORK_TICKETS, team)
        texts = valid(SignatureBody, request.data)
        saved = signatures.save_signature(actor=actor, team=team, **texts)
        return Response(shown(SignatureBody, saved))
