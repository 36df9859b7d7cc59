from functools import partial

from django.urls import URLPattern, URLResolver, include, path

from accounts.access import Perm
from core.rest import Input
from desk import customers, holding, retrying, runs, settling, working
from desk.api import bodies, commands, queues, risk_rules, tidying, views, writing
from desk.api.answers import (
    ActionSerializer,
    ConfirmationSerializer,
    NoteSerializer,
    RunSerializer,
    TicketSerializer,
    in_full,
)
from desk.api.auto_send import AutoSendView
from desk.api.commands import command
from desk.api.impact import Impact
from desk.risk_flags import clear_flags
from desk.snoozing import snooze_ticket

on_ticket = partial(command, answer=TicketSerializer, fill=in_full)
on_action = partial(command, answer=ActionSerializer)

action: list[URLPattern | URLResolver] = [
    path("withdraw/", on_action(settling.withdraw_action, Input)),
    path("release/", on_action(holding.release_action, bodies.ReleaseInput)),
    path("complete/", on_action(settling.complete_task, bodies.ReferenceInput)),
    path("retry/", on_action(retrying.retry_action, bodies.RetryInput, perm=Perm.SUPERVISE)),
    path("settle/", on_action(settling.settle_action, bodies.SettleInput, perm=Perm.SUPERVISE)),
]

ticket: list[URLPattern | URLResolver] = [
    path("", views.ticket),
    path("trace/", views.trace),
    path(
        "messages/",
        on_ticket(views.add_message, bodies.BodyInput, perm=Perm.FILE_TICKETS, status=201),
    ),
    path("notes/", command(working.add_note, bodies.BodyInput, NoteSerializer, status=201)),
    path("attachments/", commands.upload),
    path("attachments/<uuid:attachment_id>/", commands.download, name="api-attachment"),
    path("attachments/<uuid:attachment_id>/photo/", commands.photo),
    path("runs/", command(runs.request_run, Input, RunSerializer, status=202)),
    path("replies/", on_action(views.reply, bodies.ReplyInput, status=201)),
    path("side-mails/", on_action(writing.side_mail, writing.SideMailInput, status=201)),
    path(
        "confirmations/",
        command(views.decide, bodies.ConfirmationInput, ConfirmationSerializer, status=201),
    ),
    path("assign/", on_ticket(working.assign_ticket, bodies.AssignInput)),
    path("snooze/", on_ticket(snooze_ticket, bodies.SnoozeInput)),
    path("triage/", on_ticket(working.triage_ticket, bodies.TriageInput)),
    path("escalate/", on_ticket(working.escalate_ticket, bodies.ReasonInput)),
    path("close/", on_ticket(working.close_ticket, tidying.CloseInput)),
    path("reopen/", on_ticket(working.reopen_ticket, bodies.ReasonInput)),
    path("share/", on_ticket(working.share_ticket, bodies.ShareInput)),
    path("facts/", on_ticket(working.change_facts, bodies.FactsInput)),
    path("clear-flags/", on_ticket(clear_flags, bodies.ReasonInput, perm=Perm.SUPERVISE)),
    path("vouch/", on_ticket(customers.vouch_for_sender, bodies.ReasonInput)),
    path("link/", on_ticket(customers.link_customer, bodies.LinkInput)),
    path("unlink/", on_ticket(customers.unlink_address, bodies.ReasonInput)),
    path("customer/", on_ticket(customers.change_customer, bodies.CustomerInput)),
    path("move/", on_ticket(working.move_ticket, bodies.MoveInput)),
    path(
        "actions/",
        on_action(settling.record_done_elsewhere, bodies.DoneElsewhereInput, status=201),
    ),
    path("actions/<uuid:action_id>/", include(action)),
]

urlpatterns = [
    path("tickets/", views.Tickets.as_view()),
    path("tickets/outbound/", writing.outbound),
    path("signature/", writing.SignatureView.as_view()),
    path("teams/<slug:team>/signature/", writing.SignatureView.as_view()),
    path("tickets/<uuid:ticket_id>/", include(ticket)),
    path("teams/<slug:team>/auto-send/", AutoSendView.as_view()),
    path("documents/<str:slug>/versions/<int:number>/impact/", Impact.as_view(), name="api-impact"),
    path("teams/<slug:team>/deadlines/", queues.Deadlines.as_view()),
    path("views/", queues.SavedViews.as_view()),
    path("views/<int:view_id>/", queues.OneSavedView.as_view()),
    path("customers/merge/", views.merge_customers),
    path("risk-rules/", risk_rules.RuleList.as_view()),
    path("risk-rules/<int:rule_id>/", risk_rules.RuleDetail.as_view()),
    path("risk-rules/<int:rule_id>/try/", risk_rules.RuleTrial.as_view()),
]
