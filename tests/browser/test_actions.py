"""An agent approves several actions, chooses lines, and releases what a chaser has held."""

import pytest
from playwright.sync_api import expect

from desk.approval import Plan
from desk.filing import Incoming, receive_message
from desk.replies import approve_reply
from tests.conftest import make_order, make_ticket
from tests.support.desk import REFUNDED
from tests.workbench.shop import url_of

pytestmark = pytest.mark.browser
LINES = [
    {"title": 'Tent 10" <b>', "sku": "T-1", "amount": "59"},
    {"title": "Pole", "sku": "P-1", "quantity": 2, "amount": "20"},
]


def test_a_return_and_its_refund_are_valued_at_the_chosen_lines(visit, axe, agent, team):
    make_order(total="79", lines=LINES, status="delivered")
    ticket = make_ticket(team)
    page = visit(agent, url_of(ticket))
    confirm = page.locator("#confirm")
    page.get_by_role("textbox", name="Reply").fill("Sorry about that.")
    page.locator("#action").select_option("cancel")
    expect(page.locator("#findings")).to_contain_text("has shipped")
    page.locator("#action").select_option("refund")
    expect(confirm).to_contain_text("Refund $79.00 on A1023, then send")
    page.get_by_label("Tent").check()
    expect(confirm).to_contain_text('Refund $59.00 on A1023 for 1 × Tent 10" <b>, then send')

    page.locator("#action").select_option("return")
    expect(confirm).to_contain_text("Take back A1023, then send")
    page.get_by_label("Pole").fill("1")
    expect(confirm).to_contain_text("Take back 1 × Pole")
    page.get_by_label("And then").select_option("refund")
    label = "Take back 1 × Pole of A1023, refund $10.00 on A1023 for 1 × Pole, then send"
    expect(confirm).to_contain_text(label)
    page.reload()
    expect(confirm).to_contain_text(label)
    axe(page)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".second-look .stat")).to_have_text(["A1023", "$10.00"])
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    page.wait_for_load_state()
    signed = [(each.kind, each.amount) for each in ticket.actions.all()]
    assert signed == [("return", None), ("refund", 1000), ("reply", None)]

    page.keyboard.press("z")
    expect(confirm).to_contain_text(label)


def test_one_key_releases_the_refund_that_a_chaser_held(visit, axe, agent, team):
    make_order()
    ticket = make_ticket(team)
    who = {"actor": agent, "ticket_id": ticket.pk}
    plan = Plan(body=REFUNDED, action="refund", proposal={"order": "A1023", "amount": "49"})
    approve_reply(**who, expected_version=ticket.version, plan=plan)
    receive_message(**who, new=Incoming(body="Did you get this?"))
    page = visit(agent, url_of(ticket))
    expect(page.locator(".held")).to_contain_text("On hold: Refund $49.00 on A1023, then send")
    axe(page)

    page.keyboard.press("g")

    expect(page.get_by_text("Released.")).to_be_visible()
    assert [(each.status, each.held) for each in ticket.actions.all()] == [("PENDING", False)] * 2
