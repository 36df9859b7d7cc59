"""What people do to a ticket, short of approving something for the customer."""

from collections.abc import Collection
from uuid import UUID

from django.utils.translation import gettext as _
from guardian.shortcuts import assign_perm, remove_perm

from accounts.access import Perm, can
from accounts.models import Team, User
from audit.trail import record, service
from core.errors import Invalid
from core.inputs import clean_choice, clean_line, clean_text
from desk import lifecycle
from desk.lifecycle import change, ticket_to_change, without_draft
from desk.runs import queue_run
from desk.sorting import sort_on_classification
from shop.facts import orders_of
from tickets.access import access_ticket, require_on
from tickets.choices import Category, Priority
from tickets.models import Note, Notification, Ticket
from tickets.notifications import mentioned_on, notify
from tickets.search import index_text
from tickets.states import Status

MAX_NOTE_CHARS = 20_000
MAX_AT_ONCE = 200


def read_ticket(*, actor: User, ticket_id: UUID) -> Ticket:
    ticket = access_ticket(actor, ticket_id)
    record("ticket.read", actor=actor, target=ticket)
    return ticket


@service
def add_note(*, actor: User, ticket_id: UUID, body: str) -> Note:
    ticket = access_ticket(actor, ticket_id, perm=Perm.WORK_TICKETS, lock=True)
    lifecycle.refuse_if_erased(ticket)
    note = keep_note(actor, ticket, Note.Kind.NOTE, body, field="body")
    index_text(ticket, note.body)
    return note


def keep_note(actor: User, ticket: Ticket, kind: str, text: str, *, field: str = "reason") -> Note:
    body = clean_text(text, field=field, limit=MAX_NOTE_CHARS)
    note = ticket.notes.create(author=actor, kind=kind, body=body)
    record("note.added", actor=actor, target=note, team_id=ticket.team_id, kind=kind)
    for colleague in mentioned_on(ticket, body):
        notify(colleague.pk, ticket, Notification.Kind.MENTIONED, by=actor)
    return note


@service
def assign_ticket(
    *, actor: User, ticket_id: UUID, expected_version: int, assignee: User | None
) -> Ticket:
    return _assign(actor, ticket_to_change(actor, ticket_id, expected_version), assignee)


@service
def assign_tickets(*, actor: User, ticket_ids: Collection[UUID], assignee: User | None) -> int:
    """All or none. Assigning overwrites nobody's text, so it needs no versions."""
    if len(ticket_ids) > MAX_AT_ONCE:
        raise Invalid("TOO_MANY", _("Assign at most %d tickets at once.") % MAX_AT_ONCE)
    for ticket_id in sorted(set(ticket_ids)):
        _assign(actor, access_ticket(actor, ticket_id, perm=Perm.WORK_TICKETS, lock=True), assignee)
    return len(set(ticket_ids))


def _assign(actor: User, ticket: Ticket, assignee: User | None) -> Ticket:
    if assignee and (assignee.is_system or not can(assignee, Perm.WORK_TICKETS, ticket.team_id)):
        detail = _("That person doesn't work on this team's tickets.")
        raise Invalid("INVALID_ASSIGNEE", detail, field="assignee")
    if assignee and assignee.pk != ticket.assignee_id:
        notify(assignee.pk, ticket, Notification.Kind.ASSIGNED, by=actor)
    claimed = Status.IN_PROGRESS if assignee and ticket.status == Status.OPEN else ""
    change(ticket, claimed, actor=actor, assignee=assignee)
    record("ticket.assigned", actor=actor, target=ticket, assignee_id=ticket.assignee_id)
    return ticket


@service
def triage_ticket(
    *, actor: User, ticket_id: UUID, expected_version: int, category: str = "", priority: str = ""
) -> Ticket:
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    category = category and clean_choice(category, Category.values, field="category")
    priority = priority and clean_choice(priority, Priority.values, field="priority")
    category, priority = category or ticket.category, priority or ticket.priority
    classified, reranked = category != ticket.category, priority != ticket.priority
    fields = {"category": category, "priority": priority}
    change(ticket, actor=actor, **fields)
    record("ticket.triaged", actor=actor, target=ticket, priority_changed=reranked, **fields)
    if classified:
        sort_on_classification(ticket, by=actor, keep_priority=reranked)
    return ticket


@service
def escalate_ticket(*, actor: User, ticket_id: UUID, expected_version: int, reason: str) -> Ticket:
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    hand_off(actor, ticket, reason)
    return ticket


def hand_off(actor: User, ticket: Ticket, reason: str) -> None:
    keep_note(actor, ticket, Note.Kind.HANDOFF, reason)
    lifecycle.escalate(ticket, "HANDOFF", actor=actor)


@service
def close_ticket(
    *, actor: User, ticket_id: UUID, expected_version: int, reason: str = ""
) -> Ticket:
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    close(actor, ticket, reason)
    return ticket


def close(actor: User, ticket: Ticket, reason: str = "") -> None:
    lifecycle.require_supervisor_if_reserved(actor, ticket)
    ticket.machine.check(ticket.status, Status.COMPLETED)
    if reason.strip():
        keep_note(actor, ticket, Note.Kind.CLOSE, reason)
    change(ticket, Status.COMPLETED, actor=actor, cause="CLOSED", **without_draft(ticket))


@service
def reopen_ticket(*, actor: User, ticket_id: UUID, expected_version: int, reason: str) -> Ticket:
    """Reopen a completed ticket or, as a supervisor, give an escalated one back to the team."""
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    to = Status.OPEN
    if ticket.status == Status.ESCALATED:
        require_on(actor, Perm.SUPERVISE, ticket)
        to = Status.IN_PROGRESS
    ticket.machine.check(ticket.status, to)
    keep_note(actor, ticket, Note.Kind.REOPEN, reason)
    fields = without_draft(ticket) | {"spam": False}
    if ticket.merged_into_id and to == Status.OPEN:
        fields["merged_into"] = None
        record("ticket.unmerged", actor=actor, target=ticket)
    change(ticket, to, actor=actor, cause="REOPENED", **fields)
    return ticket


@service
def change_facts(
    *,
    actor: User,
    ticket_id: UUID,
    expected_version: int,
    order: str = "",
    product: str = "",
    region: str = "",
) -> Ticket:
    """A blank product or region is taken from the order."""
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    number = clean_line(order, field="order", limit=64, required=False).upper()
    found = orders_of(ticket.customer_id).filter(number=number).first()
    if number and found is None:
        raise Invalid("UNKNOWN_ORDER", _("This customer has no order %s.") % number, field="order")
    product = clean_line(product, field="product", limit=80, required=False)
    region = clean_line(region, field="region", limit=80, required=False)
    if found:
        product, region = product or found.product, region or found.region
        index_text(ticket, found.number)
    lifecycle.change_thread(ticket, actor=actor, order=found, product=product, region=region)
    record("ticket.facts_changed", actor=actor, target=ticket, order_id=ticket.order_id)
    if ticket.status != Status.COMPLETED:
        queue_run(ticket, requested_by=actor)
    return ticket


@service
def move_ticket(*, actor: User, ticket_id: UUID, expected_version: int, team: str) -> Ticket:
    """Any team may receive a ticket, also one whose tickets the actor cannot see."""
    ticket = ticket_to_change(actor, ticket_id, expected_version)
    move(actor, ticket, to=team_named(team))
    return ticket


def team_named(slug: str, *, field: str = "team") -> Team:
    team = Team.objects.filter(slug=clean_line(slug, field=field, limit=50)).first()
    if team is None:
        raise Invalid("UNKNOWN_TEAM", _("Choose another team that exists."), field=field)
    return team


def move(actor: User, ticket: Ticket, *, to: Team) -> None:
    if to.pk == ticket.team_id:
        raise Invalid("UNKNOWN_TEAM", _("Choose another team that exists."), field="team")
    record("ticket.moved", actor=actor, target=ticket, to_team_id=to.pk)
    lifecycle.change_thread(ticket, actor=actor, team=to, assignee=None)
    index_text(ticket)
    if ticket.status != Status.COMPLETED:
        queue_run(ticket)


@service
def share_ticket(*, actor: User, ticket_id: UUID, email: str, shared: bool = True) -> Ticket:
    """Let one colleague outside the team read the ticket, or stop that."""
    ticket = access_ticket(actor, ticket_id, perm=Perm.WORK_TICKETS)
    address = clean_line(email, field="email", limit=254).lower()
    user = User.objects.people().filter(email=address).first()
    if user is None:
        raise Invalid("UNKNOWN_USER", _("No account has this address."), field="email")
    (assign_perm if shared else remove_perm)("view_ticket", user, ticket)
    user.grants_changed()
    index_text(ticket, shared=True)
    record("ticket.shared", actor=actor, target=ticket, user_id=user.pk, shared=shared)
    return ticket
