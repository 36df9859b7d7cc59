from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.workbench.shop import REFUND, url_of

pytestmark = pytest.mark.browser


def test_a_follow_up_offers_a_reminder_that_outlasts_the_second_look(visit, agent, drafted):
    text = f"{REFUND['draft_reply']} I'll update you in 3 days."
    ticket = drafted(**REFUND | {"draft_reply": text})
    page = visit(agent, url_of(ticket))
    page.wait_for_load_state()

    page.get_by_role("button", name="Send, and remind me in 3 days").click()
    page.get_by_role("dialog").get_by_role("button", name="then send").click()

    expect(page.get_by_text("Reply to Pat Lee approved.")).to_be_visible()
    ticket.refresh_from_db()
    assert ticket.waiting_on == "us"
    assert abs(ticket.snoozed_until - timezone.now() - timedelta(days=3)) < timedelta(minutes=5)
