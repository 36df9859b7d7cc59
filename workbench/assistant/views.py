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


class Message(forms.Form):
    text = forms.CharField(required=False)
    expected_version = forms.IntegerField()
    run_id = forms.UUIDField(required=False)
    closes = forms.BooleanField(required=False)


@require_form
def panel(request: SignedIn, ticket_id: UUID) -> HttpResponse:
    problem = _say(request, ticket_id) if request.method == "POST" else ""
    state = conversation.state_of(actor=request.user, ticket_id=ticket_id)
    # The form names a run only while the panel shows its exact text.
    run = previews.waiting_run(state.ticket)
    previewed = {turn.run_id: turn for turn in state.turns if turn.kind == Kind.PREVIEW}
    context = {
        "state": state,
        "run": run,
        "staged_turn": state.staged and previewed.get(state.staged.pk),
        "draft": previews.describe(run, None) if run and run.pk not in previewed else None,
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
    try:
        conversation.say(actor=request.user, ticket_id=ticket_id, **form.cleaned_data)
    except (Conflict, Invalid) as refusal:
        return refusal.detail
    return ""
