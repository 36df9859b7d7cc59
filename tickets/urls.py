from django.urls import URLPattern, URLResolver, include, path

from accounts.access import Perm
from tickets import api, order_upload, risk_rules_api, settling, working
from tickets.api import command
from tickets.serializers import (
    ActionSerializer,
    BodyInput,
    DoneElsewhereInput,
    Input,
    NoteSerializer,
    SettleInput,
)

action: list[URLPattern | URLResolver] = [
    path("withdraw/", command(settling.withdraw_action, Input, ActionSerializer)),
    path("retry/", command(settling.retry_action, Input, ActionSerializer, perm=Perm.SUPERVISE)),
    path(
        "settle/",
        command(settling.settle_action, SettleInput, ActionSerializer, perm=Perm.SUPERVISE),
    ),
]
ticket: list[URLPattern | URLResolver] = [
    path("notes/", command(working.add_note, BodyInput, NoteSerializer, status=201)),
    path("attachments/", api.upload),
    path("attachments/<uuid:attachment_id>/", api.download, name="api-attachment"),
    path(
        "actions/",
        command(settling.record_done_elsewhere, DoneElsewhereInput, ActionSerializer, status=201),
    ),
    path("actions/<uuid:action_id>/", include(action)),
]
urlpatterns = [
    path("tickets/<uuid:ticket_id>/", include(ticket)),
    path("orders/", api.Orders.as_view()),
    path("coupons/", api.Coupons.as_view()),
    path("uploads/orders/", order_upload.upload_orders, name="api-upload-orders"),
    path("uploads/coupons/", order_upload.upload_coupons, name="api-upload-coupons"),
    path("risk-rules/", risk_rules_api.RuleList.as_view()),
    path("risk-rules/<int:rule_id>/", risk_rules_api.RuleDetail.as_view()),
    path("risk-rules/<int:rule_id>/try/", risk_rules_api.RuleTrial.as_view()),
]
