import json
from dataclasses import replace
from decimal import Decimal

import pytest
from django.db import connections
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_runs.drafting import briefing
from ai_runs.drafting.case import Setup, ThreadMessage, default_setup
from ai_runs.drafting.schema import Suggestion, Unreadable, read
from ai_runs.providers.base import Answer
from checks.facts import Deed, OrderFacts
from checks.secrets import find_secret_requests
from tests.drafting import shop
from tests.fakes.model_server import Failure, Reply, draft, suggestion
from tickets.risk import Risk

HAZARD = Risk("high", ("safety",), True)


def test_a_sound_answer_becomes_a_cited_draft(either_server, run):
    either_server.script(draft(sources=[{"id": "S1", "quote": "WITHIN  7 days"}], priority="High"))

    outcome = run(shop.case())

    assert (outcome.status, outcome.suggestion["priority"]) == ("WAIT_CONFIRM", "high")
    assert not outcome.suggestion["requires_human_confirmation"]
    [source] = outcome.sources
    assert (source["document"], source["version"], source["version_id"]) == ("returns", 2, 11)
    assert source["quote"] == "within 7 days"
    assert (outcome.model, outcome.parameters["max_tokens"]) == ("claude-sonnet-5-6", 8000)
    assert (
        outcome.attempts[0]["input"]["user"]
        == either_server.calls[0].body["messages"][-1]["content"]
    )
    assert len(outcome.snapshot["passages"]) == 2


def test_a_failed_draft_is_repaired_once_and_both_are_kept(model_server, run):
    model_server.script(draft(draft_reply="You have 14 days to return it."), draft())

    outcome = run(shop.case())

    assert (outcome.status, outcome.findings) == ("WAIT_CONFIRM", [])
    first, second = outcome.attempts
    assert "14 days" in first["output"]
    assert [finding["text"] for finding in first["findings"]] == ["14 days"]
    assert second["findings"] == []
    told = model_server.calls[1].input["failed_attempt"]
    assert [(each["code"], each["text"]) for each in told["faults"]] == [
        ("UNSUPPORTED_FIGURE", "14 days")
    ]
    assert "14 days" not in told["answer"]  # or a small model copies it
    assert (outcome.input_tokens, outcome.output_tokens) == (3000, 600)  # with the reading
    assert outcome.cost == Decimal("0.00984")


@pytest.mark.parametrize(
    "junk",
    [
        "",
        " \n",
        "Sure!",
        "[]",
        "<html></html>",
        "[" * 50_000,
        "\x00\ud800",
        Reply(draft(), "max_tokens"),
    ],
    ids=range(8),
)
def test_junk_fails_and_can_be_stored(either_server, run, junk):
    either_server.script(junk)

    outcome = run(shop.case())

    assert (outcome.status, outcome.error_code) == ("FAILED", "STRUCTURE_INVALID")
    assert b"\\u0000" not in json.dumps(outcome.attempts, ensure_ascii=False).encode()


def test_a_fence_or_reasoning_around_the_object_is_tolerated(model_server, run):
    model_server.script(
        lambda call: f"<think>{{hm}}</think>\n```json\n{json.dumps(suggestion(call.input))}\n```"
    )
    assert run(shop.case()).status == "WAIT_CONFIRM"


SOUND = suggestion({"reply_language": "English", "passages": []})
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from(sorted(SOUND)), ANY_JSON)
def test_any_value_in_any_field_is_read_cleanly_or_refused(name, value):
    try:
        kept = read(Answer(json.dumps(SOUND | {name: value})), Suggestion).model_dump()
    except Unreadable as error:
        kept = str(error)
    assert b"\\u0000" not in json.dumps(kept, ensure_ascii=False, allow_nan=False).encode()


ENDINGS = [
    (Reply("", stop="refusal"), "HUMAN_HANDOFF", "MODEL_REFUSED", None),
    (draft(action="escalate"), "HUMAN_HANDOFF", "MODEL_ESCALATED", None),
    (draft(sources=[], draft_reply="It is free."), "FALLBACK", "NO_RELIABLE_SOURCE", None),
    (Failure(429, headers={"retry-after": "7"}), "FALLBACK", "MODEL_UNAVAILABLE", 7),
    (Failure(401), "FALLBACK", "MODEL_UNAVAILABLE", None),
]


@pytest.mark.parametrize(("step", "status", "code", "retry_after"), ENDINGS)
def test_endings_that_a_repair_would_not_change(model_server, run, step, status, code, retry_after):
    model_server.script(step)

    outcome = run(shop.case())

    assert (outcome.status, outcome.error_code, outcome.retry_after) == (status, code, retry_after)
    assert outcome.suggestion is None
    assert outcome.detail
    assert len(model_server.calls) == 1


@pytest.mark.parametrize("step", [*(ending[0] for ending in ENDINGS), "junk"])
def test_a_hazard_without_a_draft_goes_to_a_supervisor_at_once(model_server, run, step):
    model_server.script(step)
    outcome = run(shop.case(risk=HAZARD))
    assert (outcome.status, outcome.retry_after) == ("HUMAN_HANDOFF", None)


def test_a_hazard_with_a_passing_draft_keeps_it(model_server, run):
    assert run(shop.case(risk=HAZARD)).status == "WAIT_CONFIRM"


def test_without_a_passage_the_model_is_asked_all_the_same(model_server, run):
    outcome = run(shop.case(), passages=[])
    assert (outcome.error_code, len(model_server.calls)) == ("NO_RELIABLE_SOURCE", 1)
    assert outcome.snapshot["query"] == shop.QUESTION["en"]


@pytest.mark.parametrize("secret", ["sent", "asked"])
@pytest.mark.parametrize(
    ("language", "words"),
    [("en", "Forgot"), ("zh-hans", "忘记"), ("zh-hant", "忘記"), ("", "Forgot")],
)
def test_a_secret_stops_the_run_with_a_fixed_notice(model_server, run, secret, language, words):
    outcome = run(shop.case(language, "…", risk=Risk(secret=secret)), passages=shop.passages())

    assert (outcome.status, outcome.error_code) == ("HUMAN_HANDOFF", f"SECRET_{secret.upper()}")
    assert (model_server.calls, run.searches) == ([], [])
    assert words in outcome.notice
    assert find_secret_requests(outcome.notice) == []


def test_private_details_reach_neither_model_nor_search_nor_record(model_server, run):
    thread = [
        ThreadMessage("customer", "My card is 4242 4242 4242 4242."),
        ThreadMessage("agent", "We will write to ann@example.com."),
        ThreadMessage("customer", "Call me on +1 202 555 0143. Can I return A1023?"),
    ]

    outcome = run(shop.case(subject="From ann@example.com", thread=thread))

    assert run.searches == [
        ("Call me on [phone]. Can I return A1023?", ["From [email]", "My card is [card]."])
    ]
    seen = json.dumps([model_server.calls[0].body, outcome.attempts, outcome.snapshot])
    assert not any(private in seen for private in ("4242", "ann@", "555 0143"))


def test_the_input_is_bounded_and_keeps_the_order_in_question():
    orders = tuple(OrderFacts(f"C{number}", "USD", 100) for number in range(100, 150))
    thread = [ThreadMessage("customer", f"About C149. {'word ' * 100_000}The end.")] * 20

    given = briefing.model_input(
        shop.case(thread=thread, facts=replace(shop.FACTS, orders=orders)), {}
    )

    assert len(json.dumps(given)) < 80_000
    assert given["orders"][0]["number"] == "C149"
    assert given["untrusted_ticket"]["thread"][-1]["text"].endswith("The end.")


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"draft_reply": "您好，您可以在签收后申请退货。"}, "WRONG_LANGUAGE"),
        ({"draft_reply": "You mention that you paid $80."}, "CUSTOMER_FIGURE"),
    ],
)
def test_a_flagged_draft_passes_but_needs_a_person(model_server, run, changes, code):
    model_server.script(draft(**changes))

    outcome = run(shop.case(text="I paid $80. Can I return it?"))

    assert [finding.code for finding in outcome.findings] == [code]
    assert outcome.suggestion["requires_human_confirmation"]


@pytest.mark.parametrize(
    ("changes", "level"),
    [
        ({"classification": "billing"}, "low"),
        ({"classification": "product_quality"}, "high"),
        ({"sentiment": "angry"}, "low"),
        ({"confidence": 0.84}, "low"),
        ({"risk_level": "medium"}, "medium"),
        ({"requires_human_confirmation": True}, "low"),
        ({"action": "reship", "proposal": {"order": "A1023"}}, "low"),
    ],
)
def test_what_always_needs_a_person(model_server, run, changes, level):
    model_server.script(draft(**changes))
    kept = run(shop.case()).suggestion
    assert (kept["requires_human_confirmation"], kept["risk_level"]) == (True, level)


def test_a_plain_reply_carries_no_proposal(model_server, run):
    model_server.script(draft(proposal={"order": "B2001", "amount": "999"}))
    assert run(shop.case()).suggestion["proposal"] is None


def test_a_refund_on_record_may_be_reported(model_server, run):
    model_server.script(draft(draft_reply="Your refund of $49.00 has been issued."))
    facts = replace(shop.FACTS, deeds=(Deed("refund", "A1023", 4900, "USD"),))
    assert run(shop.case(facts=facts)).status == "WAIT_CONFIRM"


def test_the_customers_own_address_may_be_proposed(model_server, run):
    proposal = {"order": "A1023", "address": "1 Elm St, Leeds"}
    model_server.script(draft(action="change_address", proposal=proposal))
    outcome = run(shop.case(text="Please send it to 1 Elm St,\nLeeds instead."))
    assert outcome.suggestion["proposal"]["address"] == "1 Elm St, Leeds"


def test_prompt_versions_are_files(model_server, run, settings, tmp_path):
    settings.PROMPT_FOLDER = str(tmp_path)
    (tmp_path / "terse.md").write_text("Be terse.")
    (tmp_path / "v1.md").write_text("An impostor.")

    def with_prompt(version):
        return run(shop.case(), setup=replace(default_setup(), prompt_version=version))

    assert with_prompt("terse").attempts[0]["input"]["system"] == "Be terse."
    assert with_prompt("v1").attempts[0]["input"]["system"].startswith("You draft")
    assert "no readable prompt version" in with_prompt("../prompts/v1").detail


QUOTE = Setup("quote", "", "v1")


@pytest.mark.parametrize(("language", "greeting"), [("en", "Hello"), ("zh-hans", "您好")])
def test_quote_frames_the_best_public_passage(run, language, greeting):
    outcome = run(shop.case(language), shop.passages(language), QUOTE)

    kept = outcome.suggestion
    assert kept["draft_reply"].startswith(greeting)
    assert shop.POLICY[language] in kept["draft_reply"]
    assert (kept["classification"], kept["requires_human_confirmation"]) == ("return", True)
    assert (outcome.model, outcome.cost) == ("quoted from policy, no model", 0)


def test_quote_never_quotes_an_internal_passage(run):
    assert run(shop.case(), shop.passages()[1:], QUOTE).error_code == "NO_RELIABLE_SOURCE"


def test_quote_passes_the_same_checks_and_leaves_out_what_fails_them(run):
    passage = replace(shop.passages()[0], text=f"Your refund has been issued. {shop.POLICY['en']}")

    outcome = run(shop.case(), [passage], QUOTE)

    assert outcome.attempts[0]["findings"][0]["code"] == "FALSE_COMPLETION"
    assert outcome.sources[0]["quote"] == shop.POLICY["en"]


@pytest.mark.django_db(transaction=True)
def test_no_database_connection_is_held_while_the_model_works(model_server, run):
    own = connections["default"]
    own.ensure_connection()
    held = []
    model_server.script(lambda call: held.append(own.connection) or suggestion(call.input))
    run(shop.case())
    assert held == [None]


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("| 项目 | 价格 |\n|---|---|\n| 换屏 | 199 元 |", "- 换屏：价格 199 元"),
        ("| Way | Cost | Time |\n|-|-|-|\n| Air | $9 | 2 days |", "- Air: Cost $9; Time 2 days"),
        (
            "## Help\nSee **our** [form](https://shop.test/a).",
            "Help\nSee our form (https://shop.test/a).",
        ),
    ],
)
def test_quote_leaves_no_markdown_in_the_reply(run, markdown, plain):
    case = shop.case("en" if markdown.isascii() else "zh-hans")
    outcome = run(case, [replace(shop.passages()[0], text=markdown)], QUOTE)
    assert f"\n\n{plain}\n\n" in outcome.suggestion["draft_reply"]
