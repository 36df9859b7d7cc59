from django.urls import include, path

from accounts.access import Perm
from ai_runs import intake, runs
from ai_runs.api import bodies, views
from ai_runs.api.answers import ConfirmationSerializer, RunSerializer, TicketSerializer
from ai_runs.api.auto_send import AutoSendView
from tickets import working
from tickets.api import command
from tickets.serializers import ActionSerializer, BodyInput, Input, ReasonInput, ReferenceInput

ticket = [
    path("", views.ticket),
    path("trace/", views.trace),
    path(
        "messages/",
        command(views.add_message, BodyInput, TicketSerializer, perm=Perm.FILE_TICKETS, status=201),
    ),
    path("runs/", command(runs.request_run, Input, RunSerializer, status=202)),
    path("replies/", command(views.reply, bodies.ReplyInput, ActionSerializer, status=201)),
    path(
        "confirmations/",
        command(views.decide, bodies.ConfirmationInput, ConfirmationSerializer, status=201),
    ),
    path("assign/", command(working.assign_ticket, bodies.AssignInput, TicketSerializer)),
    path("triage/", command(working.triage_ticket, bodies.TriageInput, TicketSerializer)),
    path("escalate/", command(working.escalate_ticket, ReasonInput, TicketSerializer)),
    path("close/", command(working.close_ticket, ReasonInput, TicketSerializer)),
    path("reopen/", command(working.reopen_ticket, ReasonInput, TicketSerializer)),
    path("share/", command(working.share_ticket, bodies.ShareInput, TicketSerializer)),
    path("facts/", command(intake.change_facts, bodies.FactsInput, TicketSerializer)),
    path("move/", command(intake.move_ticket, bodies.MoveInput, TicketSerializer)),
    path(
        "actions/<uuid:action_id>/complete/",
        command(views.complete_task, ReferenceInput, ActionSerializer),
    ),
]
urlpatterns = [
    path("tickets/", views.Tickets.as_view()),
    path("tickets/<uuid:ticket_id>/", include(ticket)),
    path("teams/<slug:team>/auto-send/", AutoSendView.as_view()),
]
