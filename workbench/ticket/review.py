"""What confirming would do, and what stands in its way. It only advises: approval decides."""

from dataclasses import dataclass, field, replace
from typing import Any

from django.utils.translation import gettext as _

from accounts.models import User
from ai_runs.drafting.briefing import record_texts
from ai_runs.models import AIRun
from checks.facts import Facts
from checks.figures import unsupported_figures
from checks.findings import Finding
from core.errors import Refusal
from core.inputs import clean_text
from core.money import format_money, to_major
from desk.approval import MAX_REPLY_CHARS, check_reply, deed_action, facts_about
from desk.authority import approval_error
from shop.models import Order
from tickets.choices import ActionKind
from tickets.facts import facts_for
from tickets.models import Ticket
from tickets.proposals import Proposal, read_proposal
from workbench.ticket.composer import Composer
from workbench.ticket.marking import Mark, figures_in


@dataclass
class Review:
    facts: Facts = field(default_factory=Facts)
    proposal: Proposal | None = None
    findings: list[Finding] = field(default_factory=list)
    # Why the proposal or the text can't be approved at all.
    obstacle: str = ""
    label: str = ""

    @property
    def blocked(self) -> bool:
        return any(finding.blocking for finding in self.findings)

    @property
    def claims_a_deed(self) -> bool:
        return any(finding.code == "FALSE_COMPLETION" for finding in self.findings)

    def marks(self, body: str, order_numbers: list[str]) -> list[Mark]:
        found = [
            Mark(each.start, each.end, "blocking" if each.blocking else "doubtful")
            for each in self.findings
        ]
        return found + figures_in(body, order_numbers)


def review_of(user: User, ticket: Ticket, composer: Composer, run: AIRun | None) -> Review:
    review, acts = Review(), composer.action != ActionKind.REPLY
    if acts or composer.edited:
        review.facts = facts_about(ticket, composer.proposal, composer.body)
    try:
        if acts:
            review.proposal = read_proposal(composer.action, composer.proposal, review.facts)
            _require_authority(user, ticket, review.proposal, review.facts)
    except Refusal as refusal:
        review.obstacle = refusal.detail
    try:
        clean_text(composer.body, field=_("The reply"), limit=MAX_REPLY_CHARS, required=False)
        review.findings = _findings(ticket, composer, run, review)
    except Refusal as refusal:
        review.obstacle = refusal.detail
    review.label = _label(composer, review.proposal)
    return review


def first_proposal(ticket: Ticket, kind: str) -> dict[str, str]:
    """What the fields start with when a person picks an action: the order, and all that is left."""
    facts = facts_for(ticket)
    order = facts.order(facts.ticket_order) or (facts.orders[0] if len(facts.orders) == 1 else None)
    if order is None:
        return {}
    left = {"amount": str(to_major(order.refundable, order.currency))}
    return {"order": order.number} | (left if kind == ActionKind.REFUND else {})


def describe(kind: str, values: dict[str, Any]) -> str:
    """An action in a few words, from its order, its coupon and its formatted amount."""
    if values.get("coupon"):
        return _("Give coupon %(coupon)s") % values
    sentences: dict[str, str] = {
        ActionKind.REFUND: _("Refund %(amount)s on %(order)s"),
        ActionKind.COMPENSATE: _("Credit %(amount)s on %(order)s"),
        ActionKind.RESHIP: _("Reship %(order)s"),
        ActionKind.CHANGE_ADDRESS: _("Change the address of %(order)s"),
    }
    sentence = sentences.get(kind, "")
    if sentence and all(values.get(name) for name in ("amount", "order") if name in sentence):
        return sentence % values
    return f"{ActionKind(kind).label} {values.get('order', '')}".strip()


def describe_proposal(proposal: Proposal) -> str:
    amount = proposal.amount and format_money(proposal.amount, proposal.currency)
    return describe(proposal.kind, vars(proposal) | {"amount": amount})


def _label(composer: Composer, proposal: Proposal | None) -> str:
    if proposal:
        return _("%s, then send") % describe_proposal(proposal)
    return _("Send reply") if composer.action == ActionKind.REPLY else _("Confirm and send")


def _require_authority(user: User, ticket: Ticket, proposal: Proposal, facts: Facts) -> None:
    known = facts.order(proposal.order)
    order = Order.objects.get(pk=known.id) if known and known.id else None
    if refusal := approval_error(user, deed_action(ticket, proposal, order)):
        raise refusal


def _findings(
    ticket: Ticket, composer: Composer, run: AIRun | None, review: Review
) -> list[Finding]:
    if not composer.edited:
        found = run.findings if run and composer.run == str(run.pk) else []
        return [Finding.from_json(each) for each in found]
    trusted = record_texts(review.facts)
    trusted += [source["text"] for source in run.sources] if run else []
    trusted += [describe_proposal(review.proposal)] if review.proposal else []
    # A person may know a figure that no passage holds, so these only warn.
    figures = unsupported_figures(composer.body, trusted=trusted, customer=[])
    doubts = [replace(finding, blocking=False) for finding in figures]
    return check_reply(ticket, composer.body, review.proposal) + doubts
