"""Removing a customer's text from every app, while ids, amounts, decisions and seals stay."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import require_admin
from accounts.models import User
from ai_runs.models import AIRun, Confirmation
from ai_runs.models.runs import CITES_AN_ORDER, LIVE
from audit.trail import record, service
from core.errors import Conflict
from delivery.ratings import erase_ratings
from desk import lifecycle
from desk.assistant.conversation import erase_turns
from desk.runs import supersede
from desk.saved_views import erase_views
from evals.learning import erase_cases
from intake.erasure import erase_mail
from intake.history.erasure import before_erasure
from knowledge.gaps import erase_gaps
from privacy.mentions import erase_other_peoples_copies
from privacy.subjects import find_subject
from shop import customers
from shop.models import Refund
from tickets.models import (
    Action,
    Attachment,
    BlockedSender,
    CustomerTag,
    Message,
    Note,
    Ticket,
    TicketTerms,
)
from tickets.models.tickets import DONE
from tickets.search import holding
from tickets.states import UNSETTLED, ActionStatus, Status
from workbench.erasure import erase_tickets as erase_typed_text

ERASED = "[erased]"
KEPT_OF_A_PAYLOAD = ("order", "amount", "currency", "overridden")
EXPIRED_AT_ONCE = 200


@dataclass(frozen=True)
class Erased:
    tickets: int
    orders: int
    mails: int
    cancelled_actions: int


@service
def erase_customer(*, actor: User, email: str = "", order: str = "") -> Erased:
    require_admin(actor)
    before_erasure()
    customer_id, addresses = find_subject(email, order)
    tickets = _locked(Ticket.objects.filter(pk__in=tickets_about(customer_id, addresses)))
    ids = [ticket.pk for ticket in tickets]
    in_doubt = [ActionStatus.RUNNING, ActionStatus.UNKNOWN]
    if action := Action.objects.filter(ticket_id__in=ids, status__in=in_doubt).first():
        detail = _("Ticket %s has an action under way or unknown. Settle that, then erase again.")
        raise Conflict("ACTION_UNSETTLED", detail % action.ticket)
    pending = list(Action.objects.filter(ticket_id__in=ids, status=ActionStatus.PENDING))
    for waiting in pending:
        lifecycle.cancel(waiting, "ERASED", actor=actor)
    first, *others = sorted(addresses) or [""]
    mails = erase_mail(ticket_ids=ids, address=first)
    mails += sum(erase_mail(address=each) for each in others)
    orders = customers.erase(customer_id, addresses)
    CustomerTag.objects.filter(customer=customer_id).delete()
    Action.objects.filter(customer__isnull=False, customer=customer_id).update(
        coupon=Case(When(coupon="", then=Value("")), default=Value(ERASED))
    )
    for each in addresses:
        erase_other_peoples_copies(each, ERASED)
        _erase_mentions(each)
        BlockedSender.objects.filter(sender=each).delete()
    erase_views(actor, addresses)
    _erase(tickets, actor)
    erased = Erased(len(ids), orders, mails, len(pending))
    record("customer.erased", actor=actor, **vars(erased))
    return erased


def tickets_about(customer_id: UUID | None, addresses: Collection[str]) -> set[UUID]:
    """Their own, and each bounce of a mail to them that matched no reply and so became a ticket."""
    theirs = Q(customer_email__in=addresses) | (Q(customer_id=customer_id) if customer_id else Q())
    found = set(Ticket.objects.filter(theirs).values_list("pk", flat=True))
    for address in addresses:
        naming = Ticket.objects.filter(pk__in=holding(address)).filter(
            messages__automatic=True, messages__body__iregex=rf"(?<![\w.+-]){re.escape(address)}\y"
        )
        found.update(naming.exclude(messages__automatic=False).values_list("pk", flat=True))
    return found


def _erase_mentions(address: str) -> None:
    """Where they sent, or were copied on, a message of somebody else's ticket."""
    naming = Message.objects.filter(
        Q(sender_email=address) | Q(to__contains=[address]) | Q(cc__contains=[address])
    )
    for message in naming.defer("body"):
        if message.sender_email == address:
            message.sender_email = message.sender_name = ""
        message.to = [each for each in message.to if each != address]
        message.cc = [each for each in message.cc if each != address]
        message.save(update_fields=["sender_email", "sender_name", "to", "cc"])


@service
def erase_expired(before: datetime) -> int:
    """Erase one batch of the tickets that were completed before a time."""
    old = Ticket.objects.filter(DONE, completed_at__lt=before, erased_at=None)
    # A merged ticket leads its customer's mail to the survivor for as long as that is kept.
    old = old.exclude(Exists(Ticket.objects.filter(pk=OuterRef("merged_into"), erased_at=None)))
    tickets = _locked(old.exclude(actions__status__in=UNSETTLED), most=EXPIRED_AT_ONCE)
    erase_mail(ticket_ids=[ticket.pk for ticket in tickets])
    _erase(tickets, None)
    return len(tickets)


def _locked(tickets: QuerySet[Ticket], most: int | None = None) -> list[Ticket]:
    return list(tickets.select_for_update(no_key=True).order_by("pk")[:most])


def _erase(tickets: Collection[Ticket], actor: User | None) -> None:
    ids = [ticket.pk for ticket in tickets]
    for run in AIRun.objects.filter(ticket_id__in=ids, status__in=LIVE):
        supersede(run, "TICKET_CHANGED")
    personal = ("customer_name", "external_id", "product", "region", "preview")
    for ticket in tickets:
        fields: dict[str, Any] = {
            "subject": ERASED,
            "active_run_id": None,
            "erased_at": timezone.now(),
        }
        fields |= {"participants": [], "customer": None, "tags": []}
        # An address of its own, or all erased tickets would pass for one customer's.
        blank = dict.fromkeys(personal, "") | {"customer_email": f"{ticket.pk.hex}@erased.invalid"}
        lifecycle.change(ticket, Status.COMPLETED, actor=actor, cause="ERASED", **fields, **blank)
        record("ticket.erased", actor=actor, target=ticket)
    for erase in (
        erase_turns,
        erase_gaps,
        erase_cases,
        erase_ratings,
        erase_typed_text,
        _erase_text,
    ):
        erase(ids)


def _erase_text(ids: list[UUID]) -> None:
    for model in (Message, Note):
        model.objects.filter(ticket_id__in=ids).update(body=ERASED)
    Message.objects.filter(ticket_id__in=ids).update(sender_email="", sender_name="", to=[], cc=[])
    Note.objects.filter(ticket_id__in=ids).update(author_name="")
    TicketTerms.objects.filter(ticket_id__in=ids).delete()
    from_orders = list(AIRun.objects.filter(CITES_AN_ORDER, ticket_id__in=ids).only("sources"))
    for run in from_orders:
        run.sources = [source for source in run.sources if "order" not in source]
    AIRun.objects.bulk_update(from_orders, ["sources"])
    AIRun.objects.filter(ticket_id__in=ids).update(
        suggestion=None, snapshot={}, attempts=[], findings=[], detail=""
    )
    Confirmation.objects.filter(ticket_id__in=ids).update(ai_draft="", final_reply="", reason="")

    actions = list(Action.objects.filter(ticket_id__in=ids))
    for action in actions:
        kept = {name: action.payload[name] for name in KEPT_OF_A_PAYLOAD if name in action.payload}
        action.payload = kept | ({"body": ERASED} if "body" in action.payload else {})
        if action.reference and action.connector in (Action.PERSON, Action.ELSEWHERE):
            action.reference = ERASED  # Typed by a person, so it may say anything.
    typed = [action.pk for action in actions if action.reference == ERASED]
    Refund.objects.filter(action_id__in=typed).update(reference=ERASED)
    Action.objects.bulk_update(actions, ["payload", "reference"], batch_size=500)

    # Files go before the commit: after a crash it is better to erase twice than to leave one.
    attachments = Attachment.objects.filter(ticket_id__in=ids)
    for attachment in attachments:
        attachment.file.delete(save=False)
    attachments.delete()
