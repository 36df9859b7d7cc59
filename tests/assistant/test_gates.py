"""Each gate between an agent's words and a commit."""

from datetime import timedelta

import pytest
from django.db.models import F

from accounts.access import system_user
from ai_runs.assistant.models import Conversation
from desk.filing import Incoming, receive_message
from desk.runs import request_run
from desk.working import assign_ticket
from knowledge.documents import disable_document
from tests.assistant.desk import REFUND, SHORT, stage, use
from tests.fakes.model_server import Failure

SENT = [("reply", None)]


@pytest.mark.parametrize("phrase", ["confirm send", "确认发送"])
def test_a_strict_phrase_commits_the_preview_with_no_model_call(desk, model_server, agent, phrase):
    preview = desk.revise()
    calls = len(model_server.calls)

    assert desk.post(phrase).json()["kind"] == "committed"

    confirmation = desk.ticket.confirmations.get()
    assert (str(confirmation.run_id), confirmation.actor) == (preview["ai_run_id"], agent)
    assert desk.ticket.actions.get().payload["body"] == preview["preview"]["body"] == SHORT
    assert len(model_server.calls) == calls


def test_without_a_model_it_says_so_and_strict_phrases_work(new_desk, settings):
    settings.MODEL_PROVIDER = "quote"
    first, second = new_desk(), new_desk()

    assert first.say("confirm send")["kind"] == "committed"
    assert second.say("ok")["code"] == "NO_MODEL"
    assert (second.state()["has_model"], second.approved()) == (False, [])
    assert second.say("确认发送")["kind"] == "committed"


def test_assent_straight_after_the_preview_commits_if_the_classifier_agrees(desk):
    desk.revise()
    assert desk.say("Looks good, send it", "SUBMIT")["kind"] == "committed"
    assert desk.approved() == SENT


@pytest.mark.parametrize("assent", ["ok", "好的"])
def test_ok_after_a_question_commits_nothing(desk, model_server, assent):
    desk.revise()
    desk.model.steps = [use("answer", text="Shall I also change the amount?")]
    assert desk.say("Is that right?", "OTHER")["kind"] == "answer"

    assert desk.say(assent, "SUBMIT")["kind"] == "preview"

    assert desk.approved() == []
    assert model_server.calls[-1].input == {
        "assistant_last_message": "Shall I also change the amount?",
        "agent_message": assent,
    }


def test_doubt_and_failure_show_the_preview_again(desk, model_server):
    desk.revise()
    for answer in ({"intent": "SUBMIT", "certain": False}, "SUBMIT!", "", Failure(529)):
        turn = desk.say("ok", answer)
        assert turn["kind"] == "preview"
        assert ("can't be reached" in turn["reply"]) == isinstance(answer, Failure)
    assert desk.approved() == []
    assert SHORT not in str(model_server.calls[-1].input)


def test_changes_accumulate_until_they_are_closed(desk, model_server):
    runs = desk.ticket.runs.count()
    for change in ("Shorter", "Friendlier"):
        assert desk.say(change, "CHANGE")["kind"] == "noted"
    assert (desk.ticket.runs.count(), desk.state()["changes"]) == (runs, ["Shorter", "Friendlier"])

    assert desk.say("that's all")["kind"] == "preview"

    assert model_server.calls[-1].input["requests"] == ["Shorter", "Friendlier"]
    assert (desk.ticket.runs.count(), desk.state()["changes"]) == (runs + 1, [])


def test_nothing_commits_while_a_change_is_pending(desk):
    desk.revise()
    desk.say("Shorter", "CHANGE")

    assert desk.say("confirm send")["code"] == desk.say("ok", "SUBMIT")["code"] == "CHANGES_PENDING"

    assert desk.approved() == []
    assert desk.say("discard")["kind"] == "preview"
    assert desk.say("confirm send")["kind"] == "committed"


def test_a_question_cannot_stage(desk):
    runs = desk.ticket.runs.count()
    assert desk.say("What is the policy?", "OTHER")["code"] == "TOO_MANY_STEPS"
    assert desk.ticket.runs.count() == runs


def test_words_typed_before_the_preview_arrived_do_not_commit_it(desk):
    desk.model.intent = "SUBMIT"
    for text in ("Shorter, that's all", "confirm send", "ok"):
        assert desk.post(text).json()["status"] == "QUEUED"

    desk.work()

    assert [turn["kind"] for turn in desk.state()["turns"]] == ["preview"] * 3
    assert desk.approved() == []


def test_a_commit_is_bound_to_the_displayed_run_and_version(desk, agent):
    earlier = desk.run_id
    desk.revise()

    assert desk.post("confirm send", ai_run_id=earlier).json()["code"] == "STALE_RUN"
    assert desk.post("confirm send", ai_run_id=None).json()["kind"] == "preview"
    assert desk.post("confirm send", expected_version=9).json()["code"] == "STALE_VERSION"
    desk.model.intent = "SUBMIT"
    desk.post("ok")
    assign_ticket(actor=agent, ticket_id=desk.ticket.pk, expected_version=1, assignee=agent)
    desk.work()

    assert desk.state()["turns"][-1]["code"] == "STALE_VERSION"
    assert desk.approved() == []


def test_money_takes_a_second_confirmation_that_repeats_it(desk):
    assert "$20.00 · A1023" in desk.offer_refund()["reply"]
    assert desk.say("confirm 20.00 A1023", "SUBMIT")["kind"] == "preview"
    for wrong in ("confirm 49.00 A1023", "ok"):
        assert desk.say("confirm send")["reply"].endswith("confirm 20.00 A1023")
        desk.say(wrong, "SUBMIT")
    assert desk.approved() == []

    assert desk.say("ok", "SUBMIT")["kind"] == "confirm_again"
    assert desk.say("确认 20 A1023")["kind"] == "committed"

    assert desk.approved() == [("refund", 2000), ("reply", None)]


def test_the_agents_own_authority_applies(desk, team):
    team.agent_limits = {"USD": "10"}
    team.save()
    desk.revise(use("list_orders"), stage(**REFUND))
    desk.say("confirm send")
    assert desk.say("confirm 20.00 A1023")["code"] == "OVER_LIMIT"
    assert desk.approved() == []


def customer_writes(desk, new_desk):
    receive_message(
        actor=system_user(), ticket_id=desk.ticket.pk, new=Incoming(body="confirm send")
    )


def source_disabled(desk, new_desk):
    disable_document(actor=system_user(), slug="returns", reason="Wrong")


def ticket_switched(desk, new_desk):
    new_desk().say("preview")


def gone_idle(desk, new_desk):
    Conversation.objects.update(active_at=F("active_at") - timedelta(minutes=11))


@pytest.mark.parametrize("event", [customer_writes, source_disabled, ticket_switched, gone_idle])
@pytest.mark.parametrize("revised", [True, False])
def test_what_clears_the_staged_preview(desk, new_desk, event, revised):
    desk.revise() if revised else desk.say("preview")
    assert desk.state()["staged_run_id"] == desk.run_id

    event(desk, new_desk)

    state = desk.state()
    assert state["staged_run_id"] is None
    desk.post("confirm send", expected_version=state["ticket_version"])
    assert desk.approved() == []


def test_a_preview_is_staged_only_for_the_agent_who_saw_it(desk, api, supervisor):
    desk.revise()
    desk.client = api(supervisor)

    assert desk.state()["turns"] == []
    assert desk.say("confirm send")["kind"] == "preview"
    assert desk.approved() == []


def test_assent_counts_only_for_the_preview_that_it_follows(desk, agent):
    desk.revise()
    request_run(actor=agent, ticket_id=desk.ticket.pk)
    desk.work()
    desk.look()

    assert desk.say("ok", "SUBMIT")["kind"] == "preview"
    assert desk.approved() == []
