import json
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from ai_runs.models import AIRun, Confirmation
from ai_runs.trace import trace_ticket
from checks.findings import Finding
from workbench.diffs import inline_diff
from workbench.oversight.audit import event_rows
from workbench.pages import SignedIn
from workbench.ticket.explanations import ACTION_TONES, delivery_label


@require_safe
def trace(request: SignedIn, ticket_id: UUID) -> HttpResponse:
    found = trace_ticket(actor=request.user, ticket_id=ticket_id)
    decided = {confirmation.run_id: confirmation for confirmation in found.confirmations}
    context = {
        "trace": found,
        "ticket": found.ticket,
        "runs": [_run(run, decided.get(run.pk)) for run in found.runs],
        "actions": [(a, ACTION_TONES[a.status], delivery_label(a)) for a in found.actions],
        "events": event_rows(found.events),
    }
    return render(request, "oversight/trace.html", context)


def _run(run: AIRun, confirmation: Confirmation | None) -> dict[str, Any]:
    confirmed = confirmation and confirmation.final_reply
    return {
        "run": run,
        "confirmation": confirmation,
        "diff": inline_diff(confirmation.ai_draft, confirmed) if confirmation and confirmed else "",
        "findings": [Finding.from_json(each) for each in run.findings],
        "attempts": [
            {
                "system": attempt["input"].get("system", ""),
                "given": _indented(attempt["input"].get("user", "")),
                "answer": _indented(attempt["output"]),
                "findings": [Finding.from_json(each) for each in attempt["findings"]],
                "reading": attempt.get("reading"),
            }
            for attempt in run.attempts
        ],
        "snapshot": run.snapshot and json.dumps(run.snapshot, ensure_ascii=False, indent=2),
    }


def _indented(text: str) -> str:
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(text), ensure_ascii=False, indent=2)
    return text
