"""Drafting with no model: the best passage, word for word, between a greeting and a close.

It reads the same input as a model and its answer passes the same checks.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ai_runs.providers.base import Answer, Request
from ai_runs.providers.plain_text import plain_text
from core.encoders.local import Encoder, encoder
from core.encoders.ridge import Ridge
from core.once import once
from core.text.folding import fold
from knowledge.questions import essence

LABEL = "quoted from policy, no model"
# Nothing has read the passage, so a person must.
CONFIDENCE = 0.5
RIDGE = 0.1

FRAMES = {
    "en": "Hello,\n\nThank you for contacting us. Here is what our policy says:\n\n{}\n\n"
    "If anything is unclear, just reply to this message and we will help.",
    "zh-hans": "您好：\n\n感谢您的来信。我们的相关政策如下：\n\n{}\n\n"
    "如有疑问，请直接回复，我们会继续为您解答。",
    "zh-hant": "您好：\n\n感謝您的來信。我們的相關政策如下：\n\n{}\n\n"
    "如有疑問，請直接回覆，我們會繼續為您解答。",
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
_SENTENCE = re.compile(r".+?(?:[.!?]\s+|[。！？\n]\s*|$)", re.DOTALL)


class QuoteProvider:
    model = LABEL
    parameters: dict[str, Any] = {}

    def complete(self, request: Request) -> Answer:
        given = json.loads(request.user)
        ticket = given["untrusted_ticket"]
        asked = [turn["text"] for turn in ticket["thread"] if turn["author"] == "customer"]
        question = "\n".join([ticket["subject"], *map(essence, asked[-1:])])
        faults = [fault["text"] for fault in given.get("failed_attempt", {}).get("faults", [])]
        sources = [
            {"id": passage["id"], "quote": quote}
            for passage in given["passages"]
            if not passage["internal"] and (quote := _without(passage["text"], faults))
        ][:1]
        frame = FRAMES.get(given["language_code"], FRAMES["en"])
        suggestion = {
            "classification": _classify(question),
            "priority": "normal",
            "sentiment": next(
                (name for name, words in SENTIMENTS.items() if words.search(fold(question))), "calm"
            ),
            "confidence": CONFIDENCE,
            "action": "reply",
            "proposal": None,
            "sources": sources,
            "draft_reply": frame.format(plain_text(sources[0]["quote"])) if sources else "",
            "risk_level": "low",
            "risks": [],
            "requires_human_confirmation": True,
            "next_actions": [],
            "missing_information": [],
        }
        return Answer(json.dumps(suggestion, ensure_ascii=False), model=LABEL)


def _without(passage: str, faults: list[str]) -> str:
    """The longest unbroken run of sentences that touches nothing the checks objected to."""
    spans = [
        match.span()
        for fault in faults
        if fault
        for match in re.finditer(re.escape(fault), passage)
    ]
    runs = [""]
    for sentence in _SENTENCE.finditer(passage):
        if any(start < sentence.end() and sentence.start() < end for start, end in spans):
            runs.append("")
        else:
            runs[-1] += sentence[0]
    return max(runs, key=len).strip()


def _classify(question: str) -> str:
    model = encoder()
    labels, ridge = _classifier(model)
    return labels[int(np.argmax(ridge.scores(model.encode([question]))))]


@once
def _classifier(model: Encoder) -> tuple[list[str], Ridge]:
    """A ridge regression from the examples' embeddings to their labels."""
    examples = yaml.safe_load(Path(__file__).with_name("quote_examples.yaml").read_bytes())
    vectors = model.encode([text for texts in examples.values() for text in texts])
    targets = np.repeat(np.eye(len(examples)), list(map(len, examples.values())), axis=0)
    centre = vectors.mean(axis=0)
    return list(examples), Ridge.fit(
        vectors,
        targets.astype(np.float32),
        kernel=lambda a, b: (a - centre) @ (b - centre).T,
        penalty=RIDGE,
    )
