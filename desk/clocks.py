"""A ticket's clocks: whom it waits on, since and until when, and when its reply is due."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.utils import timezone

from accounts.models import User
from tickets.choices import WaitingOn
from tickets.models import Message, ServiceLevel, Ticket
from tickets.states import ActionStatus, Status
from tickets.waiting import WokenBy, preview_of

NOT_SNOOZED: dict[str, Any] = {"snoozed_until": None, "closes_if_silent": False, "woken_by": ""}
# What a deadline is worked out from.
_DEADLINE = ("team_id", "priority", "asked_at", "waiting_on", "waiting_since", "snoozed_until")
# Steps that someone took on purpose. After any other, an approved answer never left.
_DELIBERATE = ("THREAD_CHANGED", "REOPENED", "HANDOFF", "WOKEN")


def start(ticket: Ticket, text: str, actor: User) -> None:
    """For a ticket that is not stored yet, once its team and priority are settled."""
    ticket.preview = preview_of(text)
    ticket.asked_at = ticket.waiting_since = ticket.created_at
    ticket.due_at = due_at(ticket, {}, actor)


def heard(ticket: Ticket) -> dict[str, Any]:
    """The fields for a customer's new message. The oldest unanswered one sets the deadline."""
    still_owed = ticket.asked_at if ticket.status != Status.COMPLETED else None
    return {"asked_at": still_owed or timezone.now(), "woken_by": WokenBy.ANSWER}


def after_step(
    ticket: Ticket, to: str, cause: str, actor: User | None, fields: Mapping[str, Any]
) -> dict[str, Any]:
    """`fields`, and what the step does to the clocks. What `fields` says of them stands."""
    changed = _wait(ticket, to, cause, actor, fields) | dict(fields)
    if not ticket.is_waiting and changed.get("woken_by"):
        changed["woken_by"] = ticket.woken_by and changed["woken_by"]  # Only replaces an older one.
    moved = {"team_id": changed["team"].pk} if "team" in changed else {}
    after = changed | moved | {"status": to}
    if cause or any(after[name] != getattr(ticket, name) for name in _DEADLINE if name in after):
        changed["due_at"] = due_at(ticket, after, actor)
    return changed


def due_at(ticket: Ticket, changed: Mapping[str, Any], actor: User | None) -> datetime | None:
    """An unanswered customer's clock runs through any snooze. Others run while it is our turn."""
    now = {name: changed.get(name, getattr(ticket, name)) for name in (*_DEADLINE, "status")}
    our_turn = now["waiting_on"] == WaitingOn.US and not now["snoozed_until"]
    if now["status"] == Status.COMPLETED or not (now["asked_at"] or our_turn):
        return None
    if ticket.imported_at and not now["asked_at"]:  # until its customer writes to this desk
        return None
    level = ServiceLevel.of(now["team_id"], actor)
    first = ticket.first_reply_at is None
    return level.due(now["asked_at"] or now["waiting_since"], now["priority"], first=first)


def _wait(
    ticket: Ticket, to: str, cause: str, actor: User | None, fields: Mapping[str, Any]
) -> dict[str, Any]:
    now, done = timezone.now(), ticket.status == Status.COMPLETED
    answered = {"asked_at": None, "waiting_on": WaitingOn.CUSTOMER, "waiting_since": now}
    clocks: dict[str, Any] = answered | NOT_SNOOZED if cause == "APPROVED" else {}
    if to == Status.COMPLETED:
        return clocks | NOT_SNOOZED | {"due_at": None} | ({} if done else {"completed_at": now})
    why = _reason_to_wake(ticket, to, cause, actor, fields)
    if clocks or not (done or (ticket.is_waiting and why is not None)):
        return clocks
    clocks = NOT_SNOOZED | {"completed_at": None, "waiting_on": WaitingOn.US, "woken_by": why or ""}
    if cause not in ("WOKEN", "WITHDRAWN") or fields.get("woken_by") == WokenBy.THIRD_PARTY:
        clocks["follow_up_at"] = ticket.promised_at
    if cause not in _DELIBERATE:
        # The answer never reached them, so they keep their place in the queue.
        asked_at = unanswered_since(ticket)
        return clocks | {"asked_at": asked_at, "waiting_since": asked_at or now}
    if done and ticket.asked_at:  # It was closed without a reply, which stopped that clock.
        return clocks | {"asked_at": now, "waiting_since": now}
    return clocks | {"waiting_since": ticket.asked_at or now}


def _reason_to_wake(
    ticket: Ticket, to: str, cause: str, actor: User | None, fields: Mapping[str, Any]
) -> str | None:
    """None leaves a waiting ticket where it is. Whoever undoes a reply needs no reason."""
    if cause == "HAZARD" or not set(fields.get("risk_flags", ())) <= set(ticket.risk_flags):
        return WokenBy.RISK
    if cause in _DELIBERATE:
        return WokenBy.PERSON
    if cause == "WITHDRAWN":
        return "" if actor else WokenBy.PROBLEM
    return WokenBy.PROBLEM if cause and to == Status.ESCALATED and cause != "APPROVED" else None


def unanswered_since(ticket: Ticket) -> datetime | None:
    """When the customer first wrote after the last reply that reached them."""
    said = ticket.messages.filter(automatic=False, acknowledgement=False)
    said = said.exclude(action__status=ActionStatus.FAILED).filter(side_thread="")
    since = None
    for author, at in said.values_list("author", "created_at"):
        since = None if author == Message.Author.AGENT else since or at
    return since
