import pytest
from playwright.sync_api import expect

from tests.delivery.desk import add_order, approve_refund, deliver, run_executor, save_mailbox
from tests.delivery.letters import SUPPORT, letter

pytestmark = pytest.mark.browser


@pytest.fixture
def mailbox(team):
    return save_mailbox(team=team, address=SUPPORT)


def test_a_supervisor_files_a_mail_that_was_set_aside(visit, axe, mailbox, supervisor):
    deliver(mailbox, from_="Ada", subject="Kettle leaks")
    deliver(mailbox, subject="Automatic reply: Your order", body="I am away.")
    page = visit(supervisor, "/mail/")
    axe(page)

    page.get_by_label("Customer’s address").fill("ada@example.com")
    page.get_by_role("button", name="Retry").click()
    expect(page.get_by_text("Every mail has been filed.")).to_be_visible()


def test_the_original_and_the_sandbox(visit, axe, mailbox, agent, settings):
    settings.SANDBOX = True
    markup = (
        '<p style="color:red">Please refund order A100.</p><img src="/spy.gif" alt="Logo">'
        "<blockquote>How can we help?</blockquote>"
    )
    add_order()
    mail = deliver(mailbox, letter(markup, "text/html", subject="Re: My order"))
    approve_refund(agent, mail.ticket)
    run_executor()

    page = visit(agent, f"/messages/{mail.message_id}/original/")
    expect(page.locator(".letter blockquote")).to_have_text("How can we help?")
    expect(page.locator(".letter img[src]")).to_have_count(0)
    axe(page)

    page.goto("/sandbox/")
    expect(page.get_by_text("$30.00")).to_be_visible()
    axe(page)


def test_folded_text_opens_in_place(visit, axe, mailbox, agent):
    body = "Yes, please.\n\nOn 8 Dec 2026 at 14:02, Shop wrote:\n> Shall we resend it?"
    page = visit(agent, f"/tickets/{deliver(mailbox, body=body).ticket_id}/")
    expect(page.locator("#thread")).not_to_contain_text("resend")
    page.get_by_text("Show the whole text").click()
    expect(page.get_by_text("Shall we resend it?")).to_be_visible()
    axe(page)
