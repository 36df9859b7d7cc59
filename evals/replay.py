"""What a candidate policy, prompt or model would change. It only reads."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from ai_runs.drafting.case import Case, Setup
from ai_runs.drafting.pipeline import draft
from ai_runs.models import Confirmation, Decision
from ai_runs.providers.scripted import ScriptedProvider, Step
from evals.cases import CaseTicket, EvalCase
from evals.comparison import change_between
from evals.drafting import Drafter, case_of, error_of, seen_in, shown_to_model, source_names
from evals.grading import Seen, grade
from evals.learning import ticket_as_drafted
from evals.models import EvalRun, Replayed
from evals.suite import Entry
from tickets.states import ActionStatus

DIFFERENCES = {
    "ending": _("Outcome"),
    "cited": _("Sources"),
    "draft": _("Answer"),
    "action": _("Action"),
    "classification": _("Category"),
    "handoff": _("Handoff"),
}


@dataclass(frozen=True)
class Question:
    name: str
    ticket: CaseTicket
    team_id: int
    ticket_id: UUID | None
    asked_by: User | None = None
    case: EvalCase | None = None
    sent: Seen | None = None


def from_case(entry: Entry) -> Question:
    case = entry.case
    return Question(case.id, case.ticket, entry.team_id, entry.ticket_id, entry.asked_by, case)


def from_confirmation(confirmation: Confirmation) -> Question:
    ticket = confirmation.ticket
    cited = source_names(confirmation.retrieval_snapshot)
    sent = Seen("SENT", draft=confirmation.final_reply, cited=cited)
    asked = ticket_as_drafted(confirmation)
    return Question(str(ticket), asked, ticket.team_id, ticket.pk, sent=sent)


def recently_sent(team_ids: Collection[int], limit: int) -> QuerySet[Confirmation]:
    confirmed = Confirmation.objects.filter(
        team__in=team_ids,
        ticket__team__in=team_ids,
        ticket__erased_at=None,
        action=Decision.CONFIRMED,
        reply__status=ActionStatus.SUCCEEDED,
    )
    rows = confirmed.select_related("run", "ticket__order").defer("run__snapshot", "run__attempts")
    return rows.order_by("-created_at")[:limit]


def setups_of(run: EvalRun, own: Setup) -> tuple[Setup, Setup]:
    """What a team drafts with now, and what it would."""
    now = Setup("quote", "", own.prompt_version) if run.against_quote else own
    return now, run.tried_on(own)


def replay(question: Question, run: EvalRun, own: Setup, drafter: Drafter) -> Replayed:
    setup_now, setup_then = setups_of(run, own)
    case_now = case_of(question.ticket, question.team_id, question.asked_by)
    candidates = [run.candidate_id] if run.candidate_id else []
    case_then = replace(case_now, scope=replace(case_now.scope, candidate_version_ids=candidates))
    row = Replayed(
        team_id=question.team_id,
        ticket_id=question.ticket_id,
        case_id=question.name,
        question=f"{question.ticket.subject}\n{question.ticket.body}",
        critical=bool(question.case and question.case.critical),
        sent=question.sent and asdict(question.sent),
    )
    # A model words each answer anew, so asking it the same thing twice would show only noise.
    paid = setup_now.provider != "quote"
    if paid and setup_now == setup_then and _input(case_now, own) == _input(case_then, own):
        return row

    before = drafter.draft(case_now, setup_now)
    same = setup_now == setup_then and not candidates
    after = before if same else drafter.draft(case_then, setup_then)
    row.error = error_of(after) or error_of(before)
    if row.error:
        return row
    now, then = seen_in(before, case_now), seen_in(after, case_then)
    row.now, row.then = asdict(now), asdict(then)
    row.differences = [name for name in DIFFERENCES if row.now[name] != row.then[name]]
    if question.case:
        row.misses = grade(question.case, then, shown_to_model(after))
        row.change = change_between(grade(question.case, now, shown_to_model(before)), row.misses)
    return row


def _input(case: Case, setup: Setup) -> tuple[str, str]:
    """What the model would be given, found without calling it."""
    outcome = draft(case, setup, provider=ScriptedProvider([Step(error="timeout")]))
    return shown_to_model(outcome), "" if outcome.attempts else outcome.detail
