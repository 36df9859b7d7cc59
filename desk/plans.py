"""What a person signs: the exact text, and the actions that go before it, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self
from uuid import UUID

from django.utils.translation import gettext as _

from core.errors import Invalid
from tickets.choices import ActionKind
from tickets.proposals import Step


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Give one action as `action` and `proposal`, or any number as `actions`.

    Either way `steps` lists them all, and `action` and `proposal` are the first.
    """

    body: str
    action: str = ActionKind.REPLY
    proposal: Mapping[str, Any] | None = None
    actions: Sequence[Step] = ()
    category: str = ""
    keep_open: bool = False
    # With either, the ticket stays open and out of the queue. "us" is a follow-up that we owe.
    wait_for: str = ""
    wait_until: datetime | None = None
    override_reason: str = ""
    attachment_ids: Sequence[UUID] = ()
    cc: Sequence[str] = ()
    signature: str | None = None  # None is the approver's usual one.

    def __post_init__(self) -> None:
        if self.actions:
            object.__setattr__(self, "action", self.actions[0]["kind"])
            object.__setattr__(self, "proposal", self.actions[0].get("proposal"))

    @property
    def steps(self) -> list[Step]:
        if self.actions or self.action == ActionKind.REPLY:
            return list(self.actions)
        return [{"kind": self.action, "proposal": self.proposal}]

    def changed(self, **fields: Any) -> Self:
        """With these fields. Actions that are given take the place of all that it had."""
        one = fields.keys() & {"action", "proposal"}
        if one and "actions" in fields:
            detail = _("Give either `actions`, or `kind` and `proposal`.")
            raise Invalid("INVALID_PROPOSAL", detail, field="actions")
        if one == {"proposal"} and len(self.actions) > 1:
            detail = _("The draft has several actions. Give them all as `actions`.")
            raise Invalid("INVALID_PROPOSAL", detail, field="proposal")
        if "actions" in fields:
            fields |= {"action": ActionKind.REPLY, "proposal": None}
        elif one:
            fields["actions"] = ()
        return replace(self, **fields)
