import pytest
from playwright.sync_api import expect

from tests.assistant.desk import POLICY, REFUND, Model, stage, use
from tests.conftest import make_order, make_ticket
from tests.support.knowledge import publish
from tests.workbench.shop import url_of

pytestmark = pytest.mark.browser

REVISED = "Thank you. We can refund $20.00. <script>alert(1)</script>"


def test_revise_preview_and_confirm(visit, axe, agent, team, model_server, work):
    publish("returns", "Returns", POLICY)
    make_order()
    model = Model()
    model.steps = [use("list_orders"), stage(**REFUND | {"draft_reply": REVISED})]
    model_server.script(model)
    ticket = make_ticket(team)
    work()
    page = visit(agent, f"/tickets/{ticket.pk}/")
    page.get_by_role("tab", name="Assistant").click()
    panel = page.locator("#assistant")
    message = panel.get_by_label("Message to the assistant")

    def say(text):
        message.fill(text)
        message.press("Enter")
        expect(panel.locator(".assistant-said").last).to_have_text(text)

    expect(panel).to_contain_text("Current draft")
    say("Shorter, and refund $20")
    message.fill("half a thought")
    work()
    expect(panel).to_contain_text("1 change not previewed yet")
    expect(message).to_have_value("half a thought")

    message.clear()
    panel.get_by_role("button", name="Preview").click()
    expect(panel).to_contain_text("Working")
    work()
    expect(panel.locator(".assistant-preview")).to_contain_text(REVISED)
    expect(panel.locator("ins").first).to_have_text("Refund: $20.00 · A1023, then send the reply")
    expect(page.locator("textarea[name=body]").first).to_have_value(REVISED)
    axe(page)

    say("confirm send")
    expect(panel).to_contain_text("type: confirm 20.00 A1023")
    assert not ticket.actions.exists()
    say("confirm 20.00 A1023")
    expect(panel).to_contain_text("Approved.")
    expect(page.locator("#thread")).to_contain_text(REVISED)
    expect(page.locator("#changes")).to_have_count(0)
    refund, reply = ticket.actions.all()
    assert (refund.amount, reply.payload["body"]) == (2000, REVISED)


def test_the_panel_follows_my_own_changes_and_drops_a_retired_preview(visit, agent, drafted):
    page = visit(agent, url_of(drafted()))
    page.get_by_role("tab", name="Assistant").click()
    expect(page.locator(".assistant-preview")).to_contain_text("Current draft")
    page.get_by_role("button", name="Take it").click()
    expect(page.locator("#assignee")).to_have_text("Agent")

    page.locator("#assistant").get_by_role("button", name="Preview").click()
    expect(page.locator(".assistant-preview")).to_contain_text("Preview ·")

    page.get_by_role("button", name="Reject").click()
    page.get_by_label("Reason").fill("Too curt.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#assistant")).to_contain_text("no longer staged")
