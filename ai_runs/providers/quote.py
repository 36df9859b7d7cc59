"""Drafting with no model: the order's state, or a passage word for word, in a fixed frame.

It reads the same input as a model and its answer passes the same checks. Nothing here understands
the message, so in doubt it gives no draft.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from ai_runs.drafting.case import Json
from ai_runs.providers import order_status
from ai_runs.providers.base import Answer, Request
from ai_runs.providers.intents import Intent, read_intent
from ai_runs.providers.order_status import say
from ai_runs.providers.quoting import is_beyond_doubt, passages_to_quote, quotable, quoted
from core.text.folding import fold
from core.text.language import is_chinese
from knowledge.questions import essence

LABEL = "quoted from policy, no model"
# Nothing has read the passage, so a person must.
CONFIDENCE = 0.5
CERTAIN_SCORE = 0.55
ASK_SCORE = 0.45
ORDER_LEAD = 0.05

# The greeting, what leads into a passage, and the close.
FRAMES = {
    "en": (
        "Hello,\n\nThank you for contacting us.",
        "Here is what our policy says:",
        "If anything is unclear, just reply to this message and we will help.",
    ),
    "zh-hans": (
        "您好：\n\n感谢您的来信。",
        "我们的相关政策如下：",
        "如有疑问，请直接回复，我们会继续为您解答。",
    ),
    "zh-hant": (
        "您好：\n\n感謝您的來信。",
        "我們的相關政策如下：",
        "如有疑問，請直接回覆，我們會繼續為您解答。",
    ),
}
SENTIMENTS = {
    "angry": re.compile(
        r"\b(?:furious|angry|outrage|unacceptable|disgrace|disgusting|ridiculous|scam|worst)|!!!"
        r"|气死|太过分|骗子|垃圾|愤怒|忍无可忍|什么破"
    ),
    "frustrated": re.compile(
        r"\b(?:frustrat|disappoint|annoy|fed up|still (?:no|not|waiting|has|have)|third time)"
        r"|失望|怎么还|还没|一直没|着急|太慢"
    ),
}
ABOUT_THE_ORDER = ("where", "stalled", "not_received", "refund_status")


@dataclass
class Reply:
    kind: str = "no_source"
    sources: list[Json] = field(default_factory=list)
    text: str = ""


class QuoteProvider:
    model = LABEL
    parameters: dict[str, Any] = {}

    def complete(self, request: Request) -> Answer:
        given = json.loads(request.user)
        ticket = given["untrusted_ticket"]
        asked = [turn["text"] for turn in ticket["thread"] if turn["author"] != "agent"]
        newest = essence(asked[-1]) or asked[-1] if asked else ""
        message = f"{ticket['subject']}\n{newest}"
        intent = read_intent(ticket["subject"], newest, given["orders"])
        reply = _reply(given, message, intent)
        suggestion = {
            "classification": _category(intent, reply),
            "kind": reply.kind,
            "sources": reply.sources,
            "draft_reply": reply.text,
            "sentiment": next(
                (name for name, words in SENTIMENTS.items() if words.search(fold(message))), "calm"
            ),
            "priority": "normal",
            "risk_level": "low",
            "confidence": CONFIDENCE,
        }
        return Answer(json.dumps(suggestion, ensure_ascii=False), model=LABEL)


def _category(intent: Intent, reply: Reply) -> str:
    only_policy = reply.kind == "policy" and all("quote" in each for each in reply.sources)
    was_overruled = only_policy and (intent.name == "where" or intent.needs_no_reply)
    return "faq" if was_overruled else intent.category


def _reply(given: Json, message: str, intent: Intent) -> Reply:
    # A weak guess at the intent gives way to a strong search.
    overruled = is_beyond_doubt(given) and intent.score < CERTAIN_SCORE
    if intent.needs_no_reply and not overruled:
        return Reply("no_reply" if intent.is_clear else "no_source")
    language = given["language_code"] or ("zh-hans" if is_chinese(message) else "en")
    policy = _from_policy(given, intent, language)
    if language not in FRAMES:
        return policy

    greeting, lead, close = FRAMES[language]
    record = _from_the_order(given, message, intent, language)
    if intent.name == "where" and record.text and not overruled:
        policy = Reply()
    if record.kind == "question" and not policy.text:
        return Reply("question", text=f"{greeting}\n\n{record.text}")
    told = record if record.kind == "order" else Reply()
    if not (told.text or policy.text):
        return Reply()
    space = " " if language == "en" else ""
    opening = space.join(filter(None, [greeting, told.text, policy.text and lead]))
    text = "\n\n".join(filter(None, [opening, policy.text, close]))
    return Reply("policy" if policy.text else "order", policy.sources + told.sources, text)


def _from_policy(given: Json, intent: Intent, language: str) -> Reply:
    faults = [fault["text"] for fault in given.get("failed_attempt", {}).get("faults", [])]
    quotes = [
        (passage, quote)
        for passage in passages_to_quote(given, intent, language)
        if (quote := quotable(passage["text"], faults))
    ]
    sources = [{"id": passage["id"], "quote": quote} for passage, quote in quotes]
    text = "\n\n".join(quoted(*each) for each in quotes)
    return Reply("policy", sources, text) if quotes else Reply()


def _from_the_order(given: Json, message: str, intent: Intent, language: str) -> Reply:
    if not intent.is_clear or intent.lead_of(ABOUT_THE_ORDER) < ORDER_LEAD:
        return Reply()
    orders = order_status.orders_meant(given, message)
    if not orders:
        asks = intent.score >= ASK_SCORE and intent.name != "refund_status"
        which = "which" if given["orders"] else "none"
        return Reply("question", text=say(which, language)) if asks else Reply()
    told = {
        order["id"]: order_status.refunds(order, given["already_done"], language)
        if intent.name == "refund_status"
        else order_status.whereabouts(order, language, given["today"])
        for order in orders
    }
    told = {id_: text for id_, text in told.items() if text}
    return Reply("order", [{"id": id_} for id_ in told], "\n".join(told.values()))
