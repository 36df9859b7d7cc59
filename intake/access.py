"""Who sees which mailboxes and mails. A filed mail is seen by whoever sees its ticket."""

from uuid import UUID

from django.db.models import QuerySet

from accounts.access import Perm, require, require_anywhere, teams_with
from accounts.models import User
from audit.trail import denied
from core.database.prepared import first, prepared_objects
from core.errors import NotFound
from integrations.models import Mail, Mailbox
from tickets.access import access_ticket


def supervised_mailboxes(user: User) -> QuerySet[Mailbox]:
    require_anywhere(user, Perm.SUPERVISE)
    return Mailbox.objects.filter(team_id__in=teams_with(user, Perm.SUPERVISE))


def set_aside_mail(user: User) -> QuerySet[Mail]:
    unfiled = Mail.objects.filter(mailbox__in=supervised_mailboxes(user))
    unfiled = unfiled.exclude(status=Mail.Status.FILED).exclude(status=Mail.Status.DISMISSED)
    return unfiled.select_related("mailbox").defer("raw")


@prepared_objects(Mailbox)
def _mailboxes(team_ids: list[int], address: str) -> QuerySet[Mailbox]:
    return Mailbox.objects.filter(team_id__among=team_ids, enabled=True, address=address)


def access_mailbox(actor: User, address: str) -> Mailbox:
    """A mailbox that the actor may deliver mail to."""
    mailbox = first(_mailboxes(teams_with(actor, Perm.VIEW_TICKETS), address.lower()))
    if mailbox is None:
        raise denied(NotFound(), actor=actor)
    require(actor, Perm.FILE_TICKETS, mailbox.team_id)
    return mailbox


def access_set_aside(actor: User, mail_id: UUID, *, lock: bool = False) -> Mail:
    """Mail with no ticket yet is for the supervisors of its mailbox's team."""
    mails = Mail.objects.select_related("mailbox").filter(
        pk=mail_id, ticket=None, mailbox__team_id__in=teams_with(actor, Perm.SUPERVISE)
    )
    mail = (mails.select_for_update(of=["self"]) if lock else mails).first()
    if mail is None:
        raise denied(NotFound(), actor=actor)
    return mail


def access_original(actor: User, message_id: UUID) -> Mail:
    mails = Mail.objects.filter(message_id=message_id).select_related("mailbox").defer("raw")
    mail = mails.exclude(size=0).first()
    if mail is None or mail.ticket_id is None:
        raise denied(NotFound(), actor=actor)
    mail.ticket = access_ticket(actor, mail.ticket_id)
    return mail
