"""Answering a turn that needs a model. No lock is held while it thinks, so all is checked again."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from uuid import UUID

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from ai_runs import circuit_breaker, reasons
from ai_runs.assistant import classifier, loop
from ai_runs.assistant.models import Kind, Turn, TurnStatus
from ai_runs.assistant.tools import Lookups, proposal_in
from ai_runs.drafting.calls import Calls, Refused
from ai_runs.drafting.case import Case, Json, Setup
from ai_runs.drafting.pipeline import stop_rule
from ai_runs.models import AIRun
from ai_runs.providers import provider_for
from ai_runs.providers.base import Provider, ProviderError
from ai_runs.routing import setup_for
from audit.trail import audited, move, service
from core.context import working_for
from core.errors import Refusal
from core.text.masking import mask
from desk import lifecycle, runs
from desk.assistant import gates, previews
from desk.assistant.conversation import answer, locked
from desk.assistant.gates import Reply, refused
from desk.drafting import case_for, finish_run, start_run
from tickets.access import lock_ticket
from tickets.models import Action
from tickets.states import ActionStatus

logger = logging.getLogger(__name__)

DIALOGUE_TURNS = 8

# What to do under the lock, once the model has had its say.
Conclusion = Callable[[Turn], Reply]


def answer_turn(turn_id: UUID | str) -> None:
    turn = _claim(turn_id)
    if turn is None:
        return
    with working_for(turn.request_id), translation.override(turn.language):
        thinking = Thinking(turn)
        try:
            conclusion = thinking.conclude()
        except ProviderError as error:
            conclusion = _refusing("MODEL_UNAVAILABLE", error.detail)
        except Refused:
            conclusion = _refusing("MODEL_REFUSED", _("The model declined to answer."))
        except Refusal as refusal:
            conclusion = _refusing(refusal.code, refusal.detail)
        except Exception:
            logger.exception("Turn %s was interrupted", turn.pk)
            conclusion = _interrupted
        calls = [attempt for each in thinking.calls for attempt in each.attempts]
        for each in thinking.calls:
            circuit_breaker.charge_calls(each.provider.model, each.attempts)
        _finish(turn.pk, conclusion, calls, thinking.intent)


@service
def give_up(turn_id: UUID) -> None:
    """Its worker died. It is not tried again: the agent may have changed their mind by now."""
    turn = _lock(turn_id)
    if turn and turn.lease_until and turn.lease_until < timezone.now():
        with translation.override(turn.language):
            _finish(turn_id, _interrupted, [], "")


class Thinking:
    """Reads and calls the model, and writes nothing."""

    def __init__(self, turn: Turn) -> None:
        self.turn, self.ticket = turn, turn.conversation.ticket
        self.calls: list[Calls] = []
        self.intent = ""

    def conclude(self) -> Conclusion:
        turn = self.turn
        with audited():
            _require_as_seen(turn)
        if circuit_breaker.over_budget():
            return _refusing("MODEL_UNAVAILABLE", reasons.BUDGET_SPENT())
        setup = setup_for(self.ticket.team_id, self.ticket.pk)
        provider = provider_for(setup.provider, setup.model)
        before = turn.conversation.turns.filter(pk__lt=turn.pk).defer("calls")
        earlier = list(before.reverse()[:DIALOGUE_TURNS])[::-1]
        if not turn.closes:
            calls = self._calls(provider, classifier.SECONDS)
            previous = earlier[-1] if earlier else None
            try:
                self.intent = classifier.classify(calls, turn.text, previous)
            except ProviderError:
                return gates.show_without_model
        match self.intent:
            case "SUBMIT":
                return gates.accept_submit
            case "PREVIEW_AGAIN":
                return gates.show_in_doubt
            case "CHANGE":
                return partial(gates.note_change, change=turn.text)
        return self._use_tools(setup, provider, earlier)

    def _use_tools(self, setup: Setup, provider: Provider, earlier: list[Turn]) -> Conclusion:
        turn, user = self.turn, self.turn.conversation.user
        case = case_for(self.ticket, AIRun(requested_by=user))
        if stopped := stop_rule(case):
            return _refusing(stopped.error_code, f"{stopped.detail}\n\n{stopped.notice}")
        run = previews.waiting_run(self.ticket)
        current = previews.summary_of(run) if run else None
        task = loop.Task(
            requests=list(map(mask, turn.conversation.changes if turn.closes else [turn.text])),
            dialogue=[{"agent": mask(t.text), "assistant": mask(t.reply)} for t in earlier],
            current_draft=current,
            may_stage=turn.closes,
        )
        calls = self._calls(provider)
        result = loop.work_on(task, Lookups(user, self.ticket, case), calls, setup.prompt_version)
        if isinstance(result, str):
            return lambda _turn: Reply(Kind.ANSWER, result)
        outcome = calls.attach_to(result.outcome)
        if outcome.status != "WAIT_CONFIRM":
            faults = [finding.detail for finding in outcome.findings if finding.blocking]
            return _refusing(outcome.error_code, " ".join([outcome.detail, *faults]))
        drafted = replace(result, outcome=outcome)
        return partial(_stage, drafted=drafted, setup=setup, case=case, before=current)

    def _calls(self, provider: Provider, seconds: float | None = None) -> Calls:
        self.calls.append(Calls(provider, seconds))
        return self.calls[-1]


def _stage(
    turn: Turn, *, drafted: loop.Drafted, setup: Setup, case: Case, before: Json | None
) -> Reply:
    """Only a draft that passed becomes a run, so a failed one costs the agent no earlier draft."""
    conversation, amends = turn.conversation, drafted.amends
    if amends:
        amends.refresh_from_db()
        if amends.status != ActionStatus.PENDING:
            return refused("TOO_LATE", _("That action has started, so it can't be amended."))
    run = runs.activate_run(
        conversation.ticket, requested_by=conversation.user, from_assistant=True, amends=amends
    )
    start_run(run, setup)
    if finish_run(run, drafted.outcome, case).status != AIRun.Status.WAIT_CONFIRM:
        return refused("SOURCE_WITHDRAWN", _("A cited policy was just withdrawn. Preview again."))
    conversation.changes = []
    return gates.show(turn, before=_approved(amends) if amends else before)


def _approved(first: Action) -> Json:
    reply = [first, *first.later][-1]
    body = reply.payload.get("body", "")
    return {"body": body, "action": first.kind, "proposal": proposal_in(first)}


def _refusing(code: str, text: str) -> Conclusion:
    return lambda _turn: refused(code, text)


def _interrupted(_turn: Turn) -> Reply:
    return refused("INTERRUPTED", _("I was interrupted and nothing was sent. Please say it again."))


def _require_as_seen(turn: Turn) -> None:
    lifecycle.ticket_to_change(turn.conversation.user, turn.ticket_id, turn.ticket_version)


def _lock(turn_id: UUID | str) -> Turn | None:
    turns = Turn.objects.filter(pk=turn_id).defer("calls")
    ticket_id = turns.values_list("conversation__ticket_id", flat=True).first()
    turn = ticket_id and lock_ticket(ticket_id) and turns.first()
    if not turn:
        return None  # erased meanwhile
    turn.conversation = locked(turn.conversation_id)
    return turn


@service
def _claim(turn_id: UUID | str) -> Turn | None:
    turn = _lock(turn_id)
    if turn is None or turn.status != TurnStatus.QUEUED:
        return None
    if turn.conversation.turns.filter(pk__lt=turn.pk).exclude(status=TurnStatus.ANSWERED).exists():
        return None
    seconds = classifier.SECONDS + settings.MODEL_DEADLINE_SECONDS + settings.LEASE_MARGIN_SECONDS
    move(turn, TurnStatus.RUNNING, **turn.lease(seconds))
    return turn


@service
def _finish(turn_id: UUID, conclusion: Conclusion, calls: list[Json], intent: str) -> None:
    turn = _lock(turn_id)
    if turn is None or turn.status != TurnStatus.RUNNING:
        return
    try:
        with audited():
            _require_as_seen(turn)
            reply = conclusion(turn)
    except Refusal as refusal:
        reply = refused(refusal.code, refusal.detail)
    # A preview's own calls are on its run.
    turn.write(calls=[] if turn.closes and reply.kind == Kind.PREVIEW else calls)
    answer(turn, reply, intent=intent)
