"""Reading from another helpdesk over HTTP: its rate limits, and where its files may come from."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urljoin, urlsplit

import requests
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import AfterValidator

from core.errors import Invalid
from core.inputs import is_email
from intake.history.records import Link, Why
from integrations.http import never_sent
from integrations.problems import Problem, Trouble
from mail.headers import Address

MAX_TRIES = 6
MAX_WAIT_SECONDS = 3600
MAX_REDIRECTS = 5
TIMEOUT_SECONDS = 60
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_FILE_URLS = {
    "zendesk": r"https://[a-z0-9-]+\.zdusercontent\.com/",
    "freshdesk": r"https://(([a-z0-9-]+\.)+freshdesk\.com"
    r"|s3[a-z0-9.-]*\.amazonaws\.com/(euc-|aus-|ind-|mec-)?cdn\.freshdesk\.com)/",
}
Pause = Callable[[float], None]


def _past(at: datetime) -> datetime:
    at = at if at.tzinfo else at.replace(tzinfo=UTC)
    if at.year < 1971:
        raise ValueError("not a ticket's time")
    return min(at, timezone.now())


Time = Annotated[datetime, AfterValidator(_past)]


class Gone(Exception):
    """The helpdesk no longer has the record, or will not show it."""


def helpdesk_url(kind: str, typed: str) -> str:
    """From "acme", "acme.zendesk.com", or the address of any of its pages."""
    typed = typed.strip().lower()
    try:
        url = urlsplit(typed if "://" in typed else f"https://{typed}")
        host, port = url.hostname or "", url.port
    except ValueError:
        host = ""
    if host in _LOOPBACK and url.scheme in ("http", "https") and port:
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
    if found := re.fullmatch(rf"([a-z0-9-]{{1,63}})(\.{kind}\.com)?", host):
        return f"https://{found[1]}.{kind}.com"
    detail = _("Give the helpdesk's own address, such as acme.%s.com.") % kind
    raise Invalid("INVALID_URL", detail, field="url")


def person(email: str | None, name: str | None, *, stand_in: str = "") -> Address:
    """Somebody who only phoned or chatted has no address, and is given one that reaches nobody."""
    address = (email or "").strip().lower()
    if not (len(address) <= 254 and is_email(address)):
        address = stand_in and f"{re.sub('[^a-z0-9-]', '-', stand_in)[-64:]}@unknown.invalid"
    return Address(address, name or "")


class Helpdesk:
    def __init__(self, kind: str, url: str, secret: str, pause: Pause) -> None:
        """With no `url`, as for an export, any account of that kind may hold the files."""
        self.kind, self.url, self._pause = kind, url, pause
        self._session = requests.Session()
        self._secret = secret

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def get(self, path: str, params: Mapping[str, Any] | None = None) -> tuple[Any, bool]:
        """The answer, and whether its Link header says that another page follows."""
        with self._request(f"{self.url}/api/v2/{path}", params) as answer:
            if answer.status_code == 401:
                raise Trouble(Problem.LOGIN_REFUSED)
            if answer.status_code in (403, 404):
                raise Gone
            if answer.status_code != 200:
                raise Trouble(Problem.REFUSED)
            try:
                return answer.json(), "next" in answer.links
            except requests.RequestException:
                raise Trouble(Problem.NO_ANSWER) from None

    def fetch(self, link: Link, path: Path) -> Why | None:
        url = link.url
        try:
            for _hop in range(MAX_REDIRECTS):
                if not self._may_fetch(url):
                    return Why.FILE_ELSEWHERE
                with self._request(url, stream=True, tries=2) as answer:
                    if not answer.is_redirect:
                        return _save(answer, link, path)
                    url = urljoin(url, answer.headers["location"])
        except (Trouble, ValueError, requests.RequestException):
            pass
        return Why.FILE_NOT_FETCHED

    def _is_own(self, url: str) -> bool:
        return bool(self.url) and url.startswith(f"{self.url}/")

    def _may_fetch(self, url: str) -> bool:
        any_account = not self.url and re.match(rf"https://[a-z0-9-]+\.{self.kind}\.com/", url)
        return bool(self._is_own(url) or any_account or re.match(_FILE_URLS[self.kind], url))

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if not (self._secret and self._is_own(request.url or "")):
            return request
        if self.kind == "freshdesk":
            return requests.auth.HTTPBasicAuth(self._secret, "X")(request)
        if "/token:" in self._secret:  # ada@shop.example/token:…, an API token
            return requests.auth.HTTPBasicAuth(*self._secret.split(":", 1))(request)
        request.headers["Authorization"] = f"Bearer {self._secret}"
        return request

    def _request(
        self,
        url: str,
        params: Mapping[str, Any] | None = None,
        *,
        stream: bool = False,
        tries: int = MAX_TRIES,
    ) -> requests.Response:
        """Waits as long as a rate limit asks, and tries again after a passing fault."""
        failures = 0
        while True:
            self._pause(0)
            try:
                answer = self._session.get(
                    url,
                    params=params,
                    auth=self._sign,
                    timeout=TIMEOUT_SECONDS,
                    allow_redirects=False,
                    stream=stream,
                )
            except requests.RequestException as error:
                problem = never_sent(error) or Problem.NO_ANSWER
            else:
                if answer.status_code != 429 and answer.status_code < 500:
                    return answer
                answer.close()
                problem = Problem.SERVER_BUSY
                if answer.status_code == 429:
                    asked = answer.headers.get("retry-after", "")
                    self._pause(
                        min(max(int(asked), 1), MAX_WAIT_SECONDS) if asked.isdecimal() else 60
                    )
                    continue
            failures += 1
            if failures >= tries or problem == Problem.BAD_CERTIFICATE:
                raise Trouble(problem)
            self._pause(2 ** (failures - 1))


def _save(answer: requests.Response, link: Link, path: Path) -> Why | None:
    # A helpdesk that keeps its files private answers a stranger with its sign-in page.
    is_page = answer.headers.get("content-type", "").startswith("text/html")
    if answer.status_code != 200 or (is_page and "html" not in link.content_type):
        return Why.FILE_NOT_FETCHED
    with path.open("wb") as file:
        for chunk in answer.iter_content(2**16):
            file.write(chunk)
            if file.tell() > settings.MAX_MAIL_BYTES:
                return Why.TOO_LARGE
    return None


def check_secret(secret: str) -> str:
    secret = secret.strip()
    if not re.fullmatch(r"[!-~]{0,2000}", secret):
        detail = _("The secret has a space or a character that no token has. Paste it again.")
        raise Invalid("INVALID_SECRET", detail, field="secret")
    return secret
