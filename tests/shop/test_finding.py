"""A ticket finds its order, and a person finds an order or a customer."""

from datetime import timedelta

import pytest
from django.core.cache import caches
from django.test import Client
from django.utils import timezone

from desk.tasks import link_new_orders
from shop.naming import Known, named_in
from shop.search import find_orders
from tests.conftest import CUSTOMER, make_order, make_ticket
from tests.support.desk import TicketClient
from tickets.models import Ticket


def ago(days):
    return timezone.localdate() - timedelta(days=days)


def page(user, path):
    client = Client()
    client.force_login(user)
    return client.get(path)


def linked(ticket):
    return Ticket.objects.values_list("order__number", flat=True).get(pk=ticket.pk)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Order 1006 came torn", "#1006"),
        ("订单１００６坏了", "#1006"),
        ("about 1006.", "#1006"),
        ("so 2040", "SO-2040"),
        ("SO2040", "SO-2040"),
        ("order no. 2040", "SO-2040"),
        ("#77", "77"),
        ("112-555-901", "112-555-901"),
        *((e, None) for e in ("$1006", "10061", "1006.50", "555-1006", "77 days", "XO2040")),
    ],
)
def test_a_number_as_people_write_it(text, number):
    numbers = ("#1006", "SO-2040", "77", "112-555-901")
    orders = [Known(at, each, "", "", None, None) for at, each in enumerate(numbers)]
    assert [each.number for each in named_in(text, orders)] == ([number] if number else [])


def test_the_only_recent_order_links_itself_until_another_is_named(api, agent, team):
    make_order("#1001", placed_on=ago(400), product="tent")
    make_order("#1002", placed_on=ago(5), product="mug")
    assert linked(make_ticket(team, "Where is order 9999?")) is None
    ticket = make_ticket(team, "It broke")
    assert linked(ticket) == "#1002"

    desk = TicketClient(api(agent), ticket.pk)
    desk.post("messages", body="I mean order 1001")
    assert (linked(ticket), Ticket.objects.get(pk=ticket.pk).product) == ("#1001", "tent")
    desk.post("messages", body="Order 1002 was fine")
    assert linked(ticket) == "#1001"

    make_order("#1003", placed_on=ago(6))
    assert linked(make_ticket(team, "It broke")) is None


def test_a_late_order_links_unless_a_person_said_none(api, agent, team):
    caches["local"].clear()
    waiting, settled = (make_ticket(team, "Order 1006 is late") for _each in range(2))
    assert TicketClient(api(agent), settled.pk).post("facts", order="").status_code == 200
    make_order("#1006")
    link_new_orders()
    assert (linked(waiting), linked(settled)) == ("#1006", None)


def test_search_ignores_punctuation(agent):
    make_order("SO-1001", tracking="1Z 999-AA1, SF1234567", customer_phone="+1 (503) 555-0142")
    address = {"phone": "07700 900123"}
    make_order("#2002", customer_email="", buyer_id="Xiao_He", address=address)
    make_order("3003", customer_email="", address={"phone": "+86 138****0000"})
    asked = {
        "SO-1001": ["so1001", "1001", "1z999aa1", "sf 123 4567", "503.555.0142", CUSTOMER],
        "#2002": ["2002", "order ２００２", "+44 7700 900123", "xiao_he"],
        "": ["100", "+1 413 555 0142", "138****0000", "861380000", "%", ""],
    }
    for number, queries in asked.items():
        for query in queries:
            assert "".join(each.number for each in find_orders(agent, query)) == number, query


def test_an_agent_looks_orders_up_but_cannot_list_them(api, agent, editor):
    make_order("#1006")
    assert "#1006" not in page(agent, "/orders/").text
    assert "#1006" in page(agent, "/orders/matches/?q=1006").text
    assert "#1006" in api(agent).get("/api/v1/orders/?q=1006").text
    assert api(editor).get("/api/v1/orders/?q=1006").status_code == 403


def test_another_team_sees_the_order_and_nothing_of_the_ticket(api, agent, outsider, team):
    ticket = make_ticket(team, subject="Torn seam", customer_name="Secret Name")
    path = f"/customers/{ticket.customer_id}/"
    assert page(outsider, path).status_code == 404
    make_order("#1006", tracking="1Z<9", lines=[{"title": "Tent", "amount": "49"}])
    refund = {"kind": "refund", "proposal": {"order": "#1006", "amount": "20"}}
    assert TicketClient(api(agent), ticket.pk).reply(**refund).status_code == 201

    ours, theirs = page(agent, path).text, page(outsider, path).text
    for shown in (ours, theirs, page(agent, f"/tickets/{ticket.pk}/").text):
        for part in ("1 × Tent", "−$20.00", "$29.00", "nums=1Z%3C9"):
            assert part in shown
    for part in ("Torn seam", "Secret Name", str(ticket.pk), f">{agent}</a>"):
        assert part in ours
        assert part not in theirs


def test_naming_compiles_nothing_for_each_order(monkeypatch):
    """A pattern for each order would make filing slower than linear."""
    orders = [Known(at, f"SO-{at:05}", "", "", None, None) for at in range(5000)]
    for name in ("compile", "search"):
        monkeypatch.setattr(f"re.{name}", None)
    named = named_in(" ".join(each.number for each in orders), orders)
    monkeypatch.undo()
    assert named == orders
