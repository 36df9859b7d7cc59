import re
from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command
from django.test import Client

from accounts import invitations, members
from accounts.models import Membership, Team, User
from core.errors import Conflict, Forbidden
from delivery.models import StaffMail
from integrations.models import Mailbox
from knowledge.editing import teams_named
from tests.conftest import PASSWORD

USERS = "/admin/accounts/user/"
CHOSEN = dict.fromkeys(["password", "again"], "a phrase of my own")


@pytest.fixture
def as_admin(client, admin):
    client.force_login(admin)
    return client


@pytest.fixture
def no_mailbox(settings):
    settings.EMAIL_BACKEND = "delivery.staff_mail.QueueBackend"


def link_for(admin, user):
    return invitations.invite(actor=admin, user=user, by_mail=False, site_url="http://x/").link


def test_a_refused_form_comes_back_filled_in_with_the_error_at_its_field(as_admin):
    typed = {"slug": "north", "name": "Northern shops", "agent_limits": '{"USD": "lots"}'}
    page = as_admin.post("/admin/accounts/team/add/", typed)
    assert list(page.context["adminform"].form.errors) == ["agent_limits"]
    assert 'value="Northern shops"' in page.text and "lots" in page.text
    assert not Team.objects.filter(slug="north").exists()


def test_a_refused_form_asks_for_its_secret_again(as_admin, team):
    typed = {"url": "ftp://shop.test/hook", "team": team.pk, "new_secret": "whsec_typed"}
    page = as_admin.post("/admin/integrations/subscription/add/", typed)
    assert {"url", "new_secret"} <= set(page.context["adminform"].form.errors)
    assert "ftp://shop.test/hook" in page.text and "whsec_typed" not in page.text


def test_an_invited_person_sets_their_own_password_once(as_admin, team, mailoutbox):
    typed = {"email": "New@shop.test", "team": team.pk, "role": "agent", "by_mail": "on"}
    page = as_admin.post(f"{USERS}add/", typed)
    link = re.search(r"http://\S+", mailoutbox[0].body)[0]
    assert link in page.text and "is being mailed" in page.text

    guest = Client()
    assert guest.post(link, dict.fromkeys(CHOSEN, "short")).status_code == 400
    assert guest.post(link, CHOSEN | {"again": "another long phrase"}).status_code == 400
    assert guest.post(link, CHOSEN).url == "/accounts/login/"
    new = User.objects.get(email="new@shop.test")
    assert new.check_password(CHOSEN["password"]) and new.has_perm("work_tickets", team)
    assert guest.post(link, CHOSEN).status_code == 410


@pytest.mark.parametrize("ending", ["old", "deactivated", "invited again", "altered"])
def test_a_link_ends(client, admin, monkeypatch, ending):
    user = members.create_user(actor=admin, email="new@shop.test")
    link = link_for(admin, user)
    assert client.get(link).status_code == 200
    if ending == "old":
        monkeypatch.setattr(invitations, "VALID_FOR", timedelta(seconds=-1))
    elif ending == "deactivated":
        members.update_user(actor=admin, user=user, name="", admin=False, active=False)
    elif ending == "invited again":
        link_for(admin, user)
    else:
        link += "x"
    assert client.post(link, CHOSEN).status_code == 410


def test_only_an_admin_makes_a_link_and_the_old_password_works_until_it_is_used(admin, agent):
    with pytest.raises(Forbidden):
        link_for(agent, admin)
    link_for(admin, agent)
    assert User.objects.get(pk=agent.pk).check_password(PASSWORD)


def test_the_command_can_invite(client, team, settings):
    settings.PUBLIC_URL = "http://localhost"
    link = call_command("create_user", "new@shop.test", "--invite", "--team", "SUPPORT")
    assert "new@shop.test" in client.get(link).text and Team.objects.count() == 1


def test_no_mail_is_promised_while_nothing_can_send(as_admin, agent, team, no_mailbox):
    def reset():
        return Client().post("/accounts/password/reset/", {"email": agent.email}, follow=True).text

    invited = as_admin.post(USERS, {"action": "invite_by_mail", "_selected_action": agent.pk})
    assert "was not mailed, because" in invited.text and "?key=" in invited.text
    assert "cannot mail you" in reset() and not StaffMail.objects.exists()

    Mailbox.objects.create(address="help@shop.test", team=team, smtp_host="127.0.0.1")
    assert "on its way" in reset() and StaffMail.objects.count() == 1


def test_the_reset_pages_and_mail_name_signoff_and_lead_back(client, agent, mailoutbox):
    pages = [client.get("/accounts/password/reset/")]
    pages.append(client.post("/accounts/password/reset/", {"email": agent.email}, follow=True))
    assert "your Signoff account" in mailoutbox[0].body
    link = re.search(r"http://\S+", mailoutbox[0].body)[0]
    pages.append(client.get(link, follow=True))
    typed = dict.fromkeys(["password1", "password2"], "another long phrase")
    pages.append(client.post(pages[-1].redirect_chain[-1][0], typed, follow=True))
    pages.append(client.get(link, follow=True))
    assert all('href="/accounts/login/"' in page.text for page in pages)


def test_removing_a_role_or_a_second_factor_asks_first(as_admin, agent):
    Authenticator.objects.create(user=agent, type="totp", data={})
    roles = Membership.objects.filter(user=agent)
    for url, action, pk, rows in [
        (USERS, "reset_second_factor", agent.pk, Authenticator.objects),
        ("/admin/accounts/membership/", "revoke", roles.get().pk, roles),
    ]:
        chosen = {"action": action, "_selected_action": pk}
        assert "Yes, remove" in as_admin.post(url, chosen).text and rows.exists()
        as_admin.post(url, chosen | {"confirmed": ""})
        assert not rows.exists()


def test_a_slug_is_found_whatever_its_capitals(admin):
    team = members.create_team(actor=admin, slug="EU-Sales")
    assert teams_named(["EU-Sales", "eu-sales"]) == [team]
    with pytest.raises(Conflict):
        members.create_team(actor=admin, slug="eu-sales")
