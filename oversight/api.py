from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.service_admin import actor_of
from core.rest import valid_query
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


class AlertSerializer(serializers.ModelSerializer[Alert]):
    class Meta:
        model = Alert
        fields = ["id", "kind", "team_id", "key", "subject", "raised_at", "ended_at"]


class Alerts(generics.ListAPIView[Alert]):
    serializer_class = AlertSerializer

    def get_queryset(self) -> QuerySet[Alert]:
        return alerts_for(actor_of(self.request))
