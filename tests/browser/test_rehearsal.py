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
    first = page.locator("article").first
    first.get_by_role("button", name="Wrong").click()
    expect(first).to_contain_text("Marked wrong")
