"""Tags, merges, spam, bulk commands, rules and notifications, as people use them."""

import pytest
from playwright.sync_api import expect

from desk.filing import Incoming, receive_message
from desk.working import add_note
from tests.conftest import make_ticket
from tests.workbench.shop import url_of
from tickets.models import Ticket

pytestmark = pytest.mark.browser


def test_tagging_merging_and_spam_by_keyboard(visit, axe, agent, team):
    kept, gone = make_ticket(team, subject="Late parcel"), make_ticket(team, "Still waiting")
    page = visit(agent, url_of(gone))
    page.keyboard.press("t")
    page.get_by_label("On this ticket").fill("Late")
    page.get_by_label("On the customer").fill("VIP")
    page.keyboard.press("Enter")
    expect(page.locator("#tags")).to_have_text("late")
    expect(page.locator("#details .customer")).to_contain_text("vip")

    page.locator("#mergeable").get_by_role("button").click()
    expect(page.get_by_role("radio")).to_be_checked()
    axe(page)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name=kept.subject)).to_be_visible()
    expect(page.locator("#thread")).to_contain_text("Still waiting")

    page.wait_for_load_state()
    page.keyboard.press("!")
    expect(page.get_by_label("Treat later mail")).to_be_checked()
    page.keyboard.press("Control+Enter")
    page.get_by_role("link", name="Spam").click()
    expect(page.get_by_role("button", name="Unblock")).to_be_visible()
    axe(page)


def test_closing_in_bulk_skips_a_row_that_changed_after_it_was_ticked(visit, axe, agent, team):
    quiet, busy = make_ticket(team, subject="Quiet"), make_ticket(team, subject="Busy")
    page = visit(agent, "/tickets/?view=open")
    for key in "jxjx":
        page.keyboard.press(key)
    receive_message(actor=agent, ticket_id=busy.pk, new=Incoming(body="One more thing"))
    page.evaluate(
        "htmx.ajax('GET', '/tickets/list/?view=open', {target: '#list', swap: 'outerHTML'})"
    )
    page.keyboard.press("e")
    expect(page.get_by_role("dialog")).to_contain_text("1 updated, 1 skipped")
    axe(page)
    assert Ticket.objects.get(status="COMPLETED") == quiet

    page.keyboard.press("Escape")
    expect(page.locator(".ticket-row")).to_have_count(1)
    for key in "jxt":
        page.keyboard.press(key)
    page.get_by_role("dialog").get_by_label("Tags").fill("later")
    page.keyboard.press("Enter")
    expect(page.locator(".ticket-row")).to_contain_text("later")


def test_a_rule_assigns_and_the_agent_is_told(visit, axe, agent, supervisor, team):
    make_ticket(team, "Where is my invoice?")
    page = visit(supervisor, "/rules/new/")
    page.get_by_label("Name").fill("Bills")
    page.get_by_label("Words").fill("invoice，发票")
    page.get_by_label("Assign in turn").check()
    page.keyboard.press("Enter")
    expect(page.locator("#trial")).to_contain_text("1 of the newest 1")
    axe(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="Bills")).to_contain_text("All agents")
    axe(page)

    ticket = make_ticket(team, "请开发票", subject="发票")
    add_note(actor=supervisor, ticket_id=ticket.pk, body="@Agent please")
    page = visit(agent, "/notifications/")
    expect(page.locator("#unread")).to_have_text("2")
    axe(page)
    page.get_by_role("link", name="发票").first.click()
    expect(page.locator("#thread")).to_contain_text("please")
    page.wait_for_load_state()
    expect(page.locator("#unread")).to_be_hidden()
    page.keyboard.press("n")
    page.get_by_role("button", name="Mention").click()
    page.get_by_role("button", name="Supervisor").click()
    expect(page.locator("#note")).to_have_value("@Supervisor ")
