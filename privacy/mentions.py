"""An erased person's traces on other customers' tickets: as a sender, or as a recipient."""

from django.db.models import Q

from ai_runs.models import AIRun
from desk import lifecycle
from tickets.access import lock_ticket
from tickets.choices import MAIL_KINDS
from tickets.models import Action, Attachment, Message, Note, Ticket, TicketTerms
from tickets.models.tickets import WITH_OTHERS
from tickets.search import terms_of
from tickets.states import ActionStatus


def erase_other_peoples_copies(address: str, placeholder: str) -> None:
    """Call this while their messages still name them."""
    for ticket in Ticket.objects.filter(WITH_OTHERS, participants__contains=[address]).order_by(
        "pk"
    ):
        locked = lock_ticket(ticket.pk)
        locked.write(participants=[each for each in locked.participants if each != address])
    to_them = Q(payload__to=address) | Q(payload__cc__contains=[address])
    for ticket_id, pk in Action.objects.filter(to_them, kind__in=MAIL_KINDS).values_list(
        "ticket_id", "pk"
    ):
        mail = lock_ticket(ticket_id).actions.get(pk=pk)
        payload = mail.payload | {"cc": [each for each in mail.cc if each != address]}
        if payload["to"] == address:
            payload["to"] = ""
            if mail.status == ActionStatus.PENDING:
                lifecycle.cancel(mail, "ERASED")
        mail.write(payload=payload)
    theirs = Message.objects.filter(sender_email=address, author__in=Message.OTHERS)
    files = Attachment.objects.filter(message__in=theirs)
    for attachment in files:
        attachment.file.delete(save=False)
    files.delete()
    Ticket.objects.filter(messages__in=theirs).update(preview="")
    said = list(theirs.values_list("ticket_id", "body"))
    theirs.update(body=placeholder)
    for ticket_id, body in said:
        _unindex(lock_ticket(ticket_id), body)
    # A run keeps the thread that the model was shown.
    AIRun.objects.filter(ticket_id__in={pk for pk, _body in said}).update(snapshot={}, attempts=[])


def _unindex(ticket: Ticket, text: str) -> None:
    """Drop the search terms of a removed text, but for those that the ticket still has."""
    remaining = [
        *(ticket.subject, ticket.customer_name, ticket.customer_email, ticket.external_id),
        ticket.order.number if ticket.order else "",
        *ticket.messages.values_list("body", flat=True),
        *Note.objects.filter(ticket=ticket).values_list("body", flat=True),
        *(mail.text for mail in ticket.actions.filter(kind__in=MAIL_KINDS)),
    ]
    gone = set(terms_of(ticket.pk, ticket.team_id, text))
    gone -= set(terms_of(ticket.pk, ticket.team_id, *remaining))
    for index in TicketTerms.objects.filter(ticket=ticket):
        index.terms = [term for term in index.terms if term not in gone]
        index.save(update_fields=["terms"])
