"""What the assistant's model may read, always as the agent and only about this customer."""

from dataclasses import replace

from django.db.models import OuterRef, Subquery

from accounts.models import User
from ai_runs.drafting import briefing
from ai_runs.drafting.case import Case, Json
from audit.trail import record
from core.text.masking import mask
from knowledge.retrieval import retrieve
from tickets.access import visible_tickets
from tickets.models import Action, Message, Ticket
from tickets.proposals import PROPOSAL_FIELDS
from tickets.states import ActionStatus

MAX_ROWS = 10
EXCERPT = 600


class Lookups:
    """Remembers what it has shown, because a preview may use no other passage or id."""

    def __init__(self, user: User, ticket: Ticket, case: Case) -> None:
        self.user, self.ticket, self.case = user, ticket, case
        self.passages: briefing.Passages = {}
        self.searches: list[Json] = []
        self.ids: set[str] = set()  # order numbers and coupon codes
        self.amendable: dict[str, Action] = {}

    def remember(self, proposal: Json) -> None:
        self.ids.update(proposal.get(name, "") for name in ("order", "coupon"))

    def search_policy(self, query: str, context: list[str] | None = None) -> list[str]:
        found = retrieve(mask(query), scope=self.case.scope, context=context or [])
        self.searches.append(found.snapshot())
        kept = {(p.version_id, p.chunk_id): p for p in [*self.passages.values(), *found.passages]}
        self.passages = briefing.numbered(list(kept.values()))
        return [name for name, passage in self.passages.items() if passage in found.passages]

    def list_orders(self) -> list[Json]:
        self.ids.update(self.case.facts.order_numbers)
        return [briefing.describe_order(order) for order in self.case.facts.orders]

    def list_coupons(self) -> list[Json]:
        self.ids.update(coupon.code for coupon in self.case.facts.coupons)
        return [briefing.describe_coupon(coupon) for coupon in self.case.facts.coupons]

    def list_earlier_tickets(self) -> list[Json]:
        def newest(author: str) -> Subquery:
            written = Message.objects.filter(ticket=OuterRef("pk"), author=author, automatic=False)
            return Subquery(written.reverse().values("body")[:1])

        others = visible_tickets(self.user).filter(customer_email=self.ticket.customer_email)
        rows = (
            others.exclude(pk=self.ticket.pk)
            .annotate(asked=newest("customer"), answered=newest("agent"))
            .order_by("-pk")[:MAX_ROWS]
        )
        record("assistant.read", actor=self.user, target=self.ticket, tickets=[t.pk for t in rows])
        return [
            {
                "opened_on": str(row.created_at.date()),
                "status": row.status,
                "untrusted_subject": mask(row.subject),
                "untrusted_question": briefing.masked(row.asked or "")[:EXCERPT],
                "our_reply": briefing.masked(row.answered or "")[:EXCERPT],
            }
            for row in rows
        ]

    def list_actions(self) -> list[Json]:
        rows = []
        for_customer = self.ticket.actions.exclude(kind=Action.Kind.SIDE_MAIL)
        for action in for_customer.select_related("depends_on").reverse()[:MAX_ROWS]:
            if first := _first_pending(action):
                self.amendable[str(action.pk)] = first
            proposal = proposal_in(action)
            self.remember(proposal)
            rows.append(
                {
                    "id": str(action.pk),
                    "kind": action.kind,
                    "status": action.status,
                    "amendable": first is not None,
                    "proposal": proposal,
                    "reply": briefing.masked(action.payload.get("body", "")),
                }
            )
        return rows

    def snapshot(self) -> Json:
        found = [passage for search in self.searches for passage in search["passages"]]
        passages = list({(p["version_id"], p["chunk_id"]): p for p in found}.values())
        queries = [search["query"] for search in self.searches]
        return self.searches[0] | {"reliable": True, "passages": passages, "queries": queries}

    def case_without(self, amended: Action | None) -> Case:
        """The money of an action that is being replaced is free to be proposed again."""
        if amended is None or not amended.pays_from_order:
            return self.case
        orders = tuple(
            replace(order, spent=order.spent - (amended.amount or 0))
            if order.number == amended.payload.get("order")
            else order
            for order in self.case.facts.orders
        )
        return replace(self.case, facts=replace(self.case.facts, orders=orders))


def proposal_in(action: Action) -> Json:
    return {name: value for name, value in action.payload.items() if name in PROPOSAL_FIELDS}


def _first_pending(action: Action) -> Action | None:
    """An amendment replaces a whole approval, so it holds only while its first step is pending."""
    if action.status != ActionStatus.PENDING:
        return None
    together = [*action.earlier, action, *action.later]
    if action.held or len(together) > 2:
        return None  # an amendment holds one action, and would drop the others
    if any(each.cc or each.attachments.exists() for each in together):
        return None  # a preview carries no Cc or files, and must not drop them silently
    deed = action.depends_on
    if deed is None or deed.status == ActionStatus.SUCCEEDED:
        return action
    return deed if deed.status == ActionStatus.PENDING else None
