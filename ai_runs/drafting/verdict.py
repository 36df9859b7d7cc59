"""What becomes of one answer: a draft, a failure, no source, or a handoff."""

from collections.abc import Iterator

from ai_runs import reasons
from ai_runs.drafting.briefing import Passages, numbered_orders
from ai_runs.drafting.case import Case, DraftResult, Json
from ai_runs.drafting.checks import check, proposals_of
from ai_runs.drafting.order_sources import order_source
from ai_runs.drafting.schema import Citation, Suggestion, Unreadable
from ai_runs.drafting.tidying import tidy
from checks.findings import Finding
from checks.quotes import locate_quote
from knowledge.retrieval import Passage
from tickets.choices import RiskLevel

CONFIDENT = 0.85
ALWAYS_REVIEWED = frozenset(
    {"refund", "return", "cancellation", "billing", "account_change", "legal", "product_quality"}
)
ALWAYS_HIGH_RISK = frozenset({"legal", "product_quality"})


def judge(answer: Suggestion, case: Case, passages: Passages) -> DraftResult:
    suggestion = tidy(answer, case, passages)
    if suggestion.kind == "escalate":
        return DraftResult("HUMAN_HANDOFF", "MODEL_ESCALATED", reasons.MODEL_ESCALATED())
    if suggestion.kind == "no_reply":
        return _no_reply(case)
    if suggestion.kind in ("no_source", "search"):
        return no_source(suggestion.missing_information)
    findings = [*_uncited(suggestion, case), *check(suggestion, case, passages)]
    if any(finding.blocking for finding in findings):
        return failed(findings)
    orders = numbered_orders(case)
    return DraftResult(
        "WAIT_CONFIRM",
        suggestion=_with_our_rules(suggestion, case, flagged=bool(findings)),
        sources=[
            order_source(cited.id, orders[cited.id], case, suggestion.draft_reply)
            if cited.id in orders
            else _source(cited, passages[cited.id])
            for cited in suggestion.sources
        ],
        findings=findings,
    )


def _uncited(suggestion: Suggestion, case: Case) -> Iterator[Finding]:
    """Each kind of draft needs its kind of source, and so does an action."""
    cited, orders = {source.id for source in suggestion.sources}, numbered_orders(case).keys()
    if suggestion.kind == "policy" and not cited - orders:
        yield Finding("UNVERIFIED_SOURCE", params={"reason": reasons.NO_PASSAGE_CITED()})
    elif suggestion.kind == "order" and not cited & orders:
        yield Finding("UNVERIFIED_SOURCE", params={"reason": reasons.NO_ORDER_CITED()})
    elif suggestion.actions and not cited - orders:
        yield Finding("INVALID_PROPOSAL", params={"reason": reasons.ACTION_WITHOUT_POLICY()})


def _no_reply(case: Case) -> DraftResult:
    """No draft either, so that nothing which confirms drafts can send an empty one."""
    if case.risk.needs_supervisor:
        return DraftResult("HUMAN_HANDOFF", "MODEL_ESCALATED", reasons.MODEL_ESCALATED())
    unanswered = [turn.author for turn in case.thread[-2:]] == ["customer", "customer"]
    detail = reasons.EARLIER_UNANSWERED() if unanswered else reasons.NO_REPLY_NEEDED()
    return DraftResult("FALLBACK", "NO_REPLY_NEEDED", detail)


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
    actions = [{"kind": p.kind, "proposal": p.to_json()} for p in proposals_of(suggestion, case)]
    return suggestion.model_dump(exclude={"note"}) | {
        "actions": actions,
        "proposal": actions[0]["proposal"] if actions else None,
        "risk_level": level,
        "priority": "urgent" if "safety" in case.risk.flags else suggestion.priority,
        "requires_human_confirmation": (
            suggestion.requires_human_confirmation
            or suggestion.kind == "question"
            or bool(actions)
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
