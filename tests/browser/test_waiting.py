from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from desk import tasks
from tests.workbench.shop import url_of
from tickets.models import Ticket

pytestmark = pytest.mark.browser


def test_tickets_are_put_aside_in_the_readers_zone_and_come_back(visit, axe, supervisor, drafted):
    first, second = drafted("First"), drafted("Second")
    page = visit(supervisor, url_of(first), timezone_id="Asia/Shanghai")
    day = (timezone.now() + timedelta(days=2)).date()
    page.get_by_label("After sending").select_option("Wait for the customer")
    page.get_by_label("Bring it back at").fill(f"{day}T14:30")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Second")
    page.wait_for_load_state()

    page.keyboard.press("b")
    expect(page.get_by_label("Tomorrow at 9:00")).to_be_focused()
    axe(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    ends = [Ticket.objects.get(pk=each.pk).snoozed_until for each in (first, second)]
    assert [f"{at.astimezone(ZoneInfo('Asia/Shanghai')):%H:%M}" for at in ends] == [
        "14:30",
        "09:00",
    ]

    Ticket.objects.filter(pk=second.pk).update(snoozed_until=timezone.now())
    tasks.end_waits()
    page.goto(url_of(first))
    page.get_by_role("button", name="Bring it back").click()
    expect(page.locator(".page-header")).to_contain_text("Brought back")
    page.goto("/tickets/?priority=normal")
    expect(page.locator(".ticket-row .marks")).to_have_text(["Snooze ended", "Brought back"])
    page.keyboard.press("v")
    page.get_by_label("Name").fill("Ordinary")
    page.keyboard.press("Enter")
    expect(page.locator(".list-head [aria-current]")).to_have_text("Ordinary")
