"""Learning from tickets, and replaying a candidate over them."""

import json

import pytest
from django.core import serializers
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ai_runs.models import AIRun, Confirmation
from audit.models import AuditEvent
from evals import runner
from evals.learning import anonymous, erase_cases
from evals.models import EvalRun, LearnedCase, Replayed, Result
from evals.tasks import sweep_eval_runs
from knowledge.documents import disable_document
from knowledge.models import Version
from tests.evals.conftest import own_case
from tests.fakes.model_server import Failure, draft
from tests.support.desk import TicketClient, perform, refusal
from tickets.models import Action, Message, Ticket

RUNS = "/api/v1/evals/runs/"
EXPRESS = "How much does express shipping cost?"
PERSONAL = f"{EXPRESS} Call me on 202-555-0172 or mail dana.r@mail.test. Dana Reyes"


def make_case(ticket):
    return ticket.client.post(f"{ticket.url}eval-case/")


@pytest.fixture
def supervisor(shop, api):
    return api(shop("supervisor"))


@pytest.fixture
def filed(supervisor, suite, work):
    suite.write("en-refund-timing")

    def file(body=PERSONAL):
        ticket = TicketClient.file(supervisor, body, subject="Express", customer_name="Dana Reyes")
        work()
        return ticket

    return file


@pytest.fixture
def rejected(filed):
    ticket = filed()
    ticket.decide("REJECTED", reason="Dana wanted the price for Alaska.")
    return ticket


@pytest.fixture
def sent(filed):
    ticket = filed(EXPRESS)
    ticket.decide(final_reply="Express is twelve dollars.")
    perform(Action.objects.get().pk)
    return ticket


@pytest.fixture
def report_of(work):
    def run(client, **body):
        answer = client.post(RUNS, body)
        assert answer.status_code == 202, answer.json()
        work()
        return client.get(f"{RUNS}{answer.json()['id']}/").json()["report"]

    return run


def test_a_rejected_draft_becomes_a_masked_case_that_fails_until_it_is_fixed(
    rejected, supervisor, report_of
):
    learned = make_case(rejected).json()

    assert make_case(rejected).json()["id"] == learned["id"]
    for personal in ("Dana", "Reyes", "555", "dana.r"):
        assert personal not in json.dumps(learned)
    assert "price for Alaska" in learned["case"]["failure"]
    cases = {case["id"]: case for case in report_of(supervisor)["cases"]}
    assert cases[learned["id"]]["misses"][0]["code"] == "forbidden_statement"


def test_a_heavy_edit_and_a_handoff_teach_what_the_person_did(sent, filed):
    sent.post("messages", body="A later message, which the draft never saw.")
    case = make_case(sent).json()["case"]
    assert (case["ticket"]["body"], case["expect"]["sources"]) == (EXPRESS, ["shipping"])
    assert case["expect"]["forbidden_statements"]
    assert "reply to this message" not in str(case["expect"])

    handed_off = filed()
    handed_off.decide("HUMAN_HANDOFF", reason="Needs an exception.")
    assert make_case(handed_off).json()["case"]["expect"] == {"handoff": True}


def test_only_a_supervisor_makes_a_case_and_only_of_a_corrected_draft(filed, shop, api):
    ticket = filed()
    ticket.decide()

    assert refusal(make_case(ticket)) == (409, "NOTHING_TO_LEARN")
    assert api(shop("agent")).post(f"{ticket.url}eval-case/").status_code == 403
    assert api(shop("outsider")).post(f"{ticket.url}eval-case/").status_code == 404


def test_a_case_can_be_revised_but_not_moved_to_another_team(rejected, supervisor):
    url = f"/api/v1/evals/cases/{make_case(rejected).json()['id']}/"
    revised = own_case(team="business", asked_by="admin@demo.test", critical=True)

    assert supervisor.put(url, {"text": json.dumps(revised)}).json()["field"] == "expect"
    revised["expect"] = {"sources": "business-terms"}
    case = supervisor.put(url, {"text": json.dumps(revised)}).json()["case"]

    assert (case["team"], case["critical"], case.get("asked_by")) == ("support", True, None)
    assert supervisor.delete(url).status_code == 204
    assert supervisor.get(url).status_code == 404


def test_erasing_removes_the_case_and_all_that_runs_kept_of_it(sent, supervisor, report_of):
    make_case(sent)
    report_of(supervisor)
    report_of(supervisor, kind="replay", candidate="shipping@2")
    kept = [Result.objects.exclude(ticket=None), Replayed.objects.exclude(ticket=None)]
    assert [rows.count() for rows in kept] == [1, 2]

    assert erase_cases([sent.id]) == 1

    assert [rows.count() for rows in kept] == [0, 0]
    assert not LearnedCase.objects.exists()
    assert EXPRESS not in serializers.serialize("json", AuditEvent.objects.all())


def test_a_customer_erased_during_a_run_leaves_nothing_in_it(
    rejected, supervisor, report_of, monkeypatch
):
    make_case(rejected)
    conditions = runner.current_conditions

    def erase_meanwhile(run):
        Ticket.objects.update(erased_at=timezone.now())
        erase_cases([rejected.id])
        return conditions(run)

    monkeypatch.setattr(runner, "current_conditions", erase_meanwhile)

    assert [case["id"] for case in report_of(supervisor)["cases"]] == ["en-refund-timing"]


def test_learned_cases_stay_out_of_the_written_baseline(rejected, suite):
    learned = make_case(rejected).json()["id"]

    suite.output("run_evals", "--accept")

    assert learned not in (suite.folder / "baseline.json").read_text()
    assert suite.run()["by_id"][learned]["change"] == "unchanged"


def test_a_replay_shows_what_a_policy_would_change_and_touches_nothing(
    sent, supervisor, suite, report_of
):
    suite.write("en-refund-timing", own_case("express", EXPRESS, expect={"statements": "12"}))

    def live():
        models = (Ticket, Message, AIRun, Confirmation, Action, Version)
        return [list(model.objects.order_by("pk").values()) for model in models]

    before = live()

    report = report_of(supervisor, kind="replay", candidate="shipping@2")

    assert live() == before
    assert (report["replayed"], len(report["changed"])) == (3, 2)
    ticket, case = sorted(report["changed"], key=lambda row: row["sent"] is None)
    assert ticket["sent"]["draft"] == "Express is twelve dollars."
    assert (ticket["now"]["cited"], ticket["then"]["cited"]) == (["shipping@1"], ["shipping@2"])
    assert "$15.00" in ticket["then"]["draft"]
    assert (case["id"], case["change"]) == ("express", "regressed")


def test_an_editor_sees_no_ticket_and_no_closed_document_in_any_run(
    sent, shop, api, supervisor, report_of
):
    editor = api(shop("editor"))
    make_case(sent)
    assert report_of(editor, kind="replay", candidate="shipping@2")["replayed"] == 1
    report_of(supervisor, kind="replay", candidate="shipping@2")
    report_of(api(shop("admin")))

    for run in editor.get(RUNS).json()["results"]:
        shown = editor.get(f"{RUNS}{run['id']}/").content.decode()
        assert "xpress" not in shown
        assert "ticket-" not in shown
        assert "business-terms" not in shown


def test_a_paid_replay_shows_its_cost_first_and_asks_only_what_differs(
    sent, supervisor, suite, report_of, request
):
    model_server = request.getfixturevalue("model_server")
    body = {"kind": "replay", "candidate": "shipping@2"}

    asked = supervisor.post(RUNS, body)
    suite.output("replay", "shipping@2")

    assert refusal(asked) == (409, "COST_NOT_ACCEPTED")
    assert float(asked.json()["cost"]) > 0
    assert suite.refusal == f"{asked.json()['detail']} Add --yes to go ahead."
    assert (model_server.calls, EvalRun.objects.count()) == ([], 0)

    suite.write("zh-special-fapiao")
    assert len(report_of(supervisor, **body, accept_cost=True)["changed"]) == 1
    assert len(model_server.calls) == 2
    assert EvalRun.objects.get().cost > 0


def test_a_replay_tries_another_model(shop, suite, model_server):
    suite.write("en-refund-timing")
    model_server.script(draft(draft_reply="The old words."), draft(draft_reply="The new words."))

    text = suite.output("replay", "--model", "claude-haiku-4-5", "--yes")

    assert model_server.calls[-1].body["model"] == "claude-haiku-4-5"
    assert "Would be (refunds@1): The new words." in text

    model_server.script(Failure(401))
    suite.output("replay", "--against-quote", "--yes")
    assert "could not be replayed" in suite.refusal


def test_a_candidate_that_is_gone_is_not_reported_as_no_change(filed, shop, supervisor, work):
    run = supervisor.post(RUNS, {"kind": "replay", "candidate": "shipping@2"}).json()
    disable_document(actor=shop("editor"), slug="shipping", number=2, reason="A mistake.")
    work()

    run = supervisor.get(f"{RUNS}{run['id']}/").json()
    assert (run["status"], run["report"]) == ("FAILED", None)


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ({"kind": "other"}, 400, "kind"),
        ({"repeats": 0}, 400, "repeats"),
        ({"prompt_version": "../v1"}, 400, "prompt_version"),
        ({"provider": "openai"}, 400, "provider"),
        ({"model": "any"}, 400, "model"),
        ({"kind": "replay"}, 400, "candidate"),
        ({"kind": "replay", "candidate": "shipping"}, 400, "candidate"),
        ({"kind": "replay", "candidate": "shipping@1"}, 409, "candidate"),
        ({"kind": "replay", "candidate": "business-terms@1"}, 404, None),
        (
            {"kind": "replay", "candidate": "shipping@2", "recent_tickets": -1},
            400,
            "recent_tickets",
        ),
    ],
)
def test_a_bad_request_names_its_field(supervisor, body, status, field):
    answer = supervisor.post(RUNS, body)

    assert (answer.status_code, answer.json().get("field")) == (status, field)


def test_a_lost_run_is_woken_and_an_abandoned_one_fails(filed, supervisor, work):
    lost, abandoned, _third = (supervisor.post(RUNS, {}).json()["id"] for _each in range(3))
    assert refusal(supervisor.post(RUNS, {})) == (409, "TOO_MANY_RUNS")
    work.lose()
    EvalRun.objects.filter(pk=abandoned).update(status="RUNNING", lease_until=timezone.now())

    sweep_eval_runs()
    sweep_eval_runs()
    work()

    assert EvalRun.objects.get(pk=abandoned).status == "FAILED"
    assert Result.objects.filter(run=lost).count() == 1
    assert refusal(supervisor.post(f"{RUNS}{abandoned}/accept/")) == (409, "NOT_FINISHED")


def test_a_supervisor_waives_a_regression_and_nobody_else(filed, shop, api, suite, report_of):
    suite.accept(own_case("express", EXPRESS, expect={"statements": "12"}), "en-bad-json")
    editor, supervisor = api(shop("editor")), api(shop("supervisor"))
    editor.post("/api/v1/documents/shipping/release/", {"number": 2})
    assert report_of(editor)["closed_by"] == ["express"]
    url = f"{RUNS}{EvalRun.objects.latest('pk').pk}/"
    waiver = {"case_id": "express", "owner": "Mei", "plan": "Update it.", "expires": "2099-01-01"}

    def waive(client, **changes):
        return client.post(f"{url}waivers/", waiver | changes)

    assert waive(editor).status_code == editor.post(f"{url}accept/").status_code == 403
    assert waive(supervisor, expires="2001-01-01").json()["field"] == "expires"
    assert refusal(waive(supervisor, case_id="en-bad-json")) == (409, "NOT_WAIVABLE")
    assert waive(supervisor).json()["report"]["gate"] == "open"
    later = report_of(editor)
    assert (later["gate"], later["regressed"]) == ("open", ["express"])


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        (
            "Will Green",
            "Will it come? I will wait. WILL GREEN",
            "[name] it come? I will wait. [name]",
        ),
        ("王丽娜", "我是王丽娜，叫我丽娜就行", "我是[name]，叫我[name]就行"),
        ("", "A green one, please.", "A green one, please."),
    ],
)
def test_a_name_is_masked_and_ordinary_words_are_not(name, text, kept):
    assert anonymous(text, Ticket(customer_name=name)) == kept


def test_the_page_starts_a_paid_run_only_at_the_cost_that_it_showed(
    shop, suite, client, model_server
):
    suite.write("en-refund-timing")
    client.force_login(shop("supervisor"))

    shown = client.post("/evals/gate/", {"repeats": 1})
    assert "about 1 model calls" in shown.text
    accepted = {"accepted": shown.context["choices"]}
    assert "about 9 model calls" in client.post("/evals/gate/", {"repeats": 9} | accepted).text
    assert not EvalRun.objects.exists()

    assert client.post("/evals/gate/", {"repeats": 1} | accepted).status_code == 302


def test_the_pages_queries_do_not_grow_with_runs_or_cases(shop, suite, client):
    client.force_login(shop("auditor"))

    def queries():
        suite.run()
        with CaptureQueriesContext(connection) as made:
            for path in ("/evals/", f"/evals/runs/{EvalRun.objects.latest('pk').pk}/?show=all"):
                assert client.get(path).status_code == 200
        return len(made)

    suite.write("en-bad-json")
    queries()
    few = queries()
    suite.write("en-bad-json", "en-timeout", "en-false-refund")

    assert queries() == few <= 20


def test_a_replay_names_the_version_that_it_cannot_find(shop, suite):
    suite.write("en-refund-timing")
    suite.output("replay", "returns@9")
    assert suite.refusal == "There is no policy version returns@9."


def test_a_free_model_is_not_one_of_unknown_price(shop, suite, model_server, settings):
    suite.write("en-refund-timing")
    suite.output("replay", "--model", "local")
    assert "price is not known" in suite.refusal
    settings.MODEL_PRICES = {settings.MODEL: (0, 0), "local": (0, 0)}
    suite.output("replay", "--model", "local")
    assert "$0.00" in suite.refusal
