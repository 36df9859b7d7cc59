from functools import partial

from django.urls import include, path

from accounts.access import Perm
from ai_runs import intake, runs
from ai_runs.api import bodies, views
from ai_runs.api.answers import (
    ConfirmationSerializer,
    RunSerializer,
    TicketSerializer,
    in_full,
)
from ai_runs.api.auto_send import AutoSendView
from ai_runs.api.impact import Impact
from tickets import working
from tickets.api import command
from tickets.serializers import ActionSerializer, BodyInput, Input, ReasonInput, ReferenceInput

on_ticket = partial(command, answer=TicketSerializer, fill=in_full)
ticket = [
    path("", views.ticket),
    path("trace/", views.trace),
    path(
        "messages/",
        on_ticket(views.add_message, BodyInput, perm=Perm.FILE_TICKETS, status=201),
    ),
    path("runs/", command(runs.request_run, Input, RunSerializer, status=202)),
    path("replies/", command(views.reply, bodies.ReplyInput, ActionSerializer, status=201)),
    path(
        "confirmations/",
        command(views.decide, bodies.ConfirmationInput, ConfirmationSerializer, status=201),
    ),
    path("assign/", on_ticket(working.assign_ticket, bodies.AssignInput)),
    path("triage/", on_ticket(working.triage_ticket, bodies.TriageInput)),
    path("escalate/", on_ticket(working.escalate_ticket, ReasonInput)),
    path("close/", on_ticket(working.close_ticket, ReasonInput)),
    path("reopen/", on_ticket(working.reopen_ticket, ReasonInput)),
    path("share/", on_ticket(working.share_ticket, bodies.ShareInput)),
    path("facts/", on_ticket(intake.change_facts, bodies.FactsInput)),
    path("move/", on_ticket(intake.move_ticket, bodies.MoveInput)),
    path(
        "actions/<uuid:action_id>/complete/",
        command(views.complete_task, ReferenceInput, ActionSerializer),
    ),
]
urlpatterns = [
    path("tickets/", views.Tickets.as_view()),
    path("tickets/<uuid:ticket_id>/", include(ticket)),
    path("teams/<slug:team>/auto-send/", AutoSendView.as_view()),
    path("documents/<str:slug>/versions/<int:number>/impact/", Impact.as_view(), name="api-impact"),
]
