"""Everything that can stage or commit. It is plain code, run under the ticket's lock."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from ai_runs.assistant import phrases
from ai_runs.assistant.models import Kind, Turn
from ai_runs.drafting.case import Json, default_setup
from ai_runs.models import AIRun, Decision
from core.errors import Refusal
from desk.assistant import previews
from desk.confirmations import decide, drafted_plan
from desk.plans import Plan
from tickets.choices import ActionKind
from tickets.models import Ticket
from tickets.states import Status

MAX_CHANGES = 20


@dataclass(frozen=True)
class Reply:
    kind: Kind
    text: str
    code: str = ""
    run: AIRun | None = None
    preview: Json | None = None


def refused(code: str, text: str) -> Reply:
    return Reply(Kind.REFUSED, text, code)


def has_model() -> bool:
    return default_setup().provider != "quote"


def intercept(turn: Turn) -> Reply | None:
    """Answer from the agent's words alone, before any model. None means that a model is needed."""
    conversation = turn.conversation
    if not turn.closes:
        if phrases.is_one_of(phrases.SEND, turn.text):
            return _submit(turn)
        if turn.follows == Kind.CONFIRM_AGAIN and _repeats_particulars(turn):
            return _submit(turn, confirmed_twice=True)
    if phrases.is_one_of(phrases.DISCARD, turn.text):
        conversation.changes = []
        return show(turn, _("The waiting changes were discarded."))
    if not has_model():
        note = _("No model is configured, so I can only show the draft and send it.")
        return show(turn, note if turn.text else "", code="NO_MODEL")
    if not turn.closes:
        return None
    last_change, _closes = phrases.split_closing(turn.text)
    if last_change and (noted := note_change(turn, last_change)).kind == Kind.REFUSED:
        return noted
    return None if conversation.changes else show(turn)


def accept_submit(turn: Turn) -> Reply:
    """The classifier said SUBMIT. That is never enough: it can only decline to object."""
    if turn.follows == Kind.PREVIEW and phrases.is_assent(turn.text):
        return _submit(turn)
    return show_in_doubt(turn)


def show_in_doubt(turn: Turn) -> Reply:
    return show(turn, _("I wasn't sure what you meant, so nothing was sent."))


def show_without_model(turn: Turn) -> Reply:
    note = _("The model can't be reached, so your message wasn't read and nothing was sent.")
    return show(turn, note, code="MODEL_UNAVAILABLE")


def note_change(turn: Turn, change: str) -> Reply:
    conversation = turn.conversation
    if len(conversation.changes) >= MAX_CHANGES:
        return refused("TOO_MANY_CHANGES", _("Preview the changes so far before adding more."))
    conversation.changes.append(change)
    return Reply(Kind.NOTED, _("Noted. Anything else? Say “that's all” to see the preview."))


def show(turn: Turn, note: str = "", *, code: str = "", before: Json | None = None) -> Reply:
    """Stage the ticket's waiting draft for this agent, by putting it before them."""
    conversation = turn.conversation
    if conversation.changes:
        hint = _("Changes are waiting. Say “that's all” to preview them, or “discard”.")
        return refused("CHANGES_PENDING", f"{note} {hint}".strip())
    run = conversation.staged = previews.waiting_run(conversation.ticket)
    if run is None:
        return refused(code or "NO_DRAFT", f"{note} {_('No draft is waiting.')}".strip())
    last = conversation.turns.filter(kind=Kind.PREVIEW).values_list("preview", flat=True).last()
    preview = previews.describe(conversation.user, run, before or last) | {"note": note}
    lines = [note, previews.as_text(preview), _("Say “confirm send” to send it.")]
    return Reply(Kind.PREVIEW, "\n\n".join(filter(None, lines)), code, run, preview)


def _repeats_particulars(turn: Turn) -> bool:
    run = previews.staged_run(turn.conversation)
    return bool(run and phrases.repeats(turn.text, _to_repeat(drafted_plan(run))))


def _to_repeat(plan: Plan) -> Mapping[str, Any]:
    """Of several actions, the first that moves money. The preview shows them all."""
    proposals = [step.get("proposal") or {} for step in plan.steps]
    return next((each for each in proposals if each.get("amount")), plan.proposal or {})


def _submit(turn: Turn, *, confirmed_twice: bool = False) -> Reply:
    conversation = turn.conversation
    run = previews.staged_run(conversation)
    if conversation.changes or run is None or run.pk != turn.displayed_run_id:
        return show(turn, _("Nothing was sent."))
    if turn.composer_differs:
        text = _(
            "Nothing was sent: the composer has an edit, a file or Keep open that this draft"
            " lacks. Send it from the composer, or take those out first."
        )
        return refused("COMPOSER_DIFFERS", text)
    plan, effect = drafted_plan(run), previews.effect_of(previews.summary_of(run))
    if plan.action != ActionKind.REPLY and not confirmed_twice:
        text = _("%(effect)s. To go ahead, type: confirm %(particulars)s")
        particulars = " ".join(phrases.particulars(_to_repeat(plan)))
        return Reply(
            Kind.CONFIRM_AGAIN, text % {"effect": effect, "particulars": particulars}, run=run
        )
    try:
        decide(
            actor=conversation.user,
            ticket_id=conversation.ticket_id,
            expected_version=turn.ticket_version,
            run_id=run.pk,
            decision=Decision.CONFIRMED,
            plan=_as_before(run.ticket) if run.amends_id else {},
        )
    except Refusal as refusal:
        return refused(refusal.code, refusal.detail)
    conversation.staged = None
    return Reply(Kind.COMMITTED, _("Approved. %s.") % effect, run=run)


def _as_before(ticket: Ticket) -> dict[str, object]:
    """Amending an approval leaves its ticket open, and waiting, if that approval did."""
    if ticket.snoozed_until is None:
        return {"keep_open": ticket.status != Status.COMPLETED}
    until = None if ticket.closes_if_silent else ticket.snoozed_until
    return {"wait_for": ticket.waiting_on, "wait_until": until}
