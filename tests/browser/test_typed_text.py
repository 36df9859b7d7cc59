"""Whatever happens to a ticket, nobody loses what they typed."""

import pytest
from playwright.sync_api import expect

from accounts.access import system_user
from desk.filing import Incoming, receive_message
from desk.working import add_note
from tests.conftest import make_user
from tests.support.desk import QUESTION
from tests.workbench.shop import answer, url_of
from workbench.models import TypedText

pytestmark = pytest.mark.browser


def reply_box(page):
    return page.get_by_role("textbox", name="Reply")


def test_two_agents_on_one_ticket(visit, axe, agent, team, drafted):
    ticket = drafted()
    mine = visit(agent, url_of(ticket))
    theirs = visit(make_user("sam", team, "agent"), url_of(ticket))
    expect(mine.locator("#presence")).to_have_text("Sam is here")
    reply_box(mine).fill("My careful answer.")
    expect(theirs.locator("#presence")).to_have_text("Agent is writing")

    mine.route("**/pulse/", lambda route: route.fulfill(status=204))  # No warning in time.
    theirs.locator("#confirm").click()
    expect(theirs.get_by_text("Nothing to review")).to_be_visible()
    with mine.expect_response("**/confirm/") as refused:
        mine.keyboard.press("Control+Enter")

    assert refused.value.status == 409
    expect(mine.locator("#changes")).to_contain_text("Sam approved a reply.")
    expect(reply_box(mine)).to_have_value("My careful answer.")
    axe(mine)
    assert ticket.actions.get().approved_by.name == "Sam"


def test_text_survives_a_reload_and_reaches_another_browser(visit, agent, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    reply_box(page).fill("\nFirst thoughts 你好")
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(reply_box(visit(agent, url_of(ticket)))).to_have_value("\nFirst thoughts 你好")

    page.context.route("**/check/", lambda route: route.fulfill(status=204))  # Never saved.
    reply_box(page).fill("Last second")
    page.reload()

    expect(reply_box(page)).to_have_value("Last second")


def test_text_survives_a_new_message_and_a_new_draft(visit, agent, drafted, model_server, work):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    reply_box(page).fill("Half a sen")
    model_server.script(answer(draft_reply="The second draft."))

    receive_message(actor=system_user(), ticket_id=ticket.pk, new=Incoming(body=f"Hi! {QUESTION}"))
    work()

    expect(page.locator("#changes")).to_contain_text("The customer wrote again.")
    expect(page.locator("#thread")).to_contain_text("Hi!")
    expect(page.get_by_text("A new draft is ready.")).to_be_visible()
    page.keyboard.type("tence.")
    expect(reply_box(page)).to_have_value("Half a sentence.")
    page.get_by_role("button", name="Use the draft").click()
    expect(reply_box(page)).to_have_value("The second draft.")

    # The new message was shown, but never taken in: the first try is refused, the second goes.
    page.keyboard.press("Control+Enter")
    expect(page.locator("#changes")).to_contain_text("Nothing was done")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert ticket.actions.get().payload["body"] == "The second draft."


def test_text_typed_while_the_server_fails_is_saved_afterwards(visit, agent, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    page.route("**/check/", lambda route: route.fulfill(status=429), times=1)
    reply_box(page).fill("Typed in a bad moment")
    expect(page.locator(".toast")).to_contain_text("did not work")

    expect(page.locator("#saved")).to_have_text("Saved")
    assert TypedText.objects.get().values["body"] == "Typed in a bad moment"


def test_the_assistant_keeps_its_text_through_a_live_update(visit, agent, supervisor, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    page.get_by_role("tab", name="Assistant").click()
    page.get_by_label("Message to the assistant").fill("confirm ")
    add_note(actor=supervisor, ticket_id=ticket.pk, body="Looks fine.")
    expect(page.locator("#thread")).to_contain_text("Looks fine.")

    page.keyboard.type("send")
    page.keyboard.press("Enter")

    expect(page.locator("#ticket-status")).to_have_text("Done")


def test_a_reason_survives_a_conflict(visit, agent, team, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    page.keyboard.press("d")
    page.get_by_label("Reason").fill("Too curt.")
    other = visit(make_user("sam", team, "agent"), url_of(ticket))
    other.keyboard.press("a")
    expect(other.locator("#assignee")).to_have_text("Sam")

    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Sam changed the assignee.")
    expect(page.get_by_label("Reason")).to_have_value("Too curt.")
    page.keyboard.press("Control+Enter")

    expect(page.locator(".entry.note")).to_contain_text("Too curt.")
