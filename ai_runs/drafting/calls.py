"""The calls made for one draft: one deadline, and a record of all that was said and spent."""

import json
import time
from dataclasses import replace
from decimal import Decimal
from typing import TypeVar

from django.conf import settings
from django.db import connection

from ai_runs.drafting.case import DraftResult, Json
from ai_runs.drafting.schema import Shape, read, visible
from ai_runs.providers.base import Provider, ProviderError, Request
from checks.findings import Finding

# An oversized answer is kept only as far as anyone would read it.
MAX_KEPT_CHARS = 20_000

S = TypeVar("S", bound=Shape)


class Refused(Exception):
    """The model declined to answer."""


class Calls:
    def __init__(self, provider: Provider, seconds: float | None = None) -> None:
        self.provider = provider
        self.deadline = time.monotonic() + (seconds or settings.MODEL_DEADLINE_SECONDS)
        self.attempts: list[Json] = []

    def ask(self, system: str, given: Json, shape: type[S], narrowed: Json | None = None) -> S:
        """Raises ProviderError, Refused or Unreadable; the attempt is on record either way."""
        user = json.dumps(given, ensure_ascii=False)
        attempt: Json = {"input": {"system": system, "user": user}, "output": "", "findings": []}
        usage = attempt["usage"] = {"input_tokens": 0, "output_tokens": 0, "cost": "0"}
        self.attempts.append(attempt)
        if not connection.in_atomic_block:
            connection.close()  # back to the pool, which is smaller than the calls in flight
        started = time.monotonic()
        try:
            answer = self.provider.complete(Request(system, user, shape, self.deadline, narrowed))
        except ProviderError as error:
            usage["unfinished"] = error.billed
            raise
        finally:
            usage["latency_ms"] = round((time.monotonic() - started) * 1000)
        attempt["output"] = visible(answer.text[:MAX_KEPT_CHARS])
        usage |= {
            "input_tokens": answer.input_tokens,
            "output_tokens": answer.output_tokens,
            "cost": str(answer.cost),
            "stop": answer.stop,
            "answered_by": visible(answer.model)[:200],
        }
        if answer.stop == "refused":
            raise Refused
        return read(answer, shape)

    def note(self, findings: list[Finding]) -> None:
        self.attempts[-1]["findings"] = [finding.to_json() for finding in findings]

    def attach_to(self, outcome: DraftResult) -> DraftResult:
        readings = [each["reading"] for each in self.attempts if "reading" in each]
        usages = [attempt["usage"] for attempt in (*self.attempts, *readings)]
        return replace(
            outcome,
            attempts=self.attempts,
            model=self.provider.model,
            parameters=dict(self.provider.parameters),
            input_tokens=sum(usage["input_tokens"] for usage in usages),
            output_tokens=sum(usage["output_tokens"] for usage in usages),
            cost=sum((Decimal(usage["cost"]) for usage in usages), Decimal(0)),
            latency_ms=sum(usage["latency_ms"] for usage in usages),
        )
