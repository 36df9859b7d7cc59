"""The sent replies that cited a policy version."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from accounts.service_admin import actor_of
from ai_runs.impact import read_impact
from knowledge.access import access_version
from tickets.models import Action


class ImpactSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    ticket_id = serializers.UUIDField()
    subject = serializers.CharField(source="ticket.subject")
    customer_email = serializers.CharField(source="ticket.customer_email")
    status = serializers.CharField()
    approved_by = serializers.CharField(source="approved_by.email", allow_null=True)
    sent_at = serializers.DateTimeField(source="finished_at", allow_null=True)


class Impact(ListAPIView[Action]):
    """The replies already sent that cited this version, newest first."""

    serializer_class = ImpactSerializer

    def get_queryset(self) -> QuerySet[Action]:
        if getattr(self, "swagger_fake_view", False):
            return Action.objects.none()
        actor = actor_of(self.request)
        return read_impact(actor=actor, version=access_version(actor, **self.kwargs))
