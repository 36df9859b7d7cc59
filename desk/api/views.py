from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ChoiceField, IntegerField
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from accounts.access import Perm, access_team, can, require_anywhere
from accounts.models import User
from accounts.service_admin import actor_of
from ai_runs.models import Confirmation
from ai_runs.trace import trace_ticket
from audit.trail import record
from core.errors import Conflict
from core.rest import Input, shown, valid, valid_query
from desk import confirmations, customers, filing, working
from desk.api import answers, bodies
from desk.approval import Plan
from desk.filing import Incoming, NewTicket
from desk.replies import approve_reply
from tickets import inbox
from tickets.access import access_ticket
from tickets.models import Action, Ticket

FILTERS = ("q", *inbox.FILTERS)


class ListQuery(Input):
    view = ChoiceField(inbox.VIEWS, default="all")
    limit = IntegerField(min_value=1, max_value=200, default=50)


class Tickets(APIView):
    @extend_schema(
        operation_id="tickets_list",
        parameters=[ListQuery, *(OpenApiParameter(name) for name in (*FILTERS, "cursor"))],
        responses=answers.TicketPageSerializer,
    )
    def get(self, request: Request) -> Response:
        actor, given = actor_of(request), request.query_params.dict()
        query = valid_query(ListQuery, given)
        page = inbox.Inbox(actor).page(
            query["view"], given, cursor=given.get("cursor", ""), size=query["limit"]
        )
        record("tickets.listed", actor=actor, view=query["view"], searched="q" in given)
        following = replace_query_param(request.build_absolute_uri(), "cursor", page.next_cursor)
        rows = [row | {"reference": Ticket.reference_of(row["id"])} for row in page.rows]
        return Response({"next": following if page.next_cursor else None, "results": rows})

    @extend_schema(
        request=bodies.NewTicketInput,
        responses={200: answers.TicketSerializer, 201: answers.TicketSerializer},
    )
    def post(self, request: Request) -> Response:
        """File a ticket and queue its draft."""
        actor = actor_of(request)
        require_anywhere(actor, Perm.FILE_TICKETS)
        fields = valid(bodies.NewTicketInput, request.data)
        team = access_team(actor, Perm.FILE_TICKETS, fields.pop("team", ""))
        taken = filing.open_ticket(actor=actor, team_id=team.pk, new=NewTicket(**fields))
        if taken.message is None:
            return Response(shown(answers.TicketSerializer, answers.in_full(actor, taken.ticket)))
        if taken.ticket.team_id == team.pk:  # Unless a rule has moved it.
            taken.ticket.team = team
        new = answers.TicketInFull(taken.ticket, [taken.message], taken.run)
        return Response(shown(answers.TicketSerializer, new), status=201)


@extend_schema(responses=answers.TicketSerializer)
@api_view(["GET"])
def ticket(request: Request, ticket_id: UUID) -> Response:
    actor = actor_of(request)
    found = answers.in_full(actor, working.read_ticket(actor=actor, ticket_id=ticket_id))
    if found.run and can(actor, Perm.WORK_TICKETS, found.team_id):
        confirmations.mark_opened(actor=actor, run=found.run)
    return Response(shown(answers.TicketSerializer, found))


@extend_schema(responses=answers.TraceSerializer)
@api_view(["GET"])
def trace(request: Request, ticket_id: UUID) -> Response:
    """The whole chain, from request id to receipt."""
    found = trace_ticket(actor=actor_of(request), ticket_id=ticket_id)
    return Response(shown(answers.TraceSerializer, found))


@extend_schema(request=bodies.MergeCustomersInput, responses=answers.CustomerSerializer)
@api_view(["POST"])
def merge_customers(request: Request) -> Response:
    """Make two customers one. Each is named by any of their addresses."""
    actor = actor_of(request)
    require_anywhere(actor, Perm.SUPERVISE)
    kept = customers.merge_customers(actor=actor, **valid(bodies.MergeCustomersInput, request.data))
    return Response(shown(answers.CustomerSerializer, kept))


def add_message(*, actor: User, ticket_id: UUID, body: str) -> Ticket:
    """Add a customer's message. That stops what was approved, and queues a new draft."""
    landed = filing.receive_message(
        actor=actor, ticket_id=ticket_id, new=Incoming(body=body)
    ).ticket
    # After a merge it may have landed with a team that the caller can't see.
    visible = can(actor, Perm.VIEW_TICKETS, landed.team_id)
    return landed if visible else access_ticket(actor, ticket_id)


def reply(*, actor: User, ticket_id: UUID, expected_version: int, **fields: Any) -> Action:
    """Approve a hand-written reply, and any actions that go before it."""
    plan = Plan(body="").changed(**_as_in_a_plan(fields))
    with _echoing(body=plan.body):
        return approve_reply(
            actor=actor, ticket_id=ticket_id, expected_version=expected_version, plan=plan
        )


def decide(
    *,
    actor: User,
    ticket_id: UUID,
    expected_version: int,
    ai_run_id: UUID,
    action: str,
    **plan: Any,
) -> Confirmation:
    """Confirm, reject or hand off the waiting draft. What is left out stays as drafted."""
    reason = plan.pop("reason", "")
    with _echoing(final_reply=plan.get("final_reply", ""), reason=reason):
        return confirmations.decide(
            actor=actor,
            ticket_id=ticket_id,
            expected_version=expected_version,
            run_id=ai_run_id,
            decision=action,
            plan=_as_in_a_plan(plan),
            reason=reason,
        )


def _as_in_a_plan(fields: dict[str, Any]) -> dict[str, Any]:
    renamed = {"final_reply": "body", "kind": "action"}
    if "actions" in fields and fields.get("proposal") is None:
        fields.pop("proposal", None)
    return {renamed.get(name, name): value for name, value in fields.items()}


@contextmanager
def _echoing(**typed: str) -> Iterator[None]:
    """A 409 hands the typed text back, so that a client which kept no copy loses nothing."""
    try:
        yield
    except Conflict as conflict:
        conflict.extra["submitted"] = typed
        raise
