import re
import time
from datetime import timedelta
from urllib.parse import urlsplit

import httpx2
import pyotp
import pytest
from allauth.mfa.models import Authenticator
from django.test import Client
from django.utils import timezone
from oidc_provider_mock import run_server_in_thread

from accounts import members
from accounts.access import SYSTEM_EMAIL
from accounts.models import ApiToken, Session, User
from accounts.tokens import create_token, revoke_token
from audit.models import AuditEvent
from tests.conftest import PASSWORD, make_user
from tests.support.processes import signoff

ME = "/api/v1/me/"


def sign_in(client, user, password=PASSWORD):
    return client.post("/accounts/login/", {"login": user.email.upper(), "password": password})


def signed_in(client):
    return client.get(ME).status_code == 200


def test_neither_a_session_nor_a_token_is_stored(client, agent):
    sign_in(client, agent)
    token = create_token(actor=agent, user=agent)
    stored = str([*Session.objects.values(), *ApiToken.objects.values()])
    assert signed_in(client)
    assert client.cookies["sessionid"].value not in stored
    assert token[3:] not in stored

    thief = Client()
    thief.cookies["sessionid"] = Session.objects.get().pk
    assert not signed_in(thief)


def test_signing_out_ends_the_session(client, agent):
    sign_in(client, agent)
    client.post("/accounts/logout/")
    assert not Session.objects.exists()


def test_guessing_locks_the_account_and_is_audited(client, agent):
    for _ in range(5):
        sign_in(client, agent, "a wrong guess")
    sign_in(client, agent)
    assert not signed_in(client)
    assert AuditEvent.objects.filter(data__code="SIGN_IN_FAILED").count() == 5


def test_the_admin_has_no_sign_in_of_its_own(client, admin):
    answer = client.post("/admin/login/", {"username": admin.email, "password": PASSWORD})
    assert answer.url.startswith("/accounts/login/")
    assert not signed_in(client)


@pytest.mark.parametrize("path", ["signup/", "email/", "3rdparty/", "3rdparty/signup/"])
def test_nobody_signs_up_or_changes_their_address(client, agent, path):
    client.force_login(agent)
    form = {"email": "new@shop.test", "password1": PASSWORD, "action_add": ""}
    assert client.post(f"/accounts/{path}", form).status_code == 404


@pytest.mark.parametrize("ending", ["expired", "revoked", "deactivated"])
def test_a_token_ends(api, agent, admin, ending):
    client = api(agent)
    assert signed_in(client)
    if ending == "expired":
        ApiToken.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif ending == "revoked":
        revoke_token(actor=admin, token=ApiToken.objects.get())
    else:
        for active in (False, True):
            members.update_user(actor=admin, user=agent, name="", admin=False, active=active)
    assert client.get(ME).status_code == 401


def test_deactivating_ends_sessions_for_good(client, agent, admin):
    sign_in(client, agent)
    for active in (False, True):
        members.update_user(actor=admin, user=agent, name="", admin=False, active=active)
    assert not signed_in(client)


def test_the_api_is_rate_limited(api, agent, settings, monkeypatch):
    monkeypatch.setattr("core.rest.time.time", lambda now=time.time() + 3600: now)  # noqa: B008
    settings.API_CALLS_PER_MINUTE = 2
    client = api(agent)
    answers = [client.get(ME) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 60


def test_a_password_is_reset_by_mail(client, agent, mailoutbox):
    for email in (agent.email, "nobody@shop.test"):
        assert client.post("/accounts/password/reset/", {"email": email}).status_code == 302
    [mail] = mailoutbox
    form_url = client.get(re.search(r"http://\S+/key/\S+", mail.body)[0]).url
    client.post(form_url, dict.fromkeys(["password1", "password2"], "another long phrase"))
    sign_in(client, agent, "another long phrase")
    assert signed_in(client)


def test_a_required_second_factor_is_enrolled_and_then_asked_for(client, agent, admin, settings):
    settings.REQUIRE_SECOND_FACTOR = True
    sign_in(client, agent)
    enrol = client.get("/").url
    assert client.get(ME).json()["code"] == "SECOND_FACTOR_REQUIRED"
    client.post(client.get(enrol).url, {"password": PASSWORD})
    secret = client.get(enrol).context["form"].secret
    client.post(enrol, {"code": pyotp.TOTP(secret).now()})
    assert signed_in(client)
    assert secret not in str(list(Authenticator.objects.values()))

    again = Client()
    challenge = sign_in(again, agent).url
    again.post(challenge, {"code": "000000"})
    assert not signed_in(again)
    again.post(challenge, {"code": pyotp.TOTP(secret).at(time.time() + 30)})
    assert signed_in(again)

    members.reset_second_factor(actor=admin, user=agent)
    assert not signed_in(again)


@pytest.fixture
def single_sign_on(settings, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with run_server_in_thread() as server:
        issuer = f"http://127.0.0.1:{server.server_port}"
        app = {"provider_id": "sso", "name": "SSO", "client_id": "signoff", "secret": "secret"}
        app["settings"] = {"server_url": issuer, "oauth_pkce_enabled": True}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}

        def sign_in_as(email, verified=True):
            client = Client(SERVER_NAME="localhost")
            httpx2.put(f"{issuer}/users/person", json={"email": email, "email_verified": verified})
            consent = client.post("/accounts/oidc/sso/login/").url
            back = urlsplit(httpx2.post(consent, data={"sub": "person"}).headers["location"])
            client.get(f"{back.path}?{back.query}")
            return client

        yield sign_in_as


def test_single_sign_on_admits_only_existing_accounts(single_sign_on, agent):
    assert not signed_in(single_sign_on("stranger@shop.test"))
    assert not signed_in(single_sign_on(agent.email, verified=False))
    assert not signed_in(single_sign_on(SYSTEM_EMAIL))
    assert User.objects.people().count() == 1


def test_single_sign_on_signs_in_and_keeps_the_password(single_sign_on, agent):
    assert single_sign_on(agent.email).get(ME).json()["email"] == agent.email
    assert User.objects.get(pk=agent.pk).check_password(PASSWORD)


def test_the_admin_creates_people_through_the_services(client, admin, team):
    client.force_login(admin)
    client.post("/admin/accounts/user/add/", {"email": "New@Shop.test"})
    new = User.objects.get(email="new@shop.test")
    client.post(
        "/admin/accounts/membership/add/", {"user": new.pk, "team": team.pk, "role": "agent"}
    )

    assert not new.has_usable_password()
    assert new.has_perm("work_tickets", team)
    names = AuditEvent.objects.filter(actor_id=admin.pk).values_list("name", flat=True)
    assert {"user.created", "user.invited", "role.granted"} <= set(names)


def test_revoking_one_role_keeps_the_other(admin, team):
    user = make_user("both", team, "supervisor")
    members.grant_role(actor=admin, user=user, team=team, role="agent")
    members.revoke_role(actor=admin, user=user, team=team, role="supervisor")
    assert ("work_tickets" in user.grants, "supervise" in user.grants) == (True, False)


@pytest.mark.django_db
def test_the_deployment_check_is_clean_behind_tls():
    arguments = ("check", "--deploy", "--fail-level", "WARNING")
    result = signoff(*arguments, SIGNOFF_PUBLIC_URL="https://help.shop.test")
    assert "no issues" in result.stdout
