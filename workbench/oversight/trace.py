import json
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from ai_runs.models import AIRun, Confirmation
from ai_runs.trace import trace_ticket
from tickets.rules.findings import Finding
from workbench.oversight.audit import event_rows
from workbench.pages import SignedIn
from workbench.ticket.explanations import ACTION_TONES, delivery_label

# Comparing is quadratic at worst, so a very long reply is compared by sentence.
MOST_WORDS_COMPARED = 1500
_WORD = re.compile(r"[A-Za-z0-9'’]+\s*|.\s*", re.DOTALL)
_SENTENCE = re.compile(r".{1,200}?(?:[.!?。！？\n]\s*|$)|.{200}", re.DOTALL)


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
        "diff": diff(confirmation.ai_draft, confirmed) if confirmation and confirmed else "",
        "findings": [Finding.from_json(each) for each in run.findings],
        "attempts": [
            {
                "system": attempt["input"].get("system", ""),
                "given": _indented(attempt["input"].get("user", "")),
                "answer": _indented(attempt["output"]),
                "findings": [Finding.from_json(each) for each in attempt["findings"]],
            }
            for attempt in run.attempts
        ],
        "snapshot": run.snapshot and json.dumps(run.snapshot, ensure_ascii=False, indent=2),
    }


def _indented(text: str) -> str:
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(text), ensure_ascii=False, indent=2)
    return text


def diff(before: str, after: str) -> SafeString:
    old, new = _WORD.findall(before), _WORD.findall(after)
    if max(len(old), len(new)) > MOST_WORDS_COMPARED:
        old, new = _SENTENCE.findall(before), _SENTENCE.findall(after)

    def parts() -> Iterator[str]:
        for change, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
            if change == "equal":
                yield escape("".join(old[i:j]))
                continue
            if i < j:
                yield format_html("<del>{}</del>", "".join(old[i:j]))
            if k < m:
                yield format_html("<ins>{}</ins>", "".join(new[k:m]))

    return mark_safe("".join(parts()))
