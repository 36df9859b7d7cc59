"""Refunds, cancellations and changes of address in Shopify: at most once, and never blindly."""

import random
from decimal import Decimal

import pytest
from django.db import connection

from delivery import routes
from delivery.connectors.shopify import client
from desk.actions import hold_after_restore
from desk.retrying import retry_action
from desk.settling import complete_task, settle_action
from integrations.models import Mailbox
from shop.facts import order_facts
from shop.models import Order
from tests.delivery.desk import (
    add_order,
    approve,
    approve_refund,
    deliver,
    look_up,
    run_executor,
    save_store_link,
    state,
    sync,
)
from tickets.models import Action
from workbench.ticket.explanations import explain_action

MOVED = {"line1": "9 Oak Ave", "city": "Portland", "province": "Oregon", "postcode": "97201"}
STEPS = {
    "refund": {"amount": "30.00"},
    "cancel": {},
    "change_address": {"address": MOVED},
}


@pytest.fixture
def order(shopify):
    sold = shopify.sell(lines=[("Tent", 1, "60.00"), ("Pole", 2, "20.00")])
    sync()
    return sold


@pytest.fixture
def question(sender, order):
    return deliver(sender, body="About #1001: 9 Oak Ave, Portland, Oregon 97201").ticket


@pytest.fixture
def sign(supervisor, question):
    """Approves these kinds, and returns their actions and then the reply."""

    def approve_kinds(*kinds, **proposal):
        steps = [
            {"kind": kind, "proposal": {"order": "#1001", **(proposal or STEPS[kind])}}
            for kind in kinds
        ]
        reply = approve(supervisor, question, "That is done.", actions=steps)
        return [*reply.earlier, reply]

    return approve_kinds


def left():
    return order_facts(Order.objects.get(replaced=False))[0].refundable


def finish():
    for step in (run_executor, look_up, run_executor):
        step()


def test_cancel_then_refund_then_the_reply(sign, shopify, order, postbox):
    shopify.job_seconds = 60
    cancel, refund, reply = sign("cancel", "refund")
    finish()
    assert (state(cancel), state(refund)) == ("UNKNOWN REFUND_PENDING", "PENDING")
    assert state(cancel.ticket) == "COMPLETED"

    shopify.job_seconds = 0
    finish()
    sync()
    assert [state(each) for each in (cancel, refund, reply)] == ["SUCCEEDED"] * 3
    assert order["cancelledAt"] and shopify.paid_back(order) == ["30.00"]
    assert (len(postbox.mails), shopify.mails_to_customers, left()) == (1, 0, 5000)


@pytest.mark.parametrize("kind", STEPS)
def test_what_got_no_answer_is_looked_up_and_not_repeated(sign, shopify, postbox, kind):
    deed, reply = sign(kind)
    shopify.faults = ["drop"]
    run_executor()
    run_executor()
    assert (state(deed), postbox.mails) == ("UNKNOWN NO_ANSWER", [])

    finish()
    assert (state(deed), state(reply)) == ("SUCCEEDED", "SUCCEEDED")
    assert shopify.done == {("#1001", kind): 1}


@pytest.mark.parametrize(
    ("kind", "fault"), [("refund", 500), ("cancel", "lost"), ("change_address", 503)]
)
def test_what_left_no_trace_fails_only_once_it_cannot_still_land(
    sign, shopify, settings, kind, fault
):
    deed, _reply = sign(kind)
    shopify.faults = [fault]
    finish()
    assert state(deed) == "UNKNOWN NO_ANSWER"

    settings.IN_FLIGHT_SECONDS = 0
    hidden, shopify.all_orders = shopify.all_orders, {}
    look_up()
    assert state(deed) == "UNKNOWN NO_ANSWER"
    shopify.all_orders = hidden
    look_up()
    assert (state(deed), shopify.done) == ("FAILED NOT_PERFORMED", {})


def test_a_mistaken_retry_finds_the_first_refund_which_then_counts_once(
    sign, shopify, order, supervisor
):
    refund, _reply = sign("refund")
    shopify.faults = ["drop"]
    run_executor()
    ids = {"actor": supervisor, "ticket_id": refund.ticket_id, "action_id": refund.pk}
    settle_action(succeeded=False, reason="I saw nothing.", **ids)
    sync()
    assert left() == 5000

    retry_action(override_reason="It never arrived.", **ids)
    run_executor()
    assert (state(refund), shopify.paid_back(order), left()) == ("SUCCEEDED", ["30.00"], 5000)


def test_the_idempotency_key_covers_an_order_that_does_not_show_the_refund_yet(
    sign, shopify, order
):
    refund, _reply = sign("refund")
    first = routes.route_for(refund).perform(refund)
    order["refunds"] = []
    assert routes.route_for(refund).perform(refund) == first
    assert shopify.paid_back(order) == ["30.00"]


def test_after_a_restore_what_had_run_is_found(sign, shopify, order):
    refund, _reply = sign("refund")
    routes.route_for(refund).perform(refund)
    hold_after_restore()
    finish()
    assert (state(refund), shopify.paid_back(order)) == ("SUCCEEDED", ["30.00"])


@pytest.mark.parametrize("noticed", ["by the sync", "before the claim", "just before paying"])
def test_a_refund_made_in_shopify_meanwhile_stops_ours(sign, shopify, order, postbox, noticed):
    refund, reply = sign("refund")
    shopify.refund_in_admin(order, "30.00")
    if noticed == "just before paying":
        assert routes.route_for(refund).perform(refund).code == "UNKNOWN_REFUND"
    else:
        if noticed == "by the sync":
            sync()
        run_executor()
        assert (state(refund), state(refund.ticket)) == ("CANCELLED UNKNOWN_REFUND", "ESCALATED")
        assert (state(reply), left()) == ("CANCELLED DEPENDENCY_FAILED", 5000)
        assert explain_action(refund).startswith("Nothing was paid")
    assert (shopify.paid_back(order), postbox.mails) == (["30.00"], [])


@pytest.mark.parametrize("kind", ["cancel", "change_address"])
def test_a_parcel_that_left_after_the_approval_is_not_touched(sign, shopify, order, kind):
    deed, _reply = sign(kind)
    shopify.ship(order)
    assert routes.route_for(deed).perform(deed).code == "ORDER_MOVED_ON"
    run_executor()
    assert (state(deed), shopify.done) == ("CANCELLED ORDER_CHANGED", {})


def test_a_parcel_that_is_being_packed_is_not_redirected(sign, shopify, order):
    deed, _reply = sign("change_address")
    shopify.change(order, displayFulfillmentStatus="IN_PROGRESS")
    run_executor()
    assert (state(deed), shopify.done) == ("FAILED ORDER_MOVED_ON", {})


@pytest.mark.parametrize("when", ["at once", "in its job"])
def test_a_cancellation_that_shopify_refuses_takes_the_refund_with_it(sign, shopify, order, when):
    cancel, refund, _reply = sign("cancel", "refund")
    order["blocked"] = when == "at once"
    run_executor()
    shopify.ship(order)
    finish()
    assert (state(cancel), state(refund)) == ("FAILED REFUSED", "CANCELLED DEPENDENCY_FAILED")
    assert shopify.paid_back(order) == []


def test_a_pending_refund_holds_its_reply_and_a_late_failure_is_noticed(sign, shopify, order):
    refund, reply = sign("refund")
    shopify.next_status = "PENDING"
    finish()
    assert (state(refund), state(reply)) == ("UNKNOWN REFUND_PENDING", "PENDING")
    shopify.settle(order, "SUCCESS")
    finish()
    assert (state(refund), state(reply)) == ("SUCCEEDED", "SUCCEEDED")

    shopify.settle(order, "FAILURE")
    sync()
    assert (state(refund), left()) == ("FAILED REFUND_FAILED", 8000)


def test_a_refund_whose_transaction_failed_is_not_done(sign, shopify, postbox):
    refund, _reply = sign("refund")
    shopify.next_status = "FAILURE"
    run_executor()
    assert (state(refund), postbox.mails) == ("FAILED REFUND_FAILED", [])


def test_chosen_lines_are_named_in_shopifys_books(sign, shopify, order):
    sign("refund", lines=[{"title": "Pole", "quantity": 1}])
    run_executor()
    assert shopify.paid_back(order) == ["10.00"]
    assert [each["refundableQuantity"] for each in order["all_lines"]] == [1, 1]


def test_a_refund_is_spread_over_the_payments_with_gift_cards_last(supervisor, mailbox, shopify):
    order = shopify.sell(paid={"gift_card": "50.00", "shopify_payments": "30.00"})
    sync()
    approve_refund(supervisor, deliver(mailbox).ticket, "#1001", "45.00")
    run_executor()
    sync()
    assert (shopify.paid_back(order), left()) == (["30.00", "15.00"], 3500)


def test_a_new_address_keeps_the_name_phone_and_country(sign, order):
    sign("change_address")
    run_executor()
    now = order["shippingAddress"]
    assert (now["name"], now["phone"], now["countryCodeV2"]) == ("Ada Finn", "+15125550100", "US")
    assert (now["address1"], now["provinceCode"], now["zip"]) == ("9 Oak Ave", "OR", "97201")


def test_an_address_that_shopify_refuses_says_which_field(sign):
    deed, _reply = sign("change_address", address=MOVED | {"province": "Narnia"})
    run_executor()
    assert (state(deed), deed.provider_code) == ("FAILED REFUSED", "invalid_province")


@pytest.mark.parametrize("address", ["9 Oak Ave, Portland", MOVED | {"country": "Narnia"}])
def test_an_address_that_has_no_usable_fields_is_left_to_a_person(sign, shopify, address):
    deed, _reply = sign("change_address", address=address)
    run_executor()
    assert (state(deed), deed.connector, shopify.done) == ("PENDING", Action.PERSON, {})


def test_an_order_that_shopify_does_not_show_is_left_to_a_person(supervisor, mailbox, shopify):
    shopify.sell("#10010")
    add_order("#1001")
    refund, _reply = approve_refund(supervisor, deliver(mailbox).ticket, "#1001")
    run_executor()
    assert (state(refund), refund.connector, shopify.done) == ("PENDING", Action.PERSON, {})


@pytest.mark.parametrize(
    "change", [{"email": "eve@example.com"}, {"presentmentCurrencyCode": "JPY"}]
)
def test_nothing_is_paid_to_another_customer_or_in_another_currency(sign, shopify, order, change):
    refund, _reply = sign("refund")
    shopify.change(order, **change)
    assert routes.route_for(refund).perform(refund).code == "WRONG_ORDER"
    run_executor()
    assert state(refund).startswith(("FAILED", "CANCELLED")) and shopify.done == {}


def test_a_task_done_by_hand_in_shopify_counts_once(sign, shopify, order, supervisor):
    save_store_link(shopify.link.pk, actions=[])
    refund, _reply = sign("refund", amount="80.00")
    run_executor()
    shopify.refund_in_admin(order, "80.00")
    sync()
    ids = {"ticket_id": refund.ticket_id, "action_id": refund.pk}
    complete_task(actor=supervisor, reference="done in Shopify", **ids)
    sync()
    assert (state(refund), order_facts(Order.objects.get())[0].spent) == ("SUCCEEDED", 8000)


@pytest.mark.parametrize("seed", [1, 7])
def test_in_any_order_of_events_the_ledger_ends_at_what_shopify_paid(
    shopify, order, question, supervisor, settings, seed
):
    chance, settings.IN_FLIGHT_SECONDS = random.Random(seed), 0

    def paid_back():
        return sum(map(Decimal, shopify.paid_back(order)))

    def ours():
        shopify.faults = [chance.choice([None, None, "drop", "lost"])]
        proposal = {"order": "#1001", "amount": f"{chance.randint(1, 3)}.00"}
        plan = {"action": "refund", "proposal": proposal, "override_reason": "Due again."}
        approve(supervisor, deliver(mailbox, body=f"Again {chance.random()}").ticket, **plan)
        chance.choice([theirs, exported, sync])()
        run_executor()

    def theirs():
        shopify.refund_in_admin(order, f"{chance.randint(1, 3)}.00")

    def exported():
        add_order("#1001", refunded_total=paid_back(), payment_reference="c1.1")

    mailbox = Mailbox.objects.get()
    for step in chance.choices([ours, ours, theirs, exported, sync, look_up], k=12):
        step()
    finish()
    sync()
    assert left() == 8000 - paid_back() * 100


def test_what_certainly_did_not_happen_is_tried_again(sign, shopify, order):
    refund, _reply = sign("refund")
    for change, outcome in [
        ({"down": 503}, "PENDING NO_ANSWER"),
        ({"down": None, "scopes": ["read_orders"]}, "PENDING NO_PERMISSION"),
        ({"scopes": ["write_orders"], "faults": [429]}, "PENDING SERVER_BUSY"),
        ({"tokens": []}, "SUCCEEDED"),  # The token has expired, and is renewed.
    ]:
        vars(shopify).update(change)
        type(shopify.link).objects.update(failed_at=None)
        run_executor()
        assert state(refund) == outcome
    assert shopify.paid_back(order) == ["30.00"]


def test_throttling_is_waited_out_or_postpones(sign, shopify, monkeypatch):
    refund, _reply = sign("refund")
    shopify.available, shopify.restore_rate = 0, 1
    run_executor()
    assert (state(refund), shopify.throttled) == ("PENDING SERVER_BUSY", 1)

    def sleep(seconds):
        shopify.available += seconds * shopify.restore_rate

    monkeypatch.setattr(client, "MAX_THROTTLED_SECONDS", 10_000)
    monkeypatch.setattr(client.time, "sleep", sleep)
    save_store_link(shopify.link.pk)
    run_executor()
    assert state(refund) == "SUCCEEDED" and shopify.throttled > 1


@pytest.mark.django_db(transaction=True)
def test_shopify_is_never_asked_inside_a_transaction(sign, monkeypatch):
    post, inside = client.requests.post, []

    def watched(*args, **kwargs):
        inside.append(connection.in_atomic_block)
        return post(*args, **kwargs)

    *_deeds, reply = sign("change_address", "cancel", "refund")
    monkeypatch.setattr(client.requests, "post", watched)
    finish()
    sync()
    assert state(reply) == "SUCCEEDED" and set(inside) == {False}
