"""The whole record of one ticket, from the request that opened it to the last receipt."""

from dataclasses import dataclass
from uuid import UUID

from accounts.access import Perm, can
from accounts.models import User
from ai_runs.models import AIRun, Confirmation
from audit.models import AuditEvent
from audit.trail import record, service
from tickets.access import access_ticket
from tickets.models import Action, Message, Note, Rule, Ticket


@dataclass(frozen=True)
class Trace:
    ticket: Ticket
    messages: list[Message]
    runs: list[AIRun]
    confirmations: list[Confirmation]
    actions: list[Action]
    notes: list[Note]
    events: list[AuditEvent]

    @property
    def rules(self) -> list[Rule]:
        """Those that sorted the ticket, in the order in which they acted."""
        sortings = (each for each in self.events if each.name == "ticket.sorted")
        ids = dict.fromkeys(pk for each in sortings for pk in each.data["rule_ids"])
        found = Rule.objects.in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]


@service
def trace_ticket(*, actor: User, ticket_id: UUID) -> Trace:
    ticket = access_ticket(actor, ticket_id)
    record("trace.read", actor=actor, target=ticket)
    return Trace(
        ticket=ticket,
        messages=list(ticket.messages.prefetch_related("attachments")),
        runs=[as_seen_by(actor, run) for run in ticket.runs.order_by("pk")],
        confirmations=list(ticket.confirmations.select_related("actor")),
        actions=list(ticket.actions.select_related("approved_by", "retried_by")),
        notes=list(ticket.notes.select_related("author")),
        events=list(AuditEvent.objects.filter(ticket_id=ticket.pk).order_by("at", "pk")),
    )


def as_seen_by(actor: User, run: AIRun) -> AIRun:
    """Blank the policy text of a run that was made with the grants of a team the actor isn't in.

    That happens on a shared or moved ticket, and for an integration. The copy is only for showing.
    """
    if not can(actor, Perm.VIEW_KNOWLEDGE, run.team_id):
        run.snapshot, run.attempts = {}, []
        run.sources = [
            each | {"text": "", "quote": ""} | ({"fields": []} if "fields" in each else {})
            for each in run.sources
        ]
        if run.suggestion:
            run.suggestion = {**run.suggestion, "sources": []}
        if run.team_id != run.ticket.team_id:
            run.suggestion, run.findings, run.sources = None, [], []
    return run
