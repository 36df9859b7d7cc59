import pytest
from playwright.sync_api import expect

from delivery import ratings
from delivery.models import Rating
from tests.support.desk import TicketClient, perform

pytestmark = pytest.mark.browser


def test_a_lead_turns_ratings_on_and_sees_a_customers_answer(
    visit, axe, drafted, api, agent, supervisor, settings
):
    settings.PUBLIC_URL = "https://help.shop.test"
    page = visit(supervisor, "/dashboard/")
    panel = page.get_by_role("region", name="Ratings")
    panel.get_by_role("button", name="Turn on").click()
    expect(panel.get_by_role("button", name="Turn off")).to_be_visible()
    ticket = drafted()
    reply = perform(TicketClient(api(agent), ticket.pk).decide().json()["reply_id"])
    ratings.offer(reply)
    dashboard = page.url

    page.goto(dashboard.replace("/dashboard/", ratings.footer(reply).split("shop.test")[1]))
    page.get_by_role("button", name="Bad").click()
    expect(page.get_by_role("heading")).to_have_text("Thank you for your rating")
    axe(page)
    assert Rating.objects.get().score == "bad"

    page.goto(dashboard)
    expect(panel.get_by_role("link", name=ticket.subject)).to_be_visible()
    axe(page)
