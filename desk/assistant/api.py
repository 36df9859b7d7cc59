from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import Perm
from accounts.service_admin import actor_of
from ai_runs.assistant.models import Turn
from core.rest import Input
from desk.api.commands import body_for
from desk.assistant import conversation


class AssistantInput(Input):
    text = serializers.CharField(max_length=conversation.MAX_TEXT_CHARS)
    expected_version = serializers.IntegerField(min_value=1)
    ai_run_id = serializers.UUIDField(
        source="run_id", default=None, allow_null=True, help_text="The draft being displayed."
    )


class TurnSerializer(serializers.ModelSerializer[Turn]):
    status = serializers.CharField(help_text="QUEUED, RUNNING or ANSWERED.")
    kind = serializers.CharField(help_text="What the reply is; empty until it is answered.")
    ai_run_id = serializers.UUIDField(source="run_id", allow_null=True)

    class Meta:
        model = Turn
        fields = ["id", "status", "text", "kind", "code", "reply", "ai_run_id", "preview"]


class ConversationSerializer(serializers.Serializer[Any]):
    ticket_version = serializers.IntegerField(source="ticket.version")
    staged_run_id = serializers.UUIDField(source="staged.pk", allow_null=True)
    changes = serializers.ListField(child=serializers.CharField())
    busy = serializers.BooleanField()
    has_model = serializers.BooleanField()
    turns = TurnSerializer(many=True)


class Assistant(APIView):
    @extend_schema(responses=ConversationSerializer)
    def get(self, request: Request, ticket_id: UUID) -> Response:
        """Your own conversation on this ticket. Poll it while `busy`."""
        state = conversation.state_of(actor=actor_of(request), ticket_id=ticket_id)
        return Response(ConversationSerializer(state).data)

    @extend_schema(request=AssistantInput, responses={202: TurnSerializer})
    def post(self, request: Request, ticket_id: UUID) -> Response:
        """Say something to the assistant. What needs no model is answered at once."""
        fields = body_for(request, ticket_id, Perm.WORK_TICKETS, AssistantInput)
        turn = conversation.say(actor=actor_of(request), ticket_id=ticket_id, **fields)
        return Response(TurnSerializer(turn).data, status=202)
