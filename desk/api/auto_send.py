from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, ChoiceField, IntegerField, Serializer
from rest_framework.views import APIView

from accounts.access import Perm, access_team
from accounts.service_admin import actor_of
from core.rest import valid
from desk import auto_send


class AutoSendSerializer(Serializer[Any]):
    category = ChoiceField(auto_send.CATEGORIES)
    enabled = BooleanField()
    ready = BooleanField(read_only=True)
    decisions = IntegerField(read_only=True)
    changed = IntegerField(read_only=True)


class AutoSendView(APIView):
    @extend_schema(responses=AutoSendSerializer(many=True))
    def get(self, request: Request, team: str) -> Response:
        """Whether each category has earned auto-send, and whether it is on."""
        actor = actor_of(request)
        team_id = access_team(actor, Perm.VIEW_REPORTS, team).pk
        rows = auto_send.readiness(actor=actor, team_id=team_id)
        return Response(AutoSendSerializer(rows, many=True).data)

    @extend_schema(request=AutoSendSerializer, responses={200: AutoSendSerializer(many=True)})
    def post(self, request: Request, team: str) -> Response:
        actor = actor_of(request)
        team_id = access_team(actor, Perm.SUPERVISE, team).pk
        auto_send.set_auto_send(
            actor=actor, team_id=team_id, **valid(AutoSendSerializer, request.data)
        )
        return self.get(request, team)
