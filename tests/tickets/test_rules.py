"""The rules that sort tickets."""

from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import members
from accounts.access import system_user
from desk import notifying, rules
from desk.tagging import add_customer_tags
from desk.tasks import retire_stale_work
from tests.conftest import make_order, make_ticket, make_user
from tests.fakes.model_server import draft
from tests.support.desk import QUESTION, TicketClient, publish_returns, refusal
from tests.tickets.test_races import at_once
from tickets.models import Action, Ticket

RULES = "/api/v1/rules/"
FIRE = "The battery caught fire and there was smoke."


@pytest.fixture
def rule(admin, team):
    def add(name="A rule", **fields):
        return rules.save_rule(actor=admin, name=name, **{"enabled": True} | fields)

    return add


@pytest.mark.parametrize(
    ("conditions", "meeting", "missing"),
    [
        ({"words": ["invoice", "发票"]}, {"body": "请开發票"}, {"body": "My voice is gone"}),
        ({"words": ["late parcel"]}, {"subject": "Late parcels"}, {"body": "Parcel is late"}),
        ({"languages": ["zh"]}, {"body": "我的耳機壞了"}, {}),
        ({"mailboxes": ["B2B@shop.test"]}, {"mailbox": "b2b@shop.test"}, {}),
        ({"customer_tags": ["VIP"]}, {}, {"customer_email": "kim@customer.test"}),
        ({"min_order_value": "49", "currency": "USD"}, {"body": "A1023"}, {"body": "A2"}),
        ({"min_order_value": "49", "currency": "EUR"}, {"body": "A3"}, {"body": "A1023"}),
        ({"words": ["a2"], "languages": ["zh"]}, {"body": "订单 A2 坏了"}, {"body": "A2 is late"}),
    ],
)
def test_each_condition(team, rule, conditions, meeting, missing):
    add_customer_tags(make_order().customer_id, ["vip"])
    make_order("A2", "48.99")
    make_order("A3", "60", currency="EUR")
    rule(tags=["hit"], **conditions)
    assert [make_ticket(team, **each).tags for each in (meeting, missing)] == [["hit"], []]


def test_the_first_rule_wins_and_the_trace_names_those_that_acted(api, admin, rule, other_team):
    seller = make_user("seller", other_team, "agent")
    rule("Off", priority="urgent", enabled=False)
    rule("Outranked", priority="low")
    first = rule("Bulk", words=["pallet"], to_team="wholesale", priority="high", position=1)
    rule("Back", team="wholesale", to_team="support")
    rule("Round", team="wholesale", assign=True, tags=["b2b"])

    filed = api(admin).post(
        "/api/v1/tickets/", {"subject": "Pallets", "body": "Ten", "customer_email": "a@b.test"}
    )

    shown = [filed.json()[name] for name in ("team", "priority", "tags", "assignee_id")]
    assert shown == ["wholesale", "high", ["b2b"], seller.pk]
    found = api(seller).get("/api/v1/tickets/?q=pallets").json()["results"]
    rules.delete_rule(actor=admin, rule_id=first.pk)
    trace = TicketClient(api(seller), found[0]["id"]).get("trace/")
    assert [each["name"] for each in trace["rules"]] == ["Bulk", "Round"]
    assert not Action.objects.exists()


def test_no_rule_lowers_a_risk_or_gives_a_hazard_to_an_agent(team, agent, rule):
    rule(priority="low", assign=True)
    ticket = make_ticket(team, FIRE)
    assert (ticket.priority, ticket.assignee) == ("urgent", None)


def test_a_category_rule_acts_once_the_model_has_classified(
    api, admin, team, other_team, rule, work, model_server
):
    publish_returns()
    model_server.script(*[draft(classification="billing")] * 4)
    rule(priority="low")
    rule(categories=["billing"], to_team="wholesale", tags=["money"])
    rule(team="wholesale", categories=["billing"], to_team="support")
    free, taken = (TicketClient(api(admin), make_ticket(team, QUESTION).pk) for _ in range(2))
    taken.post("assign", assignee=admin.pk)
    assert free.get()["tags"] == []

    work()

    states = [[d.get()[n] for n in ("team", "tags", "priority", "status")] for d in (free, taken)]
    assert states == [
        ["wholesale", ["money"], "low", "WAIT_CONFIRM"],
        ["support", ["money"], "low", "WAIT_CONFIRM"],
    ]
    assert Ticket.objects.get(pk=free.id).runs.count() == 2


def test_a_persons_category_runs_the_rules_and_their_priority_stands(api, agent, rule):
    rule(categories=["billing"], priority="urgent", tags=["money"])
    plain, chosen = (TicketClient.file(api(agent)) for _ in range(2))
    chosen.post("triage", priority="low")
    answers = [each.post("triage", category="billing").json() for each in (plain, chosen)]
    assert [(each["priority"], each["tags"]) for each in answers] == [
        ("urgent", ["money"]),
        ("low", ["money"]),
    ]


def test_assignment_goes_round_those_available_within_capacity(api, team, supervisor, rule):
    ann, bob, away = (make_user(name, team, "agent") for name in ("ann", "bob", "away"))
    notifying.set_away(actor=supervisor, user_id=away.pk, away=True)
    rule(assign=True, capacity=2)
    tickets = [make_ticket(team) for _ in range(5)]
    assert [each.assignee for each in tickets] == [ann, bob, ann, bob, None]
    TicketClient(api(bob), tickets[1].pk).post("close", reason="Done")
    assert make_ticket(team).assignee == bob


@pytest.mark.django_db(transaction=True)
def test_tickets_that_arrive_together_stay_within_capacity(team, agent, rule):
    rule(assign=True, capacity=2)
    calls = [lambda n=n: make_ticket(team, customer_email=f"c{n}@x.test") for n in range(6)]
    assert Counter(each.assignee_id for each in at_once(calls)) == {agent.pk: 2, None: 4}


def test_a_deactivated_agents_tickets_go_back_to_the_queue(team, agent, rule):
    rule(assign=True)
    ticket = make_ticket(team)
    members.update_user(actor=system_user(), user=agent, name="", admin=False, active=False)
    retire_stale_work()
    assert ticket.assignee == agent
    assert Ticket.objects.get().assignee is make_ticket(team).assignee is None


def test_a_rule_is_tried_changed_and_refused_over_rest(api, supervisor, team, outsider):
    client, hit, _miss = api(supervisor), make_ticket(team, "An invoice"), make_ticket(team)
    made = client.post(RULES, {"name": "Bills", "words": ["invoices"], "tags": ["bill"]}).json()
    url = f"{RULES}{made['id']}/"
    assert client.post(f"{url}try/", {}).json() == {"tried": 2, "matched": [str(hit.pk)]}
    assert make_ticket(team, "An invoice").tags == Ticket.objects.get(pk=hit.pk).tags == []

    assert client.patch(url, {"enabled": True, "expected_version": 1}).json()["version"] == 2
    assert make_ticket(team, "An invoice").tags == ["bill"]
    for change, code in [
        ({"expected_version": 1}, "STALE_VERSION"),
        ({"tags": []}, "NO_EFFECT"),
        ({"assign": True, "assignees": [outsider.pk]}, "INVALID_ASSIGNEE"),
        ({"min_order_value": "5"}, "UNKNOWN_CURRENCY"),
        ({"words": ["?"]}, "INVALID_PHRASE"),
        ({"capacity": 0}, "INVALID_CAPACITY"),
    ]:
        assert refusal(client.patch(url, change))[1] == code
    assert client.delete(url).status_code == 204
    assert make_ticket(team, "An invoice").tags == []


def test_rules_on_words_add_no_query_to_filing(team, rule):
    def queries():
        make_ticket(team)
        with CaptureQueriesContext(connection) as captured:
            make_ticket(team)
        return len(captured)

    without = queries()
    for number in range(5):
        rule(words=["return", f"word{number}"], tags=[f"tag{number}"], priority="high")
    assert queries() == without
