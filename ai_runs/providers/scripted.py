"""A stand-in for the model, for cases that exercise a check."""

import json
from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, JsonValue, model_validator

from ai_runs.providers.base import Answer, ProviderError, Request

ORDINARY_ANSWER = {
    "classification": "faq",
    "priority": "normal",
    "sentiment": "calm",
    "confidence": 0.9,
    "action": "reply",
    "proposal": None,
    "draft_reply": "",
    "risk_level": "low",
    "risks": [],
    "requires_human_confirmation": True,
    "next_actions": [],
    "missing_information": [],
}


class Step(BaseModel):
    """What a scripted model does when it is called."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    answer: dict[str, JsonValue] | None = None
    raw: str | None = None
    error: Literal["timeout"] | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if [self.answer, self.raw, self.error].count(None) != 2:
            raise ValueError("give exactly one of answer, raw and error")
        return self


class ScriptedProvider:
    """Plays the steps in order and repeats the last."""

    model = "scripted"
    parameters: dict[str, Any] = {}

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self.requests: list[Request] = []

    def complete(self, request: Request) -> Answer:
        step = self._steps[min(len(self.requests), len(self._steps) - 1)]
        self.requests.append(request)
        if step.raw is not None:
            return Answer(step.raw)
        if step.answer is None:
            raise ProviderError("The scripted model timed out.", retry_after=0)
        public = [each for each in json.loads(request.user)["passages"] if not each["internal"]]
        sources = [{"id": each["id"], "quote": each["text"]} for each in public[:1]]
        answer = {**ORDINARY_ANSWER, "sources": sources, **step.answer}
        return Answer(json.dumps(answer, ensure_ascii=False))
