"""REST for your own notifications and settings."""

from typing import Any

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
from core.rest import Input, shown, valid, valid_query
from desk import notifying
from tickets.models import Notification
from tickets.notifications import notifications_of


class NotificationSerializer(serializers.ModelSerializer[Notification]):
    reference = CharField(source="ticket.reference")
    subject = CharField(source="ticket.subject")
    by = CharField(source="by.email", allow_null=True)

    class Meta:
        model = Notification
        fields = ["id", "kind", "ticket_id", "reference", "subject", "by", "created_at", "read_at"]


class UnreadQuery(Input):
    unread = BooleanField(default=False)


class ReadInput(Input):
    ids = ListField(child=UUIDField(), required=False, max_length=200, help_text="Default: all.")


class UnreadSerializer(serializers.Serializer[Any]):
    unread = serializers.IntegerField()


class SettingsSerializer(Input):
    away = BooleanField(required=False, help_text="Rules assign nothing to whoever is away.")
    notify_by_mail = BooleanField(required=False)


class AwayInput(Input):
    away = BooleanField()


@extend_schema(parameters=[UnreadQuery])
class NotificationList(generics.ListAPIView[Notification]):
    """Yours, newest first, about the tickets that you may still see."""

    serializer_class = NotificationSerializer

    def get_queryset(self) -> QuerySet[Notification]:
        own = notifications_of(actor_of(self.request)).select_related("ticket", "by")
        query = valid_query(UnreadQuery, self.request.query_params.dict())
        return own.filter(read_at=None) if query["unread"] else own


@extend_schema(request=ReadInput, responses=UnreadSerializer)
@api_view(["POST"])
def mark_read(request: Request) -> Response:
    actor = actor_of(request)
    notifying.mark_read(actor=actor, **valid(ReadInput, request.data))
    return Response({"unread": notifying.unread_count(actor)})


class OwnSettings(APIView):
    @extend_schema(responses=SettingsSerializer)
    def get(self, request: Request) -> Response:
        return Response(shown(SettingsSerializer, notifying.settings_of(actor_of(request))))

    @extend_schema(request=SettingsSerializer, responses=SettingsSerializer)
    def patch(self, request: Request) -> Response:
        given = valid(SettingsSerializer, request.data)
        own = notifying.change_settings(actor=actor_of(request), **given)
        return Response(shown(SettingsSerializer, own))


@extend_schema(request=AwayInput, responses=AwayInput)
@api_view(["POST"])
def set_away(request: Request, user_id: int) -> Response:
    """A supervisor marks somebody of their team as away, or as back."""
    actor = actor_of(request)
    require_anywhere(actor, Perm.SUPERVISE)
    own = notifying.set_away(actor=actor, user_id=user_id, **valid(AwayInput, request.data))
    return Response(shown(AwayInput, own))
