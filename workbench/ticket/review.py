"""What confirming would do, and what stands in its way. It only advises: approval decides."""

from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from accounts.models import User
from ai_runs.drafting.briefing import record_texts
from ai_runs.models import AIRun
from checks.facts import Facts
from checks.findings import Finding
from checks.reply import check_figures
from core.errors import Refusal
from core.inputs import clean_text
from desk.approval import MAX_REPLY_CHARS, deed_actions
from desk.authority import approval_error
from desk.reply_checks import check_reply, check_typed, evidence_for, passages_in
from shop.models import Order
from tickets.choices import ActionKind
from tickets.facts import facts_for
from tickets.models import Ticket
from tickets.proposals import Proposal, read_proposals
from tickets.recipients import clean_cc, split_addresses
from workbench.ticket.action_fields import as_step
from workbench.ticket.action_forms import ActionForm, forms_of
from workbench.ticket.action_words import describe, then_send
from workbench.ticket.composer import Composer
from workbench.ticket.marking import Mark, figures_in


@dataclass
class Review:
    facts: Facts = field(default_factory=Facts)
    proposals: list[Proposal] = field(default_factory=list)
    forms: list[ActionForm] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # Why the proposals or the text can't be approved at all.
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
    review, steps = Review(), [as_step(each) for each in composer.actions]
    try:
        if steps or composer.edited:
            review.facts = facts_for(ticket, *composer.proposal.values(), composer.body)
        review.forms = forms_of(composer, review.facts)
        review.proposals = read_proposals(steps, review.facts)
        _require_authority(user, ticket, review.proposals, review.facts)
    except Refusal as refusal:
        review.obstacle = refusal.detail
    try:
        clean_text(composer.body, field=_("The reply"), limit=MAX_REPLY_CHARS, required=False)
        review.findings = _findings(ticket, composer, run, review)
    except Refusal as refusal:
        review.obstacle = refusal.detail
    review.label = _label(composer, review.proposals)
    try:
        if cc := clean_cc(ticket, split_addresses(composer.cc)):
            review.label += " · " + _("Cc %s") % ", ".join(cc)
    except Refusal as refusal:
        review.obstacle = refusal.detail
    return review


def _label(composer: Composer, proposals: list[Proposal]) -> str:
    if proposals:
        return then_send(proposals)
    return _("Send reply") if composer.action == ActionKind.REPLY else _("Confirm and send")


def _require_authority(user: User, ticket: Ticket, proposals: list[Proposal], facts: Facts) -> None:
    ids = [known.id for each in proposals if (known := facts.order(each.order)) and known.id]
    orders = {order.number: order for order in Order.objects.filter(pk__in=ids)} if ids else {}
    for deed in deed_actions(ticket, proposals, orders):
        if refusal := approval_error(user, deed):
            raise refusal


def _findings(
    ticket: Ticket, composer: Composer, run: AIRun | None, review: Review
) -> list[Finding]:
    body, found = composer.body, run.findings if run and composer.run == str(run.pk) else []
    drafted = [Finding.from_json(each) for each in found]
    if not composer.edited:
        return drafted
    deeds = [each.deed for each in review.proposals]
    evidence = evidence_for(ticket, review.facts, deeds, passages_in(run.sources if run else []))
    on_record = [*record_texts(review.facts), *map(describe, review.proposals)]
    run_id, attached = run.pk if run and composer.run else None, bool(composer.attachments)
    return [
        *check_reply(ticket, body, review.proposals, run_id=run_id, attached=attached),
        *(each for each in check_typed(body, evidence) if not each.blocking),
        # A person may know a figure that no passage holds, so these only warn.
        *(replace(each, blocking=False) for each in check_figures(body, evidence, on_record)),
        # What the second reading said of a sentence stands until that sentence is edited.
        *(
            replace(each, start=at, end=at + len(each.text))
            for each in drafted
            if each.code == "UNSUPPORTED_SENTENCE" and (at := body.find(each.text)) >= 0
        ),
    ]
