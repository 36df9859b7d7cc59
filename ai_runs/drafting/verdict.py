"""What becomes of one answer: a draft, a failure, no source, or a handoff."""

from ai_runs import reasons
from ai_runs.drafting.briefing import Passages
from ai_runs.drafting.case import Case, DraftResult, Json
from ai_runs.drafting.checks import check, proposal_of
from ai_runs.drafting.schema import Citation, Suggestion, Unreadable
from checks.findings import Finding
from checks.quotes import locate_quote
from knowledge.retrieval import Passage
from tickets.choices import RiskLevel

CONFIDENT = 0.85
ALWAYS_REVIEWED = frozenset({"refund", "billing", "account_change", "legal", "product_quality"})
ALWAYS_HIGH_RISK = frozenset({"legal", "product_quality"})


def judge(suggestion: Suggestion, case: Case, passages: Passages) -> DraftResult:
    if suggestion.action == "escalate":
        detail = reasons.MODEL_ESCALATED()
        return DraftResult("HUMAN_HANDOFF", "MODEL_ESCALATED", detail)
    if not suggestion.sources:
        return no_source(suggestion.missing_information)
    findings = check(suggestion, case, passages)
    if any(finding.blocking for finding in findings):
        return failed(findings)
    return DraftResult(
        "WAIT_CONFIRM",
        suggestion=_with_our_rules(suggestion, case, flagged=bool(findings)),
        sources=[_source(cited, passages[cited.id]) for cited in suggestion.sources],
        findings=findings,
    )


def no_source(missing: list[str] | None = None) -> DraftResult:
    detail = reasons.NO_RELIABLE_SOURCE()
    return DraftResult("FALLBACK", "NO_RELIABLE_SOURCE", detail, missing_information=missing or [])


def unreadable(error: Unreadable) -> DraftResult:
    return failed([Finding("STRUCTURE_INVALID", params={"reason": error.args[0]})])


def failed(findings: list[Finding]) -> DraftResult:
    code = next(finding.code for finding in findings if finding.blocking)
    return DraftResult("FAILED", code, reasons.CHECKS_FAILED(), findings=findings)


def _with_our_rules(suggestion: Suggestion, case: Case, *, flagged: bool) -> Json:
    """The model's view of risk, priority and the need for review is only ever raised."""
    floor = "high" if suggestion.classification in ALWAYS_HIGH_RISK else "low"
    level = max(suggestion.risk_level, case.risk.level, floor, key=RiskLevel.values.index)
    proposal = proposal_of(suggestion, case)
    return suggestion.model_dump() | {
        "proposal": proposal and proposal.to_json(),
        "risk_level": level,
        "priority": "urgent" if "safety" in case.risk.flags else suggestion.priority,
        "requires_human_confirmation": (
            suggestion.requires_human_confirmation
            or suggestion.action != "reply"
            or suggestion.classification in ALWAYS_REVIEWED
            or suggestion.sentiment == "angry"
            or suggestion.confidence < CONFIDENT
            or level != "low"
            or flagged
        ),
    }


def _source(cited: Citation, passage: Passage) -> Json:
    start, end = locate_quote(cited.quote, passage.text) or (0, 0)
    copied = ("document", "version", "version_id", "title", "section", "page", "text", "internal")
    # The quote in the passage's own spelling, so that a page can find and highlight it.
    return {"id": cited.id, "quote": passage.text[start:end]} | {
        name: getattr(passage, name) for name in copied
    }
