from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Perm
from core.inputs import clean_choice
from desk import settling
from oversight.alerts import alerts_for
from oversight.escalations import Reasons, escalated_tickets, reasons_for, unsettled_actions
from oversight.models import Alert
from tickets.access import access_ticket
from tickets.choices import RiskFlag
from workbench.oversight.words import CHECKS, waited
from workbench.pages import SignedIn, go_to
from workbench.ticket.explanations import ACTION_TONES, STOPPED, delivery_label, explain_action

MAX_ROWS = 100
OUTCOMES = ("succeeded", "failed")
WHERE_TO_LOOK = {
    Alert.Kind.WAITING: "inbox",
    Alert.Kind.FLOOD: "inbox",
    Alert.Kind.MAILBOX: "mail",
    Alert.Kind.UNKNOWN_ACTION: "escalations",
}


@require_safe
def escalations(request: SignedIn) -> HttpResponse:
    tickets = list(escalated_tickets(request.user)[:MAX_ROWS])
    reasons = reasons_for(tickets)
    context = {
        "most": MAX_ROWS,
        "tickets": [
            {
                "ticket": ticket,
                "flags": [RiskFlag(flag).label for flag in ticket.risk_flags],
                "reason": _reason(ticket.pk, reasons),
                "untold": ticket.pk in reasons.untold,
                "waited": waited(ticket.since),
            }
            for ticket in tickets
        ],
        "actions": [
            (action, ACTION_TONES[action.status], delivery_label(action), explain_action(action))
            for action in unsettled_actions(request.user)[:MAX_ROWS]
        ],
    }
    return render(request, "oversight/escalations.html", context)


def _reason(ticket_id: UUID, reasons: Reasons) -> object:
    return (
        reasons.notes.get(ticket_id)
        or (ticket_id in reasons.stuck and _("An approved action needs attention"))
        or STOPPED.get(reasons.stopped_codes.get(ticket_id, ""))
        or CHECKS.get(reasons.run_codes.get(ticket_id, ""), "")
    )


@require_POST
def settle(request: SignedIn, ticket_id: UUID, action_id: UUID) -> HttpResponse:
    actor, form = request.user, request.POST
    access_ticket(actor, ticket_id, perm=Perm.SUPERVISE)
    outcome = clean_choice(form.get("outcome", ""), OUTCOMES, field="outcome")
    settling.settle_action(
        actor=actor,
        ticket_id=ticket_id,
        action_id=action_id,
        succeeded=outcome == "succeeded",
        reason=form.get("reason", ""),
        reference=form.get("reference", ""),
    )
    messages.success(request, _("The outcome is on the record."))
    return go_to(request, reverse("escalations"))


@require_safe
def alerts(request: SignedIn) -> HttpResponse:
    own = alerts_for(request.user)
    shown = [*own.filter(ended_at=None)[:MAX_ROWS], *own.exclude(ended_at=None)[:MAX_ROWS]]
    rows = [(alert, WHERE_TO_LOOK.get(Alert.Kind(alert.kind), "dashboard")) for alert in shown]
    return render(request, "oversight/alerts.html", {"rows": rows})
