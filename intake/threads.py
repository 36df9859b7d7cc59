"""Which ticket a mail continues. Only that ticket's own customer can continue it."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from desk.filing import MAX_SUBJECT_CHARS
from integrations.models import Mail, Mailbox
from mail import subjects
from mail.automatic import Automatic
from mail.composing import our_replies
from mail.parsing import ParsedMail
from tickets.models import Action, Ticket
from tickets.states import Status

# How long after its completion a ticket can still be found by its subject alone.
SUBJECT_MEMORY = timedelta(days=90)
_RECENT_TICKETS = 200


def find_ticket(mailbox: Mailbox, mail: ParsedMail) -> UUID | None:
    by_headers = (_by_our_reply(mail) or _by_their_mail(mail)) if mail.references else None
    return by_headers or _by_subject(mailbox, mail)


def _by_our_reply(mail: ParsedMail) -> UUID | None:
    # A delivery report comes from a mail server, and joins as a note that changes no thread.
    sender = None if mail.automatic in (Automatic.BOUNCE, Automatic.REPORT) else mail.customer.email
    return _tickets_of(list(our_replies(mail.references)), sender).first()


def _tickets_of(reply_ids: list[UUID], customer_email: str | None) -> QuerySet[Action, UUID]:
    replies = Action.objects.filter(pk__in=reply_ids, ticket__erased_at=None)
    if customer_email is not None:
        replies = replies.filter(ticket__customer_email=customer_email)
    return replies.order_by("-pk").values_list("ticket_id", flat=True)


def _by_their_mail(mail: ParsedMail) -> UUID | None:
    earlier = Mail.objects.filter(
        customer_email=mail.customer.email,
        header_id__in=mail.references,
        ticket__customer_email=mail.customer.email,
        ticket__erased_at=None,
    )
    return earlier.values_list("ticket_id", flat=True).last()


def _by_subject(mailbox: Mailbox, mail: ParsedMail) -> UUID | None:
    tags = subjects.tags(mail.subject)
    topic = subjects.topic(mail.subject) if subjects.is_reply(mail.subject) else ""
    if not (tags or topic):
        return None
    own = Ticket.objects.filter(customer_email=mail.customer.email, erased_at=None)
    columns = ("subject", "mailbox", "team_id", "status", "waiting_since", "completed_at")
    tickets = list(own.only(*columns).order_by("-pk")[:_RECENT_TICKETS])
    tagged = (ticket for ticket in tickets if ticket.reference in tags)
    same_topic = (
        ticket
        for ticket in tickets
        if (ticket.mailbox == mailbox.address or ticket.team_id == mailbox.team_id)
        and (ticket.status != Status.COMPLETED or ticket.since > timezone.now() - SUBJECT_MEMORY)
        and _same_topic(ticket.subject, topic)
    )
    found = next(tagged, None) or next(same_topic, None)
    return found.pk if found else None


def _same_topic(subject: str, topic: str) -> bool:
    known = subjects.topic(subject)
    was_shortened = len(subject) >= MAX_SUBJECT_CHARS - 1
    return bool(known) and (topic.startswith(known) if was_shortened else topic == known)
