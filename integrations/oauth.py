"""Access tokens for mailboxes that sign in with OAuth (Microsoft 365, Gmail)."""

import time

import requests
from django.conf import settings

from integrations.models import Mailbox
from integrations.problems import Problem, Trouble
from integrations.vault import seal

_RENEW_EARLY_SECONDS = 120
# By mailbox and the time it was last edited. Access tokens are kept in memory only.
_tokens: dict[tuple[int, object], tuple[str, float]] = {}


def access_token(mailbox: Mailbox) -> str:
    key = (mailbox.pk, mailbox.updated_at)
    token, good_until = _tokens.get(key, ("", 0))
    if good_until <= time.monotonic():
        token, seconds = _request(mailbox)
        _tokens[key] = (token, time.monotonic() + seconds - _RENEW_EARLY_SECONDS)
    return token


def forget_token(mailbox: Mailbox) -> None:
    _tokens.pop((mailbox.pk, mailbox.updated_at), None)


def _request(mailbox: Mailbox) -> tuple[str, float]:
    refresh_token = mailbox.reveal("oauth_refresh_token")
    form = {
        "grant_type": "refresh_token" if refresh_token else "client_credentials",
        "refresh_token": refresh_token,
        "client_id": mailbox.oauth_client_id,
        "client_secret": mailbox.reveal("oauth_client_secret"),
        "scope": mailbox.oauth_scope,
    }
    try:
        response = requests.post(
            mailbox.oauth_token_url,
            data={name: value for name, value in form.items() if value},
            timeout=settings.CONNECTOR_TIMEOUT_SECONDS,
            allow_redirects=False,
        )
        if response.status_code == 429 or response.status_code >= 500:
            raise Trouble(Problem.SERVER_BUSY)
        answer = response.json()
        token, seconds = str(answer["access_token"]), float(answer.get("expires_in", 0))
    except (requests.ConnectionError, requests.Timeout):
        raise Trouble(Problem.UNREACHABLE) from None
    except (requests.RequestException, LookupError, TypeError, ValueError):
        raise Trouble(Problem.TOKEN_REFUSED) from None
    if rotated := answer.get("refresh_token"):
        # Unless an admin has entered another token meanwhile.
        row = Mailbox.objects.filter(pk=mailbox.pk, oauth_refresh_token=mailbox.oauth_refresh_token)
        destination = mailbox.destination("oauth_refresh_token")
        mailbox.oauth_refresh_token = seal(str(rotated), destination=destination)
        row.update(oauth_refresh_token=mailbox.oauth_refresh_token)
    return token, seconds
