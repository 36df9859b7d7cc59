"""Every check on what a reply means, for a model's draft and a person's text alike."""

import re
from collections.abc import Sequence

from checks.arithmetic import without_worked_out
from checks.commitments import follow_ups, unkept_promises, unstated_amounts
from checks.evidence import Evidence
from checks.figures import unsupported_figures
from checks.findings import Finding
from checks.pairing import misplaced_figures
from checks.promises import find_promises
from checks.reading import Reading, pattern
from checks.states import speaks_of_a_state, wrong_states
from checks.times import AGO
from checks.topics import FUNCTION_WORDS
from checks.windows import speaks_of_a_window, wrong_windows
from checks.words.windows import TOPICS
from core.text.language import language_of

_PLACEHOLDER = re.compile(r"\{\{? ?[a-z][a-z_.]{1,40} ?\}\}?", re.IGNORECASE)
_ATTACHED = pattern(r"attach|enclos|附[件上在带]|随信|随附")
_CLAUSE_END = re.compile(r"[,.;!?，。；！？\n]")
_ALLOWS = pattern(
    r"\b(?:within|in|up to|have|has|takes?|lasts?|holds?|will|can|is correct)\b|[内需可能会]|"
    + "|".join(topic.pattern for topic in TOPICS.values())
)
_NAMES = re.compile(r"(?<=\S )[A-Z]\S*|\S*[\d@/]\S*")
_WORD = re.compile(r"[^\W\d_]+")
_NOT_ONLY_ENGLISH = {*"aidmst", "an", "as", "do", "he", "me", "no", "in", "on", "so", "to", "was"}
_MIN_FOREIGN_WORDS = 3
_MIN_UNKNOWN_WORDS = 6


def check_meaning(text: str, evidence: Evidence) -> list[Finding]:
    """States, windows and promises, and the warnings that need no evidence."""
    reading = Reading(text)
    approved = {action.kind for action in evidence.actions}
    return [
        *wrong_states(reading, evidence),
        *wrong_windows(reading, evidence),
        *unkept_promises(reading, evidence),
        *unstated_amounts(reading, evidence),
        *_unread_language(reading),
        *(
            found
            for found in follow_ups(reading, evidence.today)
            if approved.isdisjoint(found.params["kinds"])
        ),
    ]


def needs_the_record(text: str) -> bool:
    """False if the text states no state, window or promise, which saves reading the orders."""
    reading = Reading(text)
    return (
        speaks_of_a_state(reading)
        or speaks_of_a_window(reading)
        or any(promise.kinds for promise in find_promises(reading))
    )


def check_figures(text: str, evidence: Evidence, record: Sequence[str]) -> list[Finding]:
    """Figures with no source, and those taken from the wrong place. `record` is in words."""
    reading = Reading(text)
    trusted = [*evidence.passages, *record]
    unsupported = unsupported_figures(text, trusted=trusted, customer=evidence.customer)
    asked = evidence.customer[-1] if evidence.customer else ""
    misplaced = misplaced_figures(reading, evidence.passages, record=record, asked=asked)
    findings = [
        *(f for f in without_worked_out(unsupported, text, evidence) if not _only_echoes(f, text)),
        *(found for found in misplaced if not AGO.match(text, found.end)),
    ]
    # When we will write again is ours to say.
    ours = follow_ups(reading, evidence.today) if findings else []
    return [
        found
        for found in findings
        if found.params.get("kind") not in ("duration", "date")
        or not any(each.params["tells"] and each.start <= found.start < each.end for each in ours)
    ]


def _only_echoes(found: Finding, text: str) -> bool:
    """The customer's "six days" may be repeated, but not as a period that the shop allows."""
    if found.blocking or found.params["kind"] in ("amount", "percentage", "date", "link", "phone"):
        return False
    before, after = _CLAUSE_END.split(text[: found.start]), _CLAUSE_END.split(text[found.end :])
    return not _ALLOWS.search(Reading(f"{before[-1]} {after[0]}").text)


def unfilled_placeholders(text: str) -> list[Finding]:
    return [Finding("UNFILLED_PLACEHOLDER", *m.span(), m[0]) for m in _PLACEHOLDER.finditer(text)]


def is_about_an_attachment(finding: Finding) -> bool:
    """ "Your return label is attached" is true if a file is, whatever else the record shows."""
    return (
        finding.code == "FALSE_COMPLETION"
        and finding.params["kind"] == "return"
        and bool(_ATTACHED.search(Reading(finding.text).text))
    )


def _unread_language(reading: Reading) -> list[Finding]:
    """One warning, from the first sentence in another language to the last."""
    spans = [reading.locate(sentence.start, sentence.end) for sentence in reading.sentences()]
    has_english = _has_english(reading.text)
    foreign = [span for span in spans if _is_foreign(reading.original[slice(*span)], has_english)]
    if not foreign:
        return []
    start, end = foreign[0][0], foreign[-1][1]
    return [Finding("UNREAD_LANGUAGE", start, end, reading.original[start:end], blocking=False)]


def _is_foreign(sentence: str, is_among_english: bool) -> bool:
    prose = _NAMES.sub("", sentence.strip())
    language, words = language_of(prose), _WORD.findall(prose)
    if language == "en" or language.startswith("zh") or _has_english(prose):
        return False
    if language and not any(map(str.isascii, words)):
        return True
    if language or not all(map(str.isascii, words)):
        return len(words) >= _MIN_FOREIGN_WORDS
    return not is_among_english and len(words) >= _MIN_UNKNOWN_WORDS


def _has_english(text: str) -> bool:
    return bool(FUNCTION_WORDS.intersection(_WORD.findall(text.lower())) - _NOT_ONLY_ENGLISH)
