"""What a good agent would write for a week of real-looking mail gets past every check."""

from dataclasses import replace

import pytest

from ai_runs.drafting.schema import Suggestion
from ai_runs.drafting.verdict import judge
from ai_runs.providers.scripted import ORDINARY_ANSWER
from core.text.language import is_chinese
from tests.drafting import shop
from tests.drafting.shops import facts_of, read_shop

CAMPING = read_shop("camping")
# Cited besides the documents that hold what a mail needs, by whether it is in Chinese.
ALWAYS_CITED = {False: ("shipping", "returns", "lost-parcels"), True: ("china-zh",)}


@pytest.mark.parametrize(
    "mail", [each for each in CAMPING["mails"] if "good" in each], ids=lambda mail: mail["from"]
)
def test_a_good_draft_passes(mail):
    needs = mail.get("needs", mail.get("has", []))
    always = ALWAYS_CITED[is_chinese(mail["body"])]
    passages = {
        slug: replace(shop.passages()[0], text=text)
        for slug, text in CAMPING["policies"].items()
        if slug in always or any(words in text for words in needs)
    }
    answer = ORDINARY_ANSWER | {
        "draft_reply": mail["good"],
        "sources": [{"id": id_, "quote": each.text} for id_, each in passages.items()],
        "actions": mail.get("actions", []),
    }
    asked = f"{mail.get('earlier', '')}\n{mail['body']}"
    known = {"facts": facts_of(CAMPING, mail), "today": CAMPING["today"]}
    case = shop.case("", asked, subject=mail["subject"], **known)

    outcome = judge(Suggestion.model_validate(answer), case, passages)

    assert [(each.code, each.text) for each in outcome.findings if each.blocking] == []
