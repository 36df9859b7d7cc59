"""An erased person's traces on other customers' tickets: as a sender, or as a recipient."""

from django.db.models import Q

from desk import lifecycle
from tickets.access import lock_ticket
from tickets.choices import MAIL_KINDS
from tickets.models import Action, Attachment, Message, Ticket
from tickets.models.tickets import WITH_OTHERS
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
    theirs.update(body=placeholder)
