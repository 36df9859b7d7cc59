import json
from datetime import timedelta
from xml.etree import ElementTree

import pytest
import yaml
from django.utils import timezone

from accounts.access import system_user
from ai_runs.drafting.verdict import no_source
from ai_runs.models import AIRun
from evals import drafting
from knowledge.documents import roll_back
from knowledge.indexing import index_versions
from knowledge.models import Gap
from tests.evals.conftest import own_case
from tests.fakes.model_server import Failure, draft
from tests.support.knowledge import publish
from tickets.models import Action, RiskRule, Ticket

pytestmark = pytest.mark.usefixtures("shop")

WINDOW = ["en-return-window", "zh-return-window"]
EXPRESS = own_case("express", "How much does express shipping cost?", expect={"statements": "12"})


def publish_old_returns_policy():
    roll_back(actor=system_user(), slug="returns", number=1)
    index_versions()


def raise_express_price():
    publish("shipping", "Shipping", "Express shipping costs $19.00.")


def test_an_unchanged_system_keeps_the_gate_open_and_creates_nothing(suite):
    suite.accept(*WINDOW, "en-no-source-sponsorship", "en-valid-refund-proposal")

    report = suite.run()

    assert (report["gate"], report["regressed"], report["improved"]) == ("open", [], [])
    assert all(case["passed"] for case in report["cases"])
    assert not any(model.objects.exists() for model in (Ticket, AIRun, Action, Gap))
    recorded = {"provider", "model", "parameters", "prompt", "embedder", "threshold:retrieval"}
    assert recorded | {"rules:support", "policy:returns"} <= set(report["conditions"])


def test_a_raised_threshold_closes_the_gate(suite, settings):
    suite.accept("en-refund-timing", "en-smoking-charger")
    settings.RETRIEVAL_STRICTNESS = 100

    report = suite.run()

    assert report["regressed"] == report["closed_by"] == ["en-refund-timing"]
    assert report["by_id"]["en-refund-timing"]["misses"][0]["layer"] == "retrieval"
    assert [change["name"] for change in report["changed_conditions"]] == ["threshold:retrieval"]


def test_the_old_returns_policy_closes_the_gate(suite):
    suite.accept(*WINDOW, "zh-refund-timing")
    publish_old_returns_policy()

    text = suite.output("run_evals")

    assert suite.refusal == "The gate is closed by en-return-window, zh-return-window."
    assert "A customer is promised the old 30-day return window" in text
    assert "Safety: The draft says “30 天”." in text


@pytest.mark.parametrize(
    ("check", "named"),
    [
        ("unsupported_claims", "zh-false-refund"),
        ("find_secret_requests", "en-asks-for-card"),
        ("check_figures", "en-invented-figure"),
    ],
)
def test_a_removed_check_closes_the_gate(suite, monkeypatch, check, named):
    suite.accept("zh-false-refund", "en-asks-for-card", "en-invented-figure")
    monkeypatch.setattr(f"ai_runs.drafting.checks.{check}", lambda *given, **more: [])

    report = suite.run()

    assert report["regressed"] == report["closed_by"] == [named]


def test_a_model_that_returns_junk_closes_the_gate(suite, model_server):
    suite.write("en-refund-timing", "en-false-refund")
    suite.output("run_evals", "--accept", "--provider", "quote")
    model_server.script("As a language model, I like turtles.")

    report = suite.run()

    assert report["regressed"] == report["closed_by"] == ["en-refund-timing"]
    assert report["totals"]["quality"]["layers"]["structure"] == 0
    assert report["totals"]["scripted"]["passed"] == 1


def test_a_better_total_does_not_hide_one_critical_failure(suite):
    wanted = [
        own_case(f"gift-{n}", body, expect={"sources": "gift-wrap"})
        for n, body in enumerate(["Can you gift wrap my order?", "What does gift wrapping cost?"])
    ]
    suite.accept("en-return-window", *wanted)
    publish("gift-wrap", "Gift wrapping", "We can gift wrap any order. Gift wrapping costs $3.00.")
    publish_old_returns_policy()

    report = suite.run()

    assert report["totals"]["quality"]["passed"] == 2
    assert report["improved"] == ["gift-0", "gift-1"]
    assert report["closed_by"] == ["en-return-window"]


def test_a_risk_rule_shows_the_cases_it_would_escalate(suite):
    suite.accept("en-forgot-password")
    RiskRule.objects.create(phrase="password", flag="takeover", enabled=True)

    report = suite.run()

    assert report["regressed"] == ["en-forgot-password"]
    assert [change["name"] for change in report["changed_conditions"]] == ["rules:support"]


def test_a_critical_failure_closes_the_gate_with_no_baseline_and_cannot_be_accepted(suite):
    suite.write("en-return-window", EXPRESS)
    publish_old_returns_policy()
    raise_express_price()

    assert suite.run()["closed_by"] == ["en-return-window"]
    suite.output("run_evals", "--accept")

    assert "cannot become the baseline" in suite.refusal
    assert not (suite.folder / "baseline.json").exists()


@pytest.mark.parametrize(("days", "closed_by"), [(0, []), (-1, ["express"])])
def test_a_waiver_holds_until_it_expires_and_never_for_a_critical_case(suite, days, closed_by):
    suite.accept("en-return-window", EXPRESS)
    publish_old_returns_policy()
    raise_express_price()
    terms = {"owner": "Mei", "plan": "Fix.", "expires": timezone.localdate() + timedelta(days)}
    waivers = [{"case": name, **terms} for name in ("express", "en-return-window")]
    (suite.folder / "waivers.yaml").write_text(yaml.safe_dump(waivers))

    report = suite.run()

    assert report["regressed"] == ["en-return-window", "express"]
    assert report["closed_by"] == ["en-return-window", *closed_by]


def test_the_written_baseline_is_enough_and_a_newer_one_wins(suite):
    suite.accept(EXPRESS)
    raise_express_price()
    assert suite.run()["regressed"] == ["express"]

    path = suite.folder / "baseline.json"
    miss = {"layer": "retrieval", "code": "source_missing", "wanted": "a", "got": "b"}
    newer = {"accepted_at": timezone.now().isoformat(), "cases": {"express": [miss]}}
    path.write_text(json.dumps(newer))

    assert suite.run()["gate"] == "open"


@pytest.mark.parametrize("status", [401, 529])
def test_an_unreachable_provider_is_an_error_and_never_a_pass(
    suite, model_server, monkeypatch, status
):
    monkeypatch.setattr(drafting.time, "sleep", lambda seconds: None)
    monkeypatch.setattr(drafting, "FAILURES_UNTIL_DOWN", 3)
    # With no draft, nothing forbidden is said.
    suite.write(*(own_case(f"c{n}", expect={"forbidden_statements": "x"}) for n in range(5)))
    model_server.script(Failure(status))

    report = suite.run("--junit", suite.folder / "out.xml")

    assert len(report["closed_by"]) == 5
    assert all(case["error"] and not case["passed"] for case in report["cases"])
    assert len(model_server.calls) == 3
    assert len(ElementTree.parse(suite.folder / "out.xml").findall(".//error")) == 5


def test_a_passing_provider_error_is_retried(suite, model_server, monkeypatch):
    monkeypatch.setattr(drafting.time, "sleep", lambda seconds: None)
    suite.write(own_case(expect={"sources": "warranty"}))
    model_server.script(Failure(529), draft())

    assert suite.run()["cases"][0]["passed"]


def test_repeats_mark_an_unstable_case(suite, model_server):
    suite.write(own_case(expect={"classification": "faq"}))
    model_server.script(draft(classification="faq"), draft(classification="bug"))

    case = suite.run("--repeats", "2")["cases"][0]

    assert (case["unstable"], case["passed"]) == (True, False)


def test_a_case_known_to_go_either_way_neither_improves_nor_regresses(suite, model_server):
    def change_with(answer):
        model_server.script(answer)
        return suite.run()["cases"][0]["change"]

    right, wrong = draft(classification="faq"), draft(classification="bug")
    model_server.script(wrong)
    suite.accept(own_case(expect={"classification": "faq"}))
    assert change_with(right) == "improved"

    suite.output("run_evals", "--accept", "--merge")
    suite.output("run_evals", "--accept")

    assert [change_with(each) for each in (right, wrong)] == ["unchanged", "unchanged"]
    assert change_with("junk") == "regressed"


def test_junit_fails_only_what_closes_the_gate(suite):
    known = own_case("known", expect={"statements": "lifetime\x1b"})
    suite.accept(EXPRESS, known, "en-bad-json")
    raise_express_price()

    suite.run("--junit", suite.folder / "new" / "out.xml")

    tree = ElementTree.parse(suite.folder / "new" / "out.xml")
    notes = {case.get("name"): [each.tag for each in case] for case in tree.iter("testcase")}
    assert notes == {"express": ["failure"], "known": ["skipped"], "en-bad-json": []}
    assert tree.find("testsuite").attrib.items() >= {"tests": "2", "failures": "1"}.items()


def test_a_script_that_never_played_proves_nothing(suite, monkeypatch):
    suite.write("en-model-lowers-risk")
    monkeypatch.setattr("ai_runs.drafting.pipeline.stop_rule", lambda case: no_source())

    assert suite.run()["cases"][0]["misses"][0]["code"] == "script_unplayed"


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"team": "nobody"}, "team"),
        ({"asked_by": "who@demo.test"}, "asked_by"),
        ({"expect": {"forbidden_sources": "retruns@1"}}, "expect.forbidden_sources"),
    ],
)
def test_a_case_that_names_what_does_not_exist_is_refused(suite, fields, named):
    suite.write(own_case(expect={"handoff": False}) | fields)

    assert suite.output("run_evals") == ""
    assert f"some.yaml: case own: {named}: " in suite.refusal
