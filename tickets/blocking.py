"""Whose mail is spam. Anyone can write any address on a mail, so a block reaches only so far."""

from django.db.models import QuerySet

from shop.facts import orders_of
from tickets.choices import ActionKind, Trust
from tickets.models import Action, BlockedSender, Ticket
from tickets.states import ActionStatus

BY_CERTAINTY = [Trust.FAILED, Trust.OTHER_SENDER, Trust.UNCHECKED, Trust.VERIFIED]


def certainty(trust: str) -> int:
    """A block that a supervisor typed names no trust, and is for all mail."""
    return BY_CERTAINTY.index(Trust(trust or Trust.VERIFIED))


def blocks_of(team_id: int, address: str) -> QuerySet[BlockedSender]:
    """Those of the address, its domain and the domains above that."""
    labels = address.rpartition("@")[2].split(".")
    names = [address, *("@" + ".".join(labels[at:]) for at in range(len(labels)))]
    return BlockedSender.objects.filter(team_id=team_id, sender__in=names)


def is_blocked(ticket: Ticket, trust: str) -> bool:
    """A block never stops mail that is more surely the sender's than the one it was made from."""
    made_from = blocks_of(ticket.team_id, ticket.customer_email).values_list("trust", flat=True)
    reaching = [each for each in made_from if certainty(each) >= certainty(trust)]
    return bool(reaching) and (Trust.VERIFIED in reaching or not is_known_customer(ticket))


def is_known_customer(ticket: Ticket) -> bool:
    """They have ordered or been answered. Only their own verified mail can get them blocked."""
    answers = Action.objects.filter(
        customer=ticket.customer_id, kind=ActionKind.REPLY, status=ActionStatus.SUCCEEDED
    )
    return orders_of(ticket.customer_id).exists() or answers.exists()
