"""A customer's new message holds an approved action, and never drops it."""

import pytest

from audit.trail import audited
from desk import actions, drafting
from desk.approval import needs_a_person
from privacy.erasure import erase_customer
from shop.models import Refund
from tests.conftest import CUSTOMER, make_order
from tests.support.desk import REFUND, REFUNDED, TicketClient, claim, perform, refusal
from tickets.access import lock_ticket
from tickets.models import Action, Ticket


@pytest.fixture
def desk(api, agent):
    make_order()
    return TicketClient.file(api(agent), "Order A1023 arrived scratched.")


@pytest.fixture
def held(desk):
    """The id of a refund that a chaser has held."""
    refund_id = desk.reply(REFUNDED, **REFUND).json()["depends_on_id"]
    desk.post("messages", body="Did you get this?")
    return refund_id


def holds(desk):
    return [each["held"] for each in desk.get()["actions"]]


def to_do(desk):
    return [row["id"] for row in desk.client.get("/api/v1/tickets/?view=tasks").json()["results"]]


def test_it_keeps_its_money_and_runs_only_when_released(desk, held):
    assert (holds(desk), to_do(desk)) == ([True, True], [desk.id])
    assert perform(held) is None
    assert "$0.00" in desk.reply(**REFUND).json()["detail"]
    assert needs_a_person(Ticket.objects.get())

    assert desk.post(f"actions/{held}/release").json()["held"] is False
    assert not actions.due_actions().exists()  # The undo window starts again.
    assert all(perform(each["id"]) for each in desk.get()["actions"])
    assert (desk.get()["status"], to_do(desk)) == ("COMPLETED", [])
    assert refusal(desk.post(f"actions/{held}/release")) == (409, "NOT_HELD")


def test_a_message_that_the_person_has_not_seen_stops_the_release(desk, held):
    seen = desk.get()["version"]
    desk.post("messages", body="Actually I would like a new one instead.")
    answer = desk.post(f"actions/{held}/release", expected_version=seen)
    assert (refusal(answer), holds(desk)) == ((409, "STALE_VERSION"), [True, True])

    desk.post(f"actions/{held}/release", keep_open=True)
    assert desk.get()["status"] != "COMPLETED"
    desk.post("messages", body="No, wait.")
    assert perform(held) is None


def test_a_task_stays_in_the_list_and_cannot_be_marked_done(desk):
    task = desk.reply(**REFUND).json()["depends_on_id"]
    actions.leave_to_person(task)
    desk.post("messages", body="Did you get this?")
    assert refusal(desk.post(f"actions/{task}/complete", reference="bank-1")) == (409, "HELD")
    desk.post(f"actions/{task}/release")
    assert to_do(desk) == [desk.id]
    assert desk.post(f"actions/{task}/complete", reference="bank-1").status_code == 200


def test_a_newer_reply_replaces_the_held_one_and_dropping_frees_the_money(desk, held):
    desk.reply("We got it.")
    assert desk.actions() == [("refund", "PENDING"), ("reply", "CANCELLED"), ("reply", "PENDING")]
    assert to_do(desk) == [desk.id]
    desk.post(f"actions/{held}/withdraw")
    assert (desk.get()["status"], to_do(desk)) == ("COMPLETED", [])
    assert not Refund.objects.get().stands


def test_the_order_is_checked_again_on_release(desk, held):
    make_order(refunded_elsewhere="1")
    assert refusal(desk.post(f"actions/{held}/release")) == (409, "ORDER_CHANGED")
    assert desk.actions() == [("refund", "CANCELLED"), ("reply", "CANCELLED")]


def test_what_was_done_elsewhere_meanwhile_is_not_released(desk):
    half = {"kind": "refund", "proposal": {"order": "A1023", "amount": "20"}}
    refund_id = desk.reply(**half).json()["depends_on_id"]
    desk.post("messages", body="Well?")
    desk.post("actions", reference="bank-1", **half)
    assert refusal(desk.post(f"actions/{refund_id}/release")) == (409, "REPLACED_SINCE")


def test_only_someone_who_could_approve_it_releases_it(desk, api, supervisor):
    make_order(total="500")
    boss = desk.by(api(supervisor))
    large = boss.reply(kind="refund", proposal={"order": "A1023", "amount": "500"}).json()["id"]
    desk.post("messages", body="Well?")
    assert refusal(desk.post(f"actions/{large}/release")) == (403, "OVER_LIMIT")
    assert boss.post(f"actions/{large}/release").status_code == 200


def test_a_threat_in_the_new_message_leaves_the_release_to_a_supervisor(desk, held):
    desk.post("messages", body="The charger caught fire last night.")
    assert refusal(desk.post(f"actions/{held}/release")) == (403, "SUPERVISOR_REQUIRED")


def test_a_hazard_that_only_the_model_sees_does_not_drop_it(desk, held):
    with audited():
        drafting._raise_risk(lock_ticket(desk.id), ["safety"])
    assert holds(desk) == [True, True]
    assert refusal(desk.post(f"actions/{held}/release")) == (403, "SUPERVISOR_REQUIRED")


@pytest.mark.parametrize(("facts_too", "status"), [(False, "PENDING"), (True, "CANCELLED")])
def test_one_that_comes_back_from_an_attempt_is_held_too(desk, facts_too, status):
    running = claim(desk.reply(**REFUND).json()["depends_on_id"])
    if facts_too:
        desk.post("facts", region="EU")
    desk.post("messages", body="Well?")
    actions.postpone(running, code="BUSY")
    assert claim(running.pk) is None
    assert desk.actions() == [("refund", status), ("reply", "CANCELLED")]


def test_it_does_not_hold_up_erasure(held, admin):
    erase_customer(actor=admin, email=CUSTOMER)
    assert set(Action.objects.values_list("status", flat=True)) == {"CANCELLED"}


def test_after_a_restore_it_may_have_been_released_so_it_is_unknown(desk, held):
    actions.hold_after_restore()
    assert desk.actions() == [("refund", "UNKNOWN"), ("reply", "UNKNOWN")]
    assert holds(desk) == [False, False]
