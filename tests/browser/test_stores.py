"""From connecting Shopify to a ticket that shows its order, and then an outage."""

import pytest
from playwright.sync_api import expect

from delivery.stores import lookups, syncing
from tests.conftest import make_ticket
from tests.delivery.desk import sync
from tests.fakes.shop_systems import serving
from tests.fakes.shopify import Shopify

pytestmark = pytest.mark.browser


def test_an_admin_connects_shopify_and_an_open_ticket_follows_it(visit, admin, agent, team, axe):
    with serving(Shopify()) as shopify:
        shopify.scopes = ["write_orders"]
        page = visit(admin, "/stores/")
        page.get_by_role("link", name="Connect Shopify").click()
        page.get_by_label("Store name").fill("Ridge Gear")
        page.get_by_label("Shopify address").fill(shopify.url)
        page.get_by_label("Client ID").fill(shopify.credentials["client_id"])
        page.get_by_label("Client secret").fill(shopify.credentials["secret"])
        axe(page)
        page.get_by_role("button", name="Save and test").click()
        expect(page.locator("#stores")).to_contain_text("Testing…")
        syncing.try_saved_links()
        sync()
        expect(page.locator("#stores")).to_contain_text("Connected")
        expect(page.locator("#stores")).to_contain_text("only the last 60 days")
        axe(page)

        ticket = make_ticket(team, "Where is #1001?", customer_email="ada@example.com")
        page = visit(agent, f"/tickets/{ticket.pk}/")
        expect(page.locator("#freshness")).to_contain_text("Checked with Ridge Gear just now")
        shopify.ship(shopify.sell())
        lookups.look_up_customers()
        expect(page.locator("#details")).to_contain_text("1Z999")
        expect(page.locator("#freshness")).to_contain_text("Checked with Ridge Gear")

        shopify.down = 503
        sync()
        expect(page.locator("#freshness")).to_contain_text("Ridge Gear isn’t answering.")
        axe(page)
