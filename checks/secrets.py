"""Requests for a password, code, card or ID number: by a draft, or by a customer."""

from typing import Literal

from checks import secrets_en, secrets_zh
from checks.findings import Finding
from checks.reading import Reading, pattern
from core.text.language import has_chinese
from core.text.masking import SECRET_KINDS, find_private

_LIST_HEAD = pattern(r"(?:[^\n]{0,80}\n){0,10}(?: ?\d\d?\.)?")
_CONTEXT = 600


def find_secret_requests(text: str) -> list[Finding]:
    """ASKS_SECRET findings. Warnings, self-service steps and "the last four digits" pass."""
    reading = Reading(text)
    findings = []
    for sentence in reading.sentences():
        earlier = reading.text[max(0, sentence.start - _CONTEXT) : sentence.start]
        lead = _introduction(earlier)
        whole = lead + sentence.text
        spans = list(secrets_en.requests_in(whole, earlier))
        if has_chinese(whole):
            spans += secrets_zh.requests_in(whole, earlier)
        if spans := [(start, end) for start, end in spans if end > len(lead)]:
            shift = sentence.start - len(lead)
            start = max(len(lead), min(start for start, _ in spans))
            end = max(end for _, end in spans)
            findings.append(reading.finding("ASKS_SECRET", start + shift, end + shift))
    return findings


def _introduction(earlier: str) -> str:
    """An item of a list is read as the end of the line that introduces the list."""
    before, colon, items = earlier.rpartition(":\n")
    if not colon or "\n\n" in items.lstrip("\n") or not _LIST_HEAD.fullmatch(items):
        return ""
    return before.rpartition("\n")[2][-100:] + " "


def customer_secret(text: str) -> Literal["sent", "asked"] | None:
    """Whether a customer sent us a secret or asks us for one. "I forgot my password" is neither."""
    if any(private.kind in SECRET_KINDS for private in find_private(text)):
        return "sent"
    for _, sentence in Reading(text).sentences():
        if secrets_en.asks_us(sentence) or secrets_zh.asks_us(sentence):
            return "asked"
    return None
