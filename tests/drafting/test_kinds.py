"""The five kinds of draft, what the model is given for them, and the slips that are forgiven."""

import json
from dataclasses import replace
from datetime import date

import pytest

from ai_runs.drafting import pipeline
from ai_runs.drafting.case import ThreadMessage, default_setup
from checks.facts import Facts, LineFacts, OrderFacts, ShipmentFacts
from knowledge.retrieval import Retrieval
from tests.drafting import shop
from tests.fakes.model_server import Failure, draft
from tickets.risk import Risk

SHIPPED = OrderFacts(
    "#1001",
    "USD",
    7200,
    fulfilment="shipped",
    placed_on=date(2026, 3, 1),
    lines=(LineFacts("Bowl", 4, amount=7200),),
    shipments=(ShipmentFacts("TRK123456", "UPS"),),
)
POLICY = [{"quote": "within 7 days", "id": "S1"}]


def short(kind, reply="", **changes):
    answer = {"classification": "order_status", "kind": kind, "sources": [], "actions": []}
    answer |= {"draft_reply": reply, "sentiment": "calm", "priority": "normal"}
    return answer | {"risk_level": "low", "confidence": 0.9, "note": None} | changes


def with_order(order=SHIPPED, **changes):
    return shop.case(facts=Facts((order,)), today=date(2026, 3, 9), **changes)


def acting(kind, **proposal):
    return {"kind": kind, "proposal": proposal}


@pytest.fixture
def searching(monkeypatch):
    """Drafts against the given results, one for each search."""

    def draft_with(*results):
        left = list(results)
        monkeypatch.setattr(pipeline, "retrieve", lambda *_, **__: left.pop(0))
        return pipeline.draft(shop.case(), default_setup())

    return draft_with


def many(count):
    return [replace(shop.passages()[0], chunk_id=f"c{n}", title=f"T{n}") for n in range(count)]


def test_the_model_is_given_dates_names_files_and_the_orders_parts(model_server, run):
    thread = [ThreadMessage("customer", "Broken.", date(2026, 3, 8), ["IMG_1.png"])]
    delivered = replace(SHIPPED, fulfilment="delivered", delivered_on=date(2026, 3, 4))
    run(with_order(delivered, thread=thread, customer_name="Ola"), passages=[])

    given = model_server.calls[0].input
    [order], ticket = given["orders"], given["untrusted_ticket"]
    assert (given["today"], order["days_since_delivery"]) == ("2026-03-09", 5)
    assert order["lines"] == [{"item": "Bowl", "quantity": "4", "paid": "$72.00"}]
    assert order["shipments"] == [{"tracking": "TRK123456", "carrier": "UPS"}]
    assert (ticket["customer_name"], ticket["thread"][0]["date"]) == ("Ola", "2026-03-08")
    assert ticket["thread"][0]["attachments"] == ["IMG_1.png"]


@pytest.mark.parametrize("sources", [[{"quote": "", "id": "O1"}], []])
def test_an_answer_from_the_order_freezes_the_order_as_its_source(either_server, run, sources):
    reply = "Order #1001, placed 8 days ago, has shipped. The tracking number is TRK123456."
    either_server.script(short("order", reply, sources=sources))

    outcome = run(with_order(), passages=[])

    [source] = outcome.sources
    assert (outcome.suggestion["kind"], source["order"]) == ("order", "#1001")
    assert [each["value"] for each in source["fields"] if each["used"]] == ["shipped", "TRK123456"]


def test_a_question_needs_no_source_and_always_a_person(model_server, run):
    model_server.script(short("question", "Which order is it?"))
    kept = run(shop.case(), passages=[]).suggestion
    assert (kept["kind"], kept["requires_human_confirmation"]) == ("question", True)


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (short("no_reply", "Buy now!"), "NO_REPLY_NEEDED"),
        (short("no_source", "Probably."), "NO_RELIABLE_SOURCE"),
        (short("policy", "Returns are free."), "NO_RELIABLE_SOURCE"),
        (short("policy", "Returns are free.", sources=[{"id": "O1"}]), "UNVERIFIED_SOURCE"),
        (short("order", "It has left.", sources=[{"id": "O2"}]), "UNVERIFIED_SOURCE"),
        (short("order", "You have 7 days to return it."), "UNSUPPORTED_FIGURE"),
        (short("question", "You have 7 days. Which order?"), "UNSUPPORTED_FIGURE"),
        (
            short("order", "We will refund $5.", actions=[acting("refund", amount="5")]),
            "INVALID_PROPOSAL",
        ),
        ({"classification": "faq", "draft_reply": "Hello."}, "STRUCTURE_INVALID"),
    ],
)
def test_no_kind_is_a_way_round_the_citation(model_server, run, answer, code):
    model_server.script(answer)
    outcome = run(with_order())
    assert (outcome.error_code, outcome.suggestion) == (code, None)


def test_a_hazard_is_never_said_to_need_no_reply(model_server, run):
    model_server.script(short("no_reply"))
    assert run(shop.case(risk=Risk("high", ("safety",), True))).error_code == "MODEL_ESCALATED"


@pytest.mark.parametrize("order", ["O1", "1001", "#1001", None])
@pytest.mark.parametrize("amount", ["$36.00", "36 USD", "36"])
def test_a_proposal_that_can_mean_only_one_thing_is_accepted(model_server, run, order, amount):
    actions = [acting("refund", order=order, amount=amount)]
    model_server.script(short("policy", "We can refund $36.00.", sources=POLICY, actions=actions))
    kept = run(with_order()).suggestion
    assert kept["proposal"] == {"order": "#1001", "amount": "36.00", "currency": "USD"}


@pytest.mark.parametrize("proposal", [{"order": "O1", "amount": "€36"}, {"amount": "36"}])
def test_another_currency_or_a_choice_of_orders_is_not_guessed(model_server, run, proposal):
    actions = [acting("refund", **proposal)]
    model_server.script(short("policy", "Sorry.", sources=POLICY, actions=actions))
    facts = Facts((SHIPPED, replace(SHIPPED, number="#1002")))
    assert run(shop.case(facts=facts)).error_code == "INVALID_PROPOSAL"


def test_a_model_may_propose_to_cancel_and_refund(model_server, run):
    actions = [acting("cancel", order="O1"), acting("refund", order="O1", amount="72.00")]
    reply = "We will cancel order #1001 and refund $72.00."
    model_server.script(short("policy", reply, sources=POLICY, actions=actions))
    kept = run(with_order(replace(SHIPPED, fulfilment="unfulfilled", shipments=()))).suggestion
    assert [each["kind"] for each in kept["actions"]] == ["cancel", "refund"]
    assert kept["action"] == "cancel"


@pytest.mark.parametrize(
    ("end", "quote"), [("7 days", "return an item within 7 days"), ("9", None)]
)
def test_a_quotation_may_leave_words_out_but_add_none(model_server, run, end, quote):
    model_server.script(draft(sources=[{"id": "S1", "quote": f"return an ... within {end}"}]))
    assert next((each["quote"] for each in run(shop.case()).sources), None) == quote


def test_the_answer_is_held_to_this_runs_ids_and_possible_actions(either_server, run):
    run(with_order())
    body = either_server.calls[0].body
    shape = json.dumps(body.get("output_config") or body["response_format"])
    assert '"enum": ["S1", "S2", "O1"]' in shape
    assert '"refund"' in shape
    assert '"cancel"' not in shape
    assert "1001" not in shape


def test_a_team_that_pinned_the_first_prompt_is_asked_for_the_first_shape(model_server, run):
    outcome = run(shop.case(), setup=replace(default_setup(), prompt_version="v1"))
    asked = model_server.calls[0].body["output_config"]["format"]["schema"]["required"]
    assert sorted(asked) == sorted(draft()(model_server.calls[0]))
    assert outcome.suggestion["kind"] == "policy"


def test_doubt_brings_more_passages_and_one_more_search(model_server, searching):
    found = many(9)
    doubtful = Retrieval("", (), False, near_misses=found[:3], runners_up=found[3:8])
    cites = [{"quote": "within 7 days", "id": "S9"}]
    model_server.script(short("search", note="returns"), short("policy", "Yes.", sources=cites))

    outcome = searching(doubtful, Retrieval("returns", found[7:], True))

    first, second = (call.input for call in model_server.calls)
    assert (len(first["passages"]), first["search"]) == (8, {"sure": False, "may_repeat": True})
    assert (outcome.sources[0]["title"], second["search"]["may_repeat"]) == ("T8", False)


def test_a_model_cannot_search_for_ever(model_server, searching):
    model_server.script(short("search", note="again"))
    assert searching(*[Retrieval("", (), False)] * 2).error_code == "NO_RELIABLE_SOURCE"
    assert len(model_server.calls) == 2


def test_a_small_knowledge_base_is_given_whole_unless_it_overflows(model_server, searching):
    found = many(6)
    model_server.script(Failure(400, "prompt is too long: 9000 tokens > 8192 maximum"), draft())

    outcome = searching(Retrieval("", found[:3], True, everything=found))

    assert [len(call.input["policies"]) for call in model_server.calls] == [6, 0]
    assert outcome.status == "WAIT_CONFIRM"


def test_an_action_that_an_answer_from_the_order_never_speaks_of_is_dropped(model_server, run):
    refund = [acting("refund", order="O1", amount="$72.00")]
    model_server.script(short("order", "Order #1001 has shipped.", actions=refund))
    outcome = run(with_order())
    assert (outcome.status, outcome.suggestion["actions"]) == ("WAIT_CONFIRM", [])

    model_server.script(short("order", "We will refund $72.00.", actions=refund))
    assert run(with_order()).error_code == "INVALID_PROPOSAL"


@pytest.mark.parametrize(
    ("reply", "kept"), [("You may return it within 7 days.", 0), ("We will refund you.", 1)]
)
def test_a_repair_starts_without_a_failed_action_unless_it_was_promised(
    model_server, run, reply, kept
):
    refund = [acting("refund", order="O1", amount="36.00")]
    model_server.script(short("policy", reply, sources=POLICY, actions=refund))
    assert run(with_order()).error_code == "AMOUNT_NOT_STATED"
    mended = json.loads(model_server.calls[1].input["failed_attempt"]["answer"])
    assert len(mended["actions"]) == kept


def test_a_repair_starts_with_the_passage_that_a_figure_came_from(model_server, run):
    reply = "Order #1001 has shipped. Return shipping costs $5.00. A new bowl costs $5.00."
    model_server.script(short("order", reply))
    assert run(with_order()).error_code == "UNSUPPORTED_FIGURE"
    mended = json.loads(model_server.calls[1].input["failed_attempt"]["answer"])
    assert mended["sources"] == [{"quote": "Return shipping costs $5.00.", "id": "S1"}]
    assert mended["draft_reply"].startswith("Order #1001 has shipped. Return shipping costs $5.00.")


@pytest.mark.parametrize("gap", ["[insert date based on order details]", "[发货日期]", "[Name]"])
def test_words_in_brackets_pass_only_if_a_source_has_them(model_server, run, gap):
    model_server.script(short("order", f"Order #1001 has shipped: {gap}"))
    assert run(with_order()).error_code == "STRUCTURE_INVALID"
    named = replace(SHIPPED, items=f"Bowl {gap}", lines=())
    assert run(with_order(named)).status == "WAIT_CONFIRM"


def test_a_markdown_link_becomes_plain_text(model_server, run):
    url = "https://parcels.test/TRK123456"
    tracked = replace(SHIPPED, shipments=(ShipmentFacts("TRK123456", "UPS", url=url),))
    model_server.script(short("order", f"[Track it]({url}) or see [{url}]({url})"))
    assert run(with_order(tracked)).suggestion["draft_reply"] == f"Track it ({url}) or see {url}"
