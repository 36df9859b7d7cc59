import pytest

from accounts import members
from accounts.access import system_user
from audit.models import AuditEvent
from core.errors import Forbidden
from desk import actions
from desk.approval import Plan
from desk.replies import approve_reply
from shop.coupons import save_coupons
from tests.conftest import make_order
from tests.support.desk import REFUND, REFUNDED, TicketClient, claim, perform, refusal
from tickets.models import Action


@pytest.fixture
def desk(api, agent):
    make_order()
    return TicketClient.file(api(agent), "Order A1023 arrived scratched.")


def refund(desk, amount, order="A1023", **fields):
    return desk.reply(kind="refund", proposal={"order": order, "amount": amount}, **fields)


def test_an_approved_reply_is_pending_and_not_yet_a_message(desk):
    assert desk.reply().status_code == 201
    ticket = desk.get()
    assert (ticket["status"], len(ticket["messages"])) == ("COMPLETED", 1)
    assert desk.actions() == [("reply", "PENDING")]
    assert not actions.due_actions().exists()
    assert refusal(desk.reply("Once more")) == (409, "TICKET_COMPLETED")


@pytest.mark.parametrize(
    ("amount", "order"),
    [("49.01", "A1023"), ("0", "A1023"), ("-1", "A1023"), ("1.005", "A1023"), ("", "A1023"),
     ("NaN", "A1023"), ("1e999", "A1023"), ("1", "B9999"), ("1", "")],
)  # fmt: skip
def test_a_refund_must_fit_the_customers_own_order(desk, amount, order):
    make_order("B9999", customer_email="someone@else.test")
    assert refund(desk, amount, order, override_reason="Trust me").status_code == 400
    assert desk.actions() == []


def test_two_tickets_cannot_refund_more_than_was_paid(desk, api, agent):
    other = TicketClient.file(api(agent))
    actions.mark_unknown(claim(refund(desk, "30").json()["depends_on_id"]), code="TIMEOUT")

    assert "$19.00" in refund(other, "19.01").json()["detail"]
    assert refund(other, "19").status_code == 201


def test_the_same_refund_cannot_be_approved_twice(desk):
    refund(desk, "10", keep_open=True)
    assert refusal(refund(desk, "10.00", override_reason="Again")) == (409, "DUPLICATE_ACTION")


@pytest.mark.parametrize("plan", [{"kind": "refund"}, {"kind": "reship"}])
def test_giving_the_same_again_on_another_ticket_takes_a_reason(desk, api, agent, plan):
    plan = plan | {"proposal": {"order": "A1023", "amount": "20"}}
    perform(desk.reply(**plan).json()["depends_on_id"])
    other = TicketClient.file(api(agent))
    assert refusal(other.reply(**plan)) == (400, "REPEATED_ACTION")
    assert other.reply(**plan, override_reason="The second item broke too").status_code == 201


def test_a_refund_stops_if_the_shop_has_refunded_the_order_meanwhile(desk):
    refund_id = desk.reply(**REFUND).json()["depends_on_id"]
    make_order(refunded_elsewhere="0.01")
    assert perform(refund_id) is None
    assert desk.get()["status"] == "ESCALATED"


def test_a_refund_done_elsewhere_must_name_its_order(desk):
    assert desk.post("actions", kind="refund", reference="bank-1").json()["field"] == "order"


def test_coupons_count_toward_the_limit(desk, supervisor):
    coupons = [
        {"code": "ALL", "percent_off": 100},
        {"code": "TENTH", "percent_off": 10},
        {"code": "SIXTY", "amount": "60", "currency": "USD"},
    ]
    save_coupons(actor=supervisor, rows=coupons)
    make_order(total="500")

    def give(code):
        return desk.reply(kind="compensate", proposal={"coupon": code}, keep_open=True).status_code

    assert [give("ALL"), give("TENTH"), give("SIXTY")] == [403, 201, 403]


@pytest.mark.parametrize("stopped_by", ["undo", "customer"])
def test_a_supervisors_stopped_answer_goes_back_to_a_supervisor(desk, api, supervisor, stopped_by):
    desk.post("escalate", reason="They insist")
    boss = desk.by(api(supervisor))
    undo = f"actions/{boss.reply('No.').json()['id']}/withdraw"
    assert desk.post(undo).status_code == 403
    boss.post(undo) if stopped_by == "undo" else desk.post("messages", body="Well?")
    assert desk.get()["status"] == "ESCALATED"


def test_a_task_on_a_completed_ticket_is_in_an_agents_list(desk):
    actions.leave_to_person(desk.reply(**REFUND).json()["depends_on_id"])
    [row] = desk.client.get("/api/v1/tickets/?view=tasks").json()["results"]
    assert (row["id"], row["status"]) == (desk.id, "COMPLETED")


def test_an_agents_limit_covers_the_whole_order(desk, api, supervisor):
    make_order("A2000", "500")
    assert refusal(refund(desk, "100.01", "A2000")) == (403, "OVER_LIMIT")
    assert refund(desk, "60", "A2000", keep_open=True).status_code == 201
    assert refusal(refund(desk, "41", "A2000")) == (403, "OVER_LIMIT")
    assert refusal(desk.reply(kind="reship", proposal={"order": "A2000"})) == (403, "OVER_LIMIT")
    assert refund(desk.by(api(supervisor)), "440", "A2000").status_code == 201


def test_a_currency_without_a_limit_needs_a_supervisor(desk):
    make_order("J1", "500", currency="JPY")
    assert refusal(refund(desk, "1", "J1")) == (403, "OVER_LIMIT")


def test_a_claim_must_match_the_action_approved_with_it(desk):
    answer = desk.reply(REFUNDED, kind="refund", proposal={"order": "A1023", "amount": "10"})
    assert refusal(answer) == (400, "FALSE_COMPLETION")
    [finding] = answer.json()["findings"]
    assert REFUNDED[finding["start"] : finding["end"]] == finding["text"]


def test_a_claim_may_rest_on_an_action_recorded_as_done_elsewhere(desk):
    assert desk.post("actions", reference="bank-77", **REFUND).status_code == 201
    assert perform(desk.reply(REFUNDED, keep_open=True).json()["id"])
    assert "$0.00" in refund(desk, "1").json()["detail"]


def test_an_override_keeps_its_reason_and_is_audited(desk):
    assert perform(desk.reply(REFUNDED, override_reason="Paid in cash").json()["id"])
    assert [(n["kind"], n["body"]) for n in desk.get()["notes"]] == [("override", "Paid in cash")]
    assert AuditEvent.objects.get(name="reply.approved").data["overridden"] == ["FALSE_COMPLETION"]


def test_a_hand_written_reply_may_not_ask_for_a_password(desk):
    assert refusal(desk.reply("Please send us your password.")) == (400, "ASKS_SECRET")


def test_a_reply_is_stopped_when_the_refund_that_it_mentions_fails_late(desk):
    paid = perform(desk.reply(keep_open=True, **REFUND).json()["depends_on_id"])
    reply_id = desk.reply(REFUNDED).json()["id"]
    actions.fail(paid, code="BANK_RETURNED")

    assert perform(reply_id) is None
    assert Action.objects.get(pk=reply_id).error_code == "FALSE_COMPLETION"


def test_only_a_supervisor_decides_a_hazard_even_before_any_run(api, agent, supervisor):
    desk = TicketClient.file(api(agent), "The charger caught fire last night.")
    assert refusal(desk.reply()) == (403, "SUPERVISOR_REQUIRED")
    assert refusal(desk.post("close", reason="Spam")) == (403, "SUPERVISOR_REQUIRED")
    assert desk.by(api(supervisor)).reply().status_code == 201


def test_only_a_supervisor_ends_an_escalation(desk, api, supervisor, work):
    desk.post("escalate", reason="Over my head")
    desk.post("messages", body="Any news?")
    work()
    assert desk.get()["status"] == "ESCALATED"
    assert desk.post("reopen", reason="Mine").status_code == 403
    assert desk.by(api(supervisor)).post("reopen", reason="Go on").json()["status"] == "IN_PROGRESS"


def test_the_system_account_approves_nothing(ticket):
    with pytest.raises(Forbidden):
        approve_reply(
            actor=system_user(), ticket_id=ticket.pk, expected_version=1, plan=Plan(body="Hello")
        )


def test_changed_facts_cancel_what_was_approved(desk):
    desk.reply(REFUNDED, **REFUND)
    desk.post("facts", region="EU")
    assert desk.actions() == [("refund", "CANCELLED"), ("reply", "CANCELLED")]
    assert desk.get()["status"] == "IN_PROGRESS"


def test_an_action_that_was_running_when_the_customer_wrote_is_not_tried_again(desk):
    running = claim(desk.reply().json()["id"])
    desk.post("messages", body="Never mind")
    actions.postpone(running, code="BUSY")
    assert claim(running.pk) is None
    assert desk.actions() == [("reply", "CANCELLED")]


@pytest.mark.parametrize("worker_heard", [True, False])
def test_a_deactivated_approvers_actions_do_not_run(desk, agent, admin, api, work, worker_heard):
    reply = desk.reply(REFUNDED, **REFUND).json()
    members.update_user(actor=admin, user=agent, name="", admin=False, active=False)
    if worker_heard:
        work()
    else:
        assert perform(reply["depends_on_id"]) is None
    assert desk.by(api(admin)).actions() == [("refund", "CANCELLED"), ("reply", "CANCELLED")]
    assert desk.client.get(desk.url).status_code == 401


def test_undo_cancels_the_whole_approval_until_it_has_started(desk):
    assert desk.post(f"actions/{desk.reply(**REFUND).json()['id']}/withdraw").status_code == 200
    assert desk.actions() == [("refund", "CANCELLED"), ("reply", "CANCELLED")]
    assert desk.get()["status"] == "OPEN"
    assert desk.get()["since"] == desk.get()["messages"][0]["created_at"]

    running = claim(desk.reply().json()["id"])
    assert refusal(desk.post(f"actions/{running.pk}/withdraw")) == (409, "TOO_LATE")


def test_a_task_for_a_person_is_done_only_with_a_reference(desk):
    reply = desk.reply(REFUNDED, **REFUND).json()
    task = reply["depends_on_id"]
    assert refusal(desk.post(f"actions/{task}/complete", reference="x")) == (409, "NOT_A_TASK")
    for action_id in (task, reply["id"]):
        actions.leave_to_person(action_id)

    early = desk.post(f"actions/{reply['id']}/complete", reference="phone")
    assert refusal(early) == (409, "DEPENDENCY_PENDING")
    assert desk.post(f"actions/{task}/complete", reference="bank-1").json()["status"] == "SUCCEEDED"


def test_an_unknown_refund_is_settled_and_never_retried(desk, api, supervisor):
    reply = desk.reply(REFUNDED, **REFUND).json()
    url, boss = f"actions/{reply['depends_on_id']}", desk.by(api(supervisor))
    actions.mark_unknown(claim(reply["depends_on_id"]), code="TIMEOUT")

    assert refusal(boss.post(f"{url}/retry")) == (409, "NOT_FAILED")
    boss.post(f"{url}/settle", succeeded=True, reference="re_1", reason="Seen in the bank")
    assert perform(reply["id"])


def test_a_retry_respects_what_was_refunded_meanwhile(desk, api, agent, supervisor):
    failed = claim(refund(desk, "40").json()["depends_on_id"])
    actions.fail(failed, code="DECLINED")
    other = TicketClient.file(api(agent))
    meanwhile = refund(other, "20").json()
    boss = desk.by(api(supervisor))
    assert refusal(boss.post(f"actions/{failed.pk}/retry")) == (400, "INVALID_PROPOSAL")

    other.post(f"actions/{meanwhile['id']}/withdraw")
    assert boss.post(f"actions/{failed.pk}/retry").json()["status"] == "PENDING"
    assert Action.objects.get(pk=failed.pk).provider_key != failed.provider_key
