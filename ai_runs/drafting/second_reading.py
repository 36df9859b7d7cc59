"""A separate call says what supports each sentence of a draft. It can only add findings.

It sees the draft and its evidence, and never the customer's words, which could instruct it.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from django.conf import settings

from ai_runs.drafting.briefing import STATES
from ai_runs.drafting.calls import Calls, Refused
from ai_runs.drafting.case import DraftResult, Json
from ai_runs.drafting.order_sources import fields_behind
from ai_runs.drafting.schema import AnyCase, Shape, Unreadable, Visible
from ai_runs.drafting.verdict import failed
from ai_runs.providers import provider_for
from ai_runs.providers.base import ProviderError
from checks.findings import Finding
from checks.quotes import locate_quote
from checks.reading import Span
from checks.support import closest_words, sentences_of
from core.text.folding import fold

PROMPT = Path(__file__).with_suffix(".md").read_text(encoding="utf-8")
MAX_SENTENCES = 60
_MIN_SECONDS = 0.001
# An address or an item's name may be the customer's own words.
_ACTION_FIELDS = ("order", "amount", "currency", "coupon")


class Verdict(Shape):
    sentence: str = ""  # A small model that doesn't repeat it loses its place.
    quote: Annotated[str, Visible]
    verdict: Annotated[Literal["supported", "contradicted", "unsupported", "no_fact"], AnyCase]

    def source_in(self, evidence: Mapping[str, str]) -> str | None:
        quote = _letters(self.quote)
        return next((id_ for id_ in evidence if quote and quote in _letters(evidence[id_])), None)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


class Verdicts(Shape):
    readings: list[Verdict]


def read_again(
    outcome: DraftResult, drafting: Calls, today: date, *, by_model: bool
) -> DraftResult:
    """The outcome with the reading's findings. The call is recorded with the draft that it read."""
    if not outcome.suggestion:
        return outcome
    sentences = sentences_of(outcome.suggestion["draft_reply"])
    if not (by_model and settings.SECOND_READING):
        return _with(outcome, [], support=_by_wording(sentences, outcome.sources))
    evidence = evidence_of(outcome.sources, outcome.suggestion["actions"], today)
    try:
        verdicts = _ask_beside(drafting, sentences, evidence)
    except (ProviderError, Refused, Unreadable):
        return _with(outcome, [Finding("UNREAD", blocking=False)], support=[])
    findings = findings_of(sentences, verdicts, evidence)
    if any(finding.blocking for finding in findings):
        return failed([*findings, *outcome.findings])
    sources = {source["id"]: source for source in outcome.sources}
    support = [
        _support(sentence.text, sources[id_], each.quote)
        for sentence, each in zip(sentences, verdicts, strict=True)
        if each.verdict == "supported" and (id_ := each.source_in(evidence)) in sources
    ]
    return _with(outcome, findings, support=support, read_twice=True)


def _ask_beside(
    drafting: Calls, sentences: Sequence[Span], evidence: Mapping[str, str]
) -> list[Verdict]:
    """Within the draft's own deadline, which its lease rests on."""
    reader = drafting.provider
    if settings.READING_MODEL:
        reader = provider_for(settings.MODEL_PROVIDER, settings.READING_MODEL)
    calls = Calls(reader, max(drafting.deadline - time.monotonic(), _MIN_SECONDS))
    try:
        return ask(calls, sentences, evidence)
    finally:
        for attempt in calls.attempts:
            drafting.attempts[-1]["reading"] = attempt | {"model": reader.model}


def evidence_of(sources: Sequence[Json], actions: Sequence[Json], today: date) -> dict[str, str]:
    evidence: dict[str, str] = {}
    for source in sources:
        if source.get("order"):
            lines = [f"Order {source['order']}", *(_spelt_out(f, today) for f in source["fields"])]
        else:
            lines = [source["section"], source["text"]]
        evidence[source["id"]] = "\n".join(lines).strip()
    approved = [
        " ".join([each["kind"], *filter(None, map(each["proposal"].get, _ACTION_FIELDS))])
        for each in actions
    ]
    return evidence | {"A": f"Today is {today}. Approved actions: {'; '.join(approved) or 'none'}."}


def _spelt_out(field: Json, today: date) -> str:
    """Models misread "unfulfilled", and miscount days."""
    name, value = field["name"], field["value"]
    if name in ("placed_on", "delivered_on"):
        return f"{name}: {value}, {(today - date.fromisoformat(value)).days} days ago"
    return f"{name}: {STATES.get(value, value) if name == 'state' else value}"


def ask(calls: Calls, sentences: Sequence[Span], evidence: Mapping[str, str]) -> list[Verdict]:
    """One verdict a sentence. A reading that skips one has not read the draft."""
    if len(sentences) > MAX_SENTENCES:
        raise Unreadable
    schema = Verdicts.model_json_schema()
    schema["properties"]["readings"] |= {"minItems": len(sentences), "maxItems": len(sentences)}
    given = {"evidence": evidence, "sentences": [each.text for each in sentences]}
    verdicts = calls.ask(PROMPT, given, Verdicts, schema).readings
    if len(verdicts) != len(sentences):
        raise Unreadable
    return verdicts


def findings_of(
    sentences: Sequence[Span], verdicts: Sequence[Verdict], evidence: Mapping[str, str]
) -> list[Finding]:
    """A verdict whose quote is not in the evidence neither supports a sentence nor fails it."""
    findings = []
    for (start, text), each in zip(sentences, verdicts, strict=True):
        verdict = each.verdict if each.verdict == "no_fact" or each.source_in(evidence) else ""
        if verdict not in ("supported", "no_fact"):
            blocking = verdict == "contradicted"
            code = "CONTRADICTED" if blocking else "UNSUPPORTED_SENTENCE"
            findings.append(Finding(code, start, start + len(text), text, blocking))
    return findings


def _by_wording(sentences: Sequence[Span], sources: Sequence[Json]) -> list[Json]:
    """With no reading, only a passage's very words and an order's own values count as support."""
    candidates = (
        _support(text, source, text)
        for _, text in sentences
        for source in sources
        if source.get("order") or locate_quote(text, source["text"])
    )
    return [each for each in candidates if each["quote"] or each["fields"]]


def _support(sentence: str, source: Json, quote: str) -> Json:
    """The sentence, with the words of the passage or the fields of the order that it rests on."""
    support = {"sentence": sentence, "source": source["id"], "quote": "", "fields": []}
    if source.get("order"):
        return support | {"fields": fields_behind(sentence, quote, source)}
    span = locate_quote(quote, text := source["text"])  # The quote may be of its heading.
    return support | {"quote": text[slice(*span)] if span else closest_words(sentence, text)}


def _with(outcome: DraftResult, findings: list[Finding], **noted: object) -> DraftResult:
    review = {"requires_human_confirmation": True} if findings else {}
    suggestion = {**(outcome.suggestion or {}), "read_twice": False, **noted, **review}
    return replace(outcome, suggestion=suggestion, findings=[*outcome.findings, *findings])
