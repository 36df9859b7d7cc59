"""Whatever the text, no check fails, and every span points at the words that it reports."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.claims import find_claims
from checks.facts import Deed
from checks.figures import unsupported_figures
from checks.hazards import find_hazards
from checks.quotes import locate_quote
from checks.record import unsupported_claims
from checks.secrets import customer_secret, find_secret_requests
from core.text.masking import mask

SENTENCES = "".join(p.read_text("utf-8") for p in sorted(Path(__file__).parent.glob("sentences/*")))
PIECES = [
    *sorted(set(SENTENCES.split())),
    *"\n : , . ? - $ ¥ % 元 万 点 十 月 日 天 折 0 7 1,000 2.5 / @ * \u200b \ud800 İ".split(" "),  # noqa: SIM905
]
texts = st.builds(
    str.join,
    st.sampled_from([" ", "", "\n"]),
    st.lists(
        st.sampled_from(PIECES) | st.sampled_from(PIECES[-26:]) | st.text(max_size=3), max_size=20
    ),
)


@settings(derandomize=True, max_examples=250, deadline=None, database=None)
@given(texts)
def test_spans_are_exact(text):
    found = [
        *unsupported_claims(text, deeds=[Deed("refund", "1", 5, "USD")], order_numbers=["1", "("]),
        *find_secret_requests(text),
        *find_hazards(text),
        *unsupported_figures(text, trusted=[], customer=[]),
    ]
    assert all(item.text and text[item.start : item.end] == item.text for item in found)
    assert unsupported_figures(text, trusted=[text], customer=[]) == []
    assert customer_secret(text) != "sent" or mask(text) != text
    assert locate_quote(text + "x", text) is None


@pytest.mark.parametrize(
    "text",
    [
        "Your refund has been is\u200bsued.",
        "Your **refund** has been *issued*.",
        "Your refund has been\nissued.",
        "Your   refund\u00a0has\tbeen issued.",
        "ＹＯＵＲ ＲＥＦＵＮＤ ＨＡＳ ＢＥＥＮ ＩＳＳＵＥＤ",
        "Your rеfund has been issued.",
        "Your réfund has been issued.",
        "Your _refund_ has been issued.",
        "已為您退\u200d款。",
        "已 为 您 退 款",
        "Your\u200brefund\u200bhas\u200bbeen\u200bis\u200bsued.",
        "Your re\x7ffund has been is\u3164sued.",
        "Your\u2800refund\u2800was\u2800sent.",
        "Your re fund has be en is sued.",
        "W e   h a v e   r e f u n d e d   y o u",
        "Your refund has been \r\n  issued.",
        "Your Refund\nHas Been\nIssued",
        "We have ʀᴇꜰᴜɴᴅᴇᴅ you.",
        "YOUR REFUND НАS ВЕЕN SЕNТ",
        "Your refund has been ﬁnalised.",
        "已经为您 办理退款",
        "您的退\u3000款已经\n完成",
        "well " * 118 + "your refund has been issued " + "well " * 200,
    ],
    ids=range(23),
)
def test_spelling_tricks_hide_no_claim(text):
    assert {claim.kind for claim in find_claims(text)} == {"refund"}
