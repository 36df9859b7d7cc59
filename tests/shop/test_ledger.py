"""Each refund counts once, whoever reports it."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.access import system_user
from core.money import format_money, to_minor
from desk import actions
from privacy.erasure import erase_customer, erase_expired
from shop.coupons import save_coupons
from shop.facts import order_facts
from shop.models import Contact, Coupon, Order
from shop.order_cells import Spelling
from shop.order_sheets import import_orders
from shop.orders import save_orders
from shop.wording import fulfilment_in, lines_in, payment_in
from tests.conftest import CUSTOMER, make_order
from tests.support.desk import TicketClient, claim, perform, refusal
from tickets.models import Action


def export(refunded, email=CUSTOMER, **more):
    cells = {"Order": "A1", "Email": email, "Total": "100.00", "Currency": "USD"}
    cells |= {"Refunded Amount": refunded, **more}
    sheet = f"{','.join(cells)}\n{','.join(cells.values())}\n".encode()
    return import_orders(
        actor=system_user(), data=sheet, filename="a.csv", spelling=Spelling()
    ).saved


def left():
    return order_facts(Order.objects.get(number="A1", replaced=False))[0].refundable


@pytest.fixture
def desk(api, supervisor):
    make_order("A1", "100.00", payment_reference="pi_1")
    return TicketClient.file(api(supervisor), "About order A1.")


def refund(desk, amount, **more):
    proposal = {"order": "A1", "amount": amount}
    return desk.reply(kind="refund", proposal=proposal, keep_open=True, **more)


def pay(desk, amount):
    return perform(refund(desk, amount, override_reason="Due again.").json()["depends_on_id"])


def test_our_refund_in_the_next_export_counts_once(desk):
    pay(desk, "50.00")
    export("50.00")

    assert refusal(desk.reply("Your order was refunded in full, $100.00.")) == (
        400,
        "FALSE_COMPLETION",
    )
    assert desk.reply("We have refunded $50.00.", keep_open=True).status_code == 201
    assert left() == 5000


def test_a_blank_cell_or_a_stale_export_frees_no_money(desk):
    export("20.00")
    pay(desk, "20.00")
    for cell in ("", "20.00", "0.00", "40.00"):
        export(cell)
        assert left() == 6000, cell


def test_what_cannot_be_matched_is_neither_refunded_nor_claimed(desk):
    pay(desk, "50.00")
    export("20.00")
    assert left() == 3000
    assert refusal(desk.reply("We have refunded $70.00.")) == (400, "FALSE_COMPLETION")


def test_refunded_elsewhere_is_added_to_ours_and_can_be_corrected(desk):
    pay(desk, "50.00")
    export("90.00")
    make_order("A1", "100.00", refunded_elsewhere="10.00")
    assert left() == 4000


def test_a_refund_that_fails_late_is_free_again_although_an_export_had_it(desk):
    paid = pay(desk, "50.00")
    export("50.00")
    actions.fail(paid, code="REFUND_FAILED")
    assert left() == 10000
    assert refusal(desk.reply("We have refunded $50.00.")) == (400, "FALSE_COMPLETION")


@pytest.mark.parametrize(("more", "refundable"), [({}, 7000), ({"Payment id": "pi_2"}, 10000)])
def test_a_reused_number_inherits_no_payment_and_no_claim(desk, more, refundable):
    pay(desk, "30.00")
    export("", email="sam@customer.test", **more)

    order = Order.objects.get(replaced=False)
    assert order.payment_reference == more.get("Payment id", "")
    assert (order_facts(order)[1], left()) == ([], refundable)


def test_the_same_payment_under_a_corrected_address_is_the_same_order(desk):
    pay(desk, "30.00")
    export("", email="pat2@customer.test", **{"Payment id": "pi_1"})
    assert (Order.objects.count(), left()) == (1, 7000)


@pytest.mark.parametrize("seed", range(6))
def test_the_ledger_never_allows_or_claims_more_than_is_true(desk, seed):
    """Our refunds, the shop's own, and exports that are fresh or repeated, in any order."""
    dice, truth = random.Random(seed), 0
    for _step in range(9):
        amount, step = dice.choice([5, 7, 10]), dice.choice(["pay", "fail", "shop", "again"])
        if step == "pay":
            pay(desk, str(amount))
            truth += amount
        elif step == "fail":
            approved = refund(desk, str(amount), override_reason="Due again.").json()
            if "depends_on_id" in approved:
                actions.fail(claim(approved["depends_on_id"]), code="REFUSED")
        elif step == "shop":
            truth += amount
            export(f"{truth}.00")
        else:
            export(f"{Order.objects.get().refunded_total // 100}.00")
        desk.post("messages", body="And now?")
        facts, deeds = order_facts(Order.objects.get())
        assert sum(deed.amount for deed in deeds) <= truth * 100 <= facts.spent
    export(f"{truth}.00")
    assert left() == (100 - truth) * 100


def test_an_unpaid_order_has_nothing_to_refund(desk):
    make_order("A1", "100.00", status="Pending payment")
    assert refusal(refund(desk, "1.00")) == (400, "INVALID_PROPOSAL")


def test_a_coupon_of_unknown_value_is_over_an_agents_limit(api, agent, supervisor):
    save_coupons(actor=system_user(), rows=[{"code": "FREE", "percent_off": 100}])
    desk = TicketClient.file(api(agent))
    gift = {"kind": "compensate", "proposal": {"coupon": "FREE"}}
    assert refusal(desk.reply(**gift)) == (403, "OVER_LIMIT")
    assert desk.by(api(supervisor)).reply(**gift).status_code == 201


def test_the_checks_look_up_an_order_or_coupon_however_many_there_are(desk, monkeypatch):
    monkeypatch.setattr("shop.facts.MAX_COUPONS", 50)
    pay(desk, "30.00")
    row = {
        "customer_email": CUSTOMER,
        "currency": "USD",
        "total": "9",
        "placed_on": timezone.localdate(),
    }
    orders = [row | {"number": f"N{at}"} for at in range(60)]
    save_orders(
        actor=system_user(), rows=[*orders, row | {"number": "OLD-ORDER", "placed_on": None}]
    )
    coupons = [{"code": f"C{at:02}", "amount": "1", "currency": "USD"} for at in range(60)]
    save_coupons(actor=system_user(), rows=coupons)

    assert refusal(desk.reply("Your refund for OLD-ORDER has been issued.")) == (
        400,
        "FALSE_COMPLETION",
    )
    assert desk.reply(kind="compensate", proposal={"coupon": "C59"}).status_code == 201


def test_retention_keeps_a_coupon_a_coupon(desk):
    save_coupons(actor=system_user(), rows=[{"code": "SORRY", "amount": "20", "currency": "USD"}])
    gift = {"kind": "compensate", "proposal": {"coupon": "SORRY", "order": "A1"}}
    reply = desk.reply(**gift).json()
    perform(reply["depends_on_id"]), perform(reply["id"])
    assert erase_expired(timezone.now() + timedelta(days=1)) == 1

    assert left() == 10000
    assert refusal(TicketClient.file(desk.client).reply(**gift)) == (400, "REPEATED_ACTION")


def test_an_erased_customer_stays_erased_until_they_order_again(desk, admin):
    today = timezone.localdate()
    erase_customer(actor=admin, email=CUSTOMER)
    assert export("0.00") == 0
    old = {"number": "A0", "customer_email": CUSTOMER, "currency": "USD", "total": "5"}
    assert save_orders(actor=admin, rows=[old | {"placed_on": today - timedelta(days=9)}]) == 0
    assert save_coupons(actor=admin, rows=[{"code": "PAT", "customer_email": CUSTOMER}]) == 0
    assert not (Contact.objects.exists() or Coupon.objects.exists() or Action.objects.exists())

    make_order("A2", placed_on=today + timedelta(days=1))
    export("0.00")
    assert list(Order.objects.filter(customer_email=CUSTOMER).values_list("number")) == [("A2",)]


def test_decimals_are_iso_4217s():
    assert [to_minor("1234.50", "COP"), to_minor("5000", "HUF"), to_minor("5000", "JPY")] == [
        123450,
        500000,
        5000,
    ]
    shown = [format_money(123450, code) for code in ("COP", "JPY", "KWD", "USD")]
    assert shown == ["COP1,234.50", "¥123,450", "KWD123.450", "$1,234.50"]


@pytest.mark.parametrize(
    ("status", "payment", "fulfilment"),
    [
        ("Unfulfilled", "unknown", "unfulfilled"),
        ("partially_shipped", "unknown", "partly_shipped"),
        ("Out for delivery", "unknown", "shipped"),
        ("Not delivered", "unknown", "unknown"),
        ("Cancellation requested", "unknown", "unknown"),
        ("unpaid", "unpaid", "unknown"),
        ("等待买家付款", "unpaid", "unfulfilled"),
        ("买家已付款，等待卖家发货", "paid", "unfulfilled"),
        ("賣家已發貨", "unknown", "shipped"),
    ],
)
def test_a_shops_word_gives_the_states(status, payment, fulfilment):
    assert payment_in(status) == payment
    assert fulfilment_in(status, delivered=False, tracked=False) == fulfilment


def test_a_text_of_items_gives_lines():
    assert lines_in("1 x Tent - Moss; 2× Mug\n水壶 ×3\nRug 120 x 180") == [
        ("Tent - Moss", 1),
        ("Mug", 2),
        ("水壶", 3),
        ("Rug 120 x 180", 1),
    ]
