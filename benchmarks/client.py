"""One person's persistent HTTP connection to a server on loopback, timing each request."""

import json
import re
import time
from dataclasses import dataclass
from html import unescape
from http.client import HTTPConnection, HTTPMessage
from http.cookies import SimpleCookie
from typing import Any, Self
from urllib.parse import urlencode

from benchmarks.data.corpus import PASSWORD

# Servers close idle connections, so one that has rested longer is opened anew, untimed.
MAX_REST_SECONDS = 15


class BenchmarkError(Exception):
    pass


class WrongStatus(BenchmarkError):
    def __init__(self, request: str, status: int, text: str) -> None:
        super().__init__(f"{request} answered {status}:\n{text[:1500]}")
        self.status = status


@dataclass(frozen=True)
class Answer:
    request: str
    ms: float
    text: str
    headers: HTTPMessage

    def json(self) -> Any:
        return json.loads(self.text)

    def composer(self) -> dict[str, str]:
        """What a browser would send from a ticket page. A parser would cost more than the page."""
        part = self.text.partition('id="composer"')[2].partition("</section>")[0]
        found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', part)
        found += re.findall(r'<textarea [^>]*name="(\w+)"[^>]*>\n([^<]*)', part)
        return {name: unescape(value) for name, value in found}

    def ms_if(self, right: object) -> float:
        """Only a right answer has a time."""
        if not right:
            raise BenchmarkError(f"{self.request} gave a wrong answer:\n{self.text[:1500]}")
        return self.ms


class Client:
    def __init__(self, port: int, *, token: str = "") -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._cookies: dict[str, str] = {}
        self._used_at = 0.0

    def sign_in(self, path: str, **name: str) -> Self:
        self.get(path)
        self.post(path, {**name, "password": PASSWORD}, status=302)
        return self

    def get(self, path: str, *, status: int = 200, **query: object) -> Answer:
        return self._send("GET", f"{path}?{urlencode(query)}" if query else path, None, {}, status)

    def post(self, path: str, form: dict[str, Any], *, status: int, htmx: bool = False) -> Answer:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        headers |= {"HX-Request": "true"} if htmx else {}
        answer = self._send("POST", path, urlencode(form).encode(), headers, status)
        # The next page would show and clear the notice that this one leaves.
        self._cookies.pop("messages", None)
        return answer

    def post_json(self, path: str, body: dict[str, Any], *, status: int = 201) -> Answer:
        headers = {"Content-Type": "application/json"}
        return self._send("POST", path, json.dumps(body).encode(), headers, status)

    def post_mail(self, path: str, raw: bytes) -> Answer:
        return self._send("POST", path, raw, {"Content-Type": "message/rfc822"}, 201)

    def _send(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str], status: int
    ) -> Answer:
        headers = self._headers | headers
        if self._cookies:
            headers["Cookie"] = "; ".join(map("=".join, self._cookies.items()))
            headers["X-CSRFToken"] = self._cookies.get("csrftoken", "")
        if time.monotonic() - self._used_at > MAX_REST_SECONDS:
            self._connection.close()
            self._connection.connect()
        started = time.perf_counter()
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        content = response.read()
        ms = (time.perf_counter() - started) * 1000
        self._used_at = time.monotonic()
        for line in response.headers.get_all("Set-Cookie", []):
            self._cookies |= {name: each.coded_value for name, each in SimpleCookie(line).items()}
        text = content.decode(errors="replace")
        if response.status != status:
            raise WrongStatus(f"{method} {path}", response.status, text)
        return Answer(f"{method} {path}", ms, text, response.headers)
