import pytest
from playwright.sync_api import expect

from intake.history.models import Import
from intake.history.worker import run_import
from tests.history.mails import conversation, mbox, old
from tickets.models import Ticket

pytestmark = pytest.mark.browser


def test_an_admin_tries_a_mailbox_and_then_imports_it(visit, axe, admin, tmp_path):
    page = visit(admin, "/setup/")
    page.locator(".step", has_text="Import your history").get_by_role("link").click()
    mails = [*conversation(), old("spam", x_gmail_labels="Spam"), old("nobody", from_=None)]
    page.get_by_label("File").set_input_files(mbox(tmp_path, *mails))
    page.get_by_label("Your support address").fill("support@shop.test")
    axe(page)
    page.get_by_role("button", name="Try it first").click()
    expect(page.get_by_role("progressbar")).to_be_visible()

    run_import(job := str(Import.objects.get().pk))
    expect(page.get_by_role("row", name="Messages")).to_contain_text("4")
    axe(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_import(job)
    expect(page.locator("#import .badge")).to_have_text("Done")

    page.goto(f"/tickets/{Ticket.objects.get().pk}/")
    expect(page.locator(".entry.reply").first).to_contain_text("Sam at Shop")
