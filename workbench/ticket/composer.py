"""What is in the composer. Every request from the ticket screen carries all of it."""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from django.http import QueryDict

from ai_runs.models import AIRun
from desk.approval import Plan
from desk.confirmations import drafted_plan
from tickets.choices import ActionKind
from tickets.models import Action
from tickets.proposals import given_fields
from workbench.pages import read_id

PROPOSAL_INPUTS = ("order", "amount", "coupon", "address", "item")
_TEXTS = ("body", "action", "run", "offered", "note")


@dataclass(frozen=True)
class Composer:
    body: str = ""
    action: str = ActionKind.REPLY.value
    proposal: dict[str, str] = field(default_factory=dict)
    # The draft that the text started from, and a digest of the reply as it was offered.
    run: str = ""
    offered: str = ""
    # These belong to the person whichever draft is shown.
    note: str = ""
    attachments: list[str] = field(default_factory=list)
    keep_open: bool = False

    @classmethod
    def read(cls, data: QueryDict) -> Self:
        texts = {name: _typed(data.get(name, "")) for name in _TEXTS}
        return cls(
            **texts | {"action": texts["action"] or ActionKind.REPLY.value},
            proposal={name: _typed(data[name]) for name in PROPOSAL_INPUTS if data.get(name)},
            attachments=[str(read_id(each, field="files")) for each in data.getlist("files")],
            keep_open="keep_open" in data,
        )

    @property
    def edited(self) -> bool:
        """Whether the reply holds a person's work, which no new draft may replace."""
        return self._digest() != self.offered

    @property
    def worth_keeping(self) -> bool:
        return self.edited or bool(self.note.strip() or self.attachments or self.keep_open)

    def starting_from(self, run: AIRun | None) -> Self:
        """With this run's draft or fixed notice in place of the reply, or with none."""
        if run and run.suggestion:
            fresh = self._holding(drafted_plan(run), run=str(run.pk))
        else:
            fresh = self._holding(Plan(body=run.notice if run else ""))
        return replace(fresh, offered=fresh._digest())

    def reusing(self, reply: Action) -> Self:
        """With an approved reply that never left, to be corrected and approved again."""
        deed = reply.depends_on
        plan = Plan(body=reply.payload.get("body", ""))
        if deed and deed.status == Action.Status.CANCELLED:
            plan = replace(plan, action=deed.kind, proposal=deed.payload)
        files = [str(each.pk) for each in reply.attachments.filter(message=None)]
        return replace(self._holding(plan), offered="", attachments=files)

    def plan(self, *, override_reason: str = "") -> Plan:
        return Plan(
            body=self.body,
            action=self.action,
            proposal=self.proposal,
            keep_open=self.keep_open,
            override_reason=override_reason,
            attachment_ids=[read_id(each, field="files") for each in self.attachments],
        )

    def to_json(self) -> dict[str, object]:
        return asdict(self)

    def _holding(self, plan: Plan, run: str = "") -> Self:
        given = given_fields(plan.proposal)
        # A text field holds one line.
        proposal = {name: " ".join(given[name].split()) for name in PROPOSAL_INPUTS if given[name]}
        return replace(self, body=plan.body, action=plan.action, proposal=proposal, run=run)

    def _digest(self) -> str:
        if self.action == ActionKind.REPLY and not self.body.strip() and not self.run:
            return ""
        content = (self.body.strip(), self.action, sorted(self.proposal.items()))
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]


def _typed(text: object) -> str:
    """Browsers send CRLF, and PostgreSQL can't keep a NUL."""
    return str(text).replace("\r\n", "\n").replace("\x00", "")
