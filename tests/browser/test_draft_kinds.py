import re

import pytest
from playwright.sync_api import expect

from desk.drafting import process_run
from tests.conftest import make_order, make_ticket

pytestmark = pytest.mark.browser


def drafted(team, body, **fields):
    ticket = make_ticket(team, body, **fields)
    process_run(ticket.active_run_id)
    return ticket


def test_each_kind_of_draft_says_what_it_is_and_ends_as_it_should(visit, axe, agent, team):
    question = drafted(team, "Where is my order?", customer_email="stranger@example.test")
    make_order(status="shipped", tracking="TRK123456", items="2 x Enamel Mug")
    status = drafted(team, "Have the mugs shipped yet?")
    thanks = drafted(team, "Lovely, thank you!")

    page = visit(agent, f"/tickets/{status.pk}/")
    expect(page.locator("#draft-kind")).to_have_text("Answer from the order")
    expect(page.locator(".source mark")).to_contain_text(["Shipped", "TRK123456"])
    axe(page)

    page.goto(f"/tickets/{question.pk}/")
    expect(page.locator("#draft-kind")).to_have_text("Question to the customer")
    expect(page.get_by_label("After sending")).to_have_value(re.compile("customer|keep_open"))

    page.goto(f"/tickets/{thanks.pk}/")
    expect(page.locator("#explanation")).to_contain_text("No reply seems to be needed")
    axe(page)
    page.keyboard.press("x")
    expect(page.get_by_text("was closed without a reply")).to_be_visible()
    thanks.refresh_from_db()
    assert (thanks.status, thanks.actions.count()) == ("COMPLETED", 0)
