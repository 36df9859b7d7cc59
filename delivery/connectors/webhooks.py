"""Calls to the company's own system, signed as Standard Webhooks."""

import json
from dataclasses import dataclass, field
from typing import Any

import requests
import urllib3
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone
from standardwebhooks import Webhook

from core.ids import new_id
from delivery.connectors.result import ActionResult, Outcome
from integrations.http import never_sent
from integrations.problems import Problem, Trouble
from mail.charsets import storable

_MAX_ANSWER_BYTES = 64_000
_MAX_WAIT_SECONDS = 3600


@dataclass(frozen=True)
class Answer:
    status: int = 0  # 0: the call may have arrived, but nothing came back
    body: dict[str, Any] = field(default_factory=dict)
    retry_after: float = 0

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def reference(self) -> str:
        return storable(str(self.body.get("reference") or ""))[:120]


@dataclass(frozen=True)
class Endpoint:
    url: str
    secret: str = field(repr=False)

    def post(self, key: str, kind: str, data: dict[str, Any], at: Any = None) -> Answer:
        now = timezone.now()
        body = json.dumps(
            {"type": kind, "timestamp": at or now, "data": data}, cls=DjangoJSONEncoder
        )
        headers = {
            "content-type": "application/json",
            "webhook-id": key,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(self.secret).sign(key, now, body),
        }
        try:
            with requests.post(
                self.url,
                data=body.encode(),
                headers=headers,
                timeout=settings.CONNECTOR_TIMEOUT_SECONDS,
                allow_redirects=False,
                stream=True,
            ) as response:
                content = response.raw.read(_MAX_ANSWER_BYTES, decode_content=True)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            if problem := never_sent(error):
                raise Trouble(problem) from None
            return Answer()
        wait = response.headers.get("retry-after", "")[:9]
        seconds = min(int(wait), _MAX_WAIT_SECONDS) if wait.isdecimal() else 0
        return Answer(response.status_code, _json_object(content), seconds)

    def perform(self, key: str, kind: str, data: dict[str, Any]) -> ActionResult:
        answer = self.post(key, f"{kind}.requested", data)
        if answer.ok:
            return _stated(answer) or ActionResult(Outcome.DONE, reference=answer.reference)
        if answer.status in (408, 425, 429):
            return ActionResult(Outcome.LATER, Problem.SERVER_BUSY, retry_after=answer.retry_after)
        # 409 is how receivers say that they have seen this id, so it may well be done.
        if 300 <= answer.status < 500 and answer.status != 409:
            return ActionResult(Outcome.REFUSED, Problem.REFUSED)
        return ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)

    def look_up(self, key: str) -> ActionResult:
        """A receiver that only acknowledges the question has not answered it."""
        answer = self.post(str(new_id()), "action.lookup", {"webhook_id": key})
        if answer.ok and answer.body.get("status") == "not_found":
            return ActionResult(Outcome.ABSENT)
        return _stated(answer) or ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)


def _stated(answer: Answer) -> ActionResult | None:
    match answer.body.get("status") if answer.ok else None:
        case "succeeded":
            return ActionResult(Outcome.DONE, reference=answer.reference)
        case "failed":
            return ActionResult(Outcome.REFUSED, Problem.REFUSED)
        case "pending":
            return ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)
    return None


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
