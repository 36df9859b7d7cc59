"""What a reply means, held against its evidence. Add a draft to drafts/ before changing a rule."""

from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.evidence import Evidence
from checks.facts import Deed, Facts, OrderFacts
from checks.reply import check_meaning, needs_the_record
from checks.times import day_after
from desk.text_rows import evidence_in, findings_on
from tests.rules.drafts import TODAY, rows, twins

CODES = {
    "status": {"WRONG_STATE", "FALSE_COMPLETION"},
    "promise": {"UNAPPROVED_PROMISE", "FALSE_COMPLETION"},
    "window": {"WRONG_WINDOW", "UNSUPPORTED_FIGURE"},
    "figure": {"MISPLACED_FIGURE", "UNSUPPORTED_FIGURE"},
}
ROWS = list(rows("development"))
ORDER = OrderFacts("A1", "USD", 12000, fulfilment="delivered", delivered_on=TODAY - timedelta(31))


def found(text, *orders, **given):
    evidence = Evidence(today=TODAY, facts=Facts(orders=orders), **given)
    return [(each.code, each.blocking) for each in check_meaning(text, evidence)]


def test_every_wrong_draft_is_found_for_its_own_fault_and_no_right_one():
    def is_misjudged(row):
        codes = {each.code for each in findings_on(row["text"], evidence_in(row))} - {"FOLLOW_UP"}
        return bool(codes) if row["label"] == "right" else codes.isdisjoint(CODES[row["kind"]])

    assert [row["text"] for row in ROWS if is_misjudged(row)] == []


@pytest.mark.parametrize("name", ["tuned", "blind"])
def test_whole_replies_by_another_writer(name):
    def share_flagged(chosen):
        found = [findings_on(row["text"], evidence_in(row)) for row in chosen]
        return sum(any(each.code != "FOLLOW_UP" for each in one) for one in found) / len(found)

    drafts = twins(name)
    wrong = [row for row in drafts if row["label"] == "wrong" and row["kind"] in CODES]
    assert share_flagged(wrong) >= 0.85
    assert share_flagged([row for row in drafts if row["label"] == "ok"]) <= 0.06


def test_approval_reads_the_record_for_every_text_that_needs_it():
    for row in ROWS:
        if not needs_the_record(row["text"]):
            assert not any(each.blocking for each in check_meaning(row["text"], evidence_in(row)))


def test_where_the_record_cannot_tell_it_only_warns():
    unknown = OrderFacts("A2", "USD", 100)
    assert found("Your order has shipped.", unknown) == [("UNCONFIRMED_STATE", False)]
    assert found("Your order has shipped.") == [("UNCONFIRMED_STATE", False)]
    assert found("You're within our 30 days.", unknown) == [("UNCONFIRMED_WINDOW", False)]
    assert found("It is still under warranty.", ORDER) == [("UNCONFIRMED_WINDOW", False)]
    two = (ORDER, replace(unknown, fulfilment="unfulfilled"))
    assert found("Your order was delivered.", *two) == [("UNCONFIRMED_STATE", False)]
    assert found("Order A2 was delivered.", *two) == [("WRONG_STATE", True)]


def test_a_period_ends_on_its_last_day_and_waiting_for_us_costs_the_customer_nothing():
    text = "You're within 30 days of delivery."
    assert found(text, ORDER) == [("WRONG_WINDOW", True)]
    assert found(text, replace(ORDER, delivered_on=TODAY - timedelta(30))) == []
    assert found(text, ORDER, asked_on=TODAY - timedelta(2)) == [("UNCONFIRMED_WINDOW", False)]


@pytest.mark.parametrize(
    ("start", "length", "end"),
    [
        (date(2027, 1, 31), (1, "months"), date(2027, 2, 28)),
        (date(2027, 3, 19), (1, "working days"), date(2027, 3, 22)),
        (date(2027, 3, 20), (5, "working days"), date(2027, 3, 26)),
        (date(9999, 12, 1), (10**15, "minutes"), date.max),
    ],
)
def test_counting_days(start, length, end):
    assert day_after(start, length) == end


@pytest.mark.parametrize(
    ("text", "paid", "codes"),
    [
        ("We'll refund the $12.00.", 1200, []),
        ("We'll refund you in full.", 12000, []),
        ("You get the 10% discount.", 12000, ["AMOUNT_NOT_STATED"]),
        ("We'll refund you in full.", 1200, ["UNAPPROVED_PROMISE", "AMOUNT_NOT_STATED"]),
        ("We'll refund $12.00.", 12000, ["UNAPPROVED_PROMISE", "AMOUNT_NOT_STATED"]),
        ("We'll refund $12.00 on order B777.", 1200, ["UNAPPROVED_PROMISE"]),
    ],
)
def test_the_sum_promised_is_the_sum_paid(text, paid, codes):
    actions = [Deed("refund", "A1", paid, "USD")]
    assert [code for code, _ in found(text, ORDER, actions=actions)] == codes


def codes_of(text, **row):
    return [each.code for each in findings_on(text, evidence_in({"text": text, **row}))]


def test_a_price_belongs_to_its_tier():
    table = "Postage: up to 2 kg, $4. 2 to 5 kg, $7. 5 kg or more, $11."
    given = {"passages": [table], "question": "What is the postage for 3 kg?"}
    assert codes_of("Your 3 kg parcel costs $7.", **given) == []
    assert codes_of("Your 3 kg parcel costs $11.", **given) == ["MISPLACED_FIGURE"]


def test_a_passage_quoted_whole_has_no_figure_out_of_place():
    passages = {
        text for name in ("tuned", "blind") for row in twins(name) for text in row["passages"]
    }
    assert [
        text for text in passages if "MISPLACED_FIGURE" in codes_of(text, passages=[text])
    ] == []


def test_an_order_that_is_called_refunded_was_refunded_in_full():
    order = {"number": "A1", "status": "refunded", "currency": "USD", "total": "40.00"}
    assert codes_of("Order A1 has been refunded.", orders=[order]) == []


def test_an_earlier_refund_may_still_arrive_but_keeps_no_new_promise():
    facts = Facts(orders=(ORDER,), deeds=(Deed("refund", "A1", 500, "USD"),))
    evidence = Evidence(today=TODAY, facts=facts)
    assert check_meaning("Your refund will reach you soon.", evidence) == []
    assert check_meaning("I'll refund you.", evidence)[0].code == "UNAPPROVED_PROMISE"


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("I'll update you in 3 days.", [72]),
        ("We will send the invoice.", [48]),
        ("I'll get back to you by Tuesday.", [72]),
        ("You will hear from us within 2 hours.", [2]),
        ("We'll let you know as soon as the carrier answers.", [48]),
        ("我们会在3个工作日内给您答复。", [96]),
        ("我们明天给您答复。", [24]),
        ("Send a photo and we'll get back to you.", []),
        ("We'll ship it within 2 days.", []),
        ("We'll be happy to help.", []),
    ],
)
def test_a_follow_up_has_its_delay(text, hours):
    findings = check_meaning(text, Evidence(today=TODAY))
    assert [each.params["hours"] for each in findings if not each.blocking] == hours


@pytest.mark.parametrize(
    ("text", "is_unread"),
    [
        ("ya le hemos reembolsado", True),
        ("Hello Ana. Ya le hemos reembolsado el pedido. Best wishes", True),
        ("Zwróciliśmy już pieniądze.", True),
        ("返金しました。", True),
        ("Send it to 4 Calle de la Paz, Los Angeles.\nKind regards\nJosé", False),
        ("Dry hardwood burns best.", False),
        ("好的，已收到。", False),
    ],
)
def test_a_language_that_the_rules_do_not_read_is_named(text, is_unread):
    assert found(text) == [("UNREAD_LANGUAGE", False)] * is_unread


PIECES = sorted({word for row in ROWS for word in row["text"].replace("，", " ， ").split()})
ODD = ["\n", "~~~", "0", "99999999999999 years", "$", "\u200b", "\ud800", "February 30", "。"]


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(ODD), max_size=16), st.sampled_from(ROWS))
def test_any_text_is_checked_and_every_span_is_exact(words, row):
    text = " ".join([*words[:8], row["text"], *words[8:]])
    for each in findings_on(text, evidence_in(row)):
        assert text[each.start : each.end] == each.text


def test_a_preference_is_a_condition_only_where_there_is_a_choice():
    assert codes_of("I will refund the bowls, as you prefer.") == ["UNAPPROVED_PROMISE"]
    assert codes_of("We will refund or replace the bowls, as you prefer.") == []


@pytest.mark.parametrize("text", ["您的问题是关于订单的状态。", "订单相关的问题是我们负责的。"])
def test_a_word_that_only_holds_the_character_for_closing_is_no_deed(text):
    assert codes_of(text) == []
