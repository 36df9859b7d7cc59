"""Any server with an OpenAI-style chat completions endpoint: DeepSeek, Ollama, vLLM, llama.cpp."""

import json
from typing import Any

import httpx2
from django.conf import settings

from ai_runs import reasons
from ai_runs.providers import http
from ai_runs.providers.base import MAX_ANSWER_CHARS, Answer, ProviderError, Request, Stop, cost_of

STOPS: dict[str, Stop] = {"stop": "finished", "content_filter": "refused"}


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
        url = httpx2.URL(base_url)
        self.client = httpx2.Client(
            base_url=url.join("/v1") if url.path == "/" else url,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            verify=http.tls(),
        )

    def complete(self, request: Request) -> Answer:
        parameters = self.parameters
        try:
            while True:
                with self.client.stream(
                    "POST",
                    "chat/completions",
                    json=self._body(request, parameters),
                    timeout=http.timeout_until(request.deadline),
                ) as response:
                    if response.is_success:
                        self.parameters = parameters
                        with http.event_stream(response, request.deadline):
                            return self._read(response, request.deadline)
                    plainer = _concede(parameters, response)
                    if plainer == parameters:
                        raise http.refused(response)
                    parameters = plainer
        except httpx2.HTTPError:
            raise http.broken_off(request.deadline) from None

    def _body(self, request: Request, parameters: dict[str, Any]) -> dict[str, Any]:
        schema = json.dumps(request.schema.model_json_schema())
        response_format = {"type": parameters["response_format"]}
        if parameters["response_format"] == "json_schema":
            grammar = json.loads(schema, object_hook=_without_lengths)
            response_format["json_schema"] = {"name": "answer", "strict": True, "schema": grammar}
        # Servers use the schema to constrain sampling at most; the model must also read it.
        system = f"{request.system}\n\nAnswer with one JSON object of this schema:\n"
        return {
            **parameters,
            "model": self.model,
            "messages": [
                {"role": "system", "content": system + schema},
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
                raise http.refused(response)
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


def _concede(parameters: dict[str, Any], response: httpx2.Response) -> dict[str, Any]:
    """The parameters without what this server says it lacks. Each step can be taken only once."""
    if response.status_code not in {400, 422}:
        return parameters
    complaint = next(response.iter_text(4096), "")
    plainer = dict(parameters)
    if "response_format" in complaint or "json_schema" in complaint:
        plainer["response_format"] = "json_object"
    if "max_completion_tokens" in complaint and "max_tokens" in plainer:
        plainer["max_completion_tokens"] = plainer.pop("max_tokens")
    if "temperature" in complaint:
        plainer.pop("temperature", None)
    return plainer
