"""Who gets a mail besides the customer, and who may therefore answer it."""

import re
from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from core.errors import Invalid
from core.inputs import is_email
from mail.composing import ascii_address
from mail.headers import Address
from shop.customers import addresses_of
from shop.models import Order
from tickets.models import Ticket

MAX_RECIPIENTS = 20
MAX_PARTICIPANTS = 50

_NAME = r'"[^"]{0,200}"\s?|(?<![^\s,;，；、>])[^,;，；、<>@"]{0,200}'
_NAMED = re.compile(f"(?:{_NAME})<([^<>]{{1,254}})>")
_BETWEEN = re.compile(r"[\s,;，；、]+")


def split_addresses(typed: str) -> list[str]:
    """A list as people type or paste it, with or without names."""
    return list(filter(None, _BETWEEN.split(_NAMED.sub(r" \1 ", typed[:10_000]))))


def clean_recipients(given: Sequence[str], *, field: str) -> list[str]:
    addresses = list(dict.fromkeys(each.strip().lower() for each in given))
    if len(addresses) > MAX_RECIPIENTS:
        detail = _("A mail may go to at most %d addresses.") % MAX_RECIPIENTS
        raise Invalid("TOO_MANY_RECIPIENTS", detail, field=field)
    for address in addresses:
        if not can_be_written_to(address):
            detail = _("“%s” is not a mail address.") % address[:80]
            raise Invalid("INVALID_EMAIL", detail, field=field)
    return addresses


def can_be_written_to(address: str) -> bool:
    try:
        return len(address) <= 254 and is_email(address) and "=?" not in ascii_address(address)
    except UnicodeError:
        return False


def clean_cc(ticket: Ticket, given: Sequence[str]) -> list[str]:
    already = (ticket.customer_email, ticket.mailbox)
    return [each for each in clean_recipients(given, field="cc") if each not in already]


def with_participants(ticket: Ticket, copied: Iterable[str]) -> list[str]:
    new = (each for each in copied if each != ticket.customer_email)
    return list(dict.fromkeys([*ticket.participants, *new]))[:MAX_PARTICIPANTS]


def customers_among(ticket: Ticket, addresses: Iterable[str]) -> list[str]:
    """Those that reach the ticket's customer, by any address that the desk or the shop knows."""
    ordered = Order.objects.filter(customer=ticket.customer_id).exclude(customer_email="")
    known = {ticket.customer_email, *addresses_of(ticket.customer_id)}
    known.update(ordered.values_list("customer_email", flat=True).distinct())
    inboxes = set(map(_inbox, known))
    return [each for each in addresses if _inbox(each) in inboxes]


def _inbox(email: str) -> tuple[str, str]:
    """The same for spellings that mail servers deliver to one person."""
    address = Address((ascii_address(email) if can_be_written_to(email) else email).lower())
    local = address.local.strip('"').partition("+")[0]
    if address.domain in ("gmail.com", "googlemail.com"):
        return local.replace(".", ""), "gmail.com"
    return local, address.domain
