"""What a check found, where, and how to explain it to a reviewer."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from django.utils.translation import gettext_lazy as _

from core.reasons import Reason, read_reason

EXPLANATIONS = {
    "FALSE_COMPLETION": _(
        "“%(text)s” says that something was done, but the record doesn't show it."
    ),
    "UNSUPPORTED_FIGURE": _("“%(text)s” is in neither a cited passage nor the order."),
    "CUSTOMER_FIGURE": _("Only the customer has stated “%(text)s”. Check it before sending."),
    "ASKS_SECRET": _("“%(text)s” asks for a password, code, card number or ID number."),
    "UNVERIFIED_SOURCE": _("A citation doesn't match the passages retrieved for this run."),
    "INVALID_PROPOSAL": _("The proposed action doesn't fit this customer's records."),
    "REPEATED_ACTION": _("This customer has already been given the same. Say why it is due again."),
    "REPLACED_SINCE": _(
        "Something was approved for this customer after this. Say why it is still due."
    ),
    "STRUCTURE_INVALID": _("The model's answer doesn't have the required structure."),
    "WRONG_LANGUAGE": _("The reply isn't in the customer's language."),
    "WRONG_STATE": _("“%(text)s” doesn't agree with the order's record."),
    "UNCONFIRMED_STATE": _("The record can't confirm “%(text)s”. Check it before sending."),
    "WRONG_WINDOW": _("“%(text)s” doesn't agree with the order's dates."),
    "UNCONFIRMED_WINDOW": _("The dates on record can't confirm “%(text)s”."),
    "MISPLACED_FIGURE": _("The source gives “%(text)s” for something else."),
    "UNAPPROVED_PROMISE": _("“%(text)s” promises something that isn't approved with this reply."),
    "AMOUNT_NOT_STATED": _("The reply doesn't tell the customer the amount."),
    "FOLLOW_UP": _("“%(text)s” promises a follow-up."),
    "UNREAD_LANGUAGE": _("The rules read only English and Chinese. Check this text yourself."),
    "UNFILLED_PLACEHOLDER": _("“%(text)s” has not been filled in."),
    "CONTRADICTED": _("“%(text)s” contradicts a source, says the second reading."),
    "UNSUPPORTED_SENTENCE": _("“%(text)s” has no source, says the second reading."),
    "UNREAD": _("The second reading didn't take place, so read this draft with care."),
    "safety": _("“%(text)s” may report a safety hazard or an injury."),
    "legal": _("“%(text)s” may threaten legal action or a complaint to a regulator."),
    "takeover": _("“%(text)s” may report that someone else is using the account."),
}
# Closer explanations, chosen by a finding's "mismatch" parameter.
MISMATCHES = {
    "order": _(
        "“%(text)s” says that something was done, but the record shows it for another order."
    ),
    "amount": _("“%(text)s” says that something was done, but the record shows another amount."),
}


@dataclass(frozen=True)
class Finding:
    """`text` is the checked text from `start` to `end`; it is empty when there is no one place."""

    code: str
    start: int = 0
    end: int = 0
    text: str = ""
    blocking: bool = True
    params: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def detail(self) -> str:
        """The explanation in the reader's language, followed by the `reason` parameter if any."""
        template = MISMATCHES.get(self.params.get("mismatch", "")) or EXPLANATIONS.get(self.code)
        explanation = str(template or self.code) % defaultdict(str, text=self.text)
        why = self.params.get("why")
        return f"{explanation} {read_reason(why) if why else self.params.get('reason', '')}".strip()

    def to_json(self) -> dict[str, Any]:
        reason = self.params.get("reason")
        coded = {"why": reason.to_json()} if isinstance(reason, Reason) else {}
        return asdict(self) | {"params": {**self.params, **coded}}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{name: data[name] for name in cls.__dataclass_fields__ if name in data})
