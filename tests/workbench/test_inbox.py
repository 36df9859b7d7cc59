import pytest

from desk.working import assign_tickets
from tests.conftest import make_ticket, make_user
from tests.workbench.screen import Screen, client_of, soup
from tickets.inbox import cursor_after, row_of
from tickets.models import Ticket


def subjects(response):
    return [link.text for link in soup(response).select(".subject")]


def test_pages_cover_every_ticket_in_a_fixed_number_of_queries(
    agent, team, django_assert_num_queries
):
    tickets = [make_ticket(team, "Hello", subject=f"No {number + 10**9}") for number in range(52)]
    assign_tickets(actor=agent, ticket_ids=[each.pk for each in tickets], assignee=agent)
    client = client_of(agent)
    client.get("/tickets/")  # Their saved views are kept from now on.
    with django_assert_num_queries(5):
        first = client.get("/tickets/?view=mine")
    with django_assert_num_queries(7):
        assert subjects(client.get("/tickets/?q=1000000051")) == ["No 1000000051"]

    second = client.get(soup(first).select_one(".pages a")["href"])
    assert subjects(first) + subjects(second) == [each.subject for each in tickets]


def test_a_ticket_leads_back_to_the_page_that_it_was_opened_from(agent, team):
    tickets = [make_ticket(team, "Hi", subject=subject) for subject in ("One", "Two", "Three")]
    client, cursor = client_of(agent), cursor_after("open", row_of(tickets[0]))
    listed = soup(client.get(f"/tickets/?view=open&cursor={cursor}"))
    opened = soup(client.get(listed.select_one(".subject")["href"]))

    assert subjects(client.get(opened.select_one("[data-key=u]")["href"])) == ["Two", "Three"]
    assert len(subjects(client.get(listed.select_one(".pages a")["href"]))) == 3


def test_a_row_marks_an_unverified_sender_until_somebody_vouches(agent, team):
    ticket = make_ticket(team, sender_email="stranger@else.test", trust="other_sender")
    client = client_of(agent)
    assert "Unverified" in soup(client.get("/tickets/?view=open")).select_one(".marks").text
    assert "Sent by stranger@else.test" in client.get(f"/tickets/{ticket.pk}/trace/").text

    Screen(agent, ticket).post("vouch", reason="Rang them.")
    assert not soup(client.get("/tickets/?view=open")).select_one(".marks").text


def test_nothing_of_another_team_shows(outsider, agent, ticket):
    client = client_of(outsider)
    page = client.get("/tickets/?view=open")
    assert {count.text for count in soup(page).select(".count")} == {"0"}
    assert subjects(page) == subjects(client.get("/tickets/list/?q=question")) == []
    for fragment in ("filters", "assignees"):
        assert b"Agent" not in client.get(f"/tickets/{fragment}/").content
    refused = client.post("/tickets/assign/", {"tickets": ticket.pk, "assign_to": "me"})
    assert refused.status_code == 404


def test_a_live_update_is_empty_until_something_changes(agent, team, ticket):
    client = client_of(agent)
    poll = soup(client.get("/tickets/?view=open")).select_one("#list")["hx-get"]
    assert client.get(poll).status_code == 204
    make_ticket(team, subject="Newer")
    assert subjects(client.get(poll)) == [ticket.subject, "Newer"]


@pytest.mark.parametrize("query", ["view=x", "cursor=x", "priority=x", "assignee=x", "q=%00"])
def test_a_bad_query_is_refused(agent, query):
    assert client_of(agent).get(f"/tickets/?{query}").status_code == 400


def test_a_resent_form_files_one_ticket_and_a_refused_one_keeps_its_text(agent, team):
    client = client_of(agent)
    token = soup(client.get("/tickets/new/")).select_one("[name=external_id]")["value"]
    new = {"customer_email": "a@b.test", "body": "Story", "team": team.slug, "external_id": token}

    refused = client.post("/tickets/new/", new | {"subject": "x" * 301})
    assert refused.status_code == 400 and "Story" in soup(refused).textarea.text
    for _ in range(2):
        assert client.post("/tickets/new/", new | {"subject": "Call"}).status_code == 302
    assert Ticket.objects.get().runs.count() == 1


def test_each_role_starts_on_a_page_that_it_may_open(agent, editor, auditor, team):
    for user in (agent, editor, auditor, make_user("root")):
        assert client_of(user).get("/", follow=True).status_code == 200
    assert client_of(editor).get("/").url != client_of(agent).get("/").url == "/tickets/"
