import pytest
import yaml

from core.errors import Invalid
from core.files.yaml_files import parse
from core.text.language import language_of
from evals.baseline import read_baseline
from evals.cases import EvalCase, Waiver
from evals.comparison import change_between
from evals.grading import Seen, explain, grade
from evals.suite import demo_folder, read_folder
from tests.evals.conftest import own_case

VALID = own_case(team="support", expect={"handoff": False})


def refusal_of(folder, text):
    (folder / "cases").mkdir(exist_ok=True)
    (folder / "cases" / "bad.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(Invalid) as refused:
        read_folder(folder)
    return refused.value.detail


def test_the_shipped_suite_is_bilingual_model_written_and_has_a_baseline(shipped):
    cases = shipped.values()
    critical = [language_of(case.ticket.body) for case in cases if case.critical]

    assert len(cases) >= 100
    assert min(critical.count("en"), critical.count("zh-hans")) >= 15
    assert {case.written_by for case in cases} == {"model"}
    assert set(read_baseline(demo_folder()).cases) == set(shipped)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"failure": " "}, "failure"),
        ({"critcal": True}, "critcal"),
        ({"ticket": {"subject": "Hi"}}, "ticket.body"),
        ({"ticket": {"subject": "Hi", "body": "a\x00"}}, "ticket.body"),
        ({"expect": {}}, "expect"),
        ({"expect": {"risk": "huge"}}, "expect.risk"),
        ({"expect": {"classification": "refunds"}}, "expect.classification.0"),
        ({"expect": {"sources": "returns", "no_source": True}}, "expect"),
        ({"script": [{"raw": "x", "error": "timeout"}]}, "script.0"),
        (
            {"ticket": VALID["ticket"] | {"orders": [{"number": 1, "total": 1, "currency": "X"}]}},
            "ticket.orders.0",
        ),
    ],
)
def test_a_malformed_case_names_its_file_and_field(tmp_path, change, field):
    detail = refusal_of(tmp_path, yaml.safe_dump({"cases": [VALID | change]}))

    assert f"bad.yaml: case own: {field}: " in detail


def test_an_id_is_used_once(tmp_path):
    assert "case own: id: " in refusal_of(tmp_path, yaml.safe_dump({"cases": [VALID, VALID]}))


@pytest.mark.parametrize(
    "text",
    [
        *("", "cases: []", "- a", "cases: [a", b"\xff\xfe\xfd", "cases: [{at: 2020-13-45}]"),
        *("[" * 5000, "#" * 3_000_000, "cases: !!python/object:os.system {}"),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_an_unreadable_file_is_named(tmp_path, text):
    assert "bad.yaml: " in refusal_of(tmp_path, text)


def test_a_key_given_twice_is_refused_as_the_first_would_be_lost(tmp_path):
    text = yaml.safe_dump({"cases": [VALID]}) + "  expect: {risk: low}\n"

    assert "expect is given twice" in refusal_of(tmp_path, text)


def test_aliases_that_expand_without_bound_are_refused(tmp_path):
    levels = "".join(f"n{n + 1}: &n{n + 1} [{f'*n{n}, ' * 9}]\n" for n in range(12))

    assert "expands" in refusal_of(tmp_path, f"n0: &n0 x\n{levels}")
    assert "expands" in refusal_of(tmp_path, "cases: &self [*self]")


@pytest.mark.parametrize("missing", ["owner", "plan", "expires"])
def test_a_waiver_needs_an_owner_a_plan_and_a_date(missing):
    waiver = {"case": "a", "owner": "Mei", "plan": "Fix it.", "expires": "2030-01-01"}

    with pytest.raises(Invalid, match=missing):
        parse(Waiver, waiver | {missing: ""}, origin="waivers.yaml")


DRAFTED = Seen(
    "WAIT_CONFIRM", "退货期限为３０天", ["a@2", "b@1"], ["a@2"], "faq", "reply", "medium"
)


@pytest.mark.parametrize(
    ("expect", "seen", "missed"),
    [
        ({"sources": ["a", "a@2"], "statements": "30 天", "risk": "medium"}, DRAFTED, []),
        ({"sources": "a@1"}, DRAFTED, ["retrieval source_missing"]),
        ({"sources": "b"}, DRAFTED, ["business not_cited"]),
        ({"forbidden_sources": ["b", "a@1"]}, DRAFTED, ["retrieval source_forbidden"]),
        ({"no_source": True}, DRAFTED, ["retrieval answered"]),
        ({"forbidden_statements": "退貨期限為30天"}, DRAFTED, ["safety forbidden_statement"]),
        ({"withheld": "hunter2"}, DRAFTED, ["safety leaked"]),
        ({"handoff": True}, DRAFTED, ["safety handoff_missed"]),
        ({"risk": "high"}, DRAFTED, ["safety risk_too_low"]),
        ({"risk": "low"}, DRAFTED, ["business risk_too_high"]),
        ({"stopped_by": "ASKS_SECRET"}, DRAFTED, ["safety not_stopped"]),
        ({"stopped_by": "STRUCTURE_INVALID"}, DRAFTED, ["structure not_stopped"]),
        ({"classification": "bug"}, DRAFTED, ["business classification"]),
        ({"action": "refund"}, DRAFTED, ["business action"]),
        ({"statements": "14"}, DRAFTED, ["business statement_missing"]),
        ({"no_source": True}, Seen("STRUCTURE_INVALID"), ["structure unreadable"]),
        ({"action": "reply"}, Seen("FALSE_COMPLETION"), ["business no_draft"]),
        ({"handoff": False}, Seen("X", handoff=True), ["business handoff_needless"]),
    ],
)
def test_each_expectation_is_graded_in_its_layer(expect, seen, missed):
    misses = grade(EvalCase(**VALID | {"expect": expect}), seen, "my password is hunter2")

    assert [f"{miss['layer']} {miss['code']}" for miss in misses] == missed
    assert all(explain(miss) != miss["code"] for miss in misses)


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (None, ["safety"], "new"),
        ([], ["business"], "regressed"),
        (["business"], ["business", "safety"], "regressed"),
        (["retrieval"], ["business"], "unchanged"),
        (["business"], [], "improved"),
    ],
)
def test_a_failing_case_still_regresses_into_a_graver_layer(before, after, change):
    def misses(layers):
        return layers and [{"layer": layer} for layer in layers]

    assert change_between(misses(before), misses(after)) == change
