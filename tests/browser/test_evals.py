import pytest
from playwright.sync_api import expect

from accounts.models import User
from demo.seeding import seed_knowledge
from evals.models import LearnedCase
from knowledge.documents import release_version
from tests.conftest import api_client
from tests.evals.conftest import own_case, shipped, suite  # noqa: F401
from tests.support.desk import TicketClient

pytestmark = pytest.mark.browser

EXPRESS = "How much does express shipping cost? <script>alert(1)</script>"


@pytest.fixture
def supervisor(transactional_db, suite):  # noqa: F811
    seed_knowledge()
    suite.accept("en-return-window", own_case("express", EXPRESS, expect={"statements": "12"}))
    return User.objects.get(email="supervisor@demo.test")


def start(page, work, link, **choices):
    page.goto("/evals/")
    page.get_by_role("link", name=link).click()
    for label, value in choices.items():
        page.get_by_label(label).select_option(value)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="Queued")).to_be_visible()
    work()


def test_a_supervisor_replays_a_policy_then_sees_and_waives_its_regression(
    supervisor, visit, axe, work
):
    page = visit(supervisor, "/evals/")
    axe(page)

    start(page, work, "Replay a change", **{"Policy version": "shipping@2"})
    expect(page.locator("article ins")).to_contain_text("15")
    expect(page.locator("article")).to_contain_text(EXPRESS)
    axe(page)

    release_version(actor=User.objects.get(email="editor@demo.test"), slug="shipping", number=2)
    start(page, work, "Run the gate")
    expect(page.get_by_text("The gate is closed.")).to_be_visible()
    page.get_by_label("Compare with").select_option(index=1)
    expect(page.locator(".sides .draft")).to_contain_text(["$12.00", "$15.00"])
    axe(page)

    page.get_by_role("link", name="Waive").click()
    page.get_by_label("Plan to fix it").fill("Update the case.")
    axe(page)
    page.get_by_role("button", name="Waive").click()
    expect(page.get_by_text("The gate is open.")).to_be_visible()


def test_a_rejected_draft_becomes_a_case_in_one_click(supervisor, visit, axe, work):
    ticket = TicketClient.file(api_client(supervisor), EXPRESS)
    work()
    ticket.decide("REJECTED", reason="It misses the point.")
    page = visit(supervisor, f"/tickets/{ticket.id}/")

    page.locator("[action*='/evals/from-ticket/']").evaluate("form => form.requestSubmit()")

    editor = page.get_by_label("The case")
    text = editor.input_value()
    editor.fill(f"{text}critcal: true")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".errorlist")).to_contain_text("critcal")
    axe(page)
    editor.fill(f"{text}critical: true")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The case was saved.")).to_be_visible()
    assert LearnedCase.objects.get().body["critical"]
