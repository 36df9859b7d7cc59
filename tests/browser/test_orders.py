import pytest
from playwright.sync_api import expect

from shop.facts import order_facts
from shop.models import Order
from tests.conftest import make_ticket
from tests.shop.test_exports import SHOPIFY, load
from tests.support.desk import perform

pytestmark = pytest.mark.browser
EXPORT = SHOPIFY.replace("Refunded Amount", "Money back").replace("#12,,", "#12,sam@customer.test,")


def test_from_an_export_to_a_cancelled_and_refunded_order(visit, axe, supervisor, team):
    page = visit(supervisor, "/orders/load/")
    file = {"name": "orders.csv", "mimeType": "text/csv", "buffer": EXPORT.encode()}
    page.locator("#sheet").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("“Money back” holds money")
    page.get_by_label("Money back").select_option("refunded_total")
    expect(page.get_by_role("row", name="#11 pat")).to_contain_text("$10.00")
    axe(page)
    assert not Order.objects.exists()
    page.locator("#load").click()
    expect(page.get_by_text("3 orders were saved.")).to_be_visible()

    page.goto("/tickets/?q=503-555-0142")
    expect(page.locator("#order-matches")).to_contain_text("#12")
    ticket = make_ticket(team, "Please cancel order 12.", customer_email="sam@customer.test")
    page.goto(f"/tickets/{ticket.pk}/")
    expect(page.locator(".order.current")).to_contain_text("Not shipped")
    page.get_by_role("textbox", name="Reply").fill("Sorry to see it go.")
    page.locator("#action").select_option("cancel")
    page.get_by_label("And then").select_option("refund")
    expect(page.locator("#confirm")).to_contain_text("refund $12.00")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".second-look")).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    for action in ticket.actions.all():
        perform(action.pk)

    load(EXPORT)  # Older than the cancellation, and read as it was corrected.
    order = order_facts(Order.objects.get(number="#12"))[0]
    assert (order.fulfilment, order.refundable) == ("cancelled", 0)
    page.goto(f"/customers/{ticket.customer_id}/")
    expect(page.locator(".order")).to_contain_text(f"Refunded {supervisor}")
    axe(page)
