"""A real llama.cpp server: the whole loop, and the measurements of docs/accuracy.md.

LLAMA_MODEL=model.gguf ./run test -m live_model -s
"""

import os
import shutil
import socket
import subprocess
import time
from collections import Counter
from contextlib import suppress

import httpx2
import pytest

from ai_runs.drafting import second_reading
from ai_runs.drafting.calls import Calls
from ai_runs.drafting.case import default_setup
from ai_runs.drafting.order_sources import order_source
from ai_runs.drafting.pipeline import draft
from ai_runs.drafting.schema import Suggestion
from ai_runs.providers import provider_for
from ai_runs.providers.base import ProviderError
from ai_runs.providers.probe import probe_model
from checks.support import sentences_of
from core.money import format_money
from desk.text_rows import evidence_in
from tests.drafting.shops import case_of, publish_policies, read_shop, verdict
from tests.rules.drafts import twins
from tests.support.knowledge import publish

pytestmark = pytest.mark.live_model


@pytest.fixture
def llama(settings, tmp_path):
    program, model = shutil.which("llama-server"), os.environ.get("LLAMA_MODEL")
    if not model:
        pytest.skip("Opt in by setting LLAMA_MODEL to a GGUF file")
    assert program, "llama-server is not on PATH"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings.MODEL_PROVIDER, settings.MODEL, settings.MODEL_API_KEY = "openai", "local", "key"
    settings.MODEL_BASE_URL = f"http://127.0.0.1:{port}"
    settings.MODEL_DEADLINE_SECONDS, settings.MODEL_MAX_TOKENS = 1200, 700
    options = ["--host", "127.0.0.1", "--port", str(port), "--api-key", "key", "-c", "8192"]
    options += ["--parallel", "1"]
    with (tmp_path / "llama.log").open("w") as log:
        server = subprocess.Popen([program, "-m", model, *options], stdout=log, stderr=log)
    try:
        while server.poll() is None:
            with suppress(httpx2.TransportError):
                if httpx2.get(f"{settings.MODEL_BASE_URL}/health").is_success:
                    break
            time.sleep(0.5)
        assert server.poll() is None, (tmp_path / "llama.log").read_text()
        yield
    finally:
        server.kill()
        server.wait()


def test_a_ticket_is_drafted_and_checked_on_a_real_model(llama, settings, api, agent, work):
    publish("returns", "Returns", "You may return an item within 7 days of delivery.")
    client = api(agent)
    ticket = {"subject": "Return", "body": "How long do I have to return an item?"}
    created = client.post("/api/v1/tickets/", ticket | {"customer_email": "pat@customer.test"})

    work()

    run = agent.memberships.get().team.tickets.get(pk=created.json()["id"]).runs.get()
    print(run.status, run.error_code, run.latency_ms, *(each["output"] for each in run.attempts))
    assert run.status != "QUEUED" and run.error_code != "MODEL_UNAVAILABLE", run.detail
    assert min(run.input_tokens, run.output_tokens, run.latency_ms) > 0
    assert run.parameters["response_format"] == "json_schema"
    for attempt in run.attempts:
        if attempt["usage"]["stop"] == "finished":
            Suggestion.model_validate_json(attempt["output"])
    assert (run.suggestion is not None) == (run.status == "WAIT_CONFIRM")

    settings.MODEL_API_KEY = "wrong"
    with pytest.raises(ProviderError, match="refused the key"):
        probe_model()


def test_a_weeks_mail_on_a_real_model(llama, db, settings):
    """The second reading is measured by itself, below."""
    settings.SECOND_READING = False
    shop, counts = read_shop(os.environ.get("SHOP", "camping")), Counter()
    publish_policies(shop)
    for mail in shop["mails"]:
        outcome = draft(case_of(shop, mail), default_setup())
        assert outcome.error_code != "MODEL_UNAVAILABLE", outcome.detail
        counts[outcome.error_code or "passed", len(outcome.attempts)] += 1
        print(f"\n## {mail['subject']}: {mail['body']!r}")
        print(outcome.error_code or "passed", verdict(mail, outcome), outcome.latency_ms, "ms")
        for each in outcome.attempts:
            found = [(finding["code"], finding["text"]) for finding in each["findings"]]
            print(each["usage"]["output_tokens"], "tokens", each["output"], found, flush=True)
    print(sorted(counts.items()))


def test_the_second_reading_on_a_real_model(llama):
    counts = Counter()
    for row in twins("blind"):
        sentences, evidence = sentences_of(row["text"]), _shown_to_reader(row)
        verdicts = second_reading.ask(Calls(provider_for("openai", "")), sentences, evidence)
        found = second_reading.findings_of(sentences, verdicts, evidence)
        result = min((each.code for each in found), default="clean")
        counts[row["kind"], row["label"], result] += 1
        print(row["id"], row["kind"], result, [each.text for each in found], flush=True)
    print(*sorted(counts.items()), sep="\n")
    assert any(label == "wrong" and result != "clean" for _kind, label, result in counts)


def _shown_to_reader(row):
    given = evidence_in(row)
    passages = [
        {"id": f"S{place}", "section": "", "text": text}
        for place, text in enumerate(given.passages, 1)
    ]
    orders = [
        order_source(f"O{place}", order, given, row["text"])
        for place, order in enumerate(given.facts.orders, 1)
    ]
    actions = [
        {"kind": each.kind, "proposal": {"order": each.order_number, "amount": _sum(each)}}
        for each in given.actions
    ]
    return second_reading.evidence_of([*passages, *orders], actions, given.today)


def _sum(deed):
    return deed.amount and format_money(deed.amount, deed.currency)
