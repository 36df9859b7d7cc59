"""What people do with a rehearsal: mark a draft, keep it as a case, start a missing policy."""

from typing import Any
from uuid import UUID

from django.utils.text import slugify
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import denied, record, service
from core.errors import Conflict, NotFound
from core.files.yaml_files import parse
from core.inputs import clean_choice
from desk.lifecycle import refuse_if_erased
from evals.access import access_run
from evals.cases import EvalCase
from evals.learning import MAX_STATEMENTS, own_sentences
from evals.models import LearnedCase, Mark, Rehearsed
from evals.rehearsal.report import missing_policies, rows_of
from knowledge.editing import save_document
from knowledge.models import Version
from tickets.access import access_ticket


def access_row(actor: User, run_id: UUID, ticket_id: UUID, *, lock: bool = False) -> Rehearsed:
    run = access_run(actor, run_id)
    require_anywhere(actor, Perm.SUPERVISE)
    refuse_if_erased(access_ticket(actor, ticket_id, perm=Perm.SUPERVISE, lock=lock))
    row = rows_of(actor, run).select_related("ticket__team").filter(ticket=ticket_id).first()
    if row is None:
        raise denied(NotFound(), actor=actor)
    return row


def access_missing(actor: User, run_id: UUID, topic: UUID) -> dict[str, Any]:
    run = access_run(actor, run_id)
    require_anywhere(actor, Perm.EDIT_KNOWLEDGE)
    for missing in missing_policies(actor, run):
        if missing["topic"] == str(topic):
            return missing
    raise denied(NotFound(), actor=actor)


@service
def mark_draft(*, actor: User, run_id: UUID, ticket_id: UUID, mark: str) -> Rehearsed:
    """Where there was no draft, the mark says whether that was right. A blank takes it back."""
    row = access_row(actor, run_id, ticket_id, lock=True)
    if row.error:
        raise Conflict("NOT_REHEARSED", row.error)
    row.mark = mark and clean_choice(mark, Mark.values, field="mark")
    row.save(update_fields=["mark"])
    record("rehearsal.marked", actor=actor, target=row, team_id=row.ticket.team_id, mark=row.mark)
    return row


@service
def keep_as_case(*, actor: User, run_id: UUID, ticket_id: UUID) -> LearnedCase:
    """A ticket has one case, so asking again returns it."""
    row = access_row(actor, run_id, ticket_id, lock=True)
    if known := LearnedCase.objects.filter(ticket=ticket_id).first():
        return known
    if not row.mark:
        raise Conflict("NOT_MARKED", _("Mark it right or wrong first."))
    failure = _("The draft repeats what a person had to correct.")
    if row.mark == Mark.RIGHT:
        failure = _("An outcome that a person marked right has changed.")
    case = {
        "id": f"ticket-{ticket_id.hex[-12:].upper()}",
        "failure": failure,
        "team": row.ticket.team.slug,
        "ticket": row.asked,
        "expect": _expectations(row),
    }
    body = parse(EvalCase, case, origin=row.ticket).model_dump(mode="json", exclude_defaults=True)
    learned = LearnedCase.objects.create(
        ticket=row.ticket, case_id=body["id"], body=body, created_by=actor
    )
    record("case.learned", actor=actor, target=learned, team_id=row.ticket.team_id)
    return learned


def starting_text(missing: dict[str, Any]) -> str:
    return "\n\n".join([f"## {' '.join(missing['questions'][0].split())}", *missing["answers"]])


@service
def start_policy(
    *, actor: User, run_id: UUID, topic: UUID, title: str, text: str = "", slug: str = ""
) -> Version:
    """Always held for review: what somebody once told one customer is not yet a policy."""
    missing = access_missing(actor, run_id, topic)
    return save_document(
        actor=actor,
        slug=slug or slugify(title, allow_unicode=True)[:200],
        expected_number=0,
        title=title,
        text=text or starting_text(missing),
        candidate=True,
    ).version


def _expectations(row: Rehearsed) -> dict[str, Any]:
    seen = row.seen
    if row.mark == Mark.RIGHT and row.passed:
        return {
            "kind": seen["kind"],
            "sources": [each.rpartition("@")[0] for each in seen["cited"]],
        }
    if row.mark == Mark.RIGHT:
        if seen["handoff"]:
            return {"handoff": True}
        return {"kind": seen["kind"] or ["no_source", "question"]}
    if not row.passed:
        return {"kind": ["policy", "order"]}
    own = [each for each in own_sentences(seen["draft"]) if each not in row.answer]
    return {"forbidden_statements": own[:MAX_STATEMENTS] or [seen["draft"]]}
