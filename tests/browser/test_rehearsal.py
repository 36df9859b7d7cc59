import pytest
from playwright.sync_api import expect

from accounts.models import User
from demo import history
from demo.seeding import seed_knowledge

pytestmark = pytest.mark.browser


def test_an_admin_rehearses_marks_a_draft_and_starts_a_policy(visit, axe, work, monkeypatch):
    seed_knowledge()
    given = history.fixture("history")
    monkeypatch.setattr(history, "fixture", lambda name: given | {"days": 0})
    history.add_history()
    page = visit(User.objects.get(email="admin@demo.test"), "/evals/")

    page.get_by_role("link", name="Rehearse").click()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="Queued")).to_be_visible()
    work()
    report, first = page.url, page.locator("article").first
    first.get_by_role("button", name="Wrong").click()
    expect(first).to_contain_text("Marked wrong")
    axe(page)
    first.get_by_role("button", name="Make it an eval case").click()
    expect(page.get_by_text("This case now runs with the gate.")).to_be_visible()

    page.goto(report)
    page.get_by_role("link", name="Start a policy").first.click()
    page.get_by_label("Title").fill("Student discount")
    axe(page)
    page.get_by_role("button", name="Save and hold for review").click()
    expect(page.locator("h1")).to_contain_text("Student discount")
