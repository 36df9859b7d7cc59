import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from knowledge import neighbours
from knowledge.retrieval import Scope, retrieve
from tests.knowledge.helpers import QUESTION, RETURNS, found
from tests.support.knowledge import publish

pytestmark = pytest.mark.django_db

CHATTY = """Good morning,

I hope you are well. We have been customers for years. Sadly the grinder we got last spring
won't turn on any more. Is there anything you can do?

Best wishes,
Helen Price
Head of Shipping and Delivery, Northwind Ltd"""


def test_questions_find_their_policy_across_languages(shop):
    expected = {
        QUESTION: "returns",
        CHATTY: "warranty",
        "你好，买的东西不喜欢，可以退吗？谢谢！": "returns",
        "Could you send me a VAT invoice for my company?": "invoice",
        "請問怎麼申請電子發票？": "invoice",
    }
    assert {each: found(each)[0].split()[0] for each in expected} == expected


def test_other_questions_have_no_source(shop):
    for question in (
        "Are you hiring?",
        "今天北京天气怎么样",
        "Hello",
        "",
        "\0\ud800",
        "a " * 10**6,
    ):
        assert found(question) == []


def test_a_single_policy_is_enough_to_tell_both_apart():
    assert found() == []
    publish("returns", "Returns", RETURNS.format(30))
    assert found("Can I send it back?") == ["returns v1"]
    assert found("Can you recommend a recipe for banana bread?") == []


def test_the_thread_explains_a_follow_up_but_does_not_drown_a_new_question(shop):
    thread = ["My kettle", "My kettle stopped working, can you repair it under warranty?"]
    assert found("How long does that last?", context=thread)[0] == "warranty v1"
    assert (
        found("It is the blue one, order A1002, bought in May.", context=thread)[0] == "warranty v1"
    )
    assert found("Is delivery free?", context=thread)[0] == "shipping v1"
    assert found("Are you hiring?", context=thread) == []


def test_the_snapshot_keeps_every_score(shop, django_assert_num_queries):
    with django_assert_num_queries(3):
        result = retrieve(QUESTION, scope=Scope(None))
    snapshot = json.loads(json.dumps(result.snapshot()))

    assert len(snapshot["passages"]) == 3
    assert {"vector", "bm25", "entity", "topic", "reranker"} <= set(
        snapshot["passages"][0]["scores"]
    )
    assert snapshot["evidence"]["total"] > 0


def test_an_error_code_is_found_even_when_its_meaning_is_far(shop, monkeypatch):
    for code in ("E41", "E42", "E43"):
        publish(code, "Display", f"{code} appears when the sensor is dirty. Wipe it.")
    monkeypatch.setattr(neighbours, "NEAREST", 1)
    result = retrieve(f"{QUESTION} It says e-42.", scope=Scope(None))
    entity = {p.document: p.scores["entity"] for p in result.passages or result.near_misses}
    assert entity["E42"] == 1


def test_a_credential_question_gets_the_credential_policy(shop):
    publish("secrets", "Passwords", "Staff never ask for a password or a verification code.")
    assert found("退货时你们需要我的验证码吗？")[0] == "secrets v1"


def test_a_narrow_scope_is_not_crowded_out(monkeypatch):
    monkeypatch.setattr(neighbours, "NEAREST", 2)
    for region in ("US", "CA", "UK"):
        publish(region, "Returns", QUESTION + RETURNS.format(30), regions=[region])
    publish("EU", "Withdrawal", "Goods may be returned for two weeks.", regions=["EU"])
    assert found(region="eu") == ["EU v1"]


def test_the_facts_that_would_bring_a_source_are_named():
    publish("k2", "Returns", RETURNS.format(30), products=["K2"], regions=["EU"])
    publish("pro", "Care", "Wipe it with a damp cloth.", products=["K2 Pro"])

    def missing(question=QUESTION, **facts):
        return retrieve(question, scope=Scope(None, **facts)).missing

    assert missing() == ["product", "region"]
    assert missing(product="K2") == ["region"]
    assert missing(region="US") == missing("Are you hiring?") == []
    assert found(product="k2", region="EU") == found(f"K2: {QUESTION}", region="EU") == ["k2 v1"]
    assert found(product="K2 Pro", region="EU") == found(product="K20", region="EU") == []


def test_search_knowledge_answers_a_line_for_a_line(shop, tmp_path):
    queries, out = tmp_path / "queries.jsonl", StringIO()
    rows = [{"id": 1, "query": QUESTION}, {"id": "b", "query": "Who won the world cup?"}]
    queries.write_text("\r\n\r\n".join(map(json.dumps, rows)), encoding="utf-8-sig")
    call_command("search_knowledge", queries=str(queries), stdout=out)

    first, second = map(json.loads, out.getvalue().splitlines())
    assert (first["id"], first["documents"][0], first["reliable"]) == (1, "returns", True)
    assert (second["id"], len(second["documents"]), second["reliable"]) == ("b", 3, False)

    queries.write_text('{"id": 1}')
    with pytest.raises(CommandError, match="Line 1"):
        call_command("search_knowledge", queries=str(queries))


def test_a_product_s_name_does_not_outweigh_the_question(shop):
    publish("help", "Breeze 3 air purifier", "Hold the button on the Breeze 3 to reset its timer.")
    assert found("The Breeze 3 air purifier is too loud, I'd send it back.")[0] == "returns v1"
    assert found("My Breeze 3 stopped working. How do I reset the timer?")[0] == "help v1"


def test_a_policy_in_both_languages_answers_in_the_customer_s():
    chinese = "未使用的商品可在签收后30天内退货退款。"
    publish("returns", "Returns 退货", f"## Window\n{RETURNS.format(30)}\n## 期限\n{chinese}")
    for question, sections in ((QUESTION, ["Window", "期限"]), ("能退货吗？", ["期限", "Window"])):
        passages = retrieve(question, scope=Scope(None)).passages
        assert [each.section for each in passages] == sections
        assert [each.scores["translation"] for each in passages] == [0, 1]


def test_a_general_policy_does_not_stand_in_for_a_far_better_one_that_is_held_back(shop):
    publish(
        "buds", "Earbuds", "If one earbud stops working, reset both in the case.", products=["B2"]
    )
    question = "One earbud stopped working. How do I reset it?"
    assert retrieve(question, scope=Scope(None)).missing == ["product"]
    assert found(question) == []
    assert found(question, product="B2")[0] == "buds v1"
    assert found(question, product="Kettle")[0] == "warranty v1"


def test_a_rare_word_is_found_even_when_its_meaning_is_far(shop, monkeypatch):
    publish("glossary", "Glossary", "Quillon is the name of our blue glaze.")
    monkeypatch.setattr(neighbours, "NEAREST", 1)
    assert "glossary v1" in found(f"{QUESTION} It is quillon.")


def test_a_search_works_without_the_reranker(db, settings):
    settings.RERANKER_MODEL = ""
    publish("returns", "Returns", "You can return an unused item within 30 days of delivery.")
    [passage] = retrieve("How long do I have to return an item?", scope=Scope(None)).passages
    assert "reranker" not in passage.scores
