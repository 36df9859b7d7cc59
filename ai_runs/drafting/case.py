"""What drafting is given and what it hands back. Plain values: no row is read or written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

from django.conf import settings
from django.utils import timezone

if TYPE_CHECKING:
    from checks.facts import Facts
    from checks.findings import Finding
    from knowledge.retrieval import Scope
    from tickets.risk import Risk

Json = dict[str, Any]
Status = Literal["WAIT_CONFIRM", "FAILED", "FALLBACK", "HUMAN_HANDOFF"]


@dataclass(frozen=True)
class ThreadMessage:
    """One message that the customer wrote or received. Internal notes are not turns."""

    author: Literal["customer", "agent", "participant"]
    text: str
    sent_on: date | None = None
    files: Sequence[str] = ()  # their names


@dataclass(frozen=True)
class Case:
    subject: str
    thread: Sequence[ThreadMessage]  # oldest first, unmasked
    language: str  # the customer's, as `core.text.folding.language_of` names it
    facts: Facts
    risk: Risk
    scope: Scope
    customer_name: str = ""
    today: date = field(default_factory=timezone.localdate)


@dataclass(frozen=True)
class Setup:
    provider: str
    model: str
    prompt_version: str


def default_setup() -> Setup:
    return Setup(settings.MODEL_PROVIDER, settings.MODEL, settings.PROMPT_VERSION)


@dataclass(frozen=True)
class DraftResult:
    status: Status
    error_code: str = ""
    # A plain explanation of `error_code` for the agent. It holds no customer text and no secret.
    detail: str = ""
    # Set only when a draft passed every check.
    suggestion: Json | None = None
    # [{id, document, version, version_id, title, section, page, text, quote, internal}]. An order
    # has no document or version, and adds `order` and `fields`.
    sources: list[Json] = field(default_factory=list)
    snapshot: Json = field(default_factory=dict)
    # [{input, output, findings, usage}]: the first answer and, after a failure, its repair.
    attempts: list[Json] = field(default_factory=list)
    # Those of the last attempt. Spans point into its `draft_reply`.
    findings: list[Finding] = field(default_factory=list)
    model: str = ""
    parameters: Json = field(default_factory=dict)
    input_tokens: int = 0
    output_tokens: int = 0
    cost: Decimal = Decimal(0)  # US dollars
    latency_ms: int = 0
    # Seconds the provider asked us to wait (0: it named none). None: retrying will not help.
    retry_after: float | None = None
    # The fixed text to offer the agent when the customer sent a secret or asked for one.
    notice: str = ""
    # What the model said it lacked, when it found no answer in the passages.
    missing_information: list[str] = field(default_factory=list)


def kind_of(suggestion: Json | None, error_code: str) -> str:
    """What came of a run: policy, order, question, no_reply or no_source. Else it is empty."""
    if suggestion:
        return str(suggestion.get("kind", "policy"))
    return {"NO_REPLY_NEEDED": "no_reply", "NO_RELIABLE_SOURCE": "no_source"}.get(error_code, "")
