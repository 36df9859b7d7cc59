"""Limits on the model, and drafting again once what a run lacked is there."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.access import system_user
from ai_runs import limits
from ai_runs.models import AIRun, ModelSpend
from ai_runs.providers import provider_for
from desk import drafting, redrafting
from desk.filing import NewTicket, open_ticket
from desk.runs import latest_run
from knowledge.models import Gap
from oversight.alerts import check_alerts
from oversight.models import Alert
from privacy.erasure import erase_customer
from shop.orders import save_orders
from tests.fakes.model_server import Failure, Reply, draft
from tests.support.desk import QUESTION, TicketClient, publish_returns
from tests.support.knowledge import publish

ANN = "ann@example.test"


@pytest.fixture
def ask(team, work):
    def file(body=QUESTION, sender=ANN, drafted=True):
        new = NewTicket(subject="Hello", body=body, customer_email=sender)
        ticket = open_ticket(actor=system_user(), team_id=team.pk, new=new).ticket
        if drafted:
            work()
        return ticket

    return file


def add_order(status="shipped"):
    row = {"number": "A1", "customer_email": ANN, "total": "9", "currency": "USD"}
    save_orders(actor=system_user(), rows=[row | {"status": status, "tracking": "TRK123456"}])


def age(**delta):
    then = timezone.now() - timedelta(**delta)
    AIRun.objects.update(created_at=then, finished_at=then)


@pytest.mark.parametrize("limit", [("MAX_DRAFTS_PER_SENDER", 2), ("DAILY_MODEL_BUDGET_USD", 0.12)])
def test_one_senders_flood_stops_at_their_share_and_raises_one_alert(
    ask, model_server, settings, work, limit
):
    publish_returns()
    setattr(settings, *limit)
    flood = [ask() for _ in range(4)]

    assert [latest_run(each).error_code for each in flood] == ["", "", *["SENDER_LIMIT"] * 2]
    assert latest_run(ask(sender="bo@example.test")).status == "WAIT_CONFIRM"
    check_alerts()
    assert list(Alert.objects.values_list("kind", "subject")) == [("flood", str(flood[2]))]

    redrafting.redraft_unavailable()
    assert AIRun.objects.count() == 5
    age(days=1)
    redrafting.redraft_unavailable()
    work()
    assert latest_run(flood[2]).status == "WAIT_CONFIRM"


def test_a_spent_budget_raises_an_alert_and_is_made_up_for(ask, model_server, settings, work):
    publish_returns()
    settings.DAILY_MODEL_BUDGET_USD = 0
    ticket = ask()
    check_alerts()
    redrafting.redraft_unavailable()
    assert (Alert.objects.get().kind, AIRun.objects.count()) == ("budget", 1)

    settings.DAILY_MODEL_BUDGET_USD = 5
    redrafting.redraft_unavailable()
    work()
    assert latest_run(ticket).status == "WAIT_CONFIRM"


def test_a_missing_model_is_made_up_for_unless_a_person_has_answered(
    ask, model_server, work, api, agent
):
    publish_returns()
    model_server.script(Failure(404))
    waiting, answered = ask(), ask()
    TicketClient(api(agent), answered.pk).reply()
    age(minutes=2)
    redrafting.redraft_unavailable()
    assert AIRun.objects.count() == 2

    model_server.script(lambda call: draft()(call) if call.input else "{}")
    redrafting.redraft_unavailable()
    work()
    assert (latest_run(waiting).status, answered.runs.count()) == ("WAIT_CONFIRM", 1)


def test_a_ticket_that_always_fails_is_not_tried_for_ever(ask, model_server, work, monkeypatch):
    monkeypatch.setattr(redrafting, "PROVIDER_REST", timedelta())
    model_server.script(lambda call: Failure(400, "prompt is too long") if call.input else "{}")
    ask()
    for _ in range(5):
        redrafting.redraft_unavailable()
        work()
    assert AIRun.objects.count() == redrafting.MAX_FALLBACKS_A_DAY


def test_a_call_that_timed_out_spends_the_budget(ask, model_server, settings):
    settings.MODEL_DEADLINE_SECONDS = 0.5
    model_server.script(Reply("{}", delay=20))
    run = latest_run(ask(drafted=False))
    provider_for("anthropic", "")  # Importing the client takes longer than this deadline.
    drafting.process_run(run.pk)
    assert ModelSpend.objects.get().cost > 0


def test_a_new_policy_redrafts_the_tickets_that_it_may_answer_and_closes_their_gap(ask, work):
    publish("hours", "Opening hours", "Our office is open from nine to five on weekdays.")
    answered, unrelated = ask(), ask("Which planet has the most moons?")
    assert Gap.objects.count() == 2

    publish_returns()
    for _ in range(2):
        redrafting.redraft_for_policies()
        work()

    assert (latest_run(answered).kind, answered.runs.count()) == ("policy", 2)
    assert (Gap.objects.get().ticket_id, unrelated.runs.count()) == (unrelated.pk, 1)


def test_an_order_that_arrives_or_moves_on_redrafts_the_answer(ask, work):
    ticket = ask("Where is my order?")
    assert latest_run(ticket).kind == "question"

    for status, words in [
        ("shipped", "has shipped"),
        ("shipped", "TRK"),
        ("delivered", "delivered"),
    ]:
        add_order(status)
        redrafting.redraft_for_orders()
        work()
        assert words in latest_run(ticket).suggestion["draft_reply"]
    assert ticket.runs.count() == 3


def test_an_answer_from_the_order_is_confirmed_traced_and_erased(ask, api, agent, admin):
    add_order()
    ticket = ask("Where is my order?")
    desk = TicketClient(api(agent), ticket.pk)
    assert desk.get()["run"]["kind"] == "order"
    desk.decide()
    add_order("delivered")
    assert "state: shipped" in desk.get("trace/")["runs"][0]["sources"][0]["text"]

    ticket.actions.update(status="SUCCEEDED")
    erase_customer(actor=admin, email=ANN)
    assert latest_run(ticket).sources == []


def test_after_a_question_the_ticket_waits_for_the_customer(ask, api, agent):
    ticket = ask("Where is my order?")
    TicketClient(api(agent), ticket.pk).decide()
    ticket.refresh_from_db()
    assert (ticket.status, ticket.waiting_on) == ("IN_PROGRESS", "customer")


def test_thanks_is_no_gap(ask):
    assert (latest_run(ask("Lovely, thank you!")).kind, Gap.objects.count()) == ("no_reply", 0)


@pytest.mark.parametrize(("by_hand", "category"), [(False, "faq"), (True, "return")])
def test_a_models_category_replaces_the_embedders_but_not_a_persons(
    ask, request, api, agent, work, by_hand, category
):
    publish_returns()
    desk = TicketClient(api(agent), ask().pk)
    assert desk.get()["category"] == "return"
    if by_hand:
        desk.post("triage", category="return")
    request.getfixturevalue("model_server")
    desk.post("runs")
    work()
    assert desk.get()["category"] == category


def test_a_server_that_takes_one_call_is_given_one(ask, model_server, settings, work):
    settings.MODEL_CONCURRENCY = 1
    first, second = (latest_run(ask(drafted=False)) for _ in range(2))
    held = drafting.claim_run(first.pk)
    assert drafting.claim_run(second.pk) is None

    drafting.finish_run(held, drafting.DraftResult("FAILED", "STRUCTURE_INVALID"))
    assert drafting.claim_run(second.pk).attempt == 1


def test_slow_answers_halve_the_calls_in_flight_and_quick_ones_add_one(ask, model_server):
    for _ in range(4):
        drafting.claim_run(latest_run(ask(drafted=False)).pk)
    limits.note_speed("anthropic", 90)
    assert (limits.slots(), limits.has_free_slot("anthropic")) == (2, False)
    limits.note_speed("anthropic", 2)
    assert limits.slots() == 3
