from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import Perm, access_team
from accounts.service_admin import actor_of
from core.rest import valid, valid_query
from delivery.models import Rating
from delivery.ratings import rated_teams, ratings_for, set_ratings
from oversight.alerts import alerts_for
from oversight.models import Alert
from oversight.report import read_report


class ReportQuery(serializers.Serializer[Any]):
    team = serializers.CharField(required=False, allow_blank=True, help_text="A slug.")
    days = serializers.IntegerField(default=30)


@extend_schema(parameters=[ReportQuery], responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def report(request: Request) -> Response:
    """The dashboard's figures."""
    query = valid_query(ReportQuery, request.query_params.dict())
    figures, backlog = read_report(actor=actor_of(request), **query)
    return Response(asdict(figures) | {"backlog": asdict(backlog)})


class RatingSwitchSerializer(serializers.Serializer[Any]):
    enabled = serializers.BooleanField()


class RatingSwitch(APIView):
    @extend_schema(responses=RatingSwitchSerializer)
    def get(self, request: Request, team: str) -> Response:
        """Whether the reply that completes one of the team's tickets asks for a rating."""
        team_id = access_team(actor_of(request), Perm.VIEW_REPORTS, team).pk
        return Response({"enabled": bool(rated_teams([team_id]))})

    @extend_schema(request=RatingSwitchSerializer, responses=RatingSwitchSerializer)
    def post(self, request: Request, team: str) -> Response:
        """Turn that on or off. Links that were sent keep working."""
        actor = actor_of(request)
        team_id = access_team(actor, Perm.SUPERVISE, team).pk
        fields = valid(RatingSwitchSerializer, request.data)
        set_ratings(actor=actor, team_id=team_id, **fields)
        return Response(fields)


class RatingSerializer(serializers.ModelSerializer[Rating]):
    reply_id = serializers.UUIDField()
    ticket_id = serializers.UUIDField(source="reply.ticket_id")

    class Meta:
        model = Rating
        fields = ["reply_id", "ticket_id", "origin", "score", "asked_at", "rated_at"]


class Ratings(generics.ListAPIView[Rating]):
    serializer_class = RatingSerializer

    def get_queryset(self) -> QuerySet[Rating]:
        return ratings_for(actor_of(self.request))


class AlertSerializer(serializers.ModelSerializer[Alert]):
    class Meta:
        model = Alert
        fields = ["id", "kind", "team_id", "key", "subject", "raised_at", "ended_at"]


class Alerts(generics.ListAPIView[Alert]):
    serializer_class = AlertSerializer

    def get_queryset(self) -> QuerySet[Alert]:
        return alerts_for(actor_of(self.request))
