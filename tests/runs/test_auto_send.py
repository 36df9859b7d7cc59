import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.utils import timezone

from ai_runs.models import AutoSend, Confirmation
from ai_runs.routing import set_route
from core.tasks import all_tasks
from desk.signatures import save_signature
from desk.tasks import review_auto_send
from oversight.alerts import check_alerts
from oversight.models import Alert
from tests.conftest import make_order, make_ticket
from tests.fakes.model_server import draft, reading
from tests.support.desk import QUESTION, TicketClient, claim, publish_returns, refusal
from workbench import presence

URL = "/api/v1/teams/support/auto-send/"
ON = {"category": "faq", "enabled": True}


@pytest.fixture
def ask(api, agent, work, model_server, settings):
    settings.AUTO_SEND_CONFIRMATIONS, settings.AUTO_SEND_SAMPLE_PERCENT = 2, 0
    publish_returns()
    client = api(agent)

    def file(body=QUESTION, **fields):
        ticket = TicketClient.file(client, body, **fields)
        work()
        return ticket

    return file


def build_record(ask, days=15):
    ask().decide()
    Confirmation.objects.update(created_at=timezone.now() - timedelta(days=days))
    ask().decide(), ask().decide()


@pytest.fixture
def earned(ask, api, supervisor):
    build_record(ask)
    assert api(supervisor).post(URL, ON).status_code == 200


def test_it_is_off_by_default_however_good_the_record(ask):
    build_record(ask)
    assert ask().get()["status"] == "WAIT_CONFIRM"


@pytest.mark.parametrize("lack", ["time", "count", "edits", "undone"])
def test_it_must_be_earned(ask, api, supervisor, settings, lack):
    build_record(ask, days=13 if lack == "time" else 15)
    if lack == "count":
        settings.AUTO_SEND_CONFIRMATIONS = 3
    if lack == "undone":
        undone = ask()
        undone.post(f"actions/{undone.decide().json()['reply_id']}/withdraw")
    if lack == "edits":
        ask().decide(final_reply="Other words")
    assert refusal(api(supervisor).post(URL, ON)) == (409, "NOT_EARNED")


def test_a_plain_reply_leaves_without_an_approver(ask, earned):
    trace = ask().get("trace/")
    assert trace["ticket"]["status"] == "COMPLETED"
    assert trace["confirmations"][0]["actor"] is trace["actions"][0]["approved_by"] is None


@pytest.mark.parametrize(
    "change",
    [
        {"sentiment": "frustrated"},
        {"confidence": 0.84},
        {"risk_level": "medium"},
        {"classification": "billing"},
        {"classification": "bug"},
        {"requires_human_confirmation": True},
        {"missing_information": ["The order"]},
        {"action": "refund", "proposal": {"order": "A1023", "amount": "5"}},
        {"draft_reply": "您好，感谢您的来信，我们很乐意为您解答。"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_anything_else_waits_for_a_person(ask, earned, model_server, change):
    make_order()
    model_server.script(draft(**change))
    assert ask().actions() == []


def test_it_signs_for_the_team_copies_nobody_and_stops_after_other_people(
    earned, team, supervisor, work
):
    save_signature(actor=supervisor, team=team.slug, text="{agent}\nLamp Shop")
    kim, tickets = "kim@example.org", []
    for author in ("customer", "participant", "third_party"):
        ticket = make_ticket(team, QUESTION, customer_email=f"{author}@example.org", copied=[kim])
        side_thread = "A1" * (author == "third_party")
        ticket.messages.create(author=author, body=QUESTION, side_thread=side_thread)
        tickets.append(ticket)
    work()
    sent = [[(each.payload["signature"], each.cc) for each in t.actions.all()] for t in tickets]
    assert sent == [[("Lamp Shop", [])], [], []]


def test_a_repaired_draft_waits_for_a_person(ask, earned, model_server):
    model_server.script("not JSON", draft())
    assert ask().get()["status"] == "WAIT_CONFIRM"


def test_another_model_must_earn_it_again(ask, earned, supervisor, team):
    set_route(actor=supervisor, team_id=team.pk, model="another")
    assert ask().get()["status"] == "WAIT_CONFIRM"


def test_a_quoted_draft_is_never_sent(ask, earned, settings):
    settings.MODEL_PROVIDER = "quote"
    assert ask().get()["status"] == "WAIT_CONFIRM"


def test_one_sender_gets_three_automatic_replies_a_day(ask, earned):
    assert [len(ask().actions()) for _ in range(4)] == [1, 1, 1, 0]
    assert ask(customer_email="kim@customer.test").actions()


def test_a_ticket_with_a_stopped_approval_waits_for_a_person(ask, earned, work):
    ticket = ask()
    ticket.post("messages", body=QUESTION)
    work()
    assert ticket.actions() == [("reply", "CANCELLED")]


@pytest.mark.parametrize("by_hand", [False, True])
def test_it_turns_itself_off_when_the_sample_is_changed(ask, earned, settings, work, by_hand):
    settings.AUTO_SEND_SAMPLE_PERCENT = 100
    for _ in range(3):
        assert AutoSend.objects.get().enabled
        ask().reply() if by_hand else ask().decide(final_reply="Other words")
        work()
        review_auto_send()
    assert not AutoSend.objects.get().enabled
    check_alerts()
    assert Alert.objects.filter(kind="auto_send").count() == 1


def test_it_is_off_once_its_model_is_only_a_trial_and_stays_off(
    ask, earned, supervisor, team, settings
):
    set_route(
        actor=supervisor,
        team_id=team.pk,
        model="new",
        trial_model=settings.MODEL,
        trial_percent=100,
    )
    assert ask().actions() == []
    set_route(actor=supervisor, team_id=team.pk)
    assert (ask().actions(), AutoSend.objects.get().enabled) == ([], False)


@pytest.mark.parametrize("swept", [True, False])
def test_turning_it_off_stops_the_replies_that_are_waiting(
    ask, earned, api, supervisor, work, swept
):
    ticket = ask()
    api(supervisor).post(URL, ON | {"enabled": False})
    if not swept:
        work.lose()
        assert claim(ticket.get()["actions"][0]["id"]) is None
    work()
    assert (ticket.actions(), ticket.get()["status"]) == ([("reply", "CANCELLED")], "WAIT_CONFIRM")


def test_it_leaves_a_ticket_whose_draft_was_rejected_to_people(ask, earned, model_server, work):
    model_server.script(draft(confidence=0.5), draft())
    ticket = ask()
    ticket.decide("REJECTED", reason="Wrong tone.")
    ticket.post("messages", body=QUESTION)
    work()
    assert (ticket.actions(), ticket.get()["status"]) == ([], "WAIT_CONFIRM")


@pytest.mark.parametrize("why", ["typing", "unverified"])
def test_it_sends_nothing_while_a_person_types_or_to_an_unverified_sender(
    earned, team, agent, work, why
):
    ticket = make_ticket(team, QUESTION, trust="failed" if why == "unverified" else "unchecked")
    presence.arrive(agent, ticket, writing=why == "typing")
    work()
    ticket.refresh_from_db()
    assert (ticket.status, ticket.actions.count()) == ("WAIT_CONFIRM", 0)


def test_the_limit_holds_for_mails_that_are_drafted_at_once(transactional_db, earned, team, work):
    runs = [make_ticket(team, QUESTION).active_run_id for _ in range(12)]
    work.lose()
    together = threading.Barrier(len(runs))

    def counted_together(ticket):
        with suppress(threading.BrokenBarrierError):
            together.wait(10)
        return False

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(len(runs)) as pool:
        patch.setattr("desk.auto_send._somebody_is_on", counted_together)
        list(pool.map(all_tasks()["desk.process_run"].run, runs))
    assert Confirmation.objects.filter(actor=None).count() == 3


def test_nothing_leaves_without_a_clean_second_reading(ask, earned, model_server, settings):
    for answer in ("not JSON", reading("unsupported")):
        model_server.reader = answer
        assert ask().get()["status"] == "WAIT_CONFIRM"
    settings.SECOND_READING = False
    assert ask().get()["status"] == "WAIT_CONFIRM"
