"""Any server with an OpenAI-style chat completions endpoint: DeepSeek, Ollama, vLLM, llama.cpp."""

import json
from dataclasses import replace
from typing import Any

import httpx2
from django.conf import settings

from ai_runs import reasons
from ai_runs.providers import http
from ai_runs.providers.base import (
    MAX_ANSWER_CHARS,
    Answer,
    PromptTooLong,
    ProviderError,
    Request,
    Stop,
    cost_of,
)

STOPS: dict[str, Stop] = {"stop": "finished", "content_filter": "refused"}
SHORT_ANSWER_TOKENS = 1000
USUAL_CONTEXTS = [2**power for power in range(10, 18)]
CONTEXT_SLACK_TOKENS = 8
MIN_CONTEXT_TOKENS = 2000
MAX_BYTES_A_TOKEN = 6
PADDING_TOKENS = 200

Parameters = dict[str, Any]


class OpenAIProvider:
    def __init__(self, model: str, api_key: str, base_url: str) -> None:
        if not (model and base_url):
            raise ProviderError(reasons.NO_ADDRESS())
        self.model = model
        self.parameters: dict[str, Any] = {
            "max_tokens": settings.MODEL_MAX_TOKENS,
            "temperature": 0.2,
            "response_format": "json_schema",
        }
        if settings.MODEL_EFFORT:
            self.parameters["reasoning_effort"] = settings.MODEL_EFFORT
        url = httpx2.URL(base_url)
        self.client = httpx2.Client(
            base_url=url.copy_with(path="/v1" if url.path == "/" else url.path, query=None),
            params=url.params,  # Azure's api-version
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            verify=http.tls(),
        )

    def complete(self, request: Request) -> Answer:
        answer, taken = self._call(request, self.parameters)
        # What the server lacks is remembered. A limit that one long prompt forced is not.
        self.parameters = taken | dict.fromkeys(_limits(taken), settings.MODEL_MAX_TOKENS)
        if _may_be_cut(request, answer.input_tokens) and self._is_full(request, answer):
            raise PromptTooLong(reasons.PROMPT_CUT(answer.input_tokens), billed=True)
        return answer

    def _is_full(self, request: Request, answer: Answer) -> bool:
        """Ollama drops what doesn't fit without a word. Then a longer prompt counts no more."""
        longer = replace(request, system=request.system + " ." * PADDING_TOKENS)
        one_token = dict.fromkeys(_limits(self.parameters), 1)
        counted = self._call(longer, self.parameters | one_token)[0].input_tokens
        return 0 < counted < answer.input_tokens + PADDING_TOKENS // 4

    def _call(self, request: Request, parameters: Parameters) -> tuple[Answer, Parameters]:
        """With the parameters that the server took."""
        try:
            while True:
                with self.client.stream(
                    "POST",
                    "chat/completions",
                    json=self._body(request, parameters),
                    timeout=http.timeout_until(request.deadline),
                ) as response:
                    if response.is_success:
                        with http.event_stream(response, request.deadline):
                            return self._read(response, request.deadline), parameters
                    complaint = next(response.iter_text(http.MAX_COMPLAINT_CHARS), "")
                    plainer = _concede(parameters, complaint)
                    if response.status_code not in {400, 422} or plainer == parameters:
                        return http.declined(response, complaint), self.parameters
                    parameters = plainer
        except httpx2.HTTPError as error:
            raise http.broken_off(request.deadline, error) from None

    def _body(self, request: Request, parameters: dict[str, Any]) -> dict[str, Any]:
        schema = json.dumps(request.schema.model_json_schema(), separators=(",", ":"))
        response_format = {"type": parameters["response_format"]}
        if parameters["response_format"] == "json_schema":
            enforced = json.dumps(request.narrowed) if request.narrowed else schema
            grammar = json.loads(enforced, object_hook=_without_lengths)
            response_format["json_schema"] = {"name": "answer", "strict": True, "schema": grammar}
        # Servers use the schema to constrain sampling at most; the model must also read it.
        # It reads the one that never changes, so that the server can cache the prompt.
        # It comes first, or a small model follows it and not the prompt's examples.
        system = f"Answer with one JSON object of this schema:\n{schema}\n\n{request.system}"
        return {
            **parameters,
            "model": self.model,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": request.user},
            ],
            "response_format": response_format,
            "stream": True,
            "stream_options": {"include_usage": True},
        }

    def _read(self, response: httpx2.Response, deadline: float) -> Answer:
        text, reason, model, refusal = "", None, self.model, False
        usage: dict[str, Any] = {}
        for event in httpx2.EventSource(response):
            if event.data in {"", "[DONE]"}:
                continue
            chunk = json.loads(event.data)
            if chunk.get("error"):
                raise http.refused(response, event.data[: http.MAX_COMPLAINT_CHARS])
            model, usage = chunk.get("model") or model, chunk.get("usage") or usage
            for choice in chunk.get("choices") or []:
                delta = choice.get("delta") or {}
                text += delta.get("content") or ""
                refusal = refusal or bool(delta.get("refusal"))
                reason = choice.get("finish_reason") or reason
            if len(text) > MAX_ANSWER_CHARS:
                reason = "length"
                break
        if reason is None:
            raise http.broken_off(deadline)
        if reason == "insufficient_system_resource":  # DeepSeek's overload
            raise http.refused(response)
        tokens = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
        stop = "refused" if refusal else STOPS.get(reason, "truncated")
        return Answer(text, stop, str(model), *tokens, cost_of(self.model, *tokens))


def _without_lengths(part: dict[str, Any]) -> dict[str, Any]:
    """llama.cpp cannot compile a long bound, and then samples with no grammar at all."""
    return {name: value for name, value in part.items() if name != "maxLength"}


def _limits(parameters: Parameters) -> set[str]:
    return parameters.keys() & {"max_tokens", "max_completion_tokens"}


def _may_be_cut(request: Request, tokens: int) -> bool:
    """The count stops at a usual context size, or is far too small for so much text."""
    size = len(f"{request.system}{request.user}".encode())
    at_a_limit = any(abs(tokens - limit) <= CONTEXT_SLACK_TOKENS for limit in USUAL_CONTEXTS)
    return at_a_limit or MIN_CONTEXT_TOKENS <= tokens < size / MAX_BYTES_A_TOKEN


def _concede(parameters: Parameters, complaint: str) -> Parameters:
    """The parameters without what this server says it lacks. Each step can be taken only once."""
    plainer = dict(parameters)
    if http.TOO_LONG.search(complaint):  # vLLM counts the room for the answer too.
        return plainer | {n: min(plainer[n], SHORT_ANSWER_TOKENS) for n in _limits(plainer)}
    if "response_format" in complaint or "json_schema" in complaint:
        plainer["response_format"] = "json_object"
    if "max_completion_tokens" in complaint and "max_tokens" in plainer:
        plainer["max_completion_tokens"] = plainer.pop("max_tokens")
    for name in ("temperature", "reasoning_effort"):
        if name in complaint:
            plainer.pop(name, None)
    return plainer
