"""REST for the rules that sort tickets."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, IntegerField, ListField
from rest_framework.views import APIView

from accounts.access import Perm, require_anywhere
from accounts.service_admin import actor_of
from core.rest import Input, optional_text, shown, valid
from desk import rules
from desk.api.risk_rules import RiskRuleTrialSerializer
from desk.api.tidying import MAX_ITEMS, texts
from tickets.models import Rule


class RuleInput(Input):
    name = optional_text()
    team = CharField(required=False, help_text="A slug. Default: your first. It can't be changed.")
    enabled = BooleanField(required=False)
    position = IntegerField(required=False, min_value=1, max_value=rules.MAX_RULES)
    mailboxes = texts(required=False)
    languages = texts(required=False)
    categories = texts(required=False)
    words = texts(required=False)
    customer_tags = texts(required=False)
    min_order_value = optional_text()
    currency = optional_text()
    to_team = CharField(required=False, allow_blank=True, allow_null=True)
    priority = optional_text()
    tags = texts(required=False)
    assign = BooleanField(required=False)
    assignees = ListField(child=IntegerField(), required=False, max_length=MAX_ITEMS)
    capacity = IntegerField(required=False)


class RuleChangeInput(RuleInput):
    expected_version = IntegerField(required=False)


class RuleSerializer(serializers.ModelSerializer[Rule]):
    team = CharField(source="team.slug")
    to_team = CharField(source="to_team.slug", allow_null=True)
    min_order_value = serializers.SerializerMethodField()

    class Meta:
        model = Rule
        fields = ["id", "version", *RuleInput().fields]

    def get_min_order_value(self, rule: Rule) -> str:
        return rules.order_value_of(rule)


def _body(request: Request, body: type[Input], rule_id: int | None = None) -> dict[str, Any]:
    """Who may not touch the rule hears that, not what else was wrong."""
    actor = actor_of(request)
    require_anywhere(actor, Perm.SUPERVISE)
    if rule_id is not None:
        rules.access_rule(actor, rule_id)
    return {"actor": actor, "rule_id": rule_id} | valid(body, request.data)


class RuleList(generics.ListAPIView[Rule]):
    """The rules of the teams that you supervise, in the order in which they apply."""

    serializer_class = RuleSerializer
    pagination_class = None

    def get_queryset(self) -> QuerySet[Rule]:
        return rules.visible_rules(actor_of(self.request))

    @extend_schema(request=RuleInput, responses={201: RuleSerializer})
    def post(self, request: Request) -> Response:
        """A new rule is off unless `enabled`, so that it can be tried first."""
        rule = rules.save_rule(**_body(request, RuleInput))
        return Response(shown(RuleSerializer, rule), status=201)


class RuleDetail(APIView):
    @extend_schema(responses=RuleSerializer)
    def get(self, request: Request, rule_id: int) -> Response:
        return Response(shown(RuleSerializer, rules.access_rule(actor_of(request), rule_id)))

    @extend_schema(request=RuleChangeInput, responses=RuleSerializer)
    def patch(self, request: Request, rule_id: int) -> Response:
        rule = rules.save_rule(**_body(request, RuleChangeInput, rule_id))
        return Response(shown(RuleSerializer, rule))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, rule_id: int) -> Response:
        rules.delete_rule(actor=actor_of(request), rule_id=rule_id)
        return Response(status=204)


@extend_schema(request=RuleInput, responses=RiskRuleTrialSerializer)
@api_view(["POST"])
def try_rule(request: Request, rule_id: int) -> Response:
    """Which of the team's newest tickets meet the rule, with any changes given. Saves nothing."""
    trial = rules.try_rule(**_body(request, RuleInput, rule_id))
    return Response({"tried": trial.tried, "matched": [each.pk for each in trial.matched]})
