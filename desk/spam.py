"""Marking a ticket as spam, and each team's block list."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.access import Perm, access_team, require, require_anywhere, teams_with
from accounts.models import User
from audit.trail import denied, record, service
from core.errors import Conflict, Invalid, NotFound
from core.inputs import clean_line, is_email
from desk import lifecycle
from desk.runs import queue_run
from tickets.blocking import certainty, is_blocked
from tickets.choices import Trust
from tickets.models import BlockedSender, Message, Ticket
from tickets.rulebook import rulebook_changed
from tickets.states import UNSETTLED, Status


@service
def mark_spam(
    *, actor: User, ticket_id: UUID, expected_version: int, spam: bool = True, block: bool = False
) -> Ticket:
    """Close a ticket as spam, and with `block` its sender's later mail too.

    With `spam` false it is reopened and drafted, and a block made from a ticket is lifted.
    """
    ticket = lifecycle.ticket_to_change(actor, ticket_id, expected_version)
    if spam:
        close_as_spam(actor, ticket, block=block)
    else:
        _take_back(actor, ticket)
    return ticket


def close_as_spam(actor: User, ticket: Ticket, *, block: bool) -> None:
    lifecycle.require_supervisor_if_reserved(actor, ticket)
    if ticket.merged_into_id:
        raise Conflict("ALREADY_MERGED", _("%s has been merged already.") % ticket)
    if ticket.actions.filter(status__in=UNSETTLED).exists():
        raise Conflict("ACTION_UNSETTLED", _("Something approved on this ticket isn't finished."))
    fields = lifecycle.without_draft(ticket)
    lifecycle.change(ticket, Status.COMPLETED, actor=actor, cause="SPAM", spam=True, **fields)
    record("ticket.marked_spam", actor=actor, target=ticket, spam=True)
    if block:
        _block(actor, ticket.team_id, ticket.customer_email, _least_trust(ticket))


def is_more_spam(ticket: Ticket, sender: str, trust: str) -> bool:
    """Of a later mail. A block hides nothing on a ticket that is being worked on."""
    return (
        ticket.status == Status.COMPLETED
        and (ticket.unverified or sender in ("", ticket.customer_email))
        and is_blocked(ticket, trust)
        and not ticket.actions.filter(status__in=UNSETTLED).exists()
    )


def keep_as_spam(ticket: Ticket) -> None:
    """So that the blocked sender's new mail is listed with the rest."""
    if not ticket.spam:
        lifecycle.change(ticket, actor=None, spam=True)
        record("ticket.marked_spam", actor=None, target=ticket, spam=True)


def _least_trust(ticket: Ticket) -> str:
    """Of all its messages, since the offending one may be a forgery in a real thread."""
    written = ticket.messages.filter(author=Message.Author.CUSTOMER)
    # After a change of customer, the mail proves nothing about the ticket's address.
    others = written.exclude(sender_email__in=["", ticket.customer_email]).exists()
    trusts = [*written.values_list("trust", flat=True), *([Trust.OTHER_SENDER] if others else [])]
    return min(trusts, key=certainty, default=Trust.UNCHECKED)


def _take_back(actor: User, ticket: Ticket) -> None:
    if not ticket.spam:
        raise Conflict("NOT_SPAM", _("This ticket isn't marked as spam."))
    to = Status.OPEN if ticket.status == Status.COMPLETED else ""
    lifecycle.change(ticket, to, actor=actor, cause="REOPENED", spam=False)
    record("ticket.marked_spam", actor=actor, target=ticket, spam=False)
    made_here = BlockedSender.objects.filter(team_id=ticket.team_id, sender=ticket.customer_email)
    for block in made_here.exclude(trust=""):
        _lift(actor, block)
    queue_run(ticket)


def visible_blocks(user: User) -> QuerySet[BlockedSender]:
    require_anywhere(user, Perm.WORK_TICKETS)
    own = BlockedSender.objects.filter(team_id__in=teams_with(user, Perm.WORK_TICKETS))
    return own.select_related("team").order_by("-pk")


@service
def block_sender(*, actor: User, sender: str, team: str = "") -> BlockedSender:
    """Block an address, or a domain with its subdomains."""
    team_id = access_team(actor, Perm.SUPERVISE, team).pk
    name = clean_line(sender, field="sender", limit=254).lower().removeprefix("*")
    name = name if "@" in name else f"@{name}"
    if "." not in name or not is_email(f"x{name}" if name.startswith("@") else name):
        detail = _("Give a mail address, or a domain such as example.com.")
        raise Invalid("INVALID_SENDER", detail, field="sender")
    return _block(actor, team_id, name, "")


@service
def unblock_sender(*, actor: User, block_id: int) -> None:
    """An agent may lift a block that was made from a ticket, and a supervisor any."""
    block = visible_blocks(actor).filter(pk=block_id).first()
    if block is None:
        raise denied(NotFound(), actor=actor, block_id=block_id)
    if not block.trust:
        require(actor, Perm.SUPERVISE, block.team_id)
    _lift(actor, block)


def _block(actor: User, team_id: int, sender: str, trust: str) -> BlockedSender:
    rulebook_changed(team_id)
    block, new = BlockedSender.objects.get_or_create(
        team_id=team_id, sender=sender, defaults={"trust": trust}
    )
    if not new and certainty(trust) > certainty(block.trust):
        block.trust = trust
        block.save(update_fields=["trust"])
    record("sender.blocked", actor=actor, target=block, trust=block.trust)
    return block


def _lift(actor: User, block: BlockedSender) -> None:
    rulebook_changed(block.team_id)
    record("sender.unblocked", actor=actor, target=block)
    block.delete()
