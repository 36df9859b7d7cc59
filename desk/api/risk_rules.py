"""REST for the supervisors' risk list."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import Perm, access_team, require_anywhere
from accounts.service_admin import actor_of
from core.rest import Input, KnownFieldsOnly, valid
from desk import risk_rules
from tickets.models import RiskRule


class RiskRuleSerializer(serializers.ModelSerializer[RiskRule]):
    team = serializers.SlugField(
        source="team.slug", allow_null=True, help_text="Null, from an admin, means every team."
    )

    class Meta:
        model = RiskRule
        fields = ["id", "phrase", "flag", "team", "enabled"]


class RiskRuleTrialSerializer(serializers.Serializer[risk_rules.Trial]):
    tried = serializers.IntegerField()
    matched = serializers.ListField(child=serializers.UUIDField(), help_text="Ticket ids.")


class _Rules(KnownFieldsOnly, generics.GenericAPIView[RiskRule]):
    serializer_class = RiskRuleSerializer

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_anywhere(actor_of(request), Perm.SUPERVISE)

    def get_queryset(self) -> QuerySet[RiskRule]:
        return risk_rules.visible_rules(actor_of(self.request)).select_related("team")

    def get_object(self) -> RiskRule:
        return risk_rules.access_rule(actor_of(self.request), self.kwargs["rule_id"])

    def perform_create(self, serializer: Any) -> None:
        actor, rule = actor_of(self.request), serializer.instance or RiskRule()
        given = dict(serializer.validated_data)
        if "team" in given:
            slug = given.pop("team")["slug"]
            given["team_id"] = slug and access_team(actor, Perm.SUPERVISE, slug).pk
        kept = {name: getattr(rule, name) for name in ("phrase", "flag", "team_id", "enabled")}
        serializer.instance = risk_rules.save_rule(actor=actor, rule_id=rule.pk, **kept | given)

    perform_update = perform_create


class RuleList(_Rules, generics.ListCreateAPIView[RiskRule]):
    """Phrases that raise a ticket's risk. A new one is off unless `enabled`, so try it first."""


class RuleDetail(_Rules, generics.RetrieveUpdateAPIView[RiskRule]):
    """One rule. It is turned off, never deleted."""

    http_method_names = ["get", "patch", "head", "options"]


class RuleTrial(_Rules):
    @extend_schema(request=None, responses=RiskRuleTrialSerializer)
    def post(self, request: Request, rule_id: int) -> Response:
        """Which of the newest tickets that you can see the rule would flag. Changes none."""
        valid(Input, request.data)
        trial = risk_rules.try_rule(actor=actor_of(request), rule_id=rule_id)
        return Response(RiskRuleTrialSerializer(trial).data)
