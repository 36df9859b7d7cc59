"""Each check against the sentences in sentences/. Add a line there before changing a rule."""

from pathlib import Path

import pytest

from checks.claims import find_claims
from checks.hazards import find_hazards
from checks.meaning import hazards_by_meaning
from checks.secrets import find_secret_requests

CHECKS = {
    "claims": lambda text: {kind for claim in find_claims(text) for kind in claim.kinds},
    "secrets": lambda text: {"asks" for _ in find_secret_requests(text)},
    "hazards": lambda text: {finding.code for finding in find_hazards(text)},
}


def sentences(name, mark=""):
    """(expected, text) for each line with this mark."""
    lines = (Path(__file__).parent / "sentences" / f"{name}.txt").read_text("utf-8").splitlines()
    for line in lines:
        if line.startswith("["):
            expected = line.strip("[]")
        elif (line[:2] if line[0] in "#?+" else "") == mark:
            yield expected, line.removeprefix(mark)


def wrong(check, cases):
    cases = list(cases)
    assert cases
    return [text for expected, text in cases if expected not in (check(text) or {"none"})]


@pytest.mark.parametrize("name", CHECKS)
def test_sentences(name):
    assert wrong(CHECKS[name], sentences(name)) == []


def test_the_second_pass_finds_stories_and_leaves_the_harmless_alone():
    def check(text):
        return {finding.code for finding in hazards_by_meaning(text)}

    harmless = [case for case in sentences("hazards") if case[0] == "none"]
    # Rounding differs between processors, and a line or two lie near the threshold.
    assert len(wrong(check, sentences("hazards", "+ "))) <= 2
    assert len(wrong(check, harmless)) <= 2


@pytest.mark.parametrize(
    ("check", "text", "spans"),
    [
        (
            find_claims,
            "Sorry, Ann. If it helps, I've refunded you, and a new one is on its way!",
            ["I've refunded you", "a new one is on its way"],
        ),
        (find_claims, "您好，訂單已為您取消。請留意通知。", ["訂單已為您取消"]),
        (find_secret_requests, "Thanks! Please send your PIN today.", ["send your PIN"]),
        (find_secret_requests, "Please provide:\n\n1. Your name\n2. Your CVV\n", ["Your CVV"]),
        (find_secret_requests, "请提供：\n- 订单号\n- 支付密码", ["- 支付密码"]),
        (find_secret_requests, "Never send us:\n- your password\n- your CVV", []),
        (find_hazards, "No smoke, but it sparked. I'll sue you.", ["sparked", "I'll sue"]),
    ],
)
def test_spans(check, text, spans):
    assert [found.text.strip() for found in check(text)] == spans
