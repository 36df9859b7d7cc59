from dataclasses import replace

import pytest

from ai_runs.drafting.case import Setup
from checks.facts import Deed, Facts, LineFacts, OrderFacts
from tests.drafting import shop

QUOTE = Setup("quote", "", "v2")
RETURNS = shop.passages()[0]
TENT = OrderFacts(
    "#1001", "USD", 9900, fulfilment="shipped", tracking="TRK123456", lines=(LineFacts("Tent"),)
)
RUG = replace(
    TENT, number="#1002", fulfilment="unfulfilled", tracking="", lines=(LineFacts("Rug"),)
)


def asking(text, *orders, language="en", deeds=()):
    return shop.case(language, text, facts=Facts(orders, deeds=deeds))


@pytest.mark.parametrize(
    ("language", "text", "told", "untold"),
    [
        ("en", "Has the tent left yet?", "TRK123456", "1002"),
        ("en", "When will 1002 get here?", "#1002 has not shipped yet", "1001"),
        ("zh-hans", "1001发货了没有？", "快递单号是TRK123456", "1002"),
        ("zh-hant", "請問1002什麼時候出貨？", "尚未出貨", "1001"),
    ],
)
def test_where_an_order_is_comes_from_the_record(run, language, text, told, untold):
    kept = run(asking(text, TENT, RUG, language=language), [], QUOTE).suggestion
    assert (kept["kind"], kept["classification"]) == ("order", "order_status")
    assert told in kept["draft_reply"]
    assert untold not in kept["draft_reply"]


@pytest.mark.parametrize("deeds", [(), (Deed("refund", "#1001", 9900, "USD"),)])
def test_a_refund_is_reported_only_if_the_ledger_has_it(run, deeds):
    order = replace(TENT, fulfilment="delivered")
    outcome = run(asking("Has my refund been paid?", order, deeds=deeds), [], QUOTE)
    assert ("refunded $99.00" in str(outcome.suggestion)) == bool(deeds)


def test_without_an_order_it_asks_which(run):
    assert run(asking("Where is my parcel?"), setup=QUOTE).suggestion["kind"] == "question"


@pytest.mark.parametrize(
    "text",
    ["Many thanks, that helped!", "We sell SEO for web shops. Full refund if sales don't grow."],
)
def test_thanks_and_spam_get_no_draft_however_sure_the_search_is(run, text):
    assert run(asking(text), setup=QUOTE).error_code == "NO_REPLY_NEEDED"


def test_thanks_with_a_question_is_a_question(run):
    assert run(asking("Thanks! Can I return it?"), setup=QUOTE).suggestion


def test_the_passage_in_the_customers_language_is_preferred_and_no_other_is_quoted(run):
    chinese = replace(shop.passages("zh-hans")[0], chunk_id="zh", score=0.85)
    assert run(shop.case("zh-hans"), [RETURNS, chinese], QUOTE).sources[0]["text"] == chinese.text
    assert run(shop.case("zh-hans"), [RETURNS], QUOTE).suggestion is None
    assert run(shop.case("de", "Kann ich das zurückgeben?"), [RETURNS], QUOTE).suggestion is None


def test_when_only_an_internal_passage_answers_no_other_is_quoted(run):
    internal = replace(shop.passages()[1], score=0.99)
    case = asking("Do you offer a discount for clubs?")
    assert run(case, [internal, RETURNS], QUOTE).error_code == "NO_RELIABLE_SOURCE"


def test_a_heading_alone_is_no_answer(run):
    heading = replace(RETURNS, section="Returning goods", text="Returning goods")
    assert run(shop.case(), [heading], QUOTE).suggestion is None


def test_a_plain_yes_is_quoted_with_its_question(run):
    faq = replace(RETURNS, section="FAQ › Do you gift wrap?", text="Yes.")
    kept = run(asking("Can you gift wrap it?"), [faq], QUOTE).suggestion
    assert "Do you gift wrap?\nYes." in kept["draft_reply"]


def test_a_period_before_the_close_is_not_taken_for_a_cards_last_three_digits(run):
    passage = replace(RETURNS, text="可以退货。仓库收到退货后3个工作日内退款。")
    assert run(shop.case("zh-hans"), [passage], QUOTE).suggestion
