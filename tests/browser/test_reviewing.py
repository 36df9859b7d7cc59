"""An agent signs drafts off."""

import pytest
from playwright.sync_api import expect

from ai_runs.models import Confirmation
from delivery import executor
from desk.actions import due_actions
from tests.conftest import make_ticket
from tests.fakes.model_server import Failure, draft
from tests.support.desk import QUESTION, REFUNDED, RETURNS, end_undo_window, publish_returns
from tests.workbench.shop import DRAFT, QUOTE, REFUND, answer, url_of

pytestmark = pytest.mark.browser


def execute():
    end_undo_window()
    while action := due_actions().first():
        executor.execute(str(action.pk))


def answer_dialog(page, label, text):
    page.get_by_role("dialog").get_by_label(label).fill(text)
    page.keyboard.press("Control+Enter")


def test_one_keystroke_confirms_a_draft_and_opens_the_next(visit, agent, drafted):
    first, _second = drafted("First"), drafted("Second")
    page = visit(agent, "/")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("First")
    expect(page.locator(".source mark")).to_have_text(QUOTE)
    expect(page.locator(".source")).to_contain_text("Version 1")
    page.wait_for_load_state()

    page.keyboard.press("Control+Enter")

    expect(page.get_by_role("heading", level=1)).to_have_text("Second")
    signed = Confirmation.objects.get()
    assert (signed.ticket, signed.actor, signed.final_reply) == (first, agent, DRAFT)
    assert not signed.edited and signed.review_seconds > 0


def test_undo_stops_the_send_and_brings_the_text_back(visit, agent, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    page.get_by_role("textbox", name="Reply").fill("Sent too soon.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    page.wait_for_load_state()

    page.keyboard.press("z")

    expect(page.get_by_role("textbox", name="Reply")).to_have_value("Sent too soon.")
    expect(page.locator("#delivery")).to_have_text("Cancelled")
    assert [action.status for action in ticket.actions.all()] == ["CANCELLED"]


def test_an_edited_refund_gets_a_second_look_then_runs(visit, axe, agent, drafted, settings):
    settings.SANDBOX = True
    ticket = drafted(**REFUND)
    page = visit(agent, url_of(ticket))
    confirm = page.locator("#confirm")
    expect(confirm).to_contain_text("Refund $49.00 on A1023, then send")
    expect(page.locator("#underlay mark.figure")).to_have_text(["$49.00", "A1023"])
    page.get_by_label("Amount").fill("60")
    expect(page.locator("#findings")).to_contain_text("Only $49.00 is left")
    page.get_by_label("Amount").fill("20")
    page.get_by_role("textbox", name="Reply").fill("We have refunded $20.00.")
    expect(confirm).to_contain_text("Refund $20.00 on A1023, then send")

    page.keyboard.press("Control+Enter")
    expect(page.locator(".second-look .stat")).to_have_text("$20.00")
    axe(page)
    assert not ticket.actions.exists()
    page.keyboard.press("Control+Enter")

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    page.goto(url_of(ticket))
    expect(page.locator("#ticket-status")).to_have_text("Done")
    expect(page.locator("#delivery")).to_contain_text("Not sent yet")
    execute()
    expect(page.locator("#delivery .badge")).to_have_text(
        ["Refund · In the sandbox", "Reply · In the sandbox"]
    )
    assert ticket.actions.get(kind="refund").amount == 2000


def test_a_task_without_a_connector_waits_for_its_reference(visit, agent, drafted):
    ticket = drafted(**REFUND)
    page = visit(agent, url_of(ticket))
    page.get_by_label("After sending").select_option("Keep open")
    page.locator("#confirm").click()
    page.get_by_role("dialog").get_by_role("button", name="Refund $49.00").click()
    expect(page.locator("#delivery")).to_contain_text("Not sent yet")
    execute()

    page.get_by_role("button", name="Mark as done").click()
    answer_dialog(page, "Reference", "BANK-77")

    expect(page.locator(".entry.deed")).to_contain_text("BANK-77")
    assert ticket.actions.get(kind="refund").status == "SUCCEEDED"


def test_a_false_claim_is_underlined_until_the_record_shows_it(visit, axe, agent, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    page.get_by_role("textbox", name="Reply").fill(f"😀 Hello. {REFUNDED}")
    expect(page.locator("#underlay mark.blocking").first).to_contain_text("refund")
    axe(page)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#refusal")).to_contain_text("the record doesn't show it")
    assert not ticket.actions.exists()

    page.get_by_role("button", name="Record it as done elsewhere").click()
    page.get_by_role("dialog").get_by_label("Order", exact=False).last.select_option("A1023")
    page.get_by_label("Amount, if money moved").fill("49")
    answer_dialog(page, "Reference", "TILL-9")

    expect(page.locator(".entry.deed")).to_contain_text("Done elsewhere")
    expect(page.locator("#underlay mark.blocking")).to_have_count(0)
    page.locator("#confirm").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()


def test_a_finding_is_overridden_only_with_a_reason(visit, agent, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    page.get_by_role("textbox", name="Reply").fill(REFUNDED)
    page.get_by_role("button", name="Override with a reason").click()
    answer_dialog(page, "Reason", "Finance confirmed it by phone.")

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert ticket.actions.get().payload["overridden"] == ["FALSE_COMPLETION"]
    assert ticket.notes.get().body == "Finance confirmed it by phone."


def test_rejecting_and_handing_off_keep_their_reasons(visit, axe, agent, supervisor, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    page.keyboard.press("d")
    answer_dialog(page, "Reason", "  ")
    expect(page.get_by_role("dialog")).to_contain_text("must not be empty")
    axe(page)
    answer_dialog(page, "Reason", "Wrong policy.")
    expect(page.locator(".entry.note")).to_contain_text("Wrong policy.")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value("")

    page.keyboard.press("h")
    answer_dialog(page, "Reason", "Needs an exception.")
    expect(page.locator(".toast")).to_contain_text("with a supervisor")
    page.goto(url_of(ticket))
    expect(page.locator("#confirm")).to_have_count(0)

    theirs = visit(supervisor, "/tickets/?view=escalated")
    theirs.get_by_role("link", name="Returns").click()
    expect(theirs.locator("#thread")).to_contain_text("Needs an exception.")
    expect(theirs.locator("#confirm")).to_be_visible()


def test_the_composer_works_when_the_model_does_not(visit, axe, agent, team, model_server, work):
    publish_returns()
    model_server.script(Failure(401))
    ticket = make_ticket(team, QUESTION)
    page = visit(agent, url_of(ticket))
    expect(page.get_by_text("Drafting…")).to_be_visible()
    work()
    expect(page.locator("#explanation")).to_contain_text("The model could not be reached")
    axe(page)

    page.keyboard.press("r")
    page.keyboard.type("By hand.")
    page.keyboard.press("Control+Enter")

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert ticket.actions.get().payload["body"] == "By hand."


def test_adding_a_missing_fact_finds_the_policy(visit, agent, team, model_server, work):
    publish_returns(regions=["EU"])
    model_server.script(draft(kind="no_source", sources=[], draft_reply=""), answer())
    ticket = make_ticket(team, QUESTION)
    work()
    page = visit(agent, url_of(ticket))
    expect(page.locator("#explanation")).to_contain_text("Missing: Region")

    page.get_by_role("button", name="Add facts").click()
    answer_dialog(page, "Region", "EU")
    expect(page.get_by_text("Drafting…")).to_be_visible()
    work()

    expect(page.get_by_role("textbox", name="Reply")).to_have_value(DRAFT)


def test_acting_needs_no_scrolling_on_a_laptop(visit, agent, drafted):
    text = "We will refund $49.00.\n" + "Thank you for writing.\n" * 60
    long = {"draft_reply": text, "risks": ["Repeat contact."]}
    ticket = drafted(body=QUESTION + "\nPlease help." * 80, **REFUND | long)
    page = visit(agent, url_of(ticket))
    for part in ("#confirm", "[aria-label=Amount]", ".source mark", ".order", ".advice"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator("#thread")).to_be_in_viewport()


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_text_from_a_withdrawn_policy_leaves_only_once_corrected(
    visit, agent, drafted, work, model_server, locale
):
    ticket = drafted()
    page = visit(agent, url_of(ticket), locale=locale)
    with page.expect_response("**/check/**"):
        page.locator("#body").fill(f"{DRAFT} Thanks!")
    model_server.script(
        answer(draft_reply="You have 14 days.", sources=[{"id": "S1", "quote": "14 days"}])
    )
    publish_returns(RETURNS.replace("30", "14"))
    work()
    page.reload()
    page.locator("[hx-vals*=own_text]").click()
    expect(page.locator("[hx-vals*=own_text]")).to_have_count(0)

    page.locator("#confirm").click()

    expect(page.locator("#refusal")).to_contain_text(DRAFT)
    expect(page.locator("#body")).to_have_value(f"{DRAFT} Thanks!")
    assert not ticket.actions.exists()
    page.locator("#body").fill(DRAFT.replace("30", "14"))
    with page.expect_response("**/confirm/**"):
        page.locator("#confirm").click()
    assert "14 days" in ticket.actions.get().payload["body"]
