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
from integrations.models import Connector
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
    def problem(self) -> str:
        """What it says of the receiver itself. A stated "failed" is a healthy answer."""
        if self.status in (401, 403):
            return Problem.LOGIN_REFUSED
        if self.status in (408, 425, 429):
            return Problem.SERVER_BUSY
        if self.ok or self.status == 409:
            return ""
        return Problem.REFUSED if 300 <= self.status < 500 else Problem.NO_ANSWER

    @property
    def reference(self) -> str:
        return storable(str(self.body.get("reference") or ""))[:120]


@dataclass(frozen=True)
class Endpoint:
    url: str
    secret: str = field(repr=False)
    max_answer_bytes: int = _MAX_ANSWER_BYTES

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
                content = response.raw.read(self.max_answer_bytes, decode_content=True)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            if problem := never_sent(error):
                raise Trouble(problem) from None
            return Answer()
        wait = response.headers.get("retry-after", "")[:9]
        seconds = min(int(wait), _MAX_WAIT_SECONDS) if wait.isdecimal() else 0
        return Answer(response.status_code, _json_object(content), seconds)


@dataclass(frozen=True)
class OwnSystem:
    """A webhook connector. Each call leaves on it what went wrong, for the Mail page."""

    connector: Connector

    def perform(self, key: str, kind: str, data: dict[str, Any]) -> ActionResult:
        answer = self._post(key, f"{kind}.requested", data)
        self._show(answer.problem)
        if answer.ok:
            return _stated(answer) or ActionResult(Outcome.DONE, reference=answer.reference)
        if answer.problem == Problem.SERVER_BUSY:
            return ActionResult(Outcome.LATER, Problem.SERVER_BUSY, retry_after=answer.retry_after)
        # 409 is how receivers say that they have seen this id, so it may well be done.
        if 300 <= answer.status < 500 and answer.status != 409:
            return ActionResult(Outcome.REFUSED, Problem.REFUSED)
        return ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)

    def look_up(self, key: str) -> ActionResult:
        """A receiver that only acknowledges the question has not answered it."""
        answer = self.ask_about(key)
        if answer.ok and answer.body.get("status") == "not_found":
            return ActionResult(Outcome.ABSENT)
        return _stated(answer) or ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)

    def ask_about(self, key: str) -> Answer:
        """Lookups are optional, so their answers neither set nor clear the connector's problem."""
        return self._post(str(new_id()), "action.lookup", {"webhook_id": key})

    def _post(self, key: str, kind: str, data: dict[str, Any]) -> Answer:
        try:
            endpoint = Endpoint(self.connector.url, self.connector.reveal("secret"))
            return endpoint.post(key, kind, data)
        except Trouble as trouble:
            self._show(trouble.problem)
            raise

    def _show(self, problem: str) -> None:
        Connector.objects.filter(pk=self.connector.pk).update(problem=problem)


def reach(url: str) -> None:
    """Connect without posting an event. Any answer will do, as receivers need not know HEAD."""
    try:
        requests.head(url, timeout=settings.CONNECTOR_TIMEOUT_SECONDS, allow_redirects=False)
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise Trouble(never_sent(error) or Problem.NO_ANSWER) from None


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
