"""Which past tickets are rehearsed, and how each stood just before the team answered it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date

from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import MD5, Cast
from django.utils import timezone

from ai_runs.drafting.briefing import MAX_MESSAGES, names_order
from ai_runs.drafting.case import Case, ThreadMessage
from checks.facts import Facts, Fulfilment, OrderFacts
from core.text.language import language_of
from desk.drafting import case_from
from knowledge.retrieval import Scope
from tickets.facts import facts_for
from tickets.models import Attachment, Message, Note, Ticket

MAX_POOL_TICKETS = 5000


@dataclass(frozen=True)
class Past:
    case: Case
    answer: Message
    unknowns: list[str]  # keys of `report.UNKNOWNS`
    # Every name and value on record that would tell an editor whose ticket this is.
    names: set[str]
    identifiers: set[str]


def sample_of(team_ids: Collection[int], size: int) -> list[Ticket]:
    """By a hash of the id, so that the next rehearsal takes the same ones and can be compared.

    Imported tickets come first, because an answer given here may have begun as a draft.
    """
    answered = Ticket.objects.filter(
        Exists(_answers().filter(ticket=OuterRef("pk"))),
        team__in=team_ids,
        erased_at=None,
        spam=False,
        merged_into=None,
    )
    chosen: list[Ticket] = []
    for part in (answered.exclude(imported_at=None), answered.filter(imported_at=None)):
        pool = Ticket.objects.filter(pk__in=part.order_by("-pk").values("pk")[:MAX_POOL_TICKETS])
        chosen += pool.order_by(MD5(Cast("pk", TextField())))[: size - len(chosen)]
    return chosen


def past_of(ticket: Ticket) -> Past:
    answer = _answers().filter(ticket=ticket).earliest("created_at", "pk")
    day = timezone.localdate(answer.created_at)
    before = _spoken().filter(ticket=ticket, created_at__lt=answer.created_at)
    messages = list(before.reverse()[:MAX_MESSAGES])[::-1]
    files = list(Attachment.objects.filter(message__in=messages).values_list("message", "name"))
    thread = [
        ThreadMessage(
            "customer" if each.author == Message.Author.CUSTOMER else "agent",
            each.body,
            timezone.localdate(each.created_at),
            [name for owner, name in files if owner == each.pk],
        )
        for each in messages
    ]
    said = "\n".join([ticket.subject, *(turn.text for turn in thread)])
    known = facts_for(ticket, said).orders
    orders = tuple(as_on(day, each) for each in known if (each.placed_on or day) <= day)
    # The ticket's own link may have come from a later message.
    named = next((each for each in orders if names_order(said, each.number)), None)
    product, region = (named.product, named.region) if named else ("", "")
    case = case_from(
        subject=ticket.subject,
        thread=thread,
        language=language_of(f"{ticket.subject}\n{thread[-1].text}") or ticket.language,
        facts=Facts(orders, ticket_order=named.number if named else ""),
        scope=Scope(ticket.team_id, None, ticket.product or product, ticket.region or region),
    )
    unknowns = {
        "order": bool(orders),
        "no_order": not orders,
        "files": bool(files),
        "notes": Note.objects.filter(ticket=ticket, created_at__lt=answer.created_at).exists(),
    }
    others = ticket.messages.exclude(author=Message.Author.AGENT)
    return Past(
        replace(case, customer_name=ticket.customer_name, today=day),
        answer,
        [name for name, applies in unknowns.items() if applies],
        {ticket.customer_name, *others.values_list("sender_name", flat=True)},
        {value for order in known for value in _identifiers(order)},
    )


def as_on(day: date, order: OrderFacts) -> OrderFacts:
    """Only what the order's own dates prove of that day. Refunds and cancellations have none."""
    shipments = tuple(
        replace(each, delivered_on=_by(day, each.delivered_on), expected_on=None)
        for each in order.shipments
        if _by(day, each.shipped_on)
    )
    delivered_on, state = _by(day, order.delivered_on), Fulfilment.UNKNOWN
    if delivered_on:
        state = Fulfilment.DELIVERED
    elif order.fulfilment == Fulfilment.UNFULFILLED:
        state = Fulfilment.UNFULFILLED
    elif order.shipments and all(each.shipped_on for each in order.shipments):
        if not shipments:
            state = Fulfilment.UNFULFILLED
        elif len(shipments) < len(order.shipments) or order.fulfilment == Fulfilment.PARTLY_SHIPPED:
            state = Fulfilment.PARTLY_SHIPPED
        elif order.delivered_on or order.fulfilment == Fulfilment.SHIPPED:
            state = Fulfilment.SHIPPED
    return replace(
        order,
        fulfilment=state,
        status="",
        spent=0,
        delivered_on=delivered_on,
        shipments=shipments,
        tracking=order.tracking if state in (Fulfilment.SHIPPED, Fulfilment.DELIVERED) else "",
    )


def _by(day: date, happened: date | None) -> date | None:
    return happened if happened and happened <= day else None


def _identifiers(order: OrderFacts) -> list[str]:
    parcels = [each.tracking for each in order.shipments]
    return [order.number, order.tracking, *parcels, *order.address.values()]


def _spoken() -> QuerySet[Message]:
    authors = [Message.Author.CUSTOMER, Message.Author.AGENT]
    return Message.objects.filter(author__in=authors, automatic=False, side_thread="")


def _answers() -> QuerySet[Message]:
    asked = _spoken().filter(
        ticket=OuterRef("ticket"),
        author=Message.Author.CUSTOMER,
        created_at__lt=OuterRef("created_at"),
    )
    return _spoken().filter(Exists(asked), author=Message.Author.AGENT).exclude(body="")
