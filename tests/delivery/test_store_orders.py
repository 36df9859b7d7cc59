"""The copy of a connected store's orders: the sync, the look-ups, and what they mean for drafts."""

from datetime import date, timedelta

import pytest
from django.utils import timezone

from accounts.access import system_user
from ai_runs.models import AIRun
from delivery.stores import lookups, syncing
from desk.filing import Incoming, receive_message
from desk.runs import latest_run
from desk.working import read_ticket
from integrations.models import StoreLink, StoreLookup
from privacy.erasure import erase_customer
from shop.facts import order_facts
from shop.models import Order, Store
from shop.order_cells import Spelling
from shop.order_sheets import import_orders
from tests.delivery.desk import (
    add_order,
    approve,
    approve_refund,
    deliver,
    run_executor,
    save_connector,
    save_store_link,
    state,
    sync,
)
from tests.fakes.shop_systems import SIGNING_SECRET
from tests.fakes.shopify_books import money
from tickets.models import Action

EXPORT = """\
Name,Email,Financial Status,Fulfillment Status,Currency,Total,Created at,Lineitem quantity,\
Lineitem name,Lineitem price,Refunded Amount,Id
#1001,ada@example.com,partially_refunded,unfulfilled,USD,80.00,2026-12-20 22:15:00 -0500,1,\
Tent,80.00,5.00,55001
"""
PLACED = {"processedAt": "2026-12-21T03:15:00Z"}


def facts(number="#1001"):
    return order_facts(Order.objects.get(number=number, replaced=False))[0]


def load_export():
    data = EXPORT.encode()
    import_orders(actor=system_user(), data=data, filename="orders.csv", spelling=Spelling())


def test_an_order_arrives_with_what_was_really_paid(shopify):
    order = shopify.sell(lines=[(f"Peg {n}", 2, "10.00") for n in range(60)], **PLACED)
    order["all_lines"][0]["discountAllocations"] = [{"allocatedAmountSet": money("3.00")}]
    order["all_lines"][0]["taxLines"] = [{"priceSet": money("0.56")}]
    shopify.ship(order, deliveredAt="2026-12-24T02:00:00Z")
    shopify.refund_in_admin(order, "5.00")
    shopify.sell("#1002", paid={})
    shopify.sell("#1003", paid={"manual": "20.00"}, displayFinancialStatus="PARTIALLY_PAID")
    shopify.sell("#1004", lines=[("Mug", 1, "900.0")], presentmentCurrencyCode="JPY")
    sync()

    first = facts()
    assert (first.total, first.refundable, len(first.lines)) == (60000, 59500, 60)
    assert (first.lines[0].amount, first.lines[59].title) == (756, "Peg 59")
    assert (first.placed_on, first.delivered_on) == (date(2026, 12, 20), date(2026, 12, 23))
    assert (first.fulfilment, first.tracking) == ("delivered", "1Z999")
    assert first.address["postcode"] == "73301"
    others = [facts(f"#100{n}") for n in (2, 3, 4)]
    assert [(o.payment, o.refundable) for o in others] == [
        ("unpaid", 0),
        ("partly_paid", 2000),
        ("paid", 900),
    ]


def test_a_sync_that_breaks_off_carries_on_from_its_page(shopify, monkeypatch):
    old = f"{timezone.now() - timedelta(days=1):%Y-%m-%dT%H:%M:%SZ}"
    orders = [shopify.sell(f"#{n}", f"c{n}@example.com", updatedAt=old) for n in range(20)]
    monkeypatch.setattr(syncing, "MAX_TURN_SECONDS", 0)
    sync()
    shopify.down = 503
    sync()
    link = StoreLink.objects.get()
    assert (Order.objects.count(), link.synced_at, link.problem) == (8, None, "NO_ANSWER")

    shopify.down = None
    sync()
    sync()
    link.refresh_from_db()
    assert (Order.objects.count(), shopify.operations.count("Orders")) == (20, 3)
    assert link.synced_at and not link.problem

    shopify.ship(orders[3])
    sync()
    assert (facts("#3").fulfilment, shopify.operations.count("Orders")) == ("shipped", 4)


def test_an_order_that_cannot_be_stored_is_named_and_holds_up_no_other(shopify):
    odd = shopify.sell(lines=[("Tent", 1, "80.005")])
    shopify.sell("#1002")
    sync()
    assert StoreLink.objects.get().unreadable == {"#1001": "INVALID_AMOUNT"}
    assert Order.objects.get().number == "#1002"

    odd["all_lines"][0]["originalTotalSet"] = money("80.00")
    shopify.change(odd, totalReceivedSet=money("80.00"))
    sync()
    assert (StoreLink.objects.get().unreadable, Order.objects.count()) == ({}, 2)


def test_an_exported_order_stays_one_order_and_each_refund_counts_once(
    shopify, supervisor, mailbox
):
    order = shopify.sell(**PLACED)
    shopify.refund_in_admin(order, "5.00")
    load_export()
    exported = Order.objects.get()
    proposal = {"order": "#1001", "amount": "30.00"}
    plan = {"action": "refund", "proposal": proposal, "override_reason": "More is due."}
    refund = approve(supervisor, deliver(mailbox).ticket, **plan).depends_on
    for step in (run_executor, sync, load_export, sync):
        step()
        assert (Order.objects.get(), facts().refundable) == (exported, 4500)
    assert (state(refund), shopify.paid_back(order)) == ("SUCCEEDED", ["5.00", "30.00"])


@pytest.mark.parametrize("synced_first", [False, True])
@pytest.mark.parametrize(("store", "number"), [("files", "#1001"), ("default", "1001")])
def test_a_copy_in_another_store_or_without_its_sign_is_joined(
    shopify, supervisor, mailbox, store, number, synced_first
):
    Store.objects.create(slug="files", name="Files")
    order = shopify.sell(**PLACED)
    if synced_first:
        sync()
    add_order(number, store=store, placed_on=date(2026, 12, 20))
    ticket = deliver(mailbox).ticket
    type(ticket).objects.update(order=(copy := Order.objects.latest("pk")))
    refund, _reply = approve_refund(supervisor, ticket, copy.number)
    sync()
    run_executor()
    assert Order.objects.get(replaced=False).store == shopify.link.store
    assert (state(refund), shopify.paid_back(order)) == ("SUCCEEDED", ["30.00"])
    assert facts().refundable == 5000


@pytest.mark.parametrize(
    "differs", [{"customer_email": "bo@example.com"}, {"placed_on": date(2025, 1, 1)}]
)
def test_another_shops_order_with_the_same_number_is_left_alone(shopify, differs):
    Store.objects.create(slug="files", name="Files")
    add_order("#1001", store="files", **differs)
    shopify.sell(**PLACED)
    sync()
    assert Order.objects.filter(replaced=False).count() == 2


def test_a_corrected_address_does_not_free_the_money_again(shopify, supervisor, mailbox):
    order = shopify.sell()
    add_order("#1001", placed_on=date(2020, 1, 1))
    approve_refund(supervisor, deliver(mailbox).ticket, "#1001")
    run_executor()
    shopify.change(order, email="ada.finn@example.com", **PLACED)
    sync()
    assert facts().refundable == 5000


def test_the_sync_does_not_bring_an_erased_customer_back(shopify, admin):
    order = shopify.sell(**PLACED)
    sync()
    erase_customer(actor=admin, email="ada@example.com")
    shopify.refund_in_admin(order, "5.00")
    sync()
    kept = Order.objects.get()
    assert (kept.customer_email, kept.address, kept.refunds.count()) == ("", {}, 0)


def test_a_new_ticket_gets_its_customers_orders_and_nobody_elses(shopify, mailbox):
    shopify.sell(email="Ada@Example.com")
    shopify.sell("#1002", email="nevada@example.com")
    ticket = deliver(mailbox, body="Where is #1001?").ticket
    lookups.look_up_customers()
    lookups.look_up_customers()
    ticket.refresh_from_db()
    assert (ticket.order, shopify.operations) == (Order.objects.get(), ["Orders"])


def test_opening_a_ticket_asks_again_but_not_every_time(shopify, mailbox, agent, monkeypatch):
    order, ticket = shopify.sell(), deliver(mailbox).ticket
    lookups.look_up_customers()
    shopify.ship(order)
    read_ticket(actor=agent, ticket_id=ticket.pk)
    lookups.look_up_customers()
    assert facts().fulfilment == "unfulfilled"

    monkeypatch.setattr(lookups, "FRESH_FOR", timedelta())
    lookups.look_up_customers()
    assert facts().fulfilment == "shipped"


def test_a_store_that_is_down_is_spared_and_asked_once_it_is_back(shopify, mailbox):
    shopify.sell()
    deliver(mailbox)
    shopify.down = 503
    lookups.look_up_customers()
    shopify.down = None
    lookups.look_up_customers()
    assert shopify.operations == []

    StoreLink.objects.update(failed_at=timezone.now() - timedelta(minutes=1))
    lookups.look_up_customers()
    assert Order.objects.exists() and StoreLookup.objects.get().answered_at


@pytest.fixture
def waiting(shopify, mailbox):
    """A ticket about #1001 whose draft waits for review."""
    shopify.first, shopify.second = shopify.sell(), shopify.sell("#1002")
    sync()
    ticket = deliver(mailbox, body="Where is #1001?").ticket
    AIRun.objects.update(status="WAIT_CONFIRM", suggestion={"reply": "It has not left yet."})
    return ticket


def test_a_draft_is_written_again_only_when_its_order_changed(shopify, waiting):
    first = latest_run(waiting)
    shopify.ship(shopify.second)
    sync()
    assert latest_run(waiting) == first

    shopify.ship(shopify.first)
    sync()
    assert (state(first), latest_run(waiting).status) == ("SUPERSEDED REPLACED", "QUEUED")


def test_a_draft_beside_a_held_approval_is_written_again_too(shopify, waiting, supervisor):
    refund, _reply = approve_refund(supervisor, waiting, "#1001")
    chaser = Incoming(body="Did you get this?")
    run = receive_message(actor=system_user(), ticket_id=waiting.pk, new=chaser).run
    AIRun.objects.filter(pk=run.pk).update(status="WAIT_CONFIRM")
    shopify.ship(shopify.first)
    sync()
    assert (state(run), state(refund)) == ("SUPERSEDED REPLACED", "PENDING")


@pytest.mark.parametrize(("automatic", "outcome"), [(True, "CANCELLED"), (False, "PENDING")])
def test_auto_send_is_stopped_by_fresher_facts(shopify, waiting, agent, automatic, outcome):
    reply = approve(agent, waiting, "Thank you for asking.")
    if automatic:
        Action.objects.update(approved_by=None)
    shopify.ship(shopify.first)
    sync()
    assert state(reply).startswith(outcome)
    assert (latest_run(waiting).status == "QUEUED") == automatic


@pytest.fixture
def erp(db, own_system):
    own = {"kind": "webhook", "url": own_system.url, "secret": SIGNING_SECRET}
    save_store_link(**own)
    save_connector(actions=["refund"], **own)
    order = {"currency": "USD", "total": "80.00", "customer_email": "ada@example.com"}
    own_system.orders = [order | {"number": f"A10{n}", "refunds": []} for n in range(5)]
    return own_system


def test_an_own_system_is_synced_and_looked_up(erp, mailbox):
    erp.orders[1]["placed_on"] = "the other day"
    sync()
    assert Order.objects.count() == 4
    assert StoreLink.objects.get().unreadable == {"A101": "INVALID_PLACED_ON"}

    erp.orders[0] |= {"fulfilment": "shipped", "refunds": [{"reference": "R1", "amount": "5.00"}]}
    deliver(mailbox)
    lookups.look_up_customers()
    assert erp.questions[-1]["data"] == {"emails": ["ada@example.com"], "numbers": []}
    assert (facts("A100").fulfilment, facts("A100").refundable) == ("shipped", 7500)


@pytest.mark.parametrize(
    "news", [{"refunds": [{"reference": "R1", "amount": "30.00"}]}, {"refunded_total": "30.00"}]
)
def test_a_refund_in_the_own_system_stops_ours(erp, agent, mailbox, news):
    sync()
    refund, _reply = approve_refund(agent, deliver(mailbox).ticket)
    erp.orders[0] |= news
    run_executor()
    assert (state(refund), erp.received) == ("CANCELLED UNKNOWN_REFUND", {})


def test_the_own_system_pays_only_after_it_has_answered(erp, agent, mailbox):
    sync()
    refund, _reply = approve_refund(agent, deliver(mailbox).ticket)
    erp.answers_lookups = False
    run_executor()
    assert (state(refund), erp.received) == ("PENDING UNREADABLE_ANSWER", {})

    erp.answers_lookups = True
    sync()
    run_executor()
    erp.orders[0]["refunds"] = [{"reference": "R1", "amount": "30.00", "action_id": str(refund.pk)}]
    sync()
    assert (state(refund), facts("A100").refundable) == ("SUCCEEDED", 5000)


def test_the_own_systems_list_does_not_undo_what_stripe_showed(erp, stripe, agent, mailbox):
    erp.orders[0]["payment_reference"] = "pi_A100"
    sync()
    stripe.refund_in_dashboard("pi_A100", 500)
    refund, _reply = approve_refund(agent, deliver(mailbox).ticket)
    run_executor()
    sync()
    assert (state(refund), facts("A100").refundable) == ("FAILED UNKNOWN_REFUND", 7500)

    erp.orders[0]["refunds"] = [{"reference": f"R{n}", "amount": "5.00"} for n in (1, 2)]
    sync()
    assert facts("A100").refundable == 7000


def test_an_answer_that_makes_no_sense_shows_as_a_problem(shopify):
    shopify.sell(processedAt="lately")
    sync()
    assert StoreLink.objects.get().problem == "UNREADABLE_ANSWER"


def test_a_fault_while_refreshing_does_not_strand_the_action(erp, agent, mailbox, monkeypatch):
    sync()
    refund, _reply = approve_refund(agent, deliver(mailbox).ticket)
    monkeypatch.setattr(lookups, "copy_orders", None)
    run_executor()
    assert (state(refund), refund.attempt, erp.received) == ("PENDING INTERNAL_ERROR", 1, {})
