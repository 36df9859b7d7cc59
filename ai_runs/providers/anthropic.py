"""Claude, through Anthropic's SDK and structured outputs."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import anthropic
import httpx2
from anthropic.types import OutputConfigParam, RawMessageStreamEvent
from django.conf import settings

from ai_runs import reasons
from ai_runs.providers import http
from ai_runs.providers.base import MAX_ANSWER_CHARS, Answer, ProviderError, Request, Stop, cost_of

STOPS: dict[str, Stop] = {"end_turn": "finished", "refusal": "refused"}
# What a token written to or read from the prompt cache costs, against an ordinary one.
CACHE_WRITE, CACHE_READ = 1.25, 0.1
_OUR_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}


def _with_only_our_headers(api_key: str, request: httpx2.Request) -> None:
    """The SDK adds those in ANTHROPIC_CUSTOM_HEADERS, which could replace our key."""
    for name in set(request.headers) - {*_OUR_HEADERS, "anthropic-version"}:
        del request.headers[name]
    request.headers["x-api-key"] = api_key


class AnthropicProvider:
    def __init__(self, model: str, api_key: str, base_url: str) -> None:
        if not api_key:
            raise ProviderError(reasons.NO_KEY())
        self.model = model
        self.parameters: dict[str, Any] = {"max_tokens": settings.MODEL_MAX_TOKENS}
        if settings.MODEL_EFFORT:  # Claude's least is "low".
            least = settings.MODEL_EFFORT in ("none", "minimal")
            self.parameters["effort"] = "low" if least else settings.MODEL_EFFORT
        self.client = anthropic.Anthropic(
            api_key=api_key,
            base_url=base_url or "https://api.anthropic.com",
            max_retries=0,
            open_telemetry=False,
            http_client=anthropic.DefaultHttpxClient(
                follow_redirects=False,
                verify=http.tls(),
                event_hooks={"request": [partial(_with_only_our_headers, api_key)]},
            ),
        )

    def complete(self, request: Request) -> Answer:
        schema = anthropic.transform_schema(request.narrowed or request.schema)
        output: OutputConfigParam = {"format": {"type": "json_schema", "schema": schema}}
        if "effort" in self.parameters:
            output["effort"] = self.parameters["effort"]
        try:
            stream = self.client.messages.create(
                model=self.model,
                max_tokens=self.parameters["max_tokens"],
                system=[
                    {"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}
                ],
                messages=[{"role": "user", "content": request.user}],
                output_config=output,
                stream=True,
                timeout=http.timeout_until(request.deadline),
            )
            with stream, http.event_stream(stream.response, request.deadline):
                return self._read(stream, request.deadline)
        except anthropic.APIStatusError as error:
            refusal = error.response, error.message[: http.MAX_COMPLAINT_CHARS]
        except anthropic.APIError as error:
            raise http.broken_off(request.deadline, error.__cause__) from None
        except httpx2.HTTPError as error:
            raise http.broken_off(request.deadline, error) from None
        return http.declined(*refusal)

    def _read(self, events: Iterable[RawMessageStreamEvent], deadline: float) -> Answer:
        text, reason, model = "", None, self.model
        usage: dict[str, Any] = {}
        for event in events:
            if event.type == "message_start":
                model = event.message.model
                usage |= event.message.usage.to_dict(exclude_none=True)
            elif event.type == "content_block_start" and event.content_block.type == "text":
                text = event.content_block.text  # only the last text block is the answer
            elif event.type == "content_block_delta" and event.delta.type == "text_delta":
                text += event.delta.text
            elif event.type == "message_delta":
                reason = event.delta.stop_reason
                usage |= event.usage.to_dict(exclude_none=True)
            if len(text) > MAX_ANSWER_CHARS:
                reason = "max_tokens"
                break
        if reason is None:
            raise http.broken_off(deadline)
        fresh, output = usage.get("input_tokens", 0), usage.get("output_tokens", 0)
        written = usage.get("cache_creation_input_tokens", 0)
        read = usage.get("cache_read_input_tokens", 0)
        return Answer(
            text=text,
            stop=STOPS.get(reason, "truncated"),
            model=model,
            input_tokens=fresh + written + read,
            output_tokens=output,
            cost=cost_of(self.model, fresh + written * CACHE_WRITE + read * CACHE_READ, output),
        )
