"""The inbox, and everything around a review."""

import pytest
from playwright.sync_api import expect

from tests.conftest import PASSWORD, make_order, make_ticket
from tests.support.desk import QUESTION
from tests.workbench.shop import DRAFT, REFUND, url_of
from tickets.models import Ticket

pytestmark = pytest.mark.browser
SCRIPT = "\"'></textarea><script>console.error('ran')</script><img src=x onerror=alert(1)>"


def choose(page, item):
    page.get_by_title("More").click()
    page.get_by_role("button", name=item).click()


def test_signing_in_and_out(visit, axe, agent):
    page = visit(None, "/tickets/?view=mine")
    axe(page)
    page.get_by_label("Email").fill(agent.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Mine")).to_have_attribute("aria-current", "page")
    page.wait_for_load_state()

    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Confirm and open the next ticket")
    page.keyboard.press("Escape")
    page.locator(".account summary").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_searching_and_filtering_in_both_languages(visit, axe, agent, team):
    make_ticket(team, "The blue charger for order B2044 never arrived.", subject="Late parcel")
    make_ticket(team, "我的耳机坏了，想申请退款。", subject="耳机问题", customer_name="王芳")
    make_ticket(team, "The battery caught fire and there was smoke.", subject="Fire")
    page = visit(agent, "/tickets/?view=open")
    subjects = page.locator(".subject")

    page.keyboard.press("/")
    for words, subject in [("b2044 chargers", "Late parcel"), ("退款 耳机", "耳机问题")]:
        page.get_by_role("searchbox").fill(words)
        expect(subjects).to_have_text([subject])
    page.get_by_role("searchbox").fill("")
    expect(subjects).to_have_count(3)
    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("Risk").select_option("high")
    expect(subjects).to_have_text(["Fire"])
    axe(page)

    page.reload()
    expect(subjects).to_have_text(["Fire"])


def test_a_selection_outlasts_a_live_update_and_is_assigned(visit, agent, supervisor, team):
    for subject in ("One", "Two", "Three"):
        make_ticket(team, subject=subject)
    page = visit(supervisor, "/tickets/?view=unassigned")
    for key in "jxjx":
        page.keyboard.press(key)

    make_ticket(team, subject="Four")
    expect(page.get_by_role("link", name="Unassigned")).to_contain_text("4")
    expect(page.locator("#bulk")).to_contain_text("2 selected")
    expect(page.get_by_role("link", name="Two")).to_be_focused()
    page.locator("#bulk select").select_option(label="Agent")
    page.get_by_role("button", name="Assign").click()

    expect(page.locator(".subject")).to_have_text(["Three", "Four"])
    assert Ticket.objects.filter(assignee=agent).count() == 2


def test_a_new_ticket_with_a_note_a_saved_reply_and_a_file(visit, axe, agent):
    page = visit(agent, "/replies/new/")
    page.get_by_label("Title").fill("Greeting")
    page.get_by_label("Text").fill("Dear {customer}, the manual is attached.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="Greeting")).to_be_visible()
    axe(page)
    page.keyboard.press("c")
    page.get_by_label("Customer’s email").fill("kim@customer.test")
    page.get_by_label("Customer’s name").fill("Kim")
    page.get_by_label("Subject").fill("Manual")
    page.get_by_label("What the customer said").fill("Please send the manual.")
    axe(page)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Manual")
    page.wait_for_load_state()

    page.keyboard.press("n")
    page.keyboard.type("Rang at noon.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".entry.note")).to_contain_text("Rang at noon.")
    page.get_by_role("tab", name="Reply").click()
    page.get_by_title("Insert a saved reply").click()
    page.get_by_label("Find a saved reply").fill("greet")
    page.keyboard.press("Enter")
    manual = {"name": "说明书.pdf", "mimeType": "application/pdf", "buffer": b"%PDF"}
    page.locator("[type=file]").set_input_files(manual)
    expect(page.locator(".files")).to_contain_text("说明书.pdf")
    page.locator("#confirm").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    ticket = Ticket.objects.get()
    assert ticket.actions.get().payload["body"] == "Dear Kim, the manual is attached."
    page.goto(url_of(ticket))
    with page.expect_download() as download:
        page.get_by_role("link", name="说明书.pdf").click()
    assert download.value.path().read_bytes() == b"%PDF"


def test_triaging_sharing_closing_reopening_and_moving(visit, axe, agent, outsider, drafted):
    ticket = drafted()
    page = visit(agent, url_of(ticket))
    with page.expect_response("**/triage/"):
        page.get_by_label("Category").select_option("billing")
    choose(page, "Share read-only")
    page.get_by_label("Colleague’s email").fill(outsider.email)
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("can now read")
    reader = visit(outsider, url_of(ticket))
    expect(reader.locator("#composer")).to_contain_text(DRAFT)
    expect(reader.get_by_role("textbox")).to_have_count(0)
    axe(reader)

    choose(page, "Close without a reply")
    page.get_by_label("Reason").fill("Answered by phone.")
    page.keyboard.press("Control+Enter")
    expect(reader.locator("#ticket-status")).to_have_text("Done")
    page.goto(url_of(ticket))
    page.get_by_role("button", name="Reopen").click()
    page.get_by_label("Reason").fill("It is a wholesale order.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#ticket-status")).to_have_text("Open")
    choose(page, "Move to another team")
    page.get_by_role("dialog").get_by_role("button", name="Move").click()

    expect(page.locator(".toast")).to_contain_text("was moved")
    ticket.refresh_from_db()
    assert (ticket.team.slug, ticket.category) == ("wholesale", "billing")
    assert page.goto(url_of(ticket)).status == 404


def test_script_tags_in_every_customer_field_stay_text(visit, agent, team, drafted, work):
    make_order("A1<I>", items=SCRIPT, status=SCRIPT[:40], tracking=SCRIPT)
    echoed = drafted(SCRIPT, QUESTION, draft_reply=f"Hello {SCRIPT}", risks=[SCRIPT])
    fields = dict.fromkeys(["subject", "customer_name", "product", "region"], SCRIPT)
    file = (SCRIPT, "text/html", SCRIPT.encode())
    ticket = make_ticket(team, f"A1<i> {SCRIPT}", files=[file], **fields)
    address = '"<script>alert(1)</script>"@customer.test'
    addressed = make_ticket(team, customer_email=address)
    page = visit(agent, "/tickets/?view=open")

    def harmless():
        expect(page.locator("main script, main img, main i")).to_have_count(0)

    expect(page.locator(".who")).to_have_text(["Pat Lee", SCRIPT, address])
    page.get_by_role("searchbox").fill(SCRIPT)
    expect(page.locator(".subject")).to_have_text([SCRIPT, SCRIPT])
    page.reload()
    harmless()
    for each in (addressed, echoed, ticket):
        page.goto(url_of(each))
        harmless()
    for part in ("h1", ".entry .prose", ".file", "div.customer", ".order.current", ".properties"):
        expect(page.locator(part)).to_contain_text(SCRIPT)
    page.get_by_role("button", name="Edit facts").click()
    expect(page.get_by_label("Product")).to_have_value(SCRIPT)
    harmless()
    page.keyboard.press("Escape")
    page.get_by_role("textbox", name="Reply").fill(SCRIPT)
    expect(page.locator("#saved")).to_have_text("Saved")
    harmless()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".toast")).to_contain_text(SCRIPT)


@pytest.mark.parametrize(
    "options",
    [{}, {"color_scheme": "dark"}, {"viewport": {"width": 375, "height": 740}, "locale": "zh-CN"}],
    ids=["light", "dark", "phone"],
)
def test_pages_are_accessible_and_fit_the_screen(visit, axe, agent, drafted, options):
    advice = {"risks": ["Angry."], "next_actions": ["Check."], "missing_information": ["Date."]}
    ticket = drafted(priority="urgent", risk_level="medium", **REFUND | advice)
    page = visit(agent, **options)
    for path in ("/tickets/", url_of(ticket), "/replies/", "/accounts/password/change/", "/gone/"):
        page.goto(path)
        axe(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
