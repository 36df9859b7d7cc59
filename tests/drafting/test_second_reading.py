from decimal import Decimal

import pytest

from ai_runs import circuit_breaker
from ai_runs.models import ModelSpend
from tests.drafting import shop
from tests.fakes.model_server import Failure, Reply, draft, reading

REPLY = "Thank you. You can return an item within 7 days."


def verdicts(*said):
    return {"readings": [dict(zip(("verdict", "quote"), each, strict=True)) for each in said]}


THANKS = ("no_fact", "")


def test_it_sees_the_draft_and_its_evidence_but_nothing_of_the_customer(either_server, run):
    either_server.script(draft(draft_reply=REPLY))
    either_server.reader = verdicts(THANKS, ("supported", "WITHIN 7 days"))
    case = shop.case()

    outcome = run(case)

    [call] = either_server.readings
    assert call.input["sentences"] == ["Thank you.", "You can return an item within 7 days."]
    assert list(call.input["evidence"]) == ["S1", "A"]
    assert case.thread[-1].text not in str(call.body)
    assert (outcome.findings, outcome.suggestion["read_twice"]) == ([], True)
    [support] = outcome.suggestion["support"]
    assert (support["source"], support["quote"]) == ("S1", "within 7 days")


def test_a_contradiction_fails_the_draft_into_its_one_repair(model_server, run):
    model_server.script(draft(draft_reply="Opened pillows can be returned."))
    model_server.reader = reading("contradicted", "S1")

    outcome = run(shop.case())

    assert (outcome.status, outcome.error_code) == ("FAILED", "CONTRADICTED")
    assert len(model_server.calls) == len(model_server.readings) == 2
    [fault] = model_server.calls[1].input["failed_attempt"]["faults"]
    assert fault["text"] == "Opened pillows can be returned."


@pytest.mark.parametrize(
    "said", [("unsupported", ""), ("supported", "We said so"), ("contradicted", "")]
)
def test_a_sentence_with_no_real_source_is_underlined(model_server, run, said):
    model_server.script(draft(draft_reply=REPLY))
    model_server.reader = verdicts(THANKS, said)

    outcome = run(shop.case())

    [found] = outcome.findings
    assert (found.code, REPLY[found.start : found.end]) == ("UNSUPPORTED_SENTENCE", REPLY[11:])
    assert outcome.suggestion["requires_human_confirmation"]


@pytest.mark.parametrize(
    "answer", [Failure(529), "not JSON", Reply("", stop="refusal"), verdicts(THANKS)]
)
def test_a_reading_that_fails_leaves_the_draft_marked_as_unread(model_server, run, answer):
    model_server.script(draft(draft_reply=REPLY))
    model_server.reader = answer

    outcome = run(shop.case())

    assert (outcome.status, outcome.retry_after) == ("WAIT_CONFIRM", None)
    assert [each.code for each in outcome.findings] == ["UNREAD"]
    assert not outcome.suggestion["read_twice"]


def test_it_cannot_take_a_finding_away(model_server, run):
    model_server.script(draft(draft_reply="I'll refund you in full today."))
    model_server.reader = reading("supported", "S1")
    assert run(shop.case()).error_code == "UNAPPROVED_PROMISE"


def test_a_cheaper_model_may_read_and_counts_in_the_budget(db, model_server, run, settings):
    settings.READING_MODEL = "cheap"
    settings.MODEL_PRICES = settings.MODEL_PRICES | {"cheap": (Decimal(1), Decimal(1))}

    outcome = run(shop.case())
    circuit_breaker.charge_calls(outcome.model, outcome.attempts)

    assert model_server.readings[0].body["model"] == "cheap"
    drafting = Decimal(outcome.attempts[0]["usage"]["cost"])
    assert ModelSpend.objects.get().cost == outcome.cost > drafting
