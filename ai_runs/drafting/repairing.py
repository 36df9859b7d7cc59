"""What a model is told of a failed answer. A small one copies that, so it is mended first."""

from collections.abc import Iterator

from ai_runs.drafting.briefing import Passages
from ai_runs.drafting.calls import Calls
from ai_runs.drafting.case import Json
from ai_runs.drafting.schema import Citation, Suggestion, Unreadable, read
from ai_runs.providers.base import Answer
from checks.findings import Finding
from checks.promises import promises_a_deed
from checks.quotes import locate_quote
from checks.support import closest_words, likeness, sentences_of

# Told only why, a small model writes the same again.
FIXES = {
    "STRUCTURE_INVALID": "Write the whole object again, shorter, without that fault.",
    "UNVERIFIED_SOURCE": "Cite an id from the input, with a few words of its text, copied exactly.",
    "UNSUPPORTED_FIGURE": "Cite the passage that has this figure, or delete its sentence.",
    "FALSE_COMPLETION": "It has not happened. Delete that sentence, or propose it and say we will.",
    "INVALID_PROPOSAL": "Correct the action, or remove it and what the reply says of it.",
    "ASKS_SECRET": "Delete that request.",
    "WRONG_STATE": "Say only what the order's state and dates show.",
    "WRONG_WINDOW": "Count the days from the order's dates, and say what follows from them.",
    "MISPLACED_FIGURE": "Use the figure that the passage gives for this very thing.",
    "UNAPPROVED_PROMISE": "Propose that action, for that amount, or delete the promise.",
    "AMOUNT_NOT_STATED": "State the action's amount in the reply, or correct the action.",
    "CONTRADICTED": "Say what the source says, or delete that sentence.",
}
ABOUT_ACTIONS = {"INVALID_PROPOSAL", "AMOUNT_NOT_STATED"}


def failed_attempt(calls: Calls, findings: list[Finding], passages: Passages) -> Json:
    faults = [each for each in findings if each.blocking]
    return {
        "answer": _mended(calls.attempts[-1]["output"], faults, passages),
        "faults": [
            {"code": fault.code, "text": fault.text, "why": fault.detail}
            | {"fix": FIXES.get(fault.code, "Remove or correct that sentence.")}
            for fault in faults
        ],
    }


def _mended(output: str, faults: list[Finding], passages: Passages) -> str:
    """With the citations that it needed, and without the sentences and actions that failed."""
    try:
        answer = read(Answer(output), Suggestion)
    except Unreadable:
        return output
    reply = answer.draft_reply
    added: list[Citation] = []
    for sentence in reversed(sentences_of(reply)):
        own = [each for each in faults if each.start < sentence.end and sentence.start < each.end]
        lacking = [_lacking_citation(each, sentence.text, passages) for each in own]
        if None in lacking:
            reply = reply[: sentence.start] + reply[sentence.end :].lstrip(" ")
        else:
            added += filter(None, lacking)
    sources = dict.fromkeys([*_true_citations(answer, reply, passages), *added])
    changes: Json = {"draft_reply": reply, "sources": list(sources)}
    if answer.actions and ABOUT_ACTIONS & {f.code for f in faults} and not promises_a_deed(reply):
        changes["actions"] = []
    return answer.model_copy(update=changes).model_dump_json(exclude_unset=True)


def _lacking_citation(fault: Finding, sentence: str, passages: Passages) -> Citation | None:
    """For a figure that was taken from a passage, in much its words, without citing it."""
    found = [
        Citation(quote=words, id=id_)
        for id_, passage in passages.items()
        if fault.code == "UNSUPPORTED_FIGURE" and not passage.internal
        if locate_quote(fault.text, words := closest_words(sentence, passage.text))
    ]
    return max(found, key=lambda each: likeness(sentence, each.quote), default=None)


def _true_citations(answer: Suggestion, reply: str, passages: Passages) -> Iterator[Citation]:
    for cited in answer.sources:
        passage = passages.get(cited.id)
        if passage is None or locate_quote(cited.quote, passage.text):
            yield cited
        elif words := closest_words(reply, passage.text):
            yield Citation(quote=words, id=cited.id)
