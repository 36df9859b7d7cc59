from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, ModelSerializer
from rest_framework.views import APIView

from accounts.access import Perm, require_anywhere
from accounts.service_admin import actor_of
from core.rest import Input, optional_text, valid, valid_query
from tickets.access import access_ticket
from workbench.models import SavedReply
from workbench.pages import read_id
from workbench.replies import saved


class SavedReplyInput(Input):
    title = CharField()
    body = CharField()
    team = optional_text()


class SavedRepliesQuery(Input):
    ticket = CharField(required=False, help_text="Fill the placeholders in from this ticket.")


class SavedReplySerializer(ModelSerializer[SavedReply]):
    team = CharField(source="team.slug", allow_null=True)

    class Meta:
        model = SavedReply
        fields = ["id", "title", "body", "team"]


class SavedReplies(APIView):
    @extend_schema(parameters=[SavedRepliesQuery], responses=SavedReplySerializer(many=True))
    def get(self, request: Request) -> Response:
        actor = actor_of(request)
        require_anywhere(actor, Perm.WORK_TICKETS)
        replies = list(saved.visible_replies(actor).select_related("team"))
        if named := valid_query(SavedRepliesQuery, request.query_params.dict()).get("ticket"):
            ticket = access_ticket(actor, read_id(named, field="ticket"), perm=Perm.WORK_TICKETS)
            fields = saved.fields_of(ticket, actor)
            for reply in replies:
                reply.body = saved.filled_in(reply, fields)
        return Response(SavedReplySerializer(replies, many=True).data)

    @extend_schema(request=SavedReplyInput, responses={201: SavedReplySerializer})
    def post(self, request: Request) -> Response:
        require_anywhere(actor := actor_of(request), Perm.WORK_TICKETS)
        reply = saved.save_reply(actor=actor, **valid(SavedReplyInput, request.data))
        return Response(SavedReplySerializer(reply).data, status=201)


class OneSavedReply(APIView):
    @extend_schema(request=SavedReplyInput, responses=SavedReplySerializer)
    def put(self, request: Request, reply_id: int) -> Response:
        saved.reply_to_change(actor := actor_of(request), reply_id)
        fields = valid(SavedReplyInput, request.data)
        reply = saved.save_reply(actor=actor, reply_id=reply_id, **fields)
        return Response(SavedReplySerializer(reply).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, reply_id: int) -> Response:
        saved.delete_reply(actor=actor_of(request), reply_id=reply_id)
        return Response(status=204)


urlpatterns = [
    path("saved-replies/", SavedReplies.as_view()),
    path("saved-replies/<int:reply_id>/", OneSavedReply.as_view()),
]
