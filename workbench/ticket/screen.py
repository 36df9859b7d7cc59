"""Everything that the ticket screen shows."""

from typing import Any

from django.utils.translation import get_language

from accounts.access import Perm, can
from accounts.models import User
from ai_runs.drafting.verdict import CONFIDENT
from ai_runs.models import AIRun, RunStatus
from ai_runs.trace import as_seen_by
from desk.confirmations import mark_opened
from desk.runs import latest_run
from desk.signatures import signature_for
from evals.learning import lesson_of
from shop.whole_orders import WholeOrder, newest_orders
from tickets.access import visible_tickets
from tickets.choices import APPROVABLE_KINDS, ActionKind, Category, Priority
from tickets.models import Ticket
from tickets.states import COMMITTED, ActionStatus, Status
from workbench import badges
from workbench.links import ticket_url
from workbench.orders.cards import cards_of
from workbench.ticket import changes, typed
from workbench.ticket.changes import Seen
from workbench.ticket.composer import Composer
from workbench.ticket.contents import contents_of
from workbench.ticket.explanations import explain_run
from workbench.ticket.held import held_approvals
from workbench.ticket.marking import marked, quoted_passage
from workbench.ticket.review import review_of
from workbench.ticket.timeline import Delivery, Entry, latest_of, timeline

MAX_EARLIER = 6
MAX_ORDER_CARDS = 8


def may_work_on(user: User, ticket: Ticket) -> bool:
    return can(user, Perm.WORK_TICKETS, ticket.team_id) and not ticket.erased_at


def active_run(ticket: Ticket, latest: AIRun | None) -> AIRun | None:
    return latest if latest and latest.pk == ticket.active_run_id else None


def screen(user: User, ticket: Ticket, composer: Composer, seen: Seen) -> dict[str, Any]:
    contents = contents_of(ticket)  # First, so that nothing can change unnoticed while we read.
    latest = latest_run(ticket)
    latest = latest and as_seen_by(user, latest)
    run = active_run(ticket, latest)
    draft = run if run and run.status == RunStatus.WAIT_CONFIRM and run.suggestion else None
    works, language = may_work_on(user, ticket), get_language()
    if works and draft:
        mark_opened(actor=user, run=draft)
    orders = _orders(user, ticket)
    numbers = [each.order.number for each in orders]
    files = list(ticket.attachments.select_related("action")) if contents.has_files else []
    entries = timeline(ticket, contents, files, numbers)
    if _takes_the_draft(user, composer, run):
        composer = composer.starting_from(run if run and (draft or run.notice) else None)
    # The sources of a draft that was sent, or undone, still explain the reply.
    cited = draft or (latest if latest and latest.status == RunStatus.COMPLETED else None)
    drafting = bool(run and run.status in (RunStatus.QUEUED, RunStatus.RUNNING))
    deliveries = _latest_approval(entries)
    supervises = can(user, Perm.SUPERVISE, ticket.team_id)
    escalated = ticket.status == Status.ESCALATED
    return {
        "ticket": ticket,
        "url": ticket_url(ticket.pk),
        "contents": contents,
        "seen": seen,
        "changes": changes.changes_since(seen, ticket),
        "works": works,
        "supervises": supervises,
        "teaches": supervises and contents.has_decisions and lesson_of(ticket) is not None,
        "done": ticket.status == Status.COMPLETED,
        "escalated": escalated,
        "handed": escalated and supervises and not composer.edited and typed.handed_over(ticket),
        "reserved": ticket.needs_supervisor and not supervises,
        "status": badges.status_badge(ticket.status, language),
        "risk": badges.risk_badges(ticket.risk_level, tuple(ticket.risk_flags), language),
        "entries": entries,
        "latest_entries": latest_of(entries),
        "deliveries": deliveries,
        "held": held_approvals(entry.delivery.action for entry in entries if entry.delivery),
        "busy": drafting or _moving(deliveries) or _moving(_side_mails(entries)),
        "drafting": drafting,
        "draft": draft,
        "confident": CONFIDENT,
        "sources": _sources(cited),
        "explanation": run and explain_run(run),
        "orders": [each.order for each in orders],
        "order_cards": cards_of(user, orders[:MAX_ORDER_CARDS]),
        "earlier": _earlier(user, ticket) if contents.has_other_tickets else [],
        "categories": badges.options(Category, ticket.category, language),
        "priorities": badges.options(Priority, ticket.priority, language),
        "composer": composer,
        "signature": works and signature_for(user, ticket),
        "draft_gone": bool(composer.run) and composer.run != str(draft and draft.pk),
        "draft_unused": bool(draft) and composer.run != str(draft and draft.pk),
        "order_numbers": numbers,
        "kinds": [(kind, ActionKind(kind).label) for kind in APPROVABLE_KINDS[1:]],
        "files": [
            each
            for each in files
            if str(each.pk) in composer.attachments
            and not (each.message_id or (each.action and each.action.status in COMMITTED))
        ],
    } | (checked(user, ticket, composer, cited, numbers) if works else {})


def _takes_the_draft(user: User, composer: Composer, run: AIRun | None) -> bool:
    """Text on the screen never becomes other text unasked: the next key might approve it."""
    if composer.edited:
        return False
    if run is None or not composer.body.strip():
        return True
    return run.from_assistant and run.requested_by_id == user.pk


def checked(
    user: User,
    ticket: Ticket,
    composer: Composer,
    run: AIRun | None,
    order_numbers: list[str] | None,
) -> dict[str, Any]:
    """The parts of the composer that follow the text as it is typed."""
    review = review_of(user, ticket, composer, run)
    if order_numbers is None:
        order_numbers = [each.order.number for each in _orders(user, ticket)]
    marks = review.marks(composer.body, order_numbers)
    return {"review": review, "underlay": marked(composer.body, marks)}


def _orders(user: User, ticket: Ticket) -> list[WholeOrder]:
    """The ticket's own order first. A shared ticket opens no more of the customer than that."""
    member = can(user, Perm.VIEW_TICKETS, ticket.team_id)
    return newest_orders(ticket.customer_id, ticket.order_id, others=member)


def _earlier(user: User, ticket: Ticket) -> list[dict[str, Any]]:
    others = visible_tickets(user).filter(customer=ticket.customer_id)
    rows = others.order_by("-created_at").values_list(
        "pk", "subject", "status", "created_at", "team_id"
    )[: MAX_EARLIER + 1]
    unfinished = (
        pk
        for pk, _subject, status, _at, team_id in rows
        if pk != ticket.pk and status != Status.COMPLETED and can(user, Perm.WORK_TICKETS, team_id)
    )
    mergeable = next(unfinished, None)
    return [
        {
            "url": ticket_url(pk),
            "subject": subject,
            "status": badges.status_badge(status, get_language()),
            "at": at,
            "mergeable": pk == mergeable,
        }
        for pk, subject, status, at, _team_id in rows
        if pk != ticket.pk
    ]


def _sources(run: AIRun | None) -> list[dict[str, Any]]:
    """Each cited passage once, with all the words that were quoted from it."""
    cited = run.sources if run else []
    passages = {source["id"]: source for source in cited}
    quotes = {key: tuple(each["quote"] for each in cited if each["id"] == key) for key in passages}
    return [
        source | {"marked": quoted_passage(source["text"], quotes[key])}
        for key, source in passages.items()
    ]


def _latest_approval(entries: list[Entry]) -> list[Delivery]:
    deliveries = [entry.delivery for entry in entries if entry.delivery and entry.kind != "side"]
    approval = deliveries[-1].action.approval_event_id if deliveries else None
    return [each for each in deliveries if each.action.approval_event_id == approval]


def _side_mails(entries: list[Entry]) -> list[Delivery]:
    return [entry.delivery for entry in entries if entry.delivery and entry.kind == "side"]


def _moving(deliveries: list[Delivery]) -> bool:
    """Whether the executor is about to report, so that the page should ask more often."""
    if any(each.is_task or each.action.held or each.action.error_code for each in deliveries):
        return False
    unfinished = (ActionStatus.PENDING, ActionStatus.RUNNING)
    return any(each.action.status in unfinished for each in deliveries)
