from datetime import date
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Invalid
from core.files.spellings import date_order_of, decimal_mark_of, read_amount, read_date


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("$1,234.50", "1234.5", "$"),
        ("1.234,50 €", "1234.5", "€"),
        ("1\u00a0234,5", "1234.5", ""),
        ("CHF 1'234.50", "1234.5", "CHF"),
        ("￥１２９", "129", "¥"),
        ("1,234,567", "1234567", ""),
        (".5", "0.5", ""),
    ],
)
def test_amounts(text, number, unit):
    assert read_amount(text) == (Decimal(number), unit)


@pytest.mark.parametrize(
    "text", ["-5", "5-", "−5", "–5", "(5.00)", "1e3", "1,2,3", "1 2", ".", "NaN"]
)
def test_what_is_no_plain_amount_is_refused(text):
    with pytest.raises(Invalid, match="not an amount"):
        read_amount(text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 10**10), st.sampled_from(["en", "de", "fr", "de_CH", "en_IN", "zh"]))
def test_an_amount_is_read_right_or_called_ambiguous(cents, locale):
    amount = Decimal(cents) / 100
    try:
        assert read_amount(format_decimal(amount, locale=locale))[0] == amount
    except Invalid as refusal:
        assert refusal.code == "AMBIGUOUS_AMOUNT"


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14",
        "20260314",
        "2026/3/14 9:05",
        "2026-03-14T23:00:00-08:00",
        "2026年3月14日",
        "14.03.2026",
        "3/14/2026 9:05 PM",
        "14-Mar-2026",
        "March 14, 2026",
    ],
)
def test_dates(text):
    assert read_date(text) == date(2026, 3, 14)


@pytest.mark.parametrize("text", ["01/02/2026", "26/03/01", "46095", "2026-02-30", "soon"])
def test_an_unclear_date_is_refused(text):
    with pytest.raises(Invalid, match=text):
        read_date(text)


def test_other_cells_settle_a_spelling_only_if_they_agree():
    assert date_order_of(["01/02/2026", "13/02/2026", "2026-01-01"]) == "dmy"
    assert date_order_of(["02/13/2026", "13/02/2026"]) == date_order_of(["26/03/01"]) == ""
    assert decimal_mark_of(["1.234", "9,90", "7"]) == "comma"
    assert decimal_mark_of(["9.90", "9,90"]) == ""
