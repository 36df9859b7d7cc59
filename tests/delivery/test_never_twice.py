"""Retries, restores and refunds made at the provider: none pays or sends a second time unseen."""

from datetime import timedelta

import pytest
from django.utils import timezone

from audit.models import AuditEvent
from core.errors import Invalid
from desk.actions import hold_after_restore
from desk.retrying import retry_action
from desk.settling import record_done_elsewhere
from oversight.escalations import unsettled_actions
from shop.facts import order_facts
from shop.models import Order
from tests.delivery.desk import (
    add_order,
    approve,
    approve_refund,
    deliver,
    look_up,
    run_executor,
    state,
)
from tests.workbench.screen import Screen
from tickets.models import Action, Ticket


@pytest.fixture
def question(sender):
    add_order()
    return deliver(sender, body="Please refund order A100.").ticket


@pytest.fixture
def failed(agent, question, stripe):
    refund, _reply = approve_refund(agent, question)
    stripe.payments["pi_A100"]["amount"] = 0
    run_executor()
    stripe.pay("pi_A100", 8000)
    assert state(refund) == "FAILED REFUSED"
    return refund


def retry(supervisor, action, **reason):
    return retry_action(actor=supervisor, ticket_id=action.ticket_id, action_id=action.pk, **reason)


def refusal_of(*arguments):
    with pytest.raises(Invalid) as refused:
        retry(*arguments)
    return refused.value.code


def paid(stripe):
    return [refund["amount"] for refund in stripe.refunds]


def test_a_refusal_keeps_stripes_code(failed):
    assert failed.provider_code == "amount_too_large"


def test_a_retry_keeps_the_first_approver_and_can_be_undone(failed, agent, supervisor, stripe):
    retried = retry(supervisor, failed)
    assert (retried.approved_by, retried.retried_by) == (agent, supervisor)
    assert retried.due_at > timezone.now()
    run_executor()
    assert (state(failed), paid(stripe)) == ("SUCCEEDED", [3000])


def test_a_retry_stops_when_the_customer_was_paid_on_another_ticket(
    failed, agent, supervisor, sender, stripe
):
    approve_refund(agent, deliver(sender, subject="Still waiting", body="My refund?").ticket)
    run_executor()

    assert refusal_of(supervisor, failed) == "REPEATED_ACTION"
    page = Screen(supervisor, failed.ticket)
    second_look = page.client.get(f"{page.url}dialogs/retry/?action_id={failed.pk}").text
    assert "already been given the same" in second_look
    assert paid(stripe) == [3000]

    retry(supervisor, failed, override_reason="Two lamps were broken.")
    run_executor()
    assert paid(stripe) == [3000, 3000]
    assert AuditEvent.objects.get(name="action.retried").data["overridden"]


def test_a_retry_stops_when_compensation_took_its_place(failed, supervisor):
    credit = {"order": "A100", "amount": "10.00"}
    approve(supervisor, failed.ticket, action="compensate", proposal=credit)
    assert refusal_of(supervisor, failed) == "REPLACED_SINCE"


def test_a_failed_reply_is_not_resent_after_one_written_by_hand(
    agent, supervisor, question, postbox
):
    first = approve(agent, question)
    Action.objects.update(status="FAILED")
    Ticket.objects.update(status="ESCALATED")
    approve(supervisor, question)
    run_executor()

    assert refusal_of(supervisor, first) == "REPLACED_SINCE"
    assert len(postbox.mails) == 1


@pytest.mark.parametrize("ours", [False, True], ids=["in the dashboard", "lost by a restore"])
def test_a_refund_that_only_stripe_knows_stops_ours(
    agent, supervisor, question, stripe, postbox, ours
):
    earlier = stripe.refund_in_dashboard("pi_A100", 3000)
    if ours:
        earlier = stripe.refunds[0]
        earlier["metadata"]["signoff_action"] = "01a2d6a9-498a-7291-866b-2913912117cd"
    refund, reply = approve_refund(agent, question)
    run_executor()

    assert (state(refund), state(reply)) == ("FAILED UNKNOWN_REFUND", "CANCELLED DEPENDENCY_FAILED")
    assert (paid(stripe), postbox.mails, state(question)) == ([3000], [], "ESCALATED")
    assert order_facts(Order.objects.get())[0].refundable == 5000
    assert refusal_of(supervisor, refund) == "REPEATED_ACTION"

    retry(supervisor, refund, override_reason="The first was for another fault.")
    run_executor()
    assert paid(stripe) == [3000, 3000]
    assert order_facts(Order.objects.get())[0].refundable == 2000


@pytest.mark.parametrize("told_by", ["a person", "the shop"])
def test_a_refund_at_stripe_that_we_were_told_of_stops_nothing(agent, question, stripe, told_by):
    stripe.refund_in_dashboard("pi_A100", 1000)
    if told_by == "the shop":
        add_order(refunded_total="10.00")
    else:
        done = {
            "kind": "refund",
            "reference": "by phone",
            "proposal": {"order": "A100", "amount": "10"},
        }
        record_done_elsewhere(actor=agent, ticket_id=question.pk, expected_version=1, **done)
    refund, _reply = approve_refund(agent, question)
    run_executor()

    assert (state(refund), paid(stripe)) == ("SUCCEEDED", [1000, 3000])
    assert order_facts(Order.objects.get())[0].refundable == 4000


def test_a_pending_refund_waits_for_a_day_before_anyone_is_called(
    agent, supervisor, question, stripe, postbox
):
    stripe.next_status = "pending"
    refund, _reply = approve_refund(agent, question)
    run_executor()
    look_up()
    assert (state(refund), refund.provider_code) == ("UNKNOWN REFUND_PENDING", "insufficient_funds")
    assert (state(question), list(unsettled_actions(supervisor))) == ("COMPLETED", [])
    page = Screen(agent, question)
    assert "Waiting for the provider" in page.client.get(page.url).text

    Action.objects.filter(pk=refund.pk).update(finished_at=timezone.now() - timedelta(hours=25))
    look_up()
    assert (state(refund), state(question)) == ("UNKNOWN REFUND_OVERDUE", "ESCALATED")
    assert postbox.mails == []

    stripe.change(stripe.refunds[0], "succeeded")
    look_up()
    run_executor()
    assert (state(refund), len(postbox.mails)) == ("SUCCEEDED", 1)


def test_after_a_restore_each_open_ticket_says_so_until_it_is_answered(agent, question):
    hold_after_restore()
    page = Screen(agent, question)
    assert "This ticket may be behind" in page.client.get(page.url).text
    approve(agent, question, keep_open=True)
    assert "This ticket may be behind" not in page.client.get(page.url).text
