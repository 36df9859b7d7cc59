import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from decimal import Decimal
from threading import Barrier

import pytest
from django.conf import settings as configured
from django.utils.http import http_date

from ai_runs.drafting.schema import Suggestion
from ai_runs.providers import provider_for
from ai_runs.providers.base import MAX_ANSWER_CHARS, PromptTooLong, ProviderError, Request, cost_of
from ai_runs.providers.probe import probe_model
from tests.fakes.model_server import API_KEY, Failure, ModelServer, Reply


def provider():
    return provider_for(configured.MODEL_PROVIDER, configured.MODEL)


def ask(seconds=30):
    return provider().complete(Request("Be brief.", "{}", Suggestion, time.monotonic() + seconds))


def failure(seconds=30):
    with pytest.raises(ProviderError) as caught:
        ask(seconds)
    return caught.value


def test_a_streamed_answer_is_joined_and_counted(either_server):
    text = "七天无理由退货, and more. " * 20
    either_server.script(text)

    answer = ask()

    assert (answer.text, answer.stop, answer.model) == (text, "finished", "claude-sonnet-5-6")
    assert (answer.input_tokens, answer.output_tokens) == (1000, 200)
    # Anthropic's fake reads 400 of the input tokens from the cache, at a tenth of the price.
    expected = {"anthropic": "0.00328", "openai": "0.004"}[configured.MODEL_PROVIDER]
    assert answer.cost == Decimal(expected)


@pytest.mark.parametrize(
    ("reason", "stop"),
    [
        ("refusal", "refused"),
        ("max_tokens", "truncated"),
        ("schema_enforcement_failed", "truncated"),
    ],
)
def test_an_answer_that_did_not_finish_says_so(either_server, reason, stop):
    either_server.script(Reply("{}", stop=reason))
    assert ask().stop == stop


def test_an_endless_answer_is_not_read_to_its_end(either_server):
    either_server.script("x" * 20 * MAX_ANSWER_CHARS)
    answer = ask()
    assert answer.stop == "truncated"
    assert len(answer.text) < 2 * MAX_ANSWER_CHARS


@pytest.mark.parametrize(
    ("step", "retry_after", "words"),
    [
        (Failure(429, headers={"retry-after": "7"}), 7, "rate limit"),
        (Failure(429, headers={"retry-after": "1e9"}), 3600, "rate limit"),
        (Failure(429, headers={"retry-after": "nan"}), 0, "rate limit"),
        (Failure(429, headers={"retry-after": "soon"}), 0, "rate limit"),
        (Failure(529), 0, "overloaded"),
        (Failure(502, html=True), 0, "overloaded"),
        (Failure(200, "Sign in to the proxy", html=True), 0, "a page"),
        (Reply("{", breaks="error"), 0, "overloaded"),
        (Reply("{}", breaks="drop"), 0, "connection"),
        (Failure(400), None, "400"),
        (Failure(401, f"Incorrect key: {API_KEY}"), None, "SIGNOFF_MODEL_API_KEY"),
        (Failure(400, "Your credit balance is too low to access the API."), None, "credit"),
        (Failure(400, "You have reached your specified API usage limits."), None, "credit"),
        (Failure(429, "insufficient_quota: check your plan and billing"), None, "credit"),
        (Failure(429, "Too many requests. See billing for more."), 0, "rate limit"),
        (Failure(413), None, "too long"),
        (Failure(402), None, "credit"),
        (Failure(404), None, "SIGNOFF_MODEL"),
        (Failure(307, headers={"location": "/v1/elsewhere"}), None, "307"),
    ],
)
def test_each_failure_is_explained_after_one_call(either_server, step, retry_after, words):
    either_server.script(step)

    error = failure()

    assert error.retry_after == retry_after
    assert words in error.detail
    assert API_KEY not in error.detail
    assert len(either_server.calls) == 1


def test_a_content_filter_is_a_refusal_and_an_overflow_is_named(either_server):
    either_server.script(Failure(400, "Filtered by our content management policy."))
    assert ask().stop == "refused"
    either_server.script(Failure(400, "This model's maximum context length is 4096 tokens."))
    assert isinstance(failure(), PromptTooLong)


@pytest.mark.parametrize(("context", "is_cut"), [(4096, True), (3000, True), (99_999, False)])
def test_a_prompt_that_the_server_cut_is_noticed(model_server, settings, context, is_cut):
    model_server.configure(settings, "openai")
    model_server.script("{}")
    # With room for all of it, it happens to be a usual context size.
    user = "word " * (4096 if context > 4096 else 6000)
    model_server.tokens_in = lambda call: min(
        len(re.findall(r"word | \.", str(call.body))), context
    )
    request = Request("Be brief.", user, Suggestion, time.monotonic() + 30)
    with pytest.raises(PromptTooLong, match=str(context)) if is_cut else nullcontext():
        provider().complete(request)
    assert len(model_server.calls) == 2


def test_a_server_that_counts_the_answers_room_is_asked_for_less_only_then(model_server, settings):
    model_server.configure(settings, "openai")
    model_server.script(Failure(400, "This model's maximum context length is 8192 tokens."), "{}")
    assert [ask().text, ask().text] == ["{}", "{}"]
    assert [call.body["max_tokens"] for call in model_server.calls] == [8000, 1000, 8000]


def test_the_effort_is_passed_on(either_server, settings):
    settings.MODEL_EFFORT = "low"
    either_server.script("{}")
    ask()
    body = either_server.calls[0].body
    assert (body.get("reasoning_effort") or body["output_config"]["effort"]) == "low"


def test_retry_after_may_be_a_date(either_server):
    either_server.script(Failure(429, headers={"retry-after": http_date(time.time() + 600)}))
    assert 500 < failure().retry_after <= 600


@pytest.mark.parametrize("step", [Reply("{}", delay=20), Reply("{}", pings=20)])
def test_the_deadline_holds_against_silence_and_against_keep_alives(either_server, step):
    provider()
    either_server.script(step)
    error = failure(seconds=0.3)
    assert (error.retry_after, error.detail) == (0, "The model did not answer in time.")


def test_a_server_that_stopped_is_worth_retrying(either_server):
    either_server.__exit__()
    assert failure().retry_after == 0


def test_one_client_keeps_32_calls_in_flight(either_server):
    all_arrived = Barrier(32, timeout=20)
    either_server.script(lambda call: str(all_arrived.wait()))
    with ThreadPoolExecutor(32) as threads:
        answers = list(threads.map(lambda _: ask().text, range(32)))
    assert sorted(map(int, answers)) == list(range(32))


def test_the_sdks_own_variables_are_never_used(either_server, monkeypatch):
    with ModelServer() as elsewhere:
        for vendor in ("ANTHROPIC", "OPENAI"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", elsewhere.url)
            monkeypatch.setenv(f"{vendor}_API_KEY", "stray")
        monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "stray")
        monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "x-api-key: stray\nAuthorization: stray")
        either_server.script("{}")
        ask()
    assert elsewhere.calls == []
    assert "stray" not in json.dumps(either_server.calls[0].headers)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("anthropic", "MODEL_API_KEY", ""),
        ("anthropic", "MODEL_API_KEY", "密钥"),
        ("anthropic", "MODEL_BASE_URL", "no-scheme"),
        ("openai", "MODEL_BASE_URL", ""),
        ("openai", "MODEL_BASE_URL", "http://127.0.0.1:port"),
        ("openai", "MODEL", ""),
    ],
)
def test_a_missing_or_malformed_setting_is_named(model_server, settings, name, setting, value):
    settings.MODEL_PROVIDER = name
    setattr(settings, setting, value)
    error = failure()
    assert f"SIGNOFF_{setting}" in error.detail
    assert error.retry_after is None


def test_the_key_is_never_given_to_another_provider(model_server):
    with pytest.raises(ProviderError, match="SIGNOFF_MODEL_PROVIDER"):
        provider_for("openai", "any")


@pytest.mark.parametrize(
    ("parameter", "complaint", "parameters"),
    [
        (
            '"type": "json_schema"',
            "This response_format type is unavailable now",
            {"max_tokens": 8000, "temperature": 0.2, "response_format": "json_object"},
        ),
        (
            '"max_tokens"',
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            {"max_completion_tokens": 8000, "temperature": 0.2, "response_format": "json_schema"},
        ),
        (
            '"temperature"',
            "Unsupported value: 'temperature' does not support 0.2 with this model.",
            {"max_tokens": 8000, "response_format": "json_schema"},
        ),
    ],
)
def test_openai_learns_what_a_server_lacks(
    model_server, settings, parameter, complaint, parameters
):
    settings.MODEL_PROVIDER = "openai"
    model_server.script(
        lambda call: Failure(400, complaint) if parameter in json.dumps(call.body) else "{}"
    )

    assert [ask().text, ask().text] == ["{}", "{}"]

    assert len(model_server.calls) == 3
    assert provider().parameters == parameters
    assert "draft_reply" in model_server.calls[-1].body["messages"][0]["content"]


def test_openai_gives_up_on_a_server_that_keeps_complaining(model_server, settings):
    settings.MODEL_PROVIDER = "openai"
    model_server.script(Failure(400, "response_format temperature max_completion_tokens"))
    assert failure().retry_after is None
    assert len(model_server.calls) == 2


def test_the_closest_price_applies_and_no_cost_is_guessed():
    assert cost_of("claude-opus-5-5-20260901", 1_000_000, 100_000) == 6
    assert cost_of("my-local-model", 1_000_000, 100_000) == 0


def test_the_probe_reports_a_bad_key(either_server, settings):
    either_server.script({"ok": True})
    probe_model()
    settings.MODEL_API_KEY = "wrong"
    with pytest.raises(ProviderError, match="refused the key"):
        probe_model()
