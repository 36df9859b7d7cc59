from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from accounts import members
from accounts.access import system_user
from delivery import executor, routes
from delivery.models import SandboxEntry
from desk.actions import hold_after_restore
from desk.retrying import retry_action
from desk.settling import settle_action
from tests.delivery.desk import (
    REFUNDED,
    add_order,
    approve,
    approve_refund,
    deliver,
    let_time_pass,
    look_up,
    run_executor,
    save_connector,
    state,
)
from tests.fakes.shop_systems import SIGNING_SECRET, STRIPE_KEY
from tests.support.processes import free_port
from tickets.models import Action


@pytest.fixture
def question(sender):
    add_order()
    return deliver(sender, body="Please refund order A100.").ticket


@pytest.fixture
def pair(agent, question):
    return approve_refund(agent, question)


def retry(supervisor, action):
    retry_action(actor=supervisor, ticket_id=action.ticket_id, action_id=action.pk)


def test_the_reply_leaves_only_after_its_refund(pair, stripe, postbox):
    refund, reply = pair
    let_time_pass()
    executor.execute(reply.pk)
    assert postbox.mails == []

    run_executor()

    [paid] = stripe.refunds
    assert (paid["amount"], paid["metadata"]) == (3000, {"signoff_action": str(refund.pk)})
    assert (state(refund), refund.reference) == ("SUCCEEDED", paid["id"])
    assert REFUNDED in postbox.mails[0].get_body(["plain"]).get_content()


@pytest.mark.parametrize("fault", ["hang", "drop"])
def test_a_refund_that_got_no_answer_is_looked_up_not_repeated(
    pair, stripe, postbox, settings, fault
):
    settings.CONNECTOR_TIMEOUT_SECONDS = 1
    refund, reply = pair
    stripe.faults = [fault]
    run_executor()
    run_executor()
    assert (state(refund), state(reply), postbox.mails) == ("UNKNOWN NO_ANSWER", "PENDING", [])

    look_up()
    run_executor()
    assert (state(refund), state(reply), len(stripe.refunds)) == ("SUCCEEDED", "SUCCEEDED", 1)


@pytest.mark.parametrize("fault", ["lost", 500])
def test_a_refund_with_no_trace_fails_only_once_it_cannot_still_land(
    pair, stripe, supervisor, settings, fault
):
    refund, reply = pair
    stripe.faults = [fault]
    run_executor()
    look_up()
    assert state(refund) == "UNKNOWN NO_ANSWER"

    settings.IN_FLIGHT_SECONDS = 0
    look_up()
    assert (state(refund), state(reply)) == ("FAILED NOT_PERFORMED", "CANCELLED DEPENDENCY_FAILED")

    retry(supervisor, refund)
    run_executor()
    assert (state(refund), len(stripe.refunds)) == ("SUCCEEDED", 1)


def test_a_mistaken_retry_finds_the_first_refund_though_stripe_forgot_its_key(
    pair, stripe, supervisor
):
    refund, _ = pair
    stripe.faults = ["drop"]
    run_executor()
    stripe.keys.clear()
    ids = {"ticket_id": refund.ticket_id, "action_id": refund.pk}
    settle_action(actor=supervisor, succeeded=False, reason="I saw nothing.", **ids)
    retry(supervisor, refund)
    run_executor()
    assert (state(refund), len(stripe.refunds)) == ("SUCCEEDED", 1)


def test_what_certainly_did_not_happen_is_tried_again(pair, stripe):
    refund, _ = pair
    stripe.faults = [429]
    for change, outcome in [
        ({"url": f"http://127.0.0.1:{free_port()}", "secret": STRIPE_KEY}, "PENDING UNREACHABLE"),
        ({"url": stripe.url, "secret": "rk_revoked"}, "PENDING LOGIN_REFUSED"),
        ({"secret": STRIPE_KEY}, "PENDING SERVER_BUSY"),
        ({}, "SUCCEEDED"),
    ]:
        save_connector(stripe.connector.pk, **change)
        run_executor()
        assert state(refund) == outcome
    assert len(stripe.refunds) == 1


@pytest.mark.parametrize(
    ("payments", "code"),
    [
        ({}, "WRONG_PAYMENT"),
        ({"pi_A100": {"amount": 8000, "currency": "jpy"}}, "WRONG_PAYMENT"),
        ({"pi_A100": {"amount": 100, "currency": "usd"}}, "REFUSED"),
    ],
)
def test_a_refused_refund_takes_its_reply_with_it(pair, stripe, postbox, payments, code):
    refund, reply = pair
    stripe.payments = payments
    run_executor()
    assert (state(refund), state(reply)) == (f"FAILED {code}", "CANCELLED DEPENDENCY_FAILED")
    assert (state(refund.ticket), stripe.refunds, postbox.mails) == ("ESCALATED", [], [])


@pytest.mark.parametrize(("currency", "sent"), [("JPY", 30), ("ISK", 3000), ("KWD", 30_000)])
def test_amounts_are_sent_in_stripes_own_units(supervisor, mailbox, stripe, currency, sent):
    add_order(currency=currency, total="80")
    stripe.pay("pi_A100", 80_000, currency.lower())
    approve_refund(supervisor, deliver(mailbox).ticket, amount="30")
    run_executor()
    assert stripe.refunds[0]["amount"] == sent


def test_a_pending_refund_holds_its_reply_and_a_late_failure_is_noticed(pair, stripe, postbox):
    refund, reply = pair
    stripe.next_status = "pending"
    for step in (run_executor, look_up, run_executor):
        step()
    assert (state(refund), postbox.mails) == ("UNKNOWN REFUND_PENDING", [])

    stripe.change(stripe.refunds[0], "succeeded")
    for step in (look_up, run_executor, executor.watch_refunds):
        step()
    assert (state(refund), state(reply)) == ("SUCCEEDED", "SUCCEEDED")

    stripe.change({"id": "re_x", "metadata": {"signoff_action": "not ours"}}, "failed")
    stripe.change(stripe.refunds[0], "failed")
    executor.watch_refunds()
    executor.watch_refunds()
    assert state(refund) == "FAILED REFUND_FAILED"


def test_an_executor_that_outlives_its_lease_still_reports(agent, question, postbox, monkeypatch):
    reply, perform = approve(agent, question), routes.ByMail.perform

    def stall(route, action):
        Action.objects.update(lease_until=timezone.now())
        executor.mark_abandoned_unknown()
        assert state(reply) == "UNKNOWN INTERRUPTED"
        return perform(route, action)

    monkeypatch.setattr(routes.ByMail, "perform", stall)
    run_executor()
    assert (state(reply), len(postbox.mails)) == ("SUCCEEDED", 1)


def test_after_a_restore_a_refund_that_had_run_is_found(pair, stripe, postbox):
    refund, reply = pair
    routes.route_for(refund).perform(refund)
    hold_after_restore()
    look_up()
    run_executor()
    assert (state(refund), state(reply)) == ("SUCCEEDED", "UNKNOWN RESTORED")
    assert (len(stripe.refunds), postbox.mails) == (1, [])


def test_nothing_runs_once_the_approver_has_lost_the_role(pair, stripe, agent, team):
    members.revoke_role(actor=system_user(), user=agent, team=team, role="agent")
    run_executor()
    assert (state(pair[0]), stripe.refunds) == ("CANCELLED AUTHORITY_LOST", [])


def test_nothing_runs_on_a_policy_that_is_gone(pair, stripe):
    Action.objects.update(source_ids=[404])
    run_executor()
    assert (state(pair[0]), stripe.refunds) == ("CANCELLED SOURCE_WITHDRAWN", [])


@pytest.fixture
def reshipment(agent, question, own_system):
    save_connector(kind="webhook", url=own_system.url, secret=SIGNING_SECRET, actions=["reship"])
    return approve(agent, question, action="reship", proposal={"order": "A100"}).depends_on


def test_the_own_system_gets_the_frozen_request_signed(reshipment, own_system):
    run_executor()
    [message] = own_system.received.values()
    assert message["type"] == "reship.requested"
    assert message["data"]["action_id"] == str(reshipment.pk)
    assert (message["data"]["order"], message["data"]["approved_by"]) == ("A100", "agent@shop.test")
    assert (state(reshipment), reshipment.reference) == ("SUCCEEDED", "RMA-1")


@pytest.mark.parametrize(
    ("fault", "at_first", "after_lookup"),
    [
        (422, "FAILED REFUSED", "FAILED REFUSED"),
        (307, "FAILED REFUSED", "FAILED REFUSED"),
        (429, "PENDING SERVER_BUSY", "PENDING SERVER_BUSY"),
        (500, "UNKNOWN NO_ANSWER", "FAILED NOT_PERFORMED"),
        ("drop", "UNKNOWN NO_ANSWER", "SUCCEEDED"),
    ],
)
def test_each_answer_of_the_own_system(
    reshipment, own_system, settings, fault, at_first, after_lookup
):
    settings.IN_FLIGHT_SECONDS = 0
    own_system.faults = [fault]
    run_executor()
    assert state(reshipment) == at_first
    if fault == 429:
        assert (reshipment.due_at - timezone.now()).total_seconds() > 60

    own_system.answers_lookups = False
    look_up()
    assert state(reshipment) == at_first
    own_system.answers_lookups = True
    look_up()
    assert state(reshipment) == after_lookup


def test_a_teams_own_connector_comes_before_the_shared_one(pair, stripe, own_system, team):
    own = {"url": own_system.url, "secret": SIGNING_SECRET, "actions": ["refund"]}
    save_connector(kind="webhook", team=team, **own)
    run_executor()
    [message] = own_system.received.values()
    assert (message["data"]["amount"], stripe.refunds) == ("30.00", [])


def test_with_no_connector_it_is_a_task_and_nothing_is_shown_as_done(pair, postbox):
    refund, reply = pair
    run_executor()
    assert (state(refund), refund.connector) == ("PENDING", Action.PERSON)
    assert (state(reply), postbox.mails) == ("PENDING", [])


def test_in_the_sandbox_nothing_reaches_a_real_connector(pair, stripe, postbox, settings):
    settings.SANDBOX = True
    run_executor()
    assert [(state(each), each.connector) for each in pair] == [("SUCCEEDED", "sandbox")] * 2
    assert (SandboxEntry.objects.count(), stripe.refunds, postbox.mails) == (2, [], [])


@pytest.mark.django_db(transaction=True)
def test_racing_executors_perform_an_action_once(agent, question, postbox):
    reply = approve(agent, question)
    let_time_pass()

    def attempt(_):
        try:
            executor.execute(reply.pk)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(attempt, range(8)))
    assert (state(reply), len(postbox.mails)) == ("SUCCEEDED", 1)
