"""What the assistant reads, stages and keeps."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.access import system_user
from ai_runs.assistant import loop
from ai_runs.assistant.models import Turn
from ai_runs.models import AIRun, ModelSpend
from audit.models import AuditEvent
from desk import actions, tasks
from desk.assistant import worker
from desk.assistant.conversation import MAX_UNANSWERED, erase_turns
from desk.filing import Incoming, receive_message
from shop.models import Coupon
from tests.assistant.desk import REFUND, SHORT, stage, use
from tests.conftest import make_order, make_ticket
from tests.fakes.model_server import Failure
from tests.support.knowledge import publish
from tickets.models import Ticket


def test_a_preview_is_a_run_that_shows_what_changed(desk, agent):
    Coupon.objects.create(code="SORRY10", percent_off=10)
    Ticket.objects.update(order=make_order())  # Without one, a percentage has no known value.
    earlier = desk.run_id
    text = "Thank you. We can offer you 10% off."

    answer = desk.revise(
        use("list_coupons"),
        stage(draft_reply=text, action="compensate", proposal={"coupon": "SORRY10"}),
    )
    preview = answer["preview"]
    assert preview, answer["reply"]

    assert preview["body"] == text
    assert preview["proposal"] == {"order": "A1023", "coupon": "SORRY10"}
    assert preview["effect_before"] == "Send the reply"
    assert "".join(piece for mark, piece in preview["diff"] if mark != "del") == text
    assert preview["diff"][0] == ["same", "Thank you"]
    run = AIRun.objects.get(pk=preview["ai_run_id"])
    assert (run.status, run.requested_by, len(run.attempts)) == ("WAIT_CONFIRM", agent, 2)
    assert run.sources[0]["document"] == run.snapshot["passages"][0]["document"] == "returns"
    assert AIRun.objects.get(pk=earlier).status == "SUPERSEDED"
    assert ModelSpend.objects.get().cost == sum(each.cost for each in AIRun.objects.all())
    assert desk.say("confirm send")["reply"].endswith("confirm SORRY10 A1023")
    assert desk.say("confirm sorry10 a1023")["kind"] == "committed"


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([stage(draft_reply="Your refund has been issued.")], "FALSE_COMPLETION"),
        ([stage(**REFUND)], "INVALID_PROPOSAL"),  # a real order, but never looked up
        ([use("list_orders")], "TOO_MANY_STEPS"),
        ([Failure(529)], "MODEL_UNAVAILABLE"),
    ],
)
def test_a_failed_preview_keeps_the_earlier_draft_and_the_changes(desk, model_server, steps, code):
    turn = desk.revise(*steps)

    assert (turn["code"], turn["preview"]) == (code, None)
    assert desk.ticket.runs.get().status == "WAIT_CONFIRM"
    assert desk.state()["changes"] == ["Change it"]
    assert len(Turn.objects.get().calls) == len(model_server.calls) - 1 <= loop.MAX_STEPS


def test_a_failed_preview_is_repaired_once(desk):
    assert desk.revise(stage(draft_reply="You have 14 days."), stage())["preview"]["body"] == SHORT


def test_tools_read_only_what_the_agent_may_and_only_of_this_customer(
    desk, team, other_team, model_server
):
    make_order("B2001", customer_email="other@customer.test")
    make_ticket(team, "Visible. Call me on +1 202 555 0143.")
    make_ticket(team, "HIDDEN", customer_email="other@customer.test")
    make_ticket(other_team, "HIDDEN")
    publish("warranty", "Warranty", "The warranty lasts for two years.")
    publish("trade", "Warranty", "The HIDDEN warranty lasts for five years.", teams=[other_team])
    desk.work.lose()
    desk.model.steps = [
        use("list_orders"),
        use("list_earlier_tickets"),
        use("search_policy", query="How long does the warranty last?"),
        use("answer", text="Two years."),
    ]

    assert desk.say("Anything known about ann@example.com?", "OTHER")["reply"] == "Two years."

    seen = json.dumps(model_server.calls[-1].input)
    assert all(word in seen for word in ("A1023", "Visible", "two years"))
    assert not any(word in seen for word in ("B2001", "HIDDEN", "555 0143", "ann@"))


def test_a_customers_secret_stops_the_assistant_too(new_desk, model_server):
    desk = new_desk(body="My password is hunter2! Can I return an item?")
    assert desk.revise()["code"] == "SECRET_SENT"
    assert model_server.calls == []


def test_a_model_with_no_price_counts_toward_the_budget(desk, settings):
    settings.MODEL, before = "my-model", ModelSpend.objects.get().cost
    desk.say("Shorter")
    assert ModelSpend.objects.get().cost > before


def test_the_daily_budget_applies(desk, settings):
    settings.DAILY_MODEL_BUDGET_USD = 0
    assert desk.revise()["code"] == "MODEL_UNAVAILABLE"


def test_a_customer_who_writes_while_the_model_works_voids_its_preview(desk):
    desk.post("Shorter, that's all")
    turn = worker._claim(Turn.objects.get().pk)
    conclusion = worker.Thinking(turn).conclude()
    receive_message(actor=system_user(), ticket_id=desk.ticket.pk, new=Incoming(body="Never mind"))

    worker._finish(turn.pk, conclusion, [], "")

    assert not desk.ticket.runs.filter(from_assistant=True).exists()
    state = desk.state()
    assert (state["turns"][0]["code"], state["changes"]) == ("STALE_VERSION", [])


@pytest.fixture
def approved_refund(desk):
    desk.offer_refund()
    desk.say("confirm send")
    desk.say("confirm 20.00 A1023")
    desk.look()
    return desk.ticket.actions.get(kind="refund")


def amend(desk, action):
    whole = {"action": "refund", "proposal": {"order": "A1023", "amount": "49.00"}}
    whole["draft_reply"] = "We will refund $49.00."
    return desk.revise(use("list_actions"), stage(amends=str(action.pk), **whole))


def start(action):
    type(action).objects.filter(pk=action.pk).update(due_at=timezone.now())
    assert actions.claim_action(action.pk, connector="test")


def test_an_amendment_replaces_a_pending_action_only_once_confirmed(desk, approved_refund):
    preview = amend(desk, approved_refund)["preview"]
    assert "$20.00" in preview["effect_before"]
    desk.ticket.refresh_from_db()
    assert (desk.ticket.status, desk.approved()[0]) == ("COMPLETED", ("refund", 2000))

    desk.say("confirm send")
    assert desk.say("confirm 49.00 A1023")["kind"] == "committed"

    assert desk.approved() == [("refund", 4900), ("reply", None)]


def test_an_action_that_has_started_cannot_be_amended(desk, approved_refund):
    reply = approved_refund.dependents.get()
    amend(desk, reply)
    desk.say("confirm send")
    start(approved_refund)

    assert desk.say("confirm 49.00 A1023")["code"] == "TOO_LATE"

    reworded = desk.revise(use("list_actions"), stage(amends=str(reply.pk)))
    assert reworded["code"] == "INVALID_PROPOSAL"
    assert desk.approved() == [("refund", 2000), ("reply", None)]


def test_a_new_reply_and_an_amendment_exclude_each_other(desk, approved_refund):
    body = {"expected_version": desk.version, "reason": "One more thing"}
    desk.client.post(desk.url.replace("assistant", "reopen"), body)
    desk.look()
    amendment = amend(desk, approved_refund)["ai_run_id"]

    new = desk.revise()["ai_run_id"]

    assert desk.state()["staged_run_id"] == new
    assert AIRun.objects.get(pk=amendment).status == "SUPERSEDED"


def test_a_lost_wake_up_and_a_dead_worker_leave_no_turn_hanging(desk):
    desk.post("Shorter")
    desk.post("Friendlier")
    worker._claim(Turn.objects.first().pk)
    desk.work.lose()
    past = timezone.now() - timedelta(minutes=1)
    Turn.objects.filter(status="RUNNING").update(lease_until=past)
    tasks.sweep_turns()
    desk.work.lose()
    Turn.objects.update(due_at=past)

    tasks.sweep_turns()
    desk.work()

    assert [turn["code"] or turn["kind"] for turn in desk.state()["turns"]] == [
        "INTERRUPTED",
        "noted",
    ]


def test_access_and_limits(desk, api, auditor, outsider, integration):
    for field, value in [("text", ""), ("text", "x" * 2001), ("text", "\0"), ("ai_run_id", "7")]:
        body = {"text": "ok", "expected_version": 1, field: value}
        response = desk.client.post(desk.url, body)
        assert (response.status_code, response.json()["field"]) == (400, field)
    statuses = [desk.post("Shorter").status_code for _ in range(MAX_UNANSWERED + 1)]
    assert statuses == [202] * MAX_UNANSWERED + [409]
    for user, status in [(None, 401), (auditor, 403), (integration, 403), (outsider, 404)]:
        desk.client = api(user)
        assert desk.post("confirm send").status_code == status
        assert desk.client.get(desk.url).status_code == status


def test_erasure_removes_one_tickets_turns_and_the_audit_never_held_them(new_desk):
    erased, kept = new_desk(), new_desk()
    kept.say("Shorter", "CHANGE")
    erased.say("MARKER", "CHANGE")
    erased.post("MARKER, still queued")

    assert erase_turns([erased.ticket.pk]) == 2

    erased.work()
    assert (erased.state()["changes"], Turn.objects.get().text) == ([], "Shorter")
    assert "MARKER" not in str(list(AuditEvent.objects.values()))


def test_the_panel_costs_the_same_however_long_the_conversation(
    desk, client, agent, django_assert_max_num_queries
):
    for _ in range(6):
        desk.say("preview")
    client.force_login(agent)
    with django_assert_max_num_queries(12):
        page = client.get(f"/tickets/{desk.ticket.pk}/assistant/")
    assert page.content.count(b"assistant-preview") == 1


def test_the_panel_keeps_typed_text_through_a_conflict(desk, client, agent):
    client.force_login(agent)
    form = {"text": "<b>Shorter</b>", "shown_version": 9}
    page = client.post(f"/tickets/{desk.ticket.pk}/assistant/", form).content.decode()
    assert 'value="&lt;b&gt;Shorter&lt;/b&gt;"' in page
    assert "The ticket has changed" in page
