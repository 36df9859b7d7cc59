import random
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from privacy.erasure import erase_customer
from tests.conftest import CUSTOMER, make_ticket, make_user
from tests.support.desk import TicketClient, refusal
from tests.workbench.screen import client_of, soup
from tickets import inbox
from tickets.choices import Priority
from tickets.inbox import Inbox
from tickets.models import Action, Ticket
from tickets.waiting import urgency_of
from workbench.inbox.selection import Selection


@pytest.fixture
def mixed(team, other_team, agent):
    """Every mixture of what decides a ticket's place."""
    pick, now = random.Random(7).choice, timezone.now()
    times = [now + timedelta(hours=hours) for hours in range(-3, 4)]
    people = [None, None, agent, make_user("kim", team, "agent")]
    return Ticket.objects.bulk_create(
        Ticket(
            team=pick([team, team, team, other_team]),
            status=pick(["OPEN", "IN_PROGRESS", "WAIT_CONFIRM", "ESCALATED", "COMPLETED"]),
            assignee=pick(people),
            priority=pick(Priority.values),
            risk_flags=pick([[], [], [], ["risk_word"], ["legal"]]),
            waiting_on=pick(["us", "us", "us", "customer"]),
            snoozed_until=pick([None, None, None, times[-1]]),
            due_at=pick([None, *times]),
            waiting_since=pick(times),
        )
        for _each in range(300)
    )


@pytest.mark.parametrize("role", ["agent", "supervisor"])
def test_the_queue_holds_all_that_needs_this_person_most_urgent_first(mixed, team, role, request):
    user = request.getfixturevalue(role)

    def needs_them(ticket):
        if ticket.team != team or ticket.status == "COMPLETED" or ticket.is_waiting:
            return False
        return role == "supervisor" if ticket.needs_supervisor else ticket.assignee in (None, user)

    def place(ticket):
        urgency = urgency_of(ticket.priority, ticket.risk_flags)
        return urgency, ticket.due_at or ticket.waiting_since, ticket.pk

    page = Inbox(user).page("queue", {}, size=7)
    rows = page.rows
    while page.next_cursor:
        page = Inbox(user).page("queue", {}, cursor=page.next_cursor, size=7)
        rows += page.rows
    expected = [each.pk for each in sorted(filter(needs_them, mixed), key=place)]
    assert [row["id"] for row in rows] == expected
    assert Inbox(user).counts()["queue"] == len(expected) > 21


def test_each_part_of_the_queue_is_read_from_its_index_in_order(mixed, supervisor):
    of = inbox._List(Inbox(supervisor)._reader, "queue", 5)
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
    for after in (None, inbox._Place(2, timezone.now(), mixed[0].pk)):
        plan = inbox._listed(supervisor.pk, (), after, of=of).explain()
        for index in ("queue_for_anyone", "queue_for_assignee", "queue_for_supervisors"):
            assert f"Index Scan using {index}" in plan, plan
        assert plan.count("->  Sort") <= 1, plan  # The few tickets with tasks.
        seeks = [line for line in plan.splitlines() if "Index Cond" in line and "ROW(" in line]
        assert len(seeks) == (3 if after else 0), plan


def test_a_task_keeps_its_completed_ticket_in_the_queue(api, agent):
    desk = TicketClient.file(api(agent))
    desk.reply()
    assert Inbox(agent).page("queue", {}).rows == []
    Action.objects.update(connector=Action.PERSON)
    assert [str(row["id"]) for row in Inbox(agent).page("queue", {}).rows] == [desk.id]


def test_the_landing_view_shows_first_words_and_deadlines_without_a_draft(team, agent):
    make_ticket(team, "My  <b>lamp</b>\narrived bent")
    row = soup(client_of(agent).get("/tickets/")).select_one(".ticket-row")
    assert row.select_one(".preview").text == "My <b>lamp</b> arrived bent"
    assert row.select_one(".wait").text == "Due in 7h"


def test_something_more_urgent_is_next_though_it_came_in_above(team, agent):
    first, second, late = (make_ticket(team) for _each in range(3))
    queue = Selection.of({})
    assert str(second.pk) in queue.next_to_work_on(agent, first)
    Ticket.objects.filter(pk=late.pk).update(priority="urgent")
    assert str(late.pk) in queue.next_to_work_on(agent, first)


def test_saved_views_are_private_unless_a_supervisor_shares_them(api, agent, supervisor, outsider):
    def names(user):
        return [each["name"] for each in api(user).get("/api/v1/views/").json()]

    def save(user, name, **more):
        view = {"name": name, "filters": {"priority": "high"}} | more
        return api(user).post("/api/v1/views/", view)

    assert names(agent) == []
    own = save(agent, "Own").json()["id"]
    assert save(agent, "Own").json()["id"] == own
    shared = save(supervisor, "Ours", team="support").json()["id"]
    assert [names(each) for each in (agent, supervisor, outsider)] == [
        ["Own", "Ours"],
        ["Ours"],
        [],
    ]
    assert save(agent, "Ours", team="support").status_code == 403
    for filters in ({"priority": "huge"}, {"colour": "red"}):
        assert refusal(save(agent, "Odd", filters=filters)) == (400, "INVALID_CHOICE")
    deleting = [(agent, shared), (supervisor, own), (agent, own)]
    answers = [api(user).delete(f"/api/v1/views/{pk}/").status_code for user, pk in deleting]
    assert (answers, names(agent)) == ([403, 404, 204], ["Ours"])


def test_a_view_saved_in_the_inbox_is_a_tab_until_its_customer_is_erased(ticket, agent, admin):
    client = client_of(agent)
    saved = client.post("/tickets/views/", {"name": "Pat", "customer_email": CUSTOMER})
    page = soup(client.get(saved["HX-Redirect"]))
    assert [each.text for each in page.select(".list-head [aria-current]")] == ["Pat"]
    erase_customer(actor=admin, email=CUSTOMER)
    assert soup(client.get("/tickets/")).select(".list-head .tabs a")[-1].text != "Pat"
    assert Ticket.objects.get().preview == ""


def test_the_first_page_and_its_counts_are_a_query_each(ticket, agent):
    tickets = Inbox(agent)
    with CaptureQueriesContext(connection) as queries:
        assert len(tickets.page("queue", {}).rows) == tickets.counts()["queue"] == 1
    assert len(queries) == 2
