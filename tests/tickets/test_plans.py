"""Several actions in one approval, chosen lines, addresses, and what an order's state rules out."""

import pytest

from checks.facts import Facts, LineFacts, OrderFacts
from core.errors import Invalid
from desk import actions
from shop.models import Order
from tests.conftest import make_order
from tests.support.desk import REFUNDED, TicketClient, claim, perform, refusal
from tickets.addresses import was_given
from tickets.proposals import read_proposal

LINES = [
    {"title": "Tent", "sku": "T-1", "amount": "259"},
    {"title": "Pole", "sku": "P-1", "quantity": 2, "amount": "20"},
    {"title": "Mug", "amount": "10"},
]
POLE = [{"sku": "P-1"}]
ELM = {"name": "Ada", "line1": "12 Elm St", "city": "Leeds", "postcode": "LS1 4AP"}


@pytest.fixture
def desk(api, agent):
    make_order(total="289", lines=LINES)
    return TicketClient.file(api(agent), "About order A1023.")


def step(kind, **proposal):
    return {"kind": kind, "proposal": {"order": "A1023"} | proposal}


def approve(desk, *steps, **fields):
    return desk.reply(actions=steps, keep_open=True, **fields)


def ids(desk):
    return [each["id"] for each in desk.get()["actions"]]


def choose(kind, bought, wanted, total=10_000, **proposal):
    order = OrderFacts("A1", "USD", total, lines=tuple(bought))
    return read_proposal(kind, {"order": "A1", "lines": wanted} | proposal, Facts(orders=(order,)))


def test_actions_run_in_order_and_a_cancellation_moves_no_money(desk):
    body = f"Your order has been cancelled. {REFUNDED}"
    assert approve(desk, step("cancel"), step("refund", amount="49"), body=body).status_code == 201
    cancel, refund, reply = ids(desk)
    assert perform(refund) is None
    assert perform(cancel)
    order = Order.objects.get()
    assert (order.fulfilment, [r.state for r in order.refunds.all()]) == ("cancelled", ["reserved"])
    assert perform(reply) is None
    assert perform(refund)
    assert perform(reply)

    make_order(total="289", status="unfulfilled")  # an export from before
    assert "is cancelled" in approve(desk, step("change_address", address=ELM)).json()["detail"]


def test_a_failure_stops_all_that_follows(desk):
    approve(desk, step("cancel"), step("refund", amount="49"))
    actions.fail(claim(ids(desk)[0]), code="REFUSED")
    assert [status for _kind, status in desk.actions()] == ["FAILED", "CANCELLED", "CANCELLED"]


def test_they_count_together(desk, api, supervisor):
    make_order("B2", "80")
    for second in (step("compensate", amount="41"), step("refund", order="B2", amount="41")):
        assert refusal(approve(desk, step("refund", amount="60"), second)) == (403, "OVER_LIMIT")
    boss = desk.by(api(supervisor))
    over = approve(boss, step("refund", amount="200"), step("compensate", amount="90")).json()
    assert ("$89.00" in over["detail"], over["action_index"]) == (True, 1)

    approve(desk, step("refund", amount="60"), step("compensate", amount="40"))
    assert [bool(perform(each)) for each in ids(desk)] == [True] * 3


def test_a_plan_that_contradicts_itself_is_refused(desk):
    twice = [step("refund", amount="5")] * 2
    for steps in (twice, [step("cancel"), step("reship")], [step("cancel", lines=POLE)]):
        assert refusal(approve(desk, *steps, override_reason="Do")) == (400, "INVALID_PROPOSAL")
    assert approve(desk, step("cancel"), kind="refund").json()["field"] == "actions"
    assert desk.actions() == []


def test_a_pole_is_worth_a_pole_also_after_the_order_is_loaded_again(desk):
    assert refusal(approve(desk, step("reship"))) == (403, "OVER_LIMIT")
    assert approve(desk, step("reship", lines=POLE)).status_code == 201
    payload = desk.get()["actions"][0]["payload"]
    assert payload["lines"] == [{"title": "Pole", "sku": "P-1", "quantity": 1, "amount": "10.00"}]
    assert payload["item"] == "1 × Pole"
    make_order(total="289", lines=[LINES[1] | {"title": "Tent pole"}, LINES[0], LINES[2]])
    assert perform(ids(desk)[0])

    assert refusal(approve(desk, step("refund", lines=POLE))) == (400, "REPEATED_ACTION")
    assert approve(desk, step("refund", lines=[{"title": "mug"}])).status_code == 201


def test_a_return_goes_with_its_refund_but_an_exchange_does_not(desk):
    exchange, refund = step("return", lines=POLE, exchange_for="Long"), step("refund", lines=POLE)
    assert refusal(approve(desk, exchange, refund)) == (400, "REPEATED_ACTION")
    assert refusal(approve(desk, step("return", exchange_for="Blue"))) == (403, "OVER_LIMIT")
    assert approve(desk, step("return", lines=POLE), refund).status_code == 201


def test_a_line_with_no_amount_is_not_free(desk):
    make_order(total="289", lines=[{"title": "Tent"}, {"title": "Pole", "sku": "P-1"}])
    assert refusal(approve(desk, step("reship", lines=POLE))) == (403, "OVER_LIMIT")
    assert approve(desk, step("refund", lines=POLE)).json()["field"] == "amount"


@pytest.mark.parametrize(
    ("planned", "since"),
    [
        (step("cancel"), {"status": "shipped"}),
        (step("change_address", address=ELM), {"status": "partly shipped"}),
        (step("reship", lines=POLE), {"status": "cancelled"}),
        (step("refund", lines=POLE), {"lines": LINES[:1]}),
    ],
)
def test_the_order_is_asked_at_execution_and_at_approval(desk, api, supervisor, planned, since):
    approve(desk, planned)
    make_order(total="289", **since)
    assert perform(ids(desk)[0]) is None
    assert desk.get()["actions"][0]["error_code"] == "ORDER_CHANGED"
    again = approve(desk.by(api(supervisor)), planned, override_reason="Anyway")
    assert refusal(again) == (400, "INVALID_PROPOSAL")


def test_a_cancellation_by_hand_can_be_recorded_after_the_shop_shows_it(desk):
    approve(desk, step("cancel"))
    actions.leave_to_person(task := ids(desk)[0])
    make_order(total="289", status="cancelled")
    assert desk.post(f"actions/{task}/complete", reference="by hand").status_code == 200


def test_an_address_is_fields_or_a_text(desk):
    approve(desk, step("change_address", address=ELM), step("change_address", address="1 Oak Rd"))
    fields, text, _reply = (each["payload"] for each in desk.get()["actions"])
    assert (fields["address"], fields["address_fields"]) == ("Ada, 12 Elm St, Leeds, LS1 4AP", ELM)
    assert (text["address"], "address_fields" in text) == ("1 Oak Rd", False)
    perform(ids(desk)[0])
    assert Order.objects.get().address == ELM
    for bad in ({"zip": "1"}, {"city": "Leeds"}, {"line1": ["x"]}, ["x"]):
        assert approve(desk, step("change_address", address=bad)).status_code == 400


def test_a_refund_is_recorded_with_its_amount_for_a_customer_with_no_order(api, agent):
    desk = TicketClient.file(api(agent))
    done = {"kind": "refund", "reference": "bank-1"}
    assert desk.post("actions", **done, proposal={"amount": "49"}).json()["field"] == "currency"
    desk.post("actions", **done, proposal={"amount": "49", "currency": "usd"})
    assert refusal(desk.reply(REFUNDED.replace("49", "94"))) == (400, "FALSE_COMPLETION")
    assert desk.reply(REFUNDED, keep_open=True).status_code == 201
    make_order()
    assert refusal(approve(desk, step("refund", amount="49"))) == (400, "REPEATED_ACTION")


@pytest.mark.parametrize(
    "wanted",
    [
        *([{"title": "Mug", "quantity": n}] for n in (0, 3, "x", 1.5)),
        *([{"title": "Mug"}] * 3, [{"sku": "nope"}], [{}], "Mug"),
    ],
)
def test_lines_must_be_on_the_order(wanted):
    with pytest.raises(Invalid, match=r"line|quantity|only"):
        choose("reship", [LineFacts("Mug", 2, "M", 1000)], wanted)


def test_lines_are_valued_at_what_was_paid():
    bought = [
        LineFacts("Mug", 1, "", 1000),
        LineFacts("Mug", 1, "", 500),
        LineFacts("Hat", 1, "", 500),
    ]
    assert choose("refund", bought, [{"title": "Mug"}]).amount == 750
    assert choose("refund", bought, [{"title": "Hat"}], total=1000).amount == 250
    with pytest.raises(Invalid, match=r"cost \$5.00"):
        choose("refund", bought, [{"title": "Hat"}], amount="5.01")


@pytest.mark.parametrize(
    ("wanted", "item", "says"),
    [([], "Mug", "Mug"), ([{"sku": "M"}], "", "1 × Mug"), ([{"sku": "M"}], "lid", "1 × Mug (lid)")],
)
def test_a_frozen_proposal_reads_back_the_same(wanted, item, says):
    bought = [LineFacts("Mug", 2, "M", 1000)]
    first = choose("reship", bought, wanted, item=item, address=ELM)
    assert (first.item, [line.amount for line in first.lines]) == (says, [500])
    frozen = first.to_json()
    assert choose("reship", bought, frozen.pop("lines"), **frozen) == first


@pytest.mark.parametrize(
    ("address", "text", "given"),
    [
        ("12 Elm St, Leeds, LS1 4AP", "Send it to\n12 Elm St.\nLeeds LS1 4AP", True),
        (ELM, "LS1 4AP, 12 elm st, Leeds", True),
        ("12 Elm St", "112 Elm St", False),
        (ELM, "12 Elm St, Leeds", False),
        ("浙江省, 杭州市, 文三路90号", "请改到浙江省杭州市\n文三路 90 号，谢谢", True),
    ],
)
def test_whether_the_customer_gave_an_address(address, text, given):
    assert was_given(address, text, {"name": "Ada", "postcode": "LS1 4AP"}) is given
