"""The whole loop against a real llama.cpp server. It tests the plumbing, not the model's wit.

LLAMA_MODEL=model.gguf ./run test -m live_model
"""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import httpx2
import pytest

from ai_runs.drafting.schema import Suggestion
from ai_runs.providers.base import ProviderError
from ai_runs.providers.probe import probe_model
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
