"""From a ticket to a checked draft, for live runs and evaluations alike. Nothing is written."""

from dataclasses import replace

from ai_runs import reasons
from ai_runs.drafting import briefing
from ai_runs.drafting.calls import Calls, Refused
from ai_runs.drafting.case import Case, DraftResult, Json, Setup
from ai_runs.drafting.evidence import Evidence
from ai_runs.drafting.notices import secrets_notice
from ai_runs.drafting.prompt_files import load_prompt, shape_for
from ai_runs.drafting.repairing import failed_attempt
from ai_runs.drafting.schema import Suggestion, Unreadable
from ai_runs.drafting.second_reading import read_again
from ai_runs.drafting.verdict import judge, unreadable
from ai_runs.providers import provider_for
from ai_runs.providers.base import PromptTooLong, Provider, ProviderError
from core.encoders.model_cache import ModelMissing
from knowledge.retrieval import Retrieval, retrieve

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
    try:
        found = _search(case, *briefing.question(case))
        evidence = Evidence(case, found, scored=setup.provider == "quote" and provider is None)
        outcome = _write(case, evidence, setup, provider)
    except ModelMissing as error:
        return DraftResult("FALLBACK", "MODEL_UNAVAILABLE", error.detail)
    return replace(outcome, snapshot=evidence.snapshot())


def _search(case: Case, question: str, context: list[str]) -> Retrieval:
    return retrieve(question, scope=case.scope, context=context)


def _write(case: Case, evidence: Evidence, setup: Setup, provider: Provider | None) -> DraftResult:
    try:
        prompt, shape = load_prompt(setup.prompt_version), shape_for(setup.prompt_version)
        calls = Calls(provider or provider_for(setup.provider, setup.model))
    except ProviderError as error:
        return _unavailable(error)
    by_model = provider is None and setup.provider != "quote"
    repair: Json = {}
    for _attempt in range(ATTEMPTS):
        try:
            answer = _ask(calls, prompt, shape, evidence, repair)
            outcome = judge(answer, case, evidence.passages)
            outcome = read_again(outcome, calls, case.today, by_model=by_model)
        except Unreadable as error:
            outcome = unreadable(error)
        except Refused:
            outcome = DraftResult("HUMAN_HANDOFF", "MODEL_REFUSED", reasons.MODEL_REFUSED())
        except ProviderError as error:
            outcome = _unavailable(error)
        calls.note(outcome.findings)
        if outcome.status != "FAILED":
            break
        repair = {"failed_attempt": failed_attempt(calls, outcome.findings, evidence.passages)}
    return calls.attach_to(outcome)


def _ask(
    calls: Calls, prompt: str, shape: type[Suggestion], evidence: Evidence, repair: Json
) -> Suggestion:
    """One answer. On the way the model may search once more, or be given less to read."""
    while True:
        try:
            answer = calls.ask(prompt, evidence.given() | repair, shape, evidence.schema(shape))
        except PromptTooLong:
            if evidence.shorten():
                continue
            raise
        if not (answer.kind == "search" and answer.note and evidence.may_search):
            return answer
        evidence.add(_search(evidence.case, briefing.masked(answer.note), []))


def _unavailable(error: ProviderError) -> DraftResult:
    return DraftResult("FALLBACK", "MODEL_UNAVAILABLE", error.detail, retry_after=error.retry_after)
