"""Signing in, sending one GraphQL document, and waiting out the rate limit."""

import time
from typing import Any

import requests
from django.conf import settings

from integrations.http import never_sent
from integrations.models import StoreLink
from integrations.problems import Problem, Trouble

API_VERSION = "2026-10"
MAX_THROTTLED_SECONDS = 15
MAX_TRIES = 4
_RENEW_EARLY_SECONDS = 300
_NOT_ADMITTED = {
    401: Problem.LOGIN_REFUSED,
    403: Problem.NO_PERMISSION,
    429: Problem.SERVER_BUSY,
    # Moved, frozen, unknown or locked.
    **dict.fromkeys([301, 302, 303, 307, 308, 402, 404, 423], Problem.NO_SUCH_STORE),
}
_NOT_RUN = {"THROTTLED": Problem.SERVER_BUSY, "ACCESS_DENIED": Problem.NO_PERMISSION}
Json = dict[str, Any]

# By link and the time it was last edited. Access tokens are kept in memory only.
_tokens: dict[tuple[int, object], tuple[str, float]] = {}


class NoAnswer(Exception):
    """The request may have been carried out."""


class Client:
    def __init__(self, link: StoreLink) -> None:
        self.link = link
        self.seconds_spent = 0.0  # how long the rate limit takes to restore what was used

    def read(self, query: str, **variables: Any) -> Json:
        try:
            return self.send(query, **variables)
        except NoAnswer:
            raise Trouble(Problem.NO_ANSWER) from None

    def send(self, document: str, **variables: Any) -> Json:
        """Raises `Trouble` only if nothing was run. Only what was throttled is sent again."""
        give_up = time.monotonic() + MAX_THROTTLED_SECONDS
        for _try in range(MAX_TRIES):
            answer = self._answer({"query": document, "variables": variables})
            try:
                data, cost = answer.get("data") or {}, answer.get("extensions", {}).get("cost")
                codes = {e.get("extensions", {}).get("code") for e in answer.get("errors", [])}
                wait = self._account_for(cost) if cost else 1
            except (AttributeError, LookupError, TypeError, ZeroDivisionError):
                raise NoAnswer from None
            if data and not codes:
                return data
            if not codes or not codes <= _NOT_RUN.keys():
                raise NoAnswer
            if any(data.values()) and document.lstrip().startswith("mutation"):
                raise NoAnswer  # It ran, and only a part of its answer was withheld.
            if codes != {"THROTTLED"}:
                raise Trouble(Problem.NO_PERMISSION)
            if time.monotonic() + wait > give_up:
                break
            time.sleep(wait)
        raise Trouble(Problem.SERVER_BUSY)

    def _account_for(self, cost: Json) -> float:
        """Returns the seconds until the same request would be admitted."""
        limit = cost["throttleStatus"]
        self.seconds_spent += (cost.get("actualQueryCost") or 0) / limit["restoreRate"]
        lacking = cost["requestedQueryCost"] - limit["currentlyAvailable"]
        return float(max(lacking, 1) / limit["restoreRate"])

    def _answer(self, body: Json) -> Any:
        path = f"/admin/api/{API_VERSION}/graphql.json"
        response = self._post(path, json=body, headers={"X-Shopify-Access-Token": self._token()})
        if response.status_code == 401 and self.link.client_id:  # The token ended early.
            _tokens.pop(self._token_key, None)
            headers = {"X-Shopify-Access-Token": self._token()}
            response = self._post(path, json=body, headers=headers)
        if response.status_code in _NOT_ADMITTED:
            raise Trouble(_NOT_ADMITTED[response.status_code])
        try:
            response.raise_for_status()
            return response.json()
        except requests.RequestException:
            raise NoAnswer from None

    @property
    def _token_key(self) -> tuple[int, object]:
        return self.link.pk, self.link.updated_at

    def _token(self) -> str:
        if not self.link.client_id:
            return self.link.reveal("secret")
        token, good_until = _tokens.get(self._token_key, ("", 0))
        if good_until <= time.monotonic():
            token, seconds = self._sign_in()
            _tokens[self._token_key] = token, time.monotonic() + seconds - _RENEW_EARLY_SECONDS
        return token

    def _sign_in(self) -> tuple[str, float]:
        form = {
            "grant_type": "client_credentials",
            "client_id": self.link.client_id,
            "client_secret": self.link.reveal("secret"),
        }
        try:
            response = self._post("/admin/oauth/access_token", data=form)
            if response.status_code in (400, 401, 403):
                raise Trouble(Problem.LOGIN_REFUSED)
            if response.status_code != 200:
                raise Trouble(_NOT_ADMITTED.get(response.status_code, Problem.SERVER_BUSY))
            answer = response.json()
            return str(answer["access_token"]), float(answer.get("expires_in", 0))
        except NoAnswer:
            raise Trouble(Problem.UNREACHABLE) from None
        except (LookupError, TypeError, ValueError):
            raise Trouble(Problem.NO_SUCH_STORE) from None

    def _post(self, path: str, **content: Any) -> requests.Response:
        try:
            return requests.post(
                self.link.url + path,
                timeout=settings.CONNECTOR_TIMEOUT_SECONDS,
                allow_redirects=False,
                **content,
            )
        except requests.RequestException as error:
            if problem := never_sent(error):
                raise Trouble(problem) from None
            raise NoAnswer from None
