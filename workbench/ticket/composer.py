"""What is in the composer. Every request from the ticket screen carries all of it."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any, Self

from django.http import QueryDict

from ai_runs.models import AIRun
from desk.approval import Plan
from desk.confirmations import drafted_plan
from tickets.choices import ActionKind, WaitingOn
from tickets.models import Action
from tickets.recipients import split_addresses
from workbench.pages import read_id
from workbench.ticket.action_fields import (
    Fields,
    as_fields,
    as_step,
    is_action_field,
    join_actions,
    split_actions,
)

_TEXTS = ("body", "run", "offered", "note", "saved", "cc", "signature")
_REPLY_FIELDS = ("body", "action", "proposal", "run", "offered", "asks")


@dataclass(frozen=True)
class Composer:
    body: str = ""
    # The first action's kind, and every other field of every action.
    action: str = ActionKind.REPLY.value
    proposal: dict[str, str] = field(default_factory=dict)
    # The draft that the text started from, and a digest of the reply as it was offered.
    run: str = ""
    offered: str = ""
    asks: bool = False  # That draft is a question, which brought `keep_open` with it.
    # These belong to the person whichever draft is shown.
    note: str = ""
    attachments: list[str] = field(default_factory=list)
    keep_open: bool = False
    wait_for: str = ""
    wait_until: str = ""
    cc: str = ""
    unsigned: bool = False
    signature: str = ""  # as the page showed it
    # The digests of the parts as this page last loaded or saved them.
    saved: str = ""

    @classmethod
    def read(cls, data: QueryDict) -> Self:
        texts: dict[str, Any] = {name: _typed(data.get(name, "")) for name in _TEXTS}
        actions = {_typed(name): _typed(data[name]) for name in data if is_action_field(name)}
        afterwards = data.get("afterwards", "")
        if afterwards in WaitingOn.values:
            texts |= {"wait_for": afterwards, "wait_until": _typed(data.get("wait_until", ""))}
        return cls(
            **texts | join_actions(split_actions(actions)),
            attachments=[str(read_id(each, field="files")) for each in data.getlist("files")],
            keep_open="keep_open" in data or afterwards == "keep_open",
            unsigned="unsigned" in data,
            asks="asks" in data,
        )

    @property
    def actions(self) -> list[Fields]:
        return split_actions({"action": self.action} | self.proposal)

    @property
    def edited(self) -> bool:
        """Whether the reply holds a person's work, which no new draft may replace."""
        return self._digest() != self.offered

    @property
    def adds_to_the_draft(self) -> bool:
        """Whether sending the stored draft would leave something out."""
        addressed = self.cc.strip() or self.unsigned
        return bool(
            (self.edited and self.body.strip())
            or addressed
            or self.attachments
            or self.keep_open
            or self.wait_for
        )

    def parts(self) -> dict[str, dict[str, Any]]:
        """The person's work, in parts that are saved separately. A part without any is empty."""
        keeps_open = self.keep_open and (self.edited or not self.asks)
        wait = {"wait_for": self.wait_for, "wait_until": self.wait_until}
        return {
            "reply": {name: getattr(self, name) for name in _REPLY_FIELDS} if self.edited else {},
            "note": {"note": self.note} if self.note.strip() else {},
            "attachments": {"attachments": self.attachments} if self.attachments else {},
            "cc": {"cc": self.cc} if self.cc.strip() else {},
            "unsigned": {"unsigned": True} if self.unsigned else {},
            "keep_open": {"keep_open": True} if keeps_open else {},
            "wait": wait if self.wait_for else {},
        }

    def unsaved_parts(self) -> dict[str, dict[str, Any]]:
        known = self.saved.split()
        was = {each.partition(":")[0] for each in known}
        return {
            name: part
            for name, part in self.parts().items()
            if (_mark(name, part) not in known if part else name in was)
        }

    def as_saved(self) -> Self:
        marks = [_mark(name, part) for name, part in self.parts().items() if part]
        return replace(self, saved=" ".join(marks))

    def without_reply(self) -> "Composer":
        return Composer(note=self.note, saved=self.saved)

    def as_own_text(self) -> Self:
        return replace(self, run="", offered="")

    def without_draft(self) -> Self:
        """Let go of an untouched draft, so that the next one can take its place."""
        return self if self.edited else self.starting_from(None)

    def starting_from(self, run: AIRun | None) -> Self:
        """With this run's draft or fixed notice in place of the reply, or with none."""
        if run and run.suggestion:
            plan = drafted_plan(run)
            fresh = self._holding(plan, run=str(run.pk))
        else:
            plan = Plan(body=run.notice if run else "")
            fresh = self._holding(plan)
        if fresh.run != self.run:  # Only at first: they may choose otherwise.
            keep_open = plan.keep_open or (self.keep_open and not self.asks)
            fresh = replace(fresh, asks=plan.keep_open, keep_open=keep_open)
        return replace(fresh, offered=fresh._digest())

    def reusing(self, reply: Action) -> Self:
        """With an approved reply that never left, to be corrected and approved again."""
        stopped = [each for each in reply.earlier if each.status == Action.Status.CANCELLED]
        steps = [{"kind": each.kind, "proposal": each.payload} for each in stopped]
        plan = Plan(body=reply.payload.get("body", ""), actions=steps)
        files = [str(each.pk) for each in reply.attachments.filter(message=None)]
        return replace(self._holding(plan), offered="", attachments=files, cc=", ".join(reply.cc))

    def plan(self, *, override_reason: str = "") -> Plan:
        return Plan(
            body=self.body,
            actions=[as_step(each) for each in self.actions],
            keep_open=self.keep_open,
            wait_for=self.wait_for,
            override_reason=override_reason,
            cc=split_addresses(self.cc),
            signature="" if self.unsigned else self.signature,
            attachment_ids=[read_id(each, field="files") for each in self.attachments],
        )

    def _holding(self, plan: Plan, run: str = "") -> Self:
        actions = join_actions([as_fields(step) for step in plan.steps])
        return replace(self, body=plan.body, run=run, **actions)

    def _digest(self) -> str:
        if self.action == ActionKind.REPLY and not self.body.strip() and not self.run:
            return ""
        content = (self.body.strip(), self.action, sorted(self.proposal.items()))
        return short_digest(content)


def short_digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]


def _mark(name: str, part: dict[str, Any]) -> str:
    return f"{name}:{short_digest(json.dumps(part, sort_keys=True))}"


def _typed(text: object) -> str:
    """Browsers send CRLF, and PostgreSQL can't keep a NUL."""
    return str(text).replace("\r\n", "\n").replace("\x00", "")
