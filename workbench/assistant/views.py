import json
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from ai_runs.assistant.models import Kind
from core.errors import Conflict, Invalid
from desk.assistant import conversation, previews
from workbench.pages import SignedIn, require_form
from workbench.ticket.composer import Composer


class Shown(forms.Form):
    """The version and the draft that the panel last put before the agent."""

    shown_version = forms.IntegerField()
    run_id = forms.UUIDField(required=False)


class Message(Shown):
    text = forms.CharField(required=False)
    # The screen's own version, which follows the agent's commands there.
    expected_version = forms.IntegerField(required=False)
    closes = forms.BooleanField(required=False)


@require_form
def panel(request: SignedIn, ticket_id: UUID) -> HttpResponse:
    problem = _say(request, ticket_id) if request.method == "POST" else ""
    state = conversation.state_of(actor=request.user, ticket_id=ticket_id)
    run = previews.waiting_run(state.ticket)
    previewed = {turn.run_id: turn for turn in state.turns if turn.kind == Kind.PREVIEW}
    version, run_id = state.ticket.version, run and run.pk
    if request.method != "POST" and (shown := Shown(request.GET)).is_valid():
        # The log updates itself unasked, so it names no draft but the agent's own preview.
        version = shown.cleaned_data["shown_version"]
        run_id = run_id if run_id in previewed else shown.cleaned_data["run_id"]
    context = {
        "state": state,
        "version": version,
        "run_id": run_id or "",
        "staged_turn": state.staged and previewed.get(state.staged.pk),
        "draft": previews.describe(request.user, run, None)
        if run and run.pk not in previewed
        else None,
        "problem": problem,
        "typed": request.POST.get("text", "") if problem else "",
        "longest": conversation.MAX_TEXT_CHARS,
    }
    response = render(request, "assistant/panel.html", context)
    just_answered = (request.method == "POST" or "waiting" in request.GET) and not state.busy
    last = state.turns[-1] if just_answered and state.turns else None
    if last and last.kind in (Kind.PREVIEW, Kind.COMMITTED):
        own = {"own": last.ticket_version + 1} if last.kind == Kind.COMMITTED else {}
        response["HX-Trigger"] = json.dumps({"ticket-changed": own})
    return response


def _say(request: SignedIn, ticket_id: UUID) -> str:
    """What stopped the message, if anything. The panel then keeps the typed text."""
    form = Message(request.POST)
    if not form.is_valid():
        return _("That message could not be read.")
    said = form.cleaned_data
    said["expected_version"] = max(said.pop("shown_version"), said["expected_version"] or 0)
    try:
        differs = Composer.read(request.POST).adds_to_the_draft
        conversation.say(actor=request.user, ticket_id=ticket_id, composer_differs=differs, **said)
    except (Conflict, Invalid) as refusal:
        return refusal.detail
    return ""
