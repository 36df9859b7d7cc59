from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.service_admin import actor_of
from core.rest import Input, optional_text, valid
from evals.api import LearnedCaseSerializer
from evals.rehearsal import review


class MarkSerializer(fields.Serializer[Any]):
    mark = fields.CharField(allow_blank=True, help_text="right, wrong, or blank to take it back.")


class StartedPolicySerializer(fields.Serializer[Any]):
    title = fields.CharField()
    slug = optional_text()
    text = fields.CharField(required=False, help_text="By default, the team's masked answers.")


@extend_schema(request=MarkSerializer, responses=MarkSerializer)
@api_view(["POST"])
def mark(request: Request, run_id: UUID, ticket_id: UUID) -> Response:
    """Mark a rehearsed draft right or wrong."""
    actor = actor_of(request)
    review.access_row(actor, run_id, ticket_id)
    given = valid(MarkSerializer, request.data)
    row = review.mark_draft(actor=actor, run_id=run_id, ticket_id=ticket_id, **given)
    return Response(MarkSerializer(row).data)


@extend_schema(request=None, responses={201: LearnedCaseSerializer})
@api_view(["POST"])
def keep(request: Request, run_id: UUID, ticket_id: UUID) -> Response:
    """Turn a marked draft into a case."""
    valid(Input, request.data)
    learned = review.keep_as_case(actor=actor_of(request), run_id=run_id, ticket_id=ticket_id)
    return Response(LearnedCaseSerializer(learned).data, status=201)


@extend_schema(request=StartedPolicySerializer, responses={201: StartedPolicySerializer})
@api_view(["POST"])
def start_policy(request: Request, run_id: UUID, topic: UUID) -> Response:
    """Start a missing policy from the team's past answers. It is held for review."""
    actor = actor_of(request)
    review.access_missing(actor, run_id, topic)
    given = valid(StartedPolicySerializer, request.data)
    version = review.start_policy(actor=actor, run_id=run_id, topic=topic, **given)
    started = {"title": version.title, "slug": version.document.slug, "text": version.text}
    return Response(started, status=201)
