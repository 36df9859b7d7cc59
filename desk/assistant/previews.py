"""The draft that may be shown, whether it is still staged, and how it is put before the agent."""

import re
from datetime import timedelta
from difflib import SequenceMatcher

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from ai_runs.assistant.models import Conversation
from ai_runs.drafting.case import Json
from ai_runs.models import AIRun, RunStatus
from checks.findings import Finding
from core.money import format_money, to_minor
from desk.confirmations import drafted_plan
from desk.runs import run_of
from desk.signatures import signature_for
from knowledge.availability import withdrawn_versions
from tickets.choices import ActionKind
from tickets.lines import frozen_lines, list_lines
from tickets.models import Ticket
from tickets.models.actions import signed

_TOKEN = re.compile(r"[A-Za-z\d'’]+|.", re.DOTALL)


def waiting_run(ticket: Ticket) -> AIRun | None:
    """The draft that could be confirmed now. A customer's message or a lost source ends that."""
    run = run_of(ticket, ticket.active_run_id) if ticket.active_run_id else None
    if run is None or run.status != RunStatus.WAIT_CONFIRM:
        return None
    return None if withdrawn_versions(run.source_ids, team_id=ticket.team_id) else run


def staged_run(conversation: Conversation) -> AIRun | None:
    idle = timezone.now() - conversation.active_at
    if not conversation.staged_id or idle > timedelta(seconds=settings.ASSISTANT_IDLE_SECONDS):
        return None
    run = waiting_run(conversation.ticket)
    return run if run and run.pk == conversation.staged_id else None


def summary_of(run: AIRun) -> Json:
    plan = drafted_plan(run)
    return {
        "body": plan.body,
        "action": plan.action,
        "proposal": dict(plan.proposal or {}),
        "actions": plan.steps,
        "amends": str(run.amends_id) if run.amends_id else None,
    }


def describe(user: User, run: AIRun, before: Json | None) -> Json:
    """Exactly what confirming would sign, and how that differs from `before`."""
    now = summary_of(run)
    before = before or now
    effect, was = effect_of(now), effect_of(before)
    return now | {
        "ai_run_id": str(run.pk),
        "to": run.ticket.customer_email,
        "signature": signature_for(user, run.ticket),
        "effect": effect,
        "effect_before": was if was != effect else "",
        "diff": _diff(before["body"], now["body"]) if before["body"] != now["body"] else [],
        "sources": [{k: s[k] for k in ("document", "title", "version")} for s in run.sources],
        "warnings": [Finding.from_json(finding).detail for finding in run.findings],
    }


def effect_of(summary: Json) -> str:
    if summary["action"] == ActionKind.REPLY:
        return _("Send the reply")
    steps = summary.get("actions") or [{"kind": summary["action"], "proposal": summary["proposal"]}]
    return _("%s, then send the reply") % "; ".join(map(_in_words, steps))


def _in_words(step: Json) -> str:
    given = dict(step["proposal"] or {})
    if "amount" in given:
        currency = given["currency"]
        given["amount"] = format_money(to_minor(given["amount"], currency), currency)
    given.setdefault("item", list_lines(frozen_lines(given, given.get("currency", ""))))
    named = ("amount", "coupon", "order", "item", "exchange_for", "address")
    return _("%(action)s: %(particulars)s") % {
        "action": ActionKind(step["kind"]).label,
        "particulars": " · ".join(filter(None, map(given.get, named))),
    }


def as_text(preview: Json) -> str:
    """The whole preview, for a client that shows nothing but text."""
    text = signed(preview["body"], preview["signature"])
    lines = [text, "", f"→ {preview['effect']} ({preview['to']})"]
    if preview["amends"]:
        lines.append(_("This replaces what is approved and still pending."))
    if preview["effect_before"]:
        lines.append(_("Before: %s") % preview["effect_before"])
    for mark, sign in (("del", "−"), ("ins", "+")):
        if pieces := [text.strip() for op, text in preview["diff"] if op == mark and text.strip()]:
            lines.append(f"{sign} {' … '.join(pieces)}")
    return "\n".join([*lines, *preview["warnings"]])


def _diff(before: str, after: str) -> list[tuple[str, str]]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    pieces = []
    for op, a, b, c, d in SequenceMatcher(str.isspace, old, new).get_opcodes():
        removed, added = "".join(old[a:b]), "".join(new[c:d])
        pieces += [("same", added)] if op == "equal" else [("del", removed), ("ins", added)]
    return [(op, text) for op, text in pieces if text]
