"""Whatever happens to a ticket, nobody loses what they typed."""

import re

import pytest
from playwright.sync_api import expect

from accounts.access import system_user
from desk import actions
from desk.assistant.conversation import say
from desk.filing import Incoming, receive_message
from desk.working import add_note
from tests.assistant.desk import stage
from tests.conftest import make_user
from tests.support.desk import QUESTION, REFUNDED, claim
from tests.workbench.screen import Screen
from tests.workbench.shop import DRAFT, answer, url_of
from tickets.models import Action, Message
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


def pulse(page):
    """What the page does by itself every few seconds."""
    page.evaluate("htmx.trigger('#pulse', 'pulse')")


def test_a_second_call_filed_after_going_back_is_a_second_ticket(visit, agent):
    page = visit(agent, "/tickets/new/")
    page.evaluate("window.cached = true")
    for text in ("First call", "Second call"):
        page.wait_for_selector("[name=subject]")
        assert page.evaluate("window.cached")
        page.fill("[name=customer_email]", "kim@customer.test")
        page.fill("[name=subject]", "Call")
        page.fill("[name=body]", text)
        page.keyboard.press("Control+Enter")
        page.wait_for_url("**/tickets/*-*/")
        page.go_back(wait_until="commit")

    assert sorted(Message.objects.values_list("body", flat=True)) == ["First call", "Second call"]


def test_an_idle_second_tab_leaves_saved_text_alone(visit, agent, supervisor, drafted):
    ticket = drafted()
    page, idle = visit(agent, url_of(ticket)), visit(agent, url_of(ticket))
    reply_box(page).fill("My careful answer.")
    page.get_by_role("tab", name="Note").click()
    page.locator("#note").fill("Ring back.")
    expect(page.locator("#saved")).to_have_text("Saved")
    page.close()

    add_note(actor=supervisor, ticket_id=ticket.pk, body="Looks fine.")
    pulse(idle)
    expect(idle.locator("#thread")).to_contain_text("Looks fine.")

    kept = Screen(agent, ticket).fields
    assert (kept["body"], kept["note"]) == ("My careful answer.", "Ring back.")


def test_the_assistant_does_not_send_past_what_is_in_the_composer(visit, agent, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    reply_box(page).fill("My careful answer.")
    page.get_by_role("tab", name="Assistant").click()
    page.get_by_label("Message to the assistant").fill("confirm send")
    page.keyboard.press("Enter")

    expect(page.locator("#assistant")).to_contain_text("Nothing was sent: the composer")
    assert not ticket.actions.exists()


def test_a_colleagues_preview_never_takes_the_place_of_what_i_read(
    visit, agent, supervisor, drafted, model_server, work
):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    model_server.script(lambda call: stage(draft_reply="Their version.")(call.input))
    as_seen = {"ticket_id": ticket.pk, "expected_version": ticket.version, "run_id": None}
    say(actor=supervisor, text="Shorter, that's all", **as_seen)
    work()
    pulse(page)
    expect(page.locator("#composer")).to_contain_text("Their version.")

    for _ in range(2):
        with page.expect_response("**/confirm/") as refused:
            page.keyboard.press("Control+Enter")
        assert refused.value.status == 409
        expect(page.locator("#refusal")).to_be_visible()
    expect(reply_box(page)).to_have_value(DRAFT)
    expect(page.locator("#new-draft")).to_contain_text("Supervisor")
    page.get_by_role("button", name="Use the draft").click()
    expect(reply_box(page)).to_have_value("Their version.")


@pytest.mark.parametrize("where", ["ticket", "escalations"])
def test_a_refused_settlement_keeps_its_note(visit, supervisor, ticket, where):
    Screen(supervisor, ticket).post("confirm", body="Hello")
    actions.mark_unknown(claim(ticket.actions.get().pk), code="NO_ANSWER")
    page = visit(supervisor, url_of(ticket) if where == "ticket" else "/escalations/")
    page.get_by_role("button", name="Settle").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("It happened", exact=True).check()
    dialog.locator("[name=reason]").fill("It is in the Sent folder.")
    dialog.locator(".primary").click()

    expect(dialog.get_by_role("alert")).to_contain_text("eference")
    expect(dialog.locator("[name=reason]")).to_have_value("It is in the Sent folder.")
    dialog.locator("[name=reference]").fill("MSG-1")
    dialog.locator(".primary").click()
    expect(dialog).to_have_count(0)
    assert ticket.actions.get().reference == "MSG-1"


def test_keys_typed_while_a_dialog_loads_reach_it_even_after_being_offline(visit, agent, drafted):
    page = visit(agent, url_of(drafted()))
    held = []
    page.route("**/dialogs/tags/*", lambda route: held.append(route), times=1)
    page.keyboard.type("tvip")
    page.evaluate("htmx.trigger('#load-dialog', 'htmx:sendError')")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be reached")
    expect(page.get_by_role("button", name="Try again")).to_be_visible()

    held[0].continue_()
    expect(page.locator("#dialog [autofocus]")).to_have_value("vip")
    page.keyboard.press("Escape")
    page.keyboard.type("dToo curt.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".entry.note")).to_contain_text("Too curt.")


def test_the_next_ticket_comes_with_the_answer_and_starts_afresh(visit, agent, drafted):
    first, second, _third = (drafted(name) for name in ("First", "Second", "Third"))
    page = visit(agent, url_of(first))
    loads = []
    page.on("request", lambda request: request.is_navigation_request() and loads.append(request))
    reply_box(page).fill("Sorry for the wait.")
    page.evaluate("[1, 2].forEach(() => document.getElementById('confirm').click())")

    expect(page).to_have_url(re.compile(url_of(second)))
    expect(page).to_have_title("Second · Signoff")
    reply_box(page).fill("Typed on the second.")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert loads == []
    assert [each.text for each in Action.objects.all()] == ["Sorry for the wait."]
    assert TypedText.objects.get().ticket == second

    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("First")


def test_a_ticket_moved_out_of_reach_says_so_and_leaves_the_text(
    visit, agent, supervisor, other_team, ticket
):
    page = visit(agent, url_of(ticket))
    reply_box(page).fill("My careful answer.")
    expect(page.locator("#saved")).to_have_text("Saved")
    Screen(supervisor, ticket).post("move", team=other_team.slug)
    pulse(page)

    expect(page.get_by_role("alert")).to_contain_text("no longer open to you")
    expect(page.locator("#confirm")).to_be_disabled()
    expect(reply_box(page)).to_have_value("My careful answer.")
    expect(page.locator(".toast")).to_have_count(0)


def test_on_a_phone_a_refusal_is_in_view_until_the_text_changes(visit, agent, drafted):
    page = visit(agent, url_of(drafted()), viewport={"width": 375, "height": 640})
    reply_box(page).fill(REFUNDED + "\n" * 30 + "Regards")
    page.locator("#confirm").click()
    expect(page.locator("#refusal")).to_be_in_viewport(ratio=1)

    reply_box(page).fill("We will look into it.")
    expect(page.locator("#refusal")).to_have_count(0)
    page.locator("#confirm").click()
    assert page.locator(".toast").bounding_box()["y"] > 320


def test_a_key_right_after_a_dialog_closes_is_a_shortcut(visit, agent, drafted):
    page = visit(agent, url_of(drafted()))
    page.keyboard.press("t")
    page.locator("#dialog input[autofocus]").evaluate("""field => {
        field.closest("dialog").close();
        field.dispatchEvent(new KeyboardEvent("keydown", { key: "d", bubbles: true }));
    }""")
    expect(page.locator("#dialog [name=reason]")).to_be_focused(timeout=3000)
