import pytest

from audit.models import AuditEvent
from core.errors import Forbidden, Invalid, NotFound
from desk.risk_rules import save_rule, try_rule
from tests.conftest import make_ticket
from tests.support.desk import refusal
from tickets.models import RiskRule
from tickets.risk import assess

PAGE = "/admin/tickets/riskrule/"
REST = "/api/v1/risk-rules/"


def save(actor, team, phrase="chargeback", **fields):
    return save_rule(actor=actor, phrase=phrase, flag="legal", team_id=team and team.pk, **fields)


def test_a_supervisor_adds_tries_and_then_enables_a_rule(client, supervisor, team, other_team):
    hit = make_ticket(team, "Chargebacks are coming, says Ann.")
    make_ticket(team, "Where is my parcel?")
    hidden = make_ticket(other_team, "I want a chargeback.")
    before = assess("a chargeback", team_id=team.pk)
    client.force_login(supervisor)
    form = {"phrase": "<b>chargeback", "flag": "legal", "team": team.pk}
    assert client.post(f"{PAGE}add/", form).status_code == 302
    rule = RiskRule.objects.get()
    trial = {"action": "try_on_past_tickets", "_selected_action": rule.pk}
    assert "“&lt;b&gt;chargeback” matches 0" in client.post(PAGE, trial, follow=True).text

    form["phrase"] = "chargeback"
    client.post(f"{PAGE}{rule.pk}/change/", form)
    page = client.post(PAGE, trial, follow=True).text
    assert "matches 1 of the newest 2 tickets" in page
    assert f"#{hit.reference}</a>" in page
    assert hidden.reference not in page
    assert "says Ann" not in page
    assert assess("a chargeback", team_id=team.pk) == before

    client.post(f"{PAGE}{rule.pk}/change/", form | {"enabled": "on"})
    after = assess("a chargeback", team_id=team.pk)
    assert after.needs_supervisor
    assert after.rule_version != before.rule_version
    assert AuditEvent.objects.filter(name="risk_rule.saved", actor_id=supervisor.pk).count() == 3


def test_a_rule_for_every_team_is_tried_only_on_visible_tickets(
    admin, supervisor, team, other_team
):
    own = make_ticket(team, "我要去銀行申請拒付")
    make_ticket(other_team, "我要拒付")
    trial = try_rule(actor=supervisor, rule_id=save(admin, None, "拒付").pk)
    assert (trial.tried, trial.matched) == (1, [own.pk])


def test_a_supervisor_changes_only_their_own_teams_rules(
    admin, supervisor, agent, team, other_team
):
    everywhere, theirs, own = save(admin, None), save(admin, other_team), save(supervisor, team)
    for actor, target, rule_id in [
        (agent, team, None),
        (supervisor, None, None),
        (supervisor, other_team, None),
        (supervisor, other_team, own.pk),
        (supervisor, team, everywhere.pk),
    ]:
        with pytest.raises(Forbidden):
            save(actor, target, rule_id=rule_id)
    with pytest.raises(NotFound):
        save(supervisor, team, rule_id=theirs.pk)
    with pytest.raises(Forbidden):
        try_rule(actor=agent, rule_id=everywhere.pk)


def test_the_admin_hides_other_teams_rules(client, admin, supervisor, other_team):
    save(admin, other_team, "wholesale dispute")
    everywhere = save(admin, None, "bank dispute")
    client.force_login(supervisor)
    assert "wholesale" not in client.get(PAGE).text + client.get(f"{PAGE}add/").text
    assert "bank dispute" in client.get(f"{PAGE}{everywhere.pk}/change/").text


@pytest.mark.parametrize("phrase", [" ", "?!", "x" * 101])
def test_a_phrase_must_be_words(supervisor, team, phrase):
    with pytest.raises(Invalid):
        save(supervisor, team, phrase)


def test_a_rule_is_added_tried_and_enabled_over_rest(api, supervisor, team, other_team):
    hit, client = make_ticket(team, "我要去銀行申請拒付"), api(supervisor)
    make_ticket(other_team, "我要拒付")
    rule = client.post(REST, {"phrase": "拒付", "flag": "legal", "team": team.slug}).json()
    url = f"{REST}{rule['id']}/"
    assert (rule["team"], rule["enabled"]) == (team.slug, False)
    assert client.post(f"{url}try/").json() == {"tried": 1, "matched": [str(hit.pk)]}
    assert not assess("拒付", team_id=team.pk).needs_supervisor

    assert client.patch(url, {"enabled": True}).json() == rule | {"enabled": True}
    assert client.get(REST).json()["results"] == [client.get(url).json()]
    assert assess("拒付", team_id=team.pk).needs_supervisor
    events = AuditEvent.objects.filter(name__startswith="risk_rule.", actor_id=supervisor.pk)
    assert sorted(event.name[10:] for event in events) == ["saved", "saved", "tried"]


def test_rest_keeps_a_supervisor_to_their_own_teams(api, admin, supervisor, team, other_team):
    client, theirs, own = api(supervisor), save(admin, other_team), save(supervisor, team)
    everywhere = api(admin).post(REST, {"phrase": "bank", "team": None}).json()
    assert (everywhere["team"], everywhere["flag"]) == (None, "risk_word")
    assert {rule["id"] for rule in client.get(REST).json()["results"]} == {own.pk, everywhere["id"]}

    for answer, expected in [
        (client.get(f"{REST}{theirs.pk}/"), (404, "NOT_FOUND")),
        (client.post(f"{REST}{10**30}/try/"), (404, "NOT_FOUND")),
        (client.patch(f"{REST}{everywhere['id']}/", {"team": team.slug}), (403, "FORBIDDEN")),
        (client.patch(f"{REST}{own.pk}/", {"team": None}), (403, "FORBIDDEN")),
        (client.patch(f"{REST}{own.pk}/", {"team": other_team.slug}), (400, "UNKNOWN_TEAM")),
        (client.patch(f"{REST}{own.pk}/", {"team": "nowhere"}), (400, "UNKNOWN_TEAM")),
        (client.patch(f"{REST}{own.pk}/", {"phrase": "?!"}), (400, "INVALID_PHRASE")),
        (api(admin).post(REST, {"phrase": "no team named"}), (400, "INVALID")),
    ]:
        assert refusal(answer) == expected
