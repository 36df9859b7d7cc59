"""Rehearsing past tickets."""

import io
import json
from datetime import UTC, date, datetime, timedelta
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core import serializers
from django.utils import timezone

from accounts.access import system_user
from accounts.models import Team
from checks.facts import OrderFacts, ShipmentFacts
from demo import history
from evals.models import EvalRun, LearnedCase, Rehearsed
from evals.rehearsal.demo import queue_demo_rehearsal
from evals.rehearsal.past import as_on, sample_of
from evals.runner import perform_queued
from knowledge.models import Version
from privacy.erasure import erase_customer, erase_expired
from privacy.export import export_customer
from shop.models import Contact, Customer, Order
from shop.orders import save_orders
from tests.fakes.model_server import Failure, draft, reading
from tests.support.desk import refusal
from tickets.models import Message, Ticket
from workbench.oversight.checklist import steps

RUNS = "/api/v1/evals/runs/"
THEN = datetime(2025, 3, 10, 12, tzinfo=UTC)
WINDOW = "How long do I have to return an item if I change my mind?"
EXPRESS = "How much does express shipping cost?"
STUDENTS = "Is there a discount for students?"


@pytest.fixture
def past(shop):
    """Turns alternate, and the customer begins."""
    customer = Customer.objects.create()
    Contact.objects.create(customer=customer, value="dana@mail.test")

    def add(*turns, team="support", **fields):
        given = {"imported_at": timezone.now(), "status": "COMPLETED", "completed_at": THEN}
        ticket = Ticket.objects.create(
            team=Team.objects.get(slug=team),
            subject="A question",
            customer=customer,
            customer_email="dana@mail.test",
            customer_name="Dana Reyes",
            **given | fields,
        )
        for place, body in enumerate(turns):
            author, at = ("customer", "agent")[place % 2], THEN + timedelta(minutes=place)
            Message.objects.create(ticket=ticket, author=author, body=body, created_at=at)
        return ticket

    return add


@pytest.fixture
def rehearse(shop, api, work):
    def run(login="supervisor", **body):
        client = api(shop(login))
        answer = client.post(RUNS, {"kind": "rehearsal", **body})
        assert answer.status_code == 202, answer.json()
        work()
        path = f"{RUNS}{answer.json()['id']}/"
        run = client.get(path).json()
        assert run["status"] == "FINISHED"
        return run["report"] | {"path": path, "page": path.removeprefix("/api/v1")}

    return run


def add_order(ticket, number, **fields):
    row = {"number": number, "customer_email": ticket.customer_email, "currency": "USD"}
    save_orders(actor=system_user(), rows=[row | {"total": "49.00", **fields}])
    assert Order.objects.get(number=number).customer == ticket.customer


def test_the_command_reports_with_no_model_and_changes_nothing(past, suite):
    past(WINDOW, "You can return it within 30 days of delivery.")
    past("订单满多少包邮？", "订单满 99 元包邮。")
    past("Do you offer gift wrapping?", "We do not.")
    past(STUDENTS, "Yes, ten per cent.")
    past("Do students get a discount?", "They do.")
    live = [
        m for m in apps.get_models() if m._meta.app_label in ("tickets", "ai_runs", "knowledge")
    ]
    live = [m for m in live if "Embedding" not in m.__name__]

    def stored():
        return [serializers.serialize("json", m._base_manager.order_by("pk")) for m in live]

    before = stored()
    report = json.loads(suite.output("rehearse", "--json"))

    assert stored() == before
    assert (report["passed"], report["total"]) == (2, 5)
    passing = {each["code"]: each["passed"] for each in report["by_language"] if each["passed"]}
    assert passing == {"en": 1, "zh-hans": 1}
    assert sum(each["total"] for each in report["by_language"]) == 5
    assert all(each["code"] for each in report["by_category"])
    assert [(e["code"], e["count"]) for e in report["why_not"]] == [("NO_RELIABLE_SOURCE", 3)]
    assert [each["count"] for each in report["missing_policies"]] == [2, 1]
    assert report["contradicting"] == 1
    assert "2 of 5 past tickets" in suite.output("rehearse")


def test_an_order_whose_state_on_the_day_is_unknown_is_no_missing_policy(
    past, rehearse, model_server
):
    ticket = past("Where is my order #90417? Has it shipped yet?", "It left on Monday.")
    add_order(ticket, "90417", status="shipped", placed_on="2025-03-01")
    model_server.script(draft(kind="no_source", draft_reply="", sources=[]))
    report = rehearse(accept_cost=True)
    assert [each["code"] for each in report["why_not"]] == ["NO_ORDER_STATE"]
    assert report["missing_policies"] == []


def test_the_rules_tell_a_conflict_from_a_figure_that_the_policy_does_not_speak_of(past, rehearse):
    conflicts = [
        (WINDOW, "You can return the item within 30 days of delivery."),
        (EXPRESS, "Express shipping costs $9.00."),
        ("签收后几天内可以退货？", "签收之日起 7 天内可以无理由退货。"),
    ]
    agreeing = [
        (WINDOW, "You can return the item within 14 days of delivery."),
        (WINDOW, "Your item was delivered 3 days ago, so return it when you like."),
        (WINDOW, "I am away for 5 days, but a colleague will help."),
        (EXPRESS, "Express shipping costs $12.00. The cable that you asked about is $19.00."),
    ]
    for turns in conflicts + agreeing:
        past(*turns)

    found = {row["answer"]: row["contradictions"] for row in rehearse()["tickets"]}

    assert {answer for answer in found if found[answer]} == {answer for _, answer in conflicts}
    [conflict] = found[conflicts[0][1]]
    assert (conflict["source"], conflict["decided_by"]) == ("returns@2", "figure")
    assert "14 days" in conflict["policy"]


def test_a_model_sees_only_that_day_and_its_cost_comes_first(
    past, shop, api, rehearse, suite, model_server
):
    ticket = past(f"{EXPRESS} Order SO-1001.", "Express is free, Dana.", "LATER", "LAST")
    dates = {"placed_on": date(2025, 3, 8), "delivered_on": date(2025, 3, 14)}
    add_order(ticket, "SO-1001", status="delivered", **dates)
    add_order(ticket, "SO-2002", placed_on=date(2025, 4, 1))
    model_server.reader = lambda call: reading(
        "contradicted" if "free" in call.input["sentences"][0] else "no_fact", "S1"
    )(call)

    asked = api(shop("supervisor")).post(RUNS, {"kind": "rehearsal"})
    suite.output("rehearse")
    assert refusal(asked) == (409, "COST_NOT_ACCEPTED")
    assert "--yes" in suite.refusal
    assert (model_server.calls, EvalRun.objects.count()) == ([], 0)
    [row] = rehearse(accept_cost=True)["tickets"]

    [call] = model_server.calls
    assert asked.json()["calls"] == 1 + len(model_server.readings)
    assert call.input["today"] == "2025-03-10"
    for later in ("Express is free", "LATER", "LAST", "SO-2002", "2025-03-14", "delivered"):
        assert later not in json.dumps([call.input["orders"], call.input["untrusted_ticket"]])
    assert call.input["ticket_order"] == "SO-1001"
    assert [each["code"] for each in row["unknown"]] == ["order"]
    [conflict] = row["contradictions"]
    assert (conflict["said"], conflict["decided_by"]) == ("Express is free, [name].", "reading")


def test_a_model_that_is_down_leaves_its_tickets_out_of_the_figures(past, rehearse, model_server):
    past(EXPRESS, "Twelve dollars.")
    model_server.script(Failure(401))

    report = rehearse(accept_cost=True)

    assert (report["errors"], report["total"], report["why_not"]) == (1, 0, [])


@pytest.mark.parametrize(
    ("day", "now", "then"),
    [
        (1, "delivered", "unfulfilled"),
        (6, "delivered", "shipped"),
        (9, "returned", "delivered"),
    ],
)
def test_an_order_is_wound_back_by_its_dates(day, now, then):
    arrived = date(2025, 3, 8)
    parcel = ShipmentFacts("T1", shipped_on=date(2025, 3, 5), delivered_on=arrived)
    order = OrderFacts("1", "USD", 9, 9, fulfilment=now, delivered_on=arrived, shipments=(parcel,))

    assert as_on(date(2025, 3, day), order).fulfilment == then
    assert (
        as_on(date(2025, 3, day), OrderFacts("1", "USD", 9, fulfilment=now)).fulfilment == "unknown"
    )


def test_the_sample_is_of_answered_tickets_imported_ones_first(past):
    imported = {past(EXPRESS, "Yes.") for _ in range(3)}
    own = past(EXPRESS, "Yes.", imported_at=None)
    past(EXPRESS)
    past(EXPRESS, "Yes.", spam=True)
    past(EXPRESS, "We got your mail.").messages.filter(author="agent").update(automatic=True)

    assert set(sample_of([own.team_id], 3)) == imported
    assert set(sample_of([own.team_id], 9)) == {*imported, own}


def test_a_lead_sees_only_own_teams_and_an_editor_only_masked_lessons(
    past, shop, api, client, rehearse
):
    other = Team.objects.exclude(slug="support").first().slug
    ticket = past(STUDENTS, "Dana, I took 10% off SO-1001. I'll call 202-555-0172 about AB-77123.")
    add_order(ticket, "SO-1001")
    past(EXPRESS, "OURS")
    foreign = past("Do you offer gift wrapping?", "FOREIGN", team=other)
    assert rehearse()["total"] == 2
    report = rehearse("admin")
    lead, editor = api(shop("supervisor")), api(shop("editor"))

    assert report["total"] == 3
    assert "FOREIGN" not in lead.get(report["path"]).text
    marking = f"{report['path']}tickets/{foreign.pk}/mark/"
    assert lead.post(marking, {"mark": "right"}).status_code == 404
    client.force_login(shop("editor"))
    for seen in (editor.get(report["path"]).text, client.get(report["page"]).text):
        assert "10% off" in seen
        for private in ("Dana", "SO-1001", "0172", "77123", "OURS", str(ticket.pk)):
            assert private not in seen
    assert refusal(editor.post(RUNS, {"kind": "rehearsal"})) == (409, "NO_HISTORY")


def test_a_policy_started_from_past_answers_is_held(past, shop, api, client, rehearse, work):
    past(STUDENTS, "Students get 10% off accessories.")
    report = rehearse()
    topic = report["missing_policies"][0]["topic"]
    path, page = f"{report['path']}policies/{topic}/", f"{report['page']}policy/{topic}/"
    client.force_login(shop("editor"))

    assert api(shop("supervisor")).post(path, {"title": "Students"}).status_code == 403
    assert "10% off accessories" in client.get(page).text
    assert client.post(page, {"title": "Returns", "text": "None."}).status_code == 400
    assert api(shop("editor")).post(path, {"title": "Students"}).status_code == 201
    work()

    version = Version.objects.get(document__slug="students")
    assert (version.status, version.is_candidate) == ("READY", True)
    assert "10% off accessories" in version.text


@pytest.mark.parametrize("question", [EXPRESS, STUDENTS])
def test_a_marked_draft_becomes_a_case_that_holds_the_mark(
    past, shop, api, rehearse, suite, question
):
    right, wrong = past(question, "Yes."), past(question, "No.")
    add_order(right, "SO-1001")
    suite.write("en-refund-timing")
    lead, path = api(shop("supervisor")), rehearse()["path"]

    assert refusal(lead.post(f"{path}tickets/{right.pk}/case/")) == (409, "NOT_MARKED")
    assert lead.post(f"{path}tickets/{right.pk}/mark/", {"mark": "fine"}).status_code == 400
    cases = []
    for ticket, mark in [(right, "right"), (wrong, "wrong"), (wrong, "wrong")]:
        lead.post(f"{path}tickets/{ticket.pk}/mark/", {"mark": mark})
        cases.append(lead.post(f"{path}tickets/{ticket.pk}/case/").json()["id"])

    results = suite.run()["by_id"]
    assert [results[each]["passed"] for each in cases] == [True, False, False]
    assert LearnedCase.objects.count() == 2
    assert lead.get(path).json()["report"]["marked_wrong"] == 1


@pytest.mark.parametrize("by_retention", [False, True])
def test_a_customers_rows_are_exported_and_erased(past, shop, rehearse, by_retention):
    past(STUDENTS, "They do.")
    rehearse()
    export_customer(actor=shop("admin"), email="dana@mail.test", into=(file := io.BytesIO()))
    assert b"They do." in ZipFile(file).read("rehearsals.json")

    if by_retention:
        erase_expired(timezone.now())
    else:
        erase_customer(actor=shop("admin"), email="dana@mail.test")

    assert not Rehearsed.objects.exists()


def test_the_demo_has_one_rehearsal_with_something_in_each_part(shop, client, monkeypatch):
    given = history.fixture("history")
    monkeypatch.setattr(history, "fixture", lambda name: given | {"days": 0})
    history.add_history()

    queue_demo_rehearsal()
    queue_demo_rehearsal()
    perform_queued(EvalRun.objects.get().pk)

    client.force_login(shop("supervisor"))
    report = client.get(f"/evals/runs/{EvalRun.objects.get().pk}/").context["report"]
    assert 0 < report["passed"] < report["total"] == len(given["imported"])
    assert report["missing_policies"][0]["count"] > 1
    assert report["contradicting"] == 4
    assert [step.done for step in steps() if step.url_name == "new_rehearsal"] == [True]
