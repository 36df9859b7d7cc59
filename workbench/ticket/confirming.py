"""Signing off what is in the composer."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from ai_runs.models import Decision
from audit.trail import denied
from checks.facts import Facts
from core.errors import Invalid
from desk.confirmations import decide
from desk.replies import approve_reply
from tickets.choices import ActionKind, WaitingOn
from tickets.models import Message
from tickets.proposals import Proposal
from tickets.states import Status
from workbench.inbox.selection import Selection
from workbench.links import ticket_url
from workbench.pages import go_to, read_id
from workbench.ticket import typed
from workbench.ticket.commands import Call
from workbench.ticket.composer import short_digest
from workbench.ticket.review import review_of
from workbench.times import read_time, zone_of


def confirm(call: Call) -> HttpResponse:
    composer, ticket = call.composer, call.ticket
    if question := _second_look(call):
        return question
    here, query = ticket_url(ticket.pk), Selection.of(call.request.GET).query
    url = here + query if composer.keep_open else call.next_url()
    plan = composer.plan(override_reason=call.field("override_reason"))
    if until := read_time(composer.wait_until, zone_of(call.request), field="wait_until"):
        plan = replace(plan, wait_until=until)
    if hours := call.field("remind_in"):
        plan = replace(plan, wait_for=WaitingOn.US, wait_until=_reminder_time(hours))
    if composer.run:
        run_id = read_id(composer.run, field="run")
        reply = decide(**call.as_seen, run_id=run_id, decision=Decision.CONFIRMED, plan=plan).reply
    else:
        reply = approve_reply(**call.as_seen, plan=plan)
    assert reply is not None
    typed.keep(call.request.user, ticket, composer.without_reply())
    if ticket.status == Status.ESCALATED:
        typed.drop_handed_over(ticket)
    messages.success(
        call.request,
        _("Reply to %s approved.") % (ticket.customer_name or ticket.customer_email),
        extra_tags=f"{here}undo/{reply.pk}/{query}" if settings.UNDO_SECONDS else "",
    )
    return go_to(call.request, url)


def _reminder_time(hours: str) -> datetime:
    """A promised follow-up brings the ticket back after the delay that the reply names."""
    if not re.fullmatch("[0-9]{1,5}", hours):
        raise Invalid("INVALID_TIME", _("Choose a time in the future, at most a year ahead."))
    return timezone.now() + timedelta(hours=int(hours))


def _second_look(call: Call) -> HttpResponse | None:
    """Money and goods leave only after a person has seen these very proposals by themselves."""
    composer, ticket = call.composer, call.ticket
    # Approval refuses a stale version or draft, and the person should hear of that first.
    replaced = composer.run not in ("", str(ticket.active_run_id))
    if composer.action == ActionKind.REPLY or call.seen.version < ticket.version or replaced:
        return None
    review = review_of(call.request.user, ticket, replace(composer, offered=""), None)
    proposals, obstacle = review.proposals, review.obstacle
    if review.blocked and not call.field("override_reason"):
        obstacle = obstacle or review.findings[0].detail
    if not proposals or obstacle:
        raise denied(Invalid("NOT_APPROVABLE", obstacle), actor=call.request.user, target=ticket)
    token = short_digest(proposals)
    if call.field("looked_at") == token:
        return None
    asked = ticket.messages.filter(author=Message.Author.CUSTOMER).values_list("body", flat=True)
    written = "\n".join(asked) if any(each.address for each in proposals) else ""
    context = {
        "ticket": ticket,
        "url": ticket_url(ticket.pk),
        "selection": Selection.of(call.request.GET),
        "review": review,
        "steps": [
            (each, ActionKind(each.kind).label, not each.address_is_in(written, review.facts))
            for each in proposals
        ],
        "orders": dict.fromkeys(filter(None, (review.facts.order(p.order) for p in proposals))),
        "keeps_money": _keeps_money(proposals, review.facts),
        "token": token,
        "remind_in": call.field("remind_in"),
        "override_reason": call.field("override_reason"),
    }
    response = render(call.request, "ticket/dialogs/second_look.html", context)
    response["HX-Retarget"], response["HX-Reswap"] = "#dialog", "innerHTML"
    return response


def _keeps_money(proposals: list[Proposal], facts: Facts) -> bool:
    """Whether a paid order would be cancelled with no refund, which is seldom what is meant."""
    cancelled = {each.order for each in proposals if each.kind == ActionKind.CANCEL}
    cancelled -= {each.order for each in proposals if each.amount}
    return any(order.refundable for order in facts.orders if order.number in cancelled)
