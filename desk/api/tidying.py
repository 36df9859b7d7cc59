"""REST for tags, merges, spam and commands on many tickets."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, ListField, UUIDField
from rest_framework.views import APIView

from accounts.access import Perm, require_anywhere
from accounts.service_admin import actor_of
from core.rest import Input, optional_text, shown, valid
from desk import bulk, spam, tagging
from desk.api.bodies import VersionedInput
from desk.working import MAX_AT_ONCE
from tickets.models import BlockedSender

MAX_ITEMS = 200


def texts(**options: Any) -> ListField:
    return ListField(child=CharField(allow_blank=True), max_length=MAX_ITEMS, **options)


class CloseInput(VersionedInput):
    reason = optional_text()


class TagsInput(VersionedInput):
    tags = texts()


class MergeInput(VersionedInput):
    into = UUIDField(help_text="The ticket that survives.")


class SpamInput(VersionedInput):
    spam = BooleanField(default=True)
    block = BooleanField(default=False)


class CustomerTagsInput(Input):
    tags = texts()
    expected_tags = texts(required=False, help_text="As last read. If they differ now, 409.")


class CustomerTagsSerializer(serializers.Serializer[Any]):
    tags = texts()


class SeenTicketInput(VersionedInput):
    id = UUIDField()


class BulkInput(Input):
    command = serializers.ChoiceField(bulk.COMMANDS)
    tickets = ListField(child=SeenTicketInput(), max_length=MAX_AT_ONCE)
    tags = texts(required=False)
    team = optional_text()
    until = serializers.DateTimeField(required=False)


class SkippedSerializer(serializers.Serializer[bulk.Skipped]):
    id = UUIDField()
    code = CharField()
    detail = CharField()


class BulkResultSerializer(serializers.Serializer[bulk.BulkResult]):
    done = ListField(child=UUIDField())
    skipped = SkippedSerializer(many=True)


class BlockInput(Input):
    sender = CharField(help_text="An address or a domain.")
    team = optional_text()


class BlockSerializer(serializers.ModelSerializer[BlockedSender]):
    team = CharField(source="team.slug")

    class Meta:
        model = BlockedSender
        fields = ["id", "team", "sender", "trust", "created_at"]


@extend_schema(request=BulkInput, responses=BulkResultSerializer)
@api_view(["POST"])
def change_tickets(request: Request) -> Response:
    """One command on many tickets. Those that it skips come back with the reason."""
    actor = actor_of(request)
    require_anywhere(actor, Perm.WORK_TICKETS)
    fields = valid(BulkInput, request.data)
    versions = {each["id"]: each["expected_version"] for each in fields.pop("tickets")}
    result = bulk.change_tickets(actor=actor, versions=versions, **fields)
    return Response(shown(BulkResultSerializer, result))


class CustomerTags(APIView):
    @extend_schema(responses=CustomerTagsSerializer)
    def get(self, request: Request, customer_id: UUID) -> Response:
        tags = tagging.customer_tags(actor=actor_of(request), customer_id=customer_id)
        return Response({"tags": tags})

    @extend_schema(request=CustomerTagsInput, responses=CustomerTagsSerializer)
    def post(self, request: Request, customer_id: UUID) -> Response:
        """Replace the customer's tags."""
        actor = actor_of(request)
        tagging.require_may_tag(actor, customer_id)
        fields = valid(CustomerTagsInput, request.data)
        tags = tagging.tag_customer(actor=actor, customer_id=customer_id, **fields)
        return Response({"tags": tags})


class BlockList(generics.ListAPIView[BlockedSender]):
    """The senders whose mail your teams file as spam."""

    serializer_class = BlockSerializer

    def get_queryset(self) -> QuerySet[BlockedSender]:
        return spam.visible_blocks(actor_of(self.request))

    @extend_schema(request=BlockInput, responses={201: BlockSerializer})
    def post(self, request: Request) -> Response:
        actor = actor_of(request)
        require_anywhere(actor, Perm.SUPERVISE)
        block = spam.block_sender(actor=actor, **valid(BlockInput, request.data))
        return Response(shown(BlockSerializer, block), status=201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def unblock(request: Request, block_id: int) -> Response:
    spam.unblock_sender(actor=actor_of(request), block_id=block_id)
    return Response(status=204)
