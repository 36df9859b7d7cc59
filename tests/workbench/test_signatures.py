import pytest

from ai_runs.models import Confirmation
from core.errors import Invalid
from desk.signatures import read_signature, save_signature, signature_for
from tests.conftest import make_ticket
from tests.support.desk import TicketClient, perform, refusal
from tests.workbench.screen import Screen, client_of
from tests.workbench.shop import DRAFT
from tickets.models import Action

OURS = "Best wishes,\n{agent}\nLamp Shop, +1 555 010 2030, Mon-Fri 9am-5pm\nhttps://shop.test/help"


@pytest.fixture
def signed(supervisor, agent, team):
    save_signature(actor=supervisor, team=team.slug, text=OURS, chinese_text="灯具店客服 {agent}")
    agent.refresh_from_db()


def test_ones_own_comes_before_the_teams_in_the_tickets_language(signed, agent, team):
    english, chinese = make_ticket(team), make_ticket(team, "我的订单什么时候发货？")
    assert signature_for(agent, english) == OURS.format(agent="Agent")
    assert signature_for(None, english) == OURS.replace("{agent}\n", "")
    assert signature_for(agent, chinese) == "灯具店客服 Agent"
    for text, used in (("Al", "Al"), ("", "灯具店客服 Agent")):
        client_of(agent).post("/replies/signatures/", {"team": "", "text": text})
        agent.refresh_from_db()
        assert signature_for(agent, chinese) == used


def test_what_was_shown_is_sent_and_is_no_edit(signed, drafted, agent, supervisor, team):
    screen = Screen(agent, ticket := drafted())
    save_signature(actor=supervisor, team=team.slug, text="Changed meanwhile")
    screen.post("confirm")
    perform(Action.objects.get().pk)
    assert ticket.messages.last().body == f"{DRAFT}\n\n{OURS.format(agent='Agent')}"
    assert (Confirmation.objects.get().edited, Confirmation.objects.get().edit_share) == (False, 0)

    Screen(agent, drafted()).post("confirm", unsigned="on")
    assert Action.objects.last().text == DRAFT


def test_a_signature_is_checked_with_the_reply(signed, api, agent, team):
    desk = TicketClient(api(agent), make_ticket(team).pk)
    claim = "Your refund has been issued."
    assert refusal(desk.reply(signature=claim)) == (400, "FALSE_COMPLETION")
    assert desk.reply().json()["payload"]["signature"] == OURS.format(agent="Agent")
    for text in (claim, "{name}"):
        with pytest.raises(Invalid):
            save_signature(actor=agent, text=text)


def test_signatures_and_saved_replies_over_rest(api, agent, team):
    client, ticket = api(agent), make_ticket(team, customer_name="Pat")
    assert client.put("/api/v1/signature/", {"text": "Al"}).status_code == 200
    assert client.get("/api/v1/signature/").json() == {
        "text": "Al",
        "chinese_text": "",
        "version": 1,
    }
    client.post("/api/v1/saved-replies/", {"title": "Hi", "body": "Hi {customer}"})
    assert client.get(f"/api/v1/saved-replies/?ticket={ticket.pk}").json()[0]["body"] == "Hi Pat"


def test_a_signature_that_changed_in_another_tab_is_not_overwritten(agent, team):
    client, form = client_of(agent), {"team": "", "expected_version": 0}
    assert client.post("/replies/signatures/", form | {"text": "Al"}).status_code == 302
    second = client.post("/replies/signatures/", form | {"text": "Alan"})
    assert "has changed" in second.text and "Alan" in second.text
    assert read_signature(actor=agent).text == "Al"
