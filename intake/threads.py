"""Which ticket a mail continues. Naming a customer's address is not enough to continue theirs."""

from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from core.database.prepared import prepared
from desk.filing import MAX_SUBJECT_CHARS
from intake.other_people import side_mail_answered
from intake.senders import Identified
from integrations.models import Mail, Mailbox
from mail import subjects
from mail.automatic import Automatic
from mail.composing import our_replies
from mail.parsing import ParsedMail
from shop.customers import addresses_of
from shop.models import Contact
from tickets.models import Action, Message, Ticket
from tickets.models.tickets import WITH_OTHERS

# How long after its completion a ticket can still be found by its subject alone.
SUBJECT_MEMORY = timedelta(days=90)
_RECENT_TICKETS = 200

# Conditions on a ticket.
Scope = dict[str, object]


class Place(NamedTuple):
    ticket_id: UUID
    author: str = Message.Author.CUSTOMER
    side_thread: str = ""


def find_place(mailbox: Mailbox, mail: Identified) -> Place | None:
    parsed = mail.parsed
    if asked := side_mail_answered(mail):
        return Place(asked.ticket_id, Message.Author.THIRD_PARTY, asked.payload["thread"])
    if mail.is_trusted:
        own = _of_customer(parsed.customer.email)
        # A delivery report comes from a mail server, and joins as a note that changes no thread.
        is_report = parsed.automatic in (Automatic.BOUNCE, Automatic.REPORT)
        found = (
            _by_our_reply(parsed, {"erased_at": None}) if is_report else _by_reply_to_them(parsed)
        )
    else:
        opened = _opened_by_same_sender(mail)
        if not opened:
            return None
        own = {"pk__in": opened}
        found = _by_our_reply(parsed, own)
    found = found or _by_their_mail(parsed, own)
    if not found and mail.is_trusted and (copied := _copied_on(parsed)):
        return copied
    found = found or _by_subject(mailbox, mail, own)
    return Place(found) if found else None


def _copied_on(mail: ParsedMail) -> Place | None:
    """Never by the subject's words: a carrier is copied on many a "Where is my parcel?"."""
    if not (mail.references or subjects.tags(mail.subject)):
        return None
    scope: Scope = {"participants__contains": [mail.sender.email]}
    tickets = Ticket.objects.filter(WITH_OTHERS, **scope).order_by("-pk")
    found = _by_our_reply(mail, scope) or _by_their_mail(mail, {"pk__in": tickets.values("pk")})
    if not found and (tags := subjects.tags(mail.subject)):
        recent = tickets.values_list("pk", flat=True)[:_RECENT_TICKETS]
        found = next((pk for pk in recent if Ticket.reference_of(pk) in tags), None)
    if not found:
        return None
    is_customer = mail.sender.email in addresses_of(tickets.get(pk=found).customer_id)
    return Place(found) if is_customer else Place(found, Message.Author.PARTICIPANT)


def _opened_by_same_sender(mail: Identified) -> list[UUID]:
    """Locked, so that nobody vouches for one between now and the filing."""
    if not mail.origin:
        return []
    address = mail.parsed.customer.email
    theirs = Mail.objects.filter(customer_email=address, origin=mail.origin).values("ticket")
    tickets = Ticket.objects.filter(pk__in=theirs, customer_email=address, unverified=True)
    newest = tickets.select_for_update(no_key=True).order_by("-pk")[:_RECENT_TICKETS]
    return list(newest.values_list("pk", flat=True))


def _of_ticket(scope: Scope) -> Scope:
    return {f"ticket__{name}": value for name, value in scope.items()}


def _of_customer(address: str) -> Scope:
    return {"customer__contacts__kind": Contact.Kind.EMAIL, "customer__contacts__value": address}


def _by_reply_to_them(mail: ParsedMail) -> UUID | None:
    """The way that nearly every answer is found."""
    named = list(our_replies(mail.references))
    rows = _latest_reply_to(named, mail.customer.email) if named else []
    return rows[0][0] if rows else None


@prepared
def _latest_reply_to(named: list[UUID], address: str) -> QuerySet[Action, tuple[UUID]]:
    replies = Action.objects.filter(pk__among=named, **_of_ticket(_of_customer(address)))
    return replies.order_by("-pk").values_list("ticket_id")[:1]


def _by_our_reply(mail: ParsedMail, scope: Scope) -> UUID | None:
    if not (named := list(our_replies(mail.references))):
        return None
    replies = Action.objects.filter(pk__in=named, **_of_ticket(scope))
    return replies.order_by("-pk").values_list("ticket_id", flat=True).first()


def _by_their_mail(mail: ParsedMail, scope: Scope) -> UUID | None:
    if not mail.references:
        return None
    earlier = Mail.objects.filter(header_id__in=mail.references, **_of_ticket(scope))
    # A stranger can reuse a Message-ID, which must not draw the thread to their ticket.
    return earlier.order_by("ticket__unverified", "-pk").values_list("ticket_id", flat=True).first()


def _by_subject(mailbox: Mailbox, mail: Identified, scope: Scope) -> UUID | None:
    subject = mail.parsed.subject
    tags = subjects.tags(subject)
    topic = subjects.topic(subject) if subjects.is_reply(subject) else ""
    if not (tags or topic):
        return None
    columns = ("subject", "mailbox", "team_id", "unverified", "completed_at")
    tickets = list(Ticket.objects.filter(**scope).only(*columns).order_by("-pk")[:_RECENT_TICKETS])
    tagged = (ticket for ticket in tickets if ticket.reference in tags)
    same_topic = (
        ticket
        for ticket in tickets
        if (ticket.mailbox == mailbox.address or ticket.team_id == mailbox.team_id)
        # The customer may never have seen what somebody else opened in their name.
        and not (ticket.unverified and mail.is_trusted)
        and (not ticket.completed_at or ticket.completed_at > timezone.now() - SUBJECT_MEMORY)
        and _same_topic(ticket.subject, topic)
    )
    found = next(tagged, None) or next(same_topic, None)
    return found.pk if found else None


def _same_topic(subject: str, topic: str) -> bool:
    known = subjects.topic(subject)
    was_shortened = len(subject) >= MAX_SUBJECT_CHARS - 1
    return bool(known) and (topic.startswith(known) if was_shortened else topic == known)
