"""REST for saved views and for a team's deadlines."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, DateField, DictField, IntegerField, ListField
from rest_framework.views import APIView

from accounts.access import Perm, access_team, require_anywhere
from accounts.service_admin import actor_of
from core.rest import Input, optional_text, valid
from desk import saved_views
from desk.api.bodies import VersionedInput
from desk.deadlines import set_deadlines
from tickets.inbox import VIEWS
from tickets.models import SavedView, ServiceLevel


class SavedViewInput(Input):
    name = CharField()
    view = serializers.ChoiceField(VIEWS, default="queue")
    filters = DictField(child=CharField(), default=dict, help_text="As for `GET tickets/`.")
    team = CharField(required=False, allow_blank=True, help_text="A slug, to share it.")


class SavedViewSerializer(serializers.ModelSerializer[SavedView]):
    team = CharField(source="team.slug", allow_null=True)

    class Meta:
        model = SavedView
        fields = ["id", "name", "view", "filters", "team"]


class SavedViews(APIView):
    @extend_schema(responses=SavedViewSerializer(many=True))
    def get(self, request: Request) -> Response:
        require_anywhere(actor := actor_of(request), Perm.VIEW_TICKETS)
        return Response(SavedViewSerializer(saved_views.views_of(actor), many=True).data)

    @extend_schema(request=SavedViewInput, responses={201: SavedViewSerializer})
    def post(self, request: Request) -> Response:
        """Save a list with its filters. A name that you have used replaces that view."""
        require_anywhere(actor := actor_of(request), Perm.WORK_TICKETS)
        saved = saved_views.save_view(actor=actor, **valid(SavedViewInput, request.data))
        return Response(SavedViewSerializer(saved).data, status=201)


class OneSavedView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, view_id: int) -> Response:
        saved_views.delete_view(actor=actor_of(request), view_id=view_id)
        return Response(status=204)


class DeadlinesInput(VersionedInput):
    first_reply_minutes = DictField(child=IntegerField(), required=False, help_text="By priority.")
    next_reply_minutes = DictField(child=IntegerField(), required=False, help_text="By priority.")
    warn_minutes = IntegerField(required=False)
    time_zone = optional_text()
    hours = DictField(child=ListField(child=CharField(), max_length=12), required=False)
    holidays = optional_text()
    closed_days = ListField(child=DateField(), required=False)
    open_days = ListField(child=DateField(), required=False)
    close_after_days = IntegerField(required=False, allow_null=True)


class DeadlinesSerializer(serializers.ModelSerializer[ServiceLevel]):
    class Meta:
        model = ServiceLevel
        exclude = ["team", "changed_at"]


class Deadlines(APIView):
    @extend_schema(responses=DeadlinesSerializer)
    def get(self, request: Request, team: str) -> Response:
        team_id = access_team(actor_of(request), Perm.VIEW_TICKETS, team).pk
        return Response(DeadlinesSerializer(ServiceLevel.of(team_id)).data)

    @extend_schema(request=DeadlinesInput, responses=DeadlinesSerializer)
    def post(self, request: Request, team: str) -> Response:
        """Set the team's hours and targets. What is left out stays as it is."""
        actor = actor_of(request)
        team_id = access_team(actor, Perm.SUPERVISE, team).pk
        level = set_deadlines(actor=actor, team_id=team_id, **valid(DeadlinesInput, request.data))
        return Response(DeadlinesSerializer(level).data)
