"""Mail from somebody who is not the ticket's customer, and whom a customer's mail copies."""

from uuid import UUID

from django.db.models import QuerySet

from core.database.prepared import first, prepared_objects
from intake.senders import Identified
from integrations.models import Mailbox
from mail import subjects
from mail.automatic import Automatic
from mail.composing import our_replies
from mail.parsing import ParsedMail
from tickets.choices import ActionKind, Trust
from tickets.models import Action
from tickets.recipients import can_be_written_to, customers_among


def side_mail_answered(mail: Identified) -> Action | None:
    """Only its recipients know its id and tag. Carriers often answer from another address."""
    parsed = mail.parsed
    if mail.trust == Trust.FAILED or parsed.automatic == Automatic.LOOP:
        return None
    named, tag = our_replies(parsed.references), subjects.side_tag(parsed.subject)
    found = first(_latest_named(list(named))) if named else None
    found = found or (_side_mails().filter(payload__thread=tag).last() if tag else None)
    return None if not found or customers_among(found.ticket, [parsed.sender.email]) else found


def _side_mails() -> QuerySet[Action]:
    return Action.objects.filter(kind=ActionKind.SIDE_MAIL, ticket__erased_at=None)


@prepared_objects(Action)
def _latest_named(ids: list[UUID]) -> QuerySet[Action]:
    return _side_mails().filter(pk__among=ids).order_by("-pk")[:1]


def copied_by(parsed: ParsedMail, mailbox: Mailbox) -> list[str]:
    """The people that a mail also went to. If it doesn't name us, its To is an alias of ours."""
    named = [*parsed.to, *parsed.cc]
    people = named if mailbox.address in named else parsed.cc
    others = [each for each in people if each not in (mailbox.address, parsed.sender.email)]
    if not others:
        return []
    ours = set(Mailbox.objects.values_list("address", flat=True))
    return [each for each in others if each not in ours and can_be_written_to(each)]
