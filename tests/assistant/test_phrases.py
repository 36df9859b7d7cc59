import pytest

from ai_runs.assistant import phrases

REFUND = {"order": "A1023", "amount": "1049.00", "currency": "USD"}


@pytest.mark.parametrize(
    "text",
    [
        "confirm send",
        " Confirm  SEND! ",
        "确认发送。",
        "確認發送",
        "确认 发送",
        "ｃｏｎｆｉｒｍ send",
    ],
)
def test_strict_phrases(text):
    assert phrases.is_one_of(phrases.SEND, text)


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "send",
        "confirm send?",
        "don't confirm send",
        "先别确认发送",
        "确认发送吗",
        '"confirm send"',
    ],
)
def test_near_misses_are_not_strict_phrases(text):
    assert not phrases.is_one_of(phrases.SEND, text)


@pytest.mark.parametrize(
    "text", ["ok", "Looks good, send it!", "yes please", "好的", "没问题，发吧"]
)
def test_assent(text):
    assert phrases.is_assent(text)


@pytest.mark.parametrize(
    "text",
    ["", "ok?", "ok but shorter", "don't send", "不行", "好吗", "别发", "it", "goodbye", "发票"],
)
def test_not_assent(text):
    assert not phrases.is_assent(text)


@pytest.mark.parametrize(
    ("text", "split"),
    [
        ("That’s all.", ("", True)),
        ("No, that's all", ("", True)),
        ("好的，就这些", ("", True)),
        ("Shorter, that's all", ("Shorter", True)),
        ("短一点，就這些了", ("短一点", True)),
        ("Tell them that's all", ("Tell them that's all", False)),
        ("don't preview", ("don't preview", False)),
    ],
)
def test_closing(text, split):
    assert phrases.split_closing(text) == split


@pytest.mark.parametrize(
    "text",
    [
        "confirm 1049.00 A1023",
        "Confirm refund $1,049 on order a1023.",
        "确认退款1049美元，订单A1023",
    ],
)
def test_the_second_confirmation_repeats_amount_and_order(text):
    assert phrases.repeats(text, REFUND)


@pytest.mark.parametrize(
    "text",
    [
        "confirm send",
        "confirm A1023",
        "confirm 1049.00",
        "confirm 1049.01 A1023",
        "confirm 10,49 A1023",
        "confirm 1049 A10234",
        "confirm 1049 A1023 A1024",
        "confirm 1049 A1023?",
        "confirm not 1049 A1023",
        "1049.00 A1023",
    ],
)
def test_anything_less_is_no_second_confirmation(text):
    assert not phrases.repeats(text, REFUND)
