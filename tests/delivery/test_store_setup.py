"""Connecting a store, its test, and what the ticket screen says of it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from core.errors import Refusal
from delivery.stores import lookups, syncing
from integrations.models import StoreLink, StoreLookup
from operations.mail_checks import check_connectors
from shop.models import Store
from tests.delivery.desk import add_order, deliver, save_store_link, sync
from tests.fakes.shop_systems import SIGNING_SECRET

APP = {"kind": "shopify", "client_id": "app-1", "secret": "shpss_fake"}


def outcome():
    syncing.try_saved_links()
    link = StoreLink.objects.get()
    assert link.tested_at
    return link.test_problem, link.missing_scopes


@pytest.mark.parametrize(
    "typed",
    [
        "ridge-gear",
        " Ridge-Gear.myshopify.com/ ",
        "http://ridge-gear.myshopify.com/admin/orders",
        "https://admin.shopify.com/store/ridge-gear/orders?tab=all",
    ],
)
def test_the_address_is_taken_as_people_copy_it(db, typed):
    assert save_store_link(url=typed, **APP).url == "https://ridge-gear.myshopify.com"


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({"url": "https://shop.example"}, "INVALID_URL"),
        ({"url": "b.myshopify.com.shop.example"}, "INVALID_URL"),
        ({"url": "a", "name": "Again"}, "STORE_CONNECTED"),
        ({"url": "b"}, "STORE_CONNECTED"),
        ({"url": "b", "store": "nowhere"}, "UNKNOWN_STORE"),
        ({"url": "b", "client_id": ""}, "CLIENT_ID_REQUIRED"),
        ({"url": "b", "secret": "密钥"}, "INVALID_SECRET"),
        ({"url": "b", "actions": ["reship"]}, "INVALID_CHOICE"),
    ],
)
def test_what_cannot_work_is_refused(db, values, code):
    save_store_link(url="a", **APP)
    with pytest.raises(Refusal) as refused:
        save_store_link(**APP | values)
    assert refused.value.code == code


def test_the_test_names_what_is_wrong(shopify):
    assert outcome() == ("", [])
    shopify.scopes = ["read_orders"]
    save_store_link(shopify.link.pk, client_id="", secret="shpat_fixed")
    assert outcome() == ("", ["write_orders", "read_all_orders"])
    assert [(each.ok, each.detail) for each in check_connectors()] == [
        (False, "lacks write_orders")
    ]
    save_store_link(shopify.link.pk, client_id="app-1", secret="shpss_old")
    assert outcome() == ("LOGIN_REFUSED", [])
    shopify.down = 404
    save_store_link(shopify.link.pk, **APP)
    assert outcome() == ("NO_SUCH_STORE", [])


def test_an_own_system_that_only_acknowledges_fails_its_test(db, own_system):
    own_system.answers_lookups = False
    save_store_link(kind="webhook", url=own_system.url, secret=SIGNING_SECRET)
    assert outcome() == ("UNREADABLE_ANSWER", [])


def test_only_the_delivery_role_can_use_the_secret(shopify, settings):
    settings.MAY_UNSEAL = False
    assert (outcome(), shopify.operations) == (("SECRET_UNREADABLE", []), [])


def test_the_secret_is_never_shown_and_never_follows_a_new_address(api, admin):
    made = api(admin).post("/api/v1/stores/", {"url": "a", "name": "Ridge", **APP})
    assert (made.status_code, made.json()["store"]) == (201, "default")
    assert "shpss_fake" not in f"{made.json()} {vars(StoreLink.objects.get())}"
    path = f"/api/v1/stores/{made.json()['id']}/"
    assert api(admin).patch(path, {"url": "b"}).json()["code"] == "SECRET_REQUIRED"
    assert api(admin).post(f"{path}test/").status_code == 202


def test_the_page_joins_the_store_that_has_the_exported_orders(client, admin):
    add_order()
    client.force_login(admin)
    assert '<option value="default" selected>' in client.get("/stores/shopify/").text
    form = {"name": "Ridge", "store": "default", "url": "shop.example", **APP}
    refused = client.post("/stores/shopify/", form)
    assert "ends in myshopify.com" in refused.text and "shpss_fake" not in refused.text

    page = client.post("/stores/shopify/", form | {"url": "a"}, follow=True).text
    assert "1 order" in page and "Testing…" in page
    link = StoreLink.objects.get()
    client.post(f"/stores/{link.pk}/", form | {"url": "a", "secret": "", "enabled": "False"})
    assert StoreLink.objects.values_list("enabled", "secret").get() == (False, link.secret)
    assert Store.objects.get().name == "Ridge"


def test_the_ticket_says_how_old_the_facts_are_and_that_the_store_is_down(
    client, agent, shopify, mailbox
):
    client.force_login(agent)
    pulse = f"/tickets/{deliver(mailbox).ticket.pk}/pulse/"
    assert "Checking with Shop…" in client.post(pulse).text
    lookups.look_up_customers()
    assert "just now</time>" in client.post(pulse).text

    StoreLookup.objects.update(answered_at=timezone.now() - timedelta(hours=3))
    assert "Orders from Shop were last checked" in client.post(pulse).text
    shopify.down = 503
    sync()
    shown = client.post(pulse).text
    assert "Shop isn’t answering." in shown and "3h ago" in shown
