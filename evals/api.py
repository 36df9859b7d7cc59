from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields
from rest_framework.decorators import api_view
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import Perm, require_anywhere
from accounts.models import User
from accounts.service_admin import actor_of
from core.rest import Input, valid
from evals import access, gate, learning, planning, reports
from evals.comparison import Verdict
from evals.models import EvalRun, Kind, LearnedCase, Status
from evals.rehearsal.report import report_of


class NewEvalRunSerializer(fields.Serializer[Any]):
    kind = fields.ChoiceField(Kind.values, default=Kind.GATE.value)
    provider = fields.CharField(required=False, allow_blank=True)
    model = fields.CharField(required=False, allow_blank=True)
    prompt_version = fields.CharField(required=False, allow_blank=True)
    repeats = fields.IntegerField(required=False)
    candidate = fields.CharField(required=False, allow_blank=True, help_text="Such as returns@3.")
    recent_tickets = fields.IntegerField(required=False)
    against_quote = fields.BooleanField(required=False)
    sample = fields.IntegerField(required=False, help_text="Past tickets to rehearse.")
    accept_cost = fields.BooleanField(required=False)


class EvalRunSerializer(fields.Serializer[Any]):
    id = fields.UUIDField()
    kind = fields.ChoiceField(Kind.values)
    status = fields.ChoiceField(Status.values)
    done = fields.IntegerField()
    total = fields.IntegerField()
    cost = fields.DecimalField(max_digits=12, decimal_places=6)
    error = fields.CharField()
    created_at = fields.DateTimeField()
    finished_at = fields.DateTimeField(allow_null=True)


class EvalReportSerializer(EvalRunSerializer):
    report = fields.JSONField(allow_null=True, help_text="What the command prints with --json.")


class WaiverSerializer(fields.Serializer[Any]):
    case_id = fields.CharField()
    owner = fields.CharField()
    plan = fields.CharField()
    expires = fields.DateField()


class LearnedCaseSerializer(fields.Serializer[Any]):
    id = fields.CharField(source="case_id")
    ticket_id = fields.UUIDField()
    case = fields.JSONField(source="body")
    created_at = fields.DateTimeField()


class CaseTextSerializer(fields.Serializer[Any]):
    text = fields.CharField(help_text="The case in YAML.")


class Runs(ListAPIView[EvalRun]):
    serializer_class = EvalRunSerializer

    def get_queryset(self) -> QuerySet[EvalRun]:
        runs = access.visible_runs(actor_of(self.request))
        return runs.defer("conditions", "baseline_conditions")

    @extend_schema(request=NewEvalRunSerializer, responses={202: EvalRunSerializer})
    def post(self, request: Request) -> Response:
        """Queue a gate, replay or rehearsal. 409 gives a model's cost until `accept_cost`."""
        actor = actor_of(request)
        access.teams_for(actor, access.STARTERS)
        run = planning.request_run(actor=actor, **valid(NewEvalRunSerializer, request.data))
        return Response(EvalRunSerializer(run).data, status=202)


@extend_schema(responses=EvalReportSerializer)
@api_view(["GET"])
def run(request: Request, run_id: UUID) -> Response:
    return _report(actor_of(request), run_id)


@extend_schema(request=None, responses=EvalReportSerializer)
@api_view(["POST"])
def accept(request: Request, run_id: UUID) -> Response:
    """Make this run the baseline."""
    valid(Input, request.data)
    gate.accept_run(actor=actor_of(request), run_id=run_id)
    return _report(actor_of(request), run_id)


@extend_schema(request=WaiverSerializer, responses={201: EvalReportSerializer})
@api_view(["POST"])
def waive(request: Request, run_id: UUID) -> Response:
    actor = actor_of(request)
    access.access_run(actor, run_id)
    require_anywhere(actor, Perm.SUPERVISE)
    gate.waive_regression(actor=actor, run_id=run_id, **valid(WaiverSerializer, request.data))
    return _report(actor, run_id, status=201)


@extend_schema(request=None, responses={201: LearnedCaseSerializer})
@api_view(["POST"])
def learn(request: Request, ticket_id: UUID) -> Response:
    """Turn a ticket whose draft was rejected, handed off or heavily edited into a case."""
    valid(Input, request.data)
    learned = learning.learn_case(actor=actor_of(request), ticket_id=ticket_id)
    return Response(LearnedCaseSerializer(learned).data, status=201)


class Cases(ListAPIView[LearnedCase]):
    """The cases that were learned from tickets."""

    serializer_class = LearnedCaseSerializer

    def get_queryset(self) -> QuerySet[LearnedCase]:
        return access.visible_learned(actor_of(self.request))


class Case(APIView):
    @extend_schema(responses=LearnedCaseSerializer)
    def get(self, request: Request, case_id: str) -> Response:
        learned = learning.access_learned(actor_of(request), case_id)
        return Response(LearnedCaseSerializer(learned).data)

    @extend_schema(request=CaseTextSerializer, responses=LearnedCaseSerializer)
    def put(self, request: Request, case_id: str) -> Response:
        actor = actor_of(request)
        require_anywhere(actor, Perm.SUPERVISE)
        learning.access_learned(actor, case_id)
        learning.revise_case(
            actor=actor, case_id=case_id, **valid(CaseTextSerializer, request.data)
        )
        return self.get(request, case_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, case_id: str) -> Response:
        learning.forget_case(actor=actor_of(request), case_id=case_id)
        return Response(status=204)


def _report(actor: User, run_id: UUID, status: int = 200) -> Response:
    found, report = access.access_run(actor, run_id), None
    if found.status == Status.FINISHED and found.kind == Kind.GATE:
        now, before = access.visible_conditions(actor, found.conditions, found.baseline_conditions)
        report = reports.gate_json(Verdict(access.results_of(actor, found)), now, before)
    elif found.status == Status.FINISHED and found.kind == Kind.REHEARSAL:
        report = report_of(actor, found)
    elif found.status == Status.FINISHED:
        report = reports.replay_json(access.replayed_in(actor, found))
    return Response({**EvalRunSerializer(found).data, "report": report}, status=status)
