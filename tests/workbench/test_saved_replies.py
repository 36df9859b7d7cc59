import pytest

from core.errors import Forbidden, NotFound
from tests.conftest import make_order, make_ticket
from tests.workbench.screen import client_of, soup
from workbench.models import SavedReply
from workbench.replies.saved import (
    FIELDS,
    delete_reply,
    fields_of,
    filled_in,
    save_reply,
    visible_replies,
)


def test_own_replies_are_private_and_the_teams_are_the_supervisors(
    agent, supervisor, outsider, auditor, team
):
    own = save_reply(actor=agent, title="Mine", body="Hello")
    shared = save_reply(actor=supervisor, title="Ours", body="Hello", team=team.slug)

    assert list(visible_replies(agent)) == [own, shared]
    assert list(visible_replies(supervisor)) == [shared]
    assert not visible_replies(outsider)
    with pytest.raises(NotFound):
        delete_reply(actor=supervisor, reply_id=own.pk)
    with pytest.raises(Forbidden):
        save_reply(actor=agent, title="Taken", body="Over", reply_id=shared.pk)
    with pytest.raises(Forbidden):
        save_reply(actor=agent, title="For all", body="Hello", team=team.slug)
    with pytest.raises(Forbidden):
        save_reply(actor=auditor, title="Mine", body="Hello")


def test_placeholders_are_filled_once_and_a_gap_stays_visible(agent, team):
    reply = save_reply(actor=agent, title="Hi", body="{customer}, {order}, {0.x}, {agent}")
    ticket = make_ticket(team, customer_name="{agent}")
    assert filled_in(reply, fields_of(ticket, agent)) == "{agent}, {order}, {0.x}, Agent"


def test_a_saved_reply_takes_the_order_and_each_of_its_parcels(agent, team):
    make_order()
    ticket = make_ticket(team, "Where is A1023?")
    for number in ("1Z1", "1Z2"):
        ticket.order.shipments.create(
            tracking=number, carrier="UPS", url=f"https://u.test/{number}"
        )
    body = "{order} by {carrier}: {tracking} {tracking_url} {expected_on}"
    reply, fields = save_reply(actor=agent, title="Where", body=body), fields_of(ticket, agent)
    assert set(fields) == set(FIELDS)
    assert filled_in(reply, fields) == (
        "A1023 by UPS: 1Z1, 1Z2 https://u.test/1Z1 https://u.test/1Z2 {expected_on}"
    )


def test_editing_and_deleting_through_the_pages(agent):
    client = client_of(agent)
    url = f"/replies/{save_reply(actor=agent, title='Hi', body='Hello').pk}/"
    assert client.post(url, {"title": "x" * 121, "body": "Hey"}).status_code == 400
    page = client.post(url, {"title": "Hi", "body": "Hey"}, follow=True)
    assert soup(page).select_one(".prose").text == "Hey"
    client.post(f"{url}delete/")
    assert not visible_replies(agent)


def test_a_double_click_saves_one_reply(agent):
    client = client_of(agent)
    for body in ("Hello", "Hello", "Goodbye"):
        assert client.post("/replies/new/", {"title": "Greeting", "body": body}).status_code == 302
    assert SavedReply.objects.count() == 2
