from typing import Any

from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.audit_log import read_events
from accounts.models import Membership, User
from accounts.service_admin import actor_of
from audit.models import AuditEvent
from audit.serializers import AuditEventSerializer
from core.rest import shown, valid_query


class RoleSerializer(serializers.ModelSerializer[Membership]):
    team = serializers.CharField(source="team.slug")

    class Meta:
        model = Membership
        fields = ["team_id", "team", "role"]


class MeSerializer(serializers.ModelSerializer[User]):
    admin = serializers.BooleanField(source="is_superuser")
    roles = RoleSerializer(many=True, source="memberships")

    class Meta:
        model = User
        fields = ["id", "email", "name", "admin", "roles"]


@extend_schema(responses=MeSerializer)
@api_view(["GET"])
def me(request: Request) -> Response:
    """Whose token this is, and their roles."""
    user = actor_of(request)
    prefetch_related_objects(
        [user], Prefetch("memberships", Membership.objects.select_related("team"))
    )
    return Response(shown(MeSerializer, user))


class AuditQuery(serializers.Serializer[Any]):
    name = serializers.CharField(required=False, help_text="Such as reply.approved.")
    allowed = serializers.BooleanField(required=False)
    actor_id = serializers.IntegerField(required=False)
    ticket_id = serializers.UUIDField(required=False)
    request_id = serializers.CharField(required=False)
    since = serializers.DateTimeField(required=False)
    until = serializers.DateTimeField(required=False)


@extend_schema(parameters=[AuditQuery])
class AuditEvents(generics.ListAPIView[AuditEvent]):
    serializer_class = AuditEventSerializer

    def get_queryset(self) -> QuerySet[AuditEvent]:
        filters = valid_query(AuditQuery, self.request.query_params.dict())
        return read_events(actor=actor_of(self.request), **filters)
