from datetime import timedelta

import pytest
from django.utils import timezone

from audit.models import AuditEvent
from desk import lifecycle, tasks
from desk.filing import Incoming, receive_message
from tests.conftest import make_order
from tests.support.desk import REFUND, TicketClient, perform, refusal
from tickets.models import Action, ServiceLevel, Ticket


def later(**span):
    return (timezone.now() + timedelta(**span)).isoformat()


def time_is_up():
    Ticket.objects.exclude(snoozed_until=None).update(snoozed_until=timezone.now())
    tasks.end_waits()


def listed(desk, view):
    rows = desk.client.get(f"/api/v1/tickets/?view={view}").json()["results"]
    return desk.id in [row["id"] for row in rows]


def reasons():
    return [each.data["why"] for each in AuditEvent.objects.filter(name="ticket.woken")]


@pytest.fixture
def desk(api, agent):
    return TicketClient.file(api(agent), customer_name="Pat Lee")


def send(desk, body="Hold the button for five seconds.", **fields):
    assert perform(desk.reply(body, **fields).json()["id"])


def test_a_snoozed_ticket_leaves_the_queue_and_comes_back_saying_why(desk):
    due = desk.get()["due_at"]
    assert desk.post("snooze", until=later(hours=2)).json()["snoozed_until"]
    tasks.end_waits()
    views = ("queue", "unassigned", "waiting", "open")
    assert [listed(desk, view) for view in views] == [False, False, True, True]
    time_is_up()
    back = desk.get()
    assert (back["woken_by"], back["snoozed_until"], back["due_at"]) == ("time", None, due)
    assert listed(desk, "queue")
    assert reasons() == ["time"]


def test_a_snooze_is_refused_when_it_makes_no_sense(desk):
    for until in (later(minutes=-1), later(days=400)):
        assert refusal(desk.post("snooze", until=until)) == (400, "INVALID_TIME")
    until = later(hours=1)
    assert refusal(desk.post("snooze", until=until, expected_version=9)) == (409, "STALE_VERSION")
    assert refusal(desk.post("snooze", until=until, waiting_on="customer")) == (409, "UNANSWERED")
    assert refusal(desk.reply(wait_until=later(days=-1))) == (400, "INVALID_TIME")
    send(desk)
    assert refusal(desk.post("snooze", until=until)) == (409, "TICKET_COMPLETED")


@pytest.mark.parametrize(
    ("wait_for", "why"),
    [("customer", "no_answer"), ("third_party", "no_answer"), ("us", "follow_up")],
)
def test_send_and_wait_stops_the_clock_until_the_time_is_up(desk, wait_for, why):
    send(desk, wait_for=wait_for)
    waiting = desk.get()
    assert (waiting["status"], waiting["waiting_on"]) == ("IN_PROGRESS", wait_for)
    assert (waiting["due_at"], listed(desk, "queue")) == (None, False)
    time_is_up()
    assert (desk.get()["woken_by"], listed(desk, "queue")) == (why, True)
    assert desk.get()["due_at"]


def test_an_answer_a_person_or_an_undo_ends_the_wait(desk):
    send(desk, wait_until=later(days=1))
    assert desk.post("messages", body="It is still broken").json()["snoozed_until"] is None
    desk.post("snooze", until=later(days=1), waiting_on="third_party")
    assert desk.post("snooze", until=None).json()["waiting_on"] == "us"
    desk.post(f"actions/{desk.reply(wait_for='customer').json()['id']}/withdraw")
    assert listed(desk, "queue")
    assert desk.get()["asked_at"]
    assert sorted(reasons()) == ["answer", "person"]


def test_no_snooze_hides_a_hazard(desk, api, supervisor):
    desk.post("snooze", until=later(days=1))
    lifecycle.advance(ticket := Ticket.objects.get(), ticket.status, risk_flags=["safety"])
    lead = desk.by(api(supervisor))
    assert (lead.get()["woken_by"], listed(lead, "queue")) == ("risk", True)
    assert refusal(lead.post("snooze", until=later(days=1))) == (409, "HAZARD_UNANSWERED")
    assert refusal(desk.post("snooze", until=later(days=1))) == (403, "SUPERVISOR_REQUIRED")


@pytest.mark.parametrize("obstacle", ["", "unsent", "escalated", "time given", "turned off"])
def test_silence_closes_only_what_is_settled(desk, team, obstacle):
    ServiceLevel.objects.create(team=team, close_after_days=5)
    until = later(days=1) if obstacle == "time given" else None
    reply = desk.reply(wait_for="customer", wait_until=until).json()["id"]
    if obstacle != "unsent":
        perform(reply)
    if obstacle == "escalated":
        Ticket.objects.update(status="ESCALATED")
    if obstacle == "turned off":
        ServiceLevel.objects.update(close_after_days=None)
    time_is_up()
    assert (desk.get()["status"] == "COMPLETED") == (not obstacle)
    assert reasons() == (["no_answer"] if obstacle else [])


def test_keep_open_never_ends_by_itself(desk, team):
    ServiceLevel.objects.create(team=team, close_after_days=5)
    send(desk, keep_open=True)
    time_is_up()
    assert (desk.get()["status"], listed(desk, "waiting")) == ("IN_PROGRESS", True)


@pytest.mark.parametrize("plan", [{}, {"wait_for": "us"}])
def test_thanks_changes_nothing_and_stays_visible(desk, plan):
    send(desk, **plan)
    before = desk.get()
    after = desk.post("messages", body="Great, thanks Agent!\n\nPat").json()
    assert after["messages"][-1]["acknowledgement"]
    assert after | {"messages": []} == before | {"messages": []}


def test_thanks_stops_nothing_that_is_approved(desk):
    make_order()
    desk.reply(**REFUND)
    assert desk.post("messages", body="Thank you!").json()["status"] == "COMPLETED"
    assert [(each.status, each.held) for each in Action.objects.all()] == [("PENDING", False)] * 2


@pytest.mark.parametrize("meanwhile", ["answered", "closed", "waiting", "nothing"])
def test_a_promised_follow_up_outlasts_the_customers_next_message(desk, meanwhile):
    send(desk, "I'll update you in 3 days.", wait_for="us", wait_until=later(days=3))
    promised = desk.get()["snoozed_until"]
    assert desk.post("messages", body="Is it the blue one?").json()["follow_up_at"] == promised
    if meanwhile == "closed":
        desk.post("close")
    elif meanwhile != "nothing":
        send(desk, "Yes.", keep_open=meanwhile == "waiting")
    tasks.end_waits()
    assert listed(desk, "queue") == (meanwhile == "nothing")

    Ticket.objects.update(follow_up_at=timezone.now())
    tasks.end_waits()

    back = desk.get()
    assert (back["woken_by"], back["follow_up_at"]) == ("follow_up", None)
    assert listed(desk, "queue")


def test_a_person_can_drop_the_follow_up(desk):
    send(desk, wait_for="us")
    desk.post("messages", body="It has come after all, so no need to write.")
    assert desk.post("snooze", until=None).json()["follow_up_at"] is None


@pytest.mark.parametrize(
    "doubt", ["unanswered", "closed", "answer", "file", "flag", "asked", "subject", "but"]
)
def test_any_doubt_makes_thanks_a_real_message(desk, agent, doubt):
    if doubt == "closed":
        desk.post("close", reason="Nothing to say")
    elif doubt == "answer":
        send(desk, "Shall we take it back?", keep_open=True)
        desk.reply("We have waited long enough.")
    elif doubt != "unanswered":
        send(desk, "Shall we take it back?" if doubt == "asked" else "Hold the button.")
    if doubt == "flag":
        Ticket.objects.update(risk_flags=["risk_word"])
    new = Incoming(
        body="OK thanks, but it broke" if doubt == "but" else "OK, thanks",
        files=[("a.txt", "text/plain", b"a")] if doubt == "file" else (),
        subject="Cancel my order" if doubt == "subject" else "Re: Returns",
    )
    filed = receive_message(actor=agent, ticket_id=desk.id, new=new)
    assert (filed.message.acknowledgement, listed(desk, "queue")) == (False, True)


@pytest.mark.parametrize(("emoji", "real"), [("👍", False), ("👎", True), ("😡", True)])
def test_only_a_friendly_reaction_is_left_at_that(desk, agent, emoji, real):
    send(desk)
    new = Incoming(body=f"{emoji}\n\nPat Lee reacted via Gmail", automatic=True, reaction=True)
    receive_message(actor=agent, ticket_id=desk.id, new=new)
    assert listed(desk, "queue") == real
