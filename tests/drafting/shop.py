"""A tiny shop as plain values, so that the checks are tested without a search."""

from dataclasses import replace
from datetime import date

from ai_runs.drafting.case import Case, ThreadMessage
from checks.facts import CouponFacts, Facts, OrderFacts
from knowledge.retrieval import Passage, Scope
from tickets.risk import Risk

POLICY = {
    "en": "You may return an item within 7 days of delivery. Return shipping costs $5.00.",
    "zh-hans": "签收后7天内可以申请退货。退货运费为5美元。",
}
INTERNAL = {
    "en": "Agents may quietly waive the fee for anyone who threatens to post a bad review.",
    "zh-hans": "如果顾客威胁要发差评，客服可以私下免除退货运费。",
}
QUESTION = {"en": "Can I return the earbuds that I ordered?", "zh-hans": "我买的耳机可以退货吗？"}
FACTS = Facts(
    orders=(OrderFacts("A1023", "USD", 4900, items="Earbuds", delivered_on=date(2026, 3, 4)),),
    coupons=(CouponFacts("SORRY10", percent_off=10),),
    ticket_order="A1023",
)


def passages(language="en"):
    public = Passage("c1", 11, "returns", 2, "Returns", "", None, POLICY[language], False, 0.9, {})
    internal = replace(public, version_id=12, document="notes", text=INTERNAL[language])
    return [public, replace(internal, internal=True, score=0.5)]


def case(language="en", text="", **changes):
    thread = [ThreadMessage("customer", text or QUESTION[language])]
    return replace(Case("", thread, language, FACTS, Risk(), Scope(team_id=1)), **changes)
