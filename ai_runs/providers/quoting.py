"""Choosing a passage to quote when no model can read it."""

import re

from django.conf import settings

from ai_runs.drafting.case import Json
from ai_runs.providers.intents import Intent
from ai_runs.providers.plain_text import plain_text
from core.text.language import is_chinese, language_of
from knowledge.chunking import with_headings

# What a passage gains, in the search's units, for being the kind that answers the intent.
FIT_WEIGHT = 0.6
GOOD_FIT = 0.15
# The less sure the search is that any passage answers, the surer the intent must be.
EVIDENCE_WEIGHT = 0.04
TOGETHER = 0.3
# Above this the search is more often right than the intent is.
STRONG_EVIDENCE = 3.0
# Where the intent does not back it up, the search must be surer than it need be for a model.
LONE_EVIDENCE = 1.0

_SENTENCE = re.compile(r".+?(?:[.!?]\s+|[。！？\n]\s*|$)", re.DOTALL)


def passages_to_quote(given: Json, intent: Intent, language: str) -> list[Json]:
    """The best, and one more of its document if that is the search's own choice."""
    if not (best := _best_passage(given, intent, language)):
        return []
    first = next(each for each in given["passages"] if each is best or _is_usable(each, language))
    return [first, best] if first is not best and first["title"] == best["title"] else [best]


def _best_passage(given: Json, intent: Intent, language: str) -> Json | None:
    """The search knows what a message is about, and the intent knows what it wants."""
    search = given["search"]
    found = [each for each in given["passages"] if not _is_only_a_heading(each)]
    fit = {
        each["id"]: intent.fit(with_headings(each["title"], each["section"], each["text"]))
        for each in found
    }
    ranked = sorted(found, key=lambda p: -search["scores"][p["id"]] - FIT_WEIGHT * fit[p["id"]])
    usable = [each for each in ranked if _is_usable(each, language)]
    if not usable or ranked[0]["internal"] or search.get("answer_depends_on"):
        return None
    evidence = search["evidence"] - settings.RETRIEVAL_STRICTNESS
    if evidence < -STRONG_EVIDENCE:
        return None
    together = intent.score + EVIDENCE_WEIGHT * evidence
    if intent.has_its_own_policy and fit[usable[0]["id"]] >= GOOD_FIT and together >= TOGETHER:
        return usable[0]
    if found[0] in usable and is_beyond_doubt(given):
        return found[0]
    # A document's translation stands in for it.
    agreed = usable[0] is found[0] or (
        ranked[0] is found[0] not in usable and usable[0]["title"] == found[0]["title"]
    )
    enough = 0 if fit[usable[0]["id"]] >= GOOD_FIT else LONE_EVIDENCE
    return usable[0] if agreed and evidence >= enough and not intent.has_its_own_policy else None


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


def _is_usable(passage: Json, language: str) -> bool:
    return _is_in(passage, language) and not (passage["internal"] or _is_only_a_heading(passage))


def _is_in(passage: Json, language: str) -> bool:
    text = passage["text"]
    # A table or a "Yes." has too few words to tell.
    found = language_of(text) or language_of(_heading(passage))
    return (found or ("zh" if is_chinese(text) else "en"))[:2] == language[:2]
