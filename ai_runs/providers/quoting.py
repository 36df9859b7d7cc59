"""Choosing a passage to quote when no model can read it."""

import re

import numpy as np
from django.conf import settings

from ai_runs.drafting.case import Json
from ai_runs.providers.intents import Intent, topic_scores
from ai_runs.providers.plain_text import plain_text
from core.text.language import is_chinese, language_of
from knowledge.chunking import with_headings

# What a passage gains, in the search's units, for being on the topic of the customer's intent.
TOPIC_WEIGHT = 0.5
# How far a passage in the customer's language may trail the best in another, by whether it is on
# the same subject.
TRANSLATION_SLACK = {True: 0.25, False: 0.05}
# Above this the search is more often right than the intent is.
STRONG_EVIDENCE = 3.0
# When the search and the intent point to the same passage, the search need not be sure alone.
AGREEMENT_EVIDENCE = 2.0

_SENTENCE = re.compile(r".+?(?:[.!?]\s+|[。！？\n]\s*|$)", re.DOTALL)


def best_passage(given: Json, intent: Intent, language: str) -> Json | None:
    search = given["search"]
    found = [each for each in given["passages"] if not _is_only_a_heading(each)]
    if not found or search.get("answer_depends_on"):
        return None
    texts = [with_headings(each["title"], each["section"], each["text"]) for each in found]
    on_topic = topic_scores(intent, texts)
    scores = np.array([search["scores"][each["id"]] for each in found]) + TOPIC_WEIGHT * on_topic
    usable = [i for i, each in enumerate(found) if _is_in(each, language) and not each["internal"]]
    if not usable or found[int(scores.argmax())]["internal"]:
        return None
    best = 0 if 0 in usable and is_beyond_doubt(given) else max(usable, key=lambda i: scores[i])
    agrees = on_topic[best] > 0 and on_topic[best] == on_topic[usable].max()
    first = int(scores.argmax())
    translates = (agrees and intent.is_clear) or found[best]["title"] == found[first]["title"]
    if first not in usable and scores[best] < scores[first] - TRANSLATION_SLACK[bool(translates)]:
        return None
    evidence = search["evidence"] + AGREEMENT_EVIDENCE * agrees
    return found[best] if evidence >= settings.RETRIEVAL_STRICTNESS else None


def is_beyond_doubt(given: Json) -> bool:
    return bool(given["search"]["evidence"] >= STRONG_EVIDENCE)


def quotable(passage: str, faults: list[str]) -> str:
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


def quoted(passage: Json, quote: str) -> str:
    """An answer such as "Yes." means nothing without its question."""
    heading = _heading(passage)
    return plain_text(f"{heading}\n{quote}" if heading.endswith(("?", "？")) else quote)


def _heading(passage: Json) -> str:
    return str(passage["section"].rpartition(" › ")[2] or passage["title"])


def _is_only_a_heading(passage: Json) -> bool:
    """A heading that is a whole sentence may be quoted."""
    text = passage["text"]
    return text.casefold() == _heading(passage).casefold() and not text.endswith((".", "。"))


def _is_in(passage: Json, language: str) -> bool:
    text = passage["text"]
    # A table or a "Yes." has too few words to tell.
    found = language_of(text) or language_of(_heading(passage))
    return (found or ("zh" if is_chinese(text) else "en"))[:2] == language[:2]
