"""From a ticket to a checked draft, for live runs and evaluations alike. Nothing is written."""

from dataclasses import replace

from ai_runs import reasons
from ai_runs.drafting import briefing
from ai_runs.drafting.calls import Calls, Refused
from ai_runs.drafting.case import Case, DraftResult, Setup
from ai_runs.drafting.notices import secrets_notice
from ai_runs.drafting.prompt_files import load_prompt
from ai_runs.drafting.schema import Suggestion, Unreadable
from ai_runs.drafting.verdict import judge, no_source, unreadable
from ai_runs.providers import provider_for
from ai_runs.providers.base import Provider, ProviderError
from core.encoders.model_cache import ModelMissing
from knowledge.retrieval import retrieve

ATTEMPTS = 2  # the draft and one repair


def draft(case: Case, setup: Setup, *, provider: Provider | None = None) -> DraftResult:
    outcome = stop_rule(case) or _retrieve_and_write(case, setup, provider)
    if case.risk.needs_supervisor and outcome.status != "WAIT_CONFIRM":
        # A smoking charger does not wait for the model to come back.
        return replace(outcome, status="HUMAN_HANDOFF", retry_after=None)
    return outcome


def stop_rule(case: Case) -> DraftResult | None:
    """A ticket about a secret reaches neither search nor model."""
    if not case.risk.secret:
        return None
    if case.risk.secret == "sent":
        code, detail = "SECRET_SENT", reasons.SECRET_SENT()
    else:
        code, detail = "SECRET_ASKED", reasons.SECRET_ASKED()
    return DraftResult("HUMAN_HANDOFF", code, detail, notice=secrets_notice(case.language))


def _retrieve_and_write(case: Case, setup: Setup, provider: Provider | None) -> DraftResult:
    question, context = briefing.question(case)
    try:
        found = retrieve(question, scope=case.scope, context=context)
    except ModelMissing as error:
        return DraftResult("FALLBACK", "MODEL_UNAVAILABLE", error.detail)
    if found.reliable and found.passages:
        outcome = _write(case, briefing.numbered(found.passages), setup, provider)
    else:
        outcome = no_source()
    return replace(outcome, snapshot=found.snapshot())


def _write(
    case: Case, passages: briefing.Passages, setup: Setup, provider: Provider | None
) -> DraftResult:
    try:
        prompt = load_prompt(setup.prompt_version)
        calls = Calls(provider or provider_for(setup.provider, setup.model))
    except ProviderError as error:
        return _unavailable(error)
    given = briefing.model_input(case, passages)
    for _attempt in range(ATTEMPTS):
        try:
            outcome = judge(calls.ask(prompt, given, Suggestion), case, passages)
        except Unreadable as error:
            outcome = unreadable(error)
        except Refused:
            outcome = DraftResult("HUMAN_HANDOFF", "MODEL_REFUSED", reasons.MODEL_REFUSED())
        except ProviderError as error:
            outcome = _unavailable(error)
        calls.note(outcome.findings)
        if outcome.status != "FAILED":
            break
        given["failed_attempt"] = calls.failed_attempt(outcome.findings)
    return calls.attach_to(outcome)


def _unavailable(error: ProviderError) -> DraftResult:
    return DraftResult("FALLBACK", "MODEL_UNAVAILABLE", error.detail, retry_after=error.retry_after)
