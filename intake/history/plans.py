"""What is new in some threads, found with a few queries and no writes. A dry run ends here."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from core.ids import id_at
from intake.history.models import ImportKey
from intake.history.records import Entry, Link, Thread, Why
from integrations.models import Mail, Mailbox
from mail.composing import our_replies
from shop.customers import Reach, erased_among
from tickets.models import Action, Message, Note, Ticket


@dataclass
class Plan:
    thread: Thread
    ticket: Ticket | None = None
    is_new: bool = False
    untouched: bool = False  # nobody has worked on the ticket since it was imported
    entries: list[Entry] = field(default_factory=list)
    links: list[tuple[Entry, Link]] = field(default_factory=list)
    participants: list[str] = field(default_factory=list)
    left_out: Why | None = None


def digest_of(key: str) -> UUID:
    return UUID(bytes=hashlib.sha256(key.encode(errors="replace")).digest()[:16])


def entry_id(entry: Entry) -> UUID:
    """The same in every import, so the row itself says that the entry is here."""
    return id_at(entry.at, digest_of(entry.key).int)


def known_keys(keys: Iterable[str]) -> dict[str, tuple[UUID, int]]:
    """The ticket's id and version for each key that has been imported."""
    named = {digest_of(key): key for key in keys}
    rows = ImportKey.objects.filter(pk__in=list(named)).values_list("pk", "ticket_id", "version")
    return {named[digest]: (ticket_id, version) for digest, ticket_id, version in rows}


def plan(mailbox: Mailbox, threads: Sequence[Thread], *, lock: bool = False) -> list[Plan]:
    entries = [entry for thread in threads for entry in thread.entries]
    keys = known_keys(
        [key for thread in threads for key in thread.keys]
        + [link.key for entry in entries for link in entry.links]
    )
    stored = _stored(mailbox, entries)
    tickets = _tickets({*(pk for pk, _version in keys.values()), *stored.values()}, lock)
    erased = {reach.value: at for reach, at in erased_among(_everyone(threads)).items()}
    days = settings.CONTENT_RETENTION_DAYS
    kept_since = timezone.now() - timedelta(days) if days > 0 else None
    plans = []
    for thread in threads:
        each = Plan(thread)
        _find_ticket(each, keys, stored, tickets)
        erased_at = erased.get(thread.customer.email)
        if (each.ticket and each.ticket.erased_at) or (erased_at and thread.created_at < erased_at):
            each.left_out = Why.ERASED
        elif kept_since and thread.completed_at and thread.completed_at < kept_since:
            each.left_out = Why.EXPIRED
        else:
            kept = [entry for entry in thread.entries if not _was_erased(erased, entry)]
            new = {entry.key: entry for entry in kept if entry.key not in stored}
            each.entries = [_without(erased, entry) for entry in new.values()]
            each.is_new = each.ticket is None and bool(new)
            links = {link.key: (entry, link) for entry in kept for link in entry.links}
            each.links = [pair for key, pair in links.items() if key not in keys]
            others = dict.fromkeys(thread.participants)
            each.participants = [a for a in others if a not in (*erased, thread.customer.email, "")]
        plans.append(each)
    return plans


def _find_ticket(
    each: Plan,
    keys: dict[str, tuple[UUID, int]],
    stored: dict[str, UUID | None],
    tickets: dict[UUID | None, Ticket],
) -> None:
    thread = each.thread
    if found := next((keys[key] for key in thread.keys if key in keys), None):
        each.ticket = ticket = tickets[found[0]]
        as_left = (ticket.pk, ticket.version) == found
        each.untouched = as_left and bool(ticket.imported_at) and not ticket.active_run_id
        return
    # Some of its mail may have reached the desk by itself.
    homes = [tickets.get(stored[entry.key]) for entry in thread.entries if entry.key in stored]
    same = (thread.customer.email, thread.unverified)
    for home in filter(None, homes):
        nothing_new = len(homes) == len(thread.entries)
        if nothing_new or home.erased_at or (home.customer_email, home.unverified) == same:
            each.ticket = home
            return


def _stored(mailbox: Mailbox, entries: Collection[Entry]) -> dict[str, UUID | None]:
    """The keys of the entries that are here already, each with its ticket."""
    mails = [(entry.key, entry.mail) for entry in entries if entry.mail and entry.mail["raw"]]
    prints = {mail["fingerprint"]: key for key, mail in mails}
    twins = Mail.objects.filter(mailbox=mailbox, fingerprint__in=list(prints))
    known = twins.values_list("fingerprint", "ticket_id")
    found: dict[str, UUID | None] = {prints[each]: pk for each, pk in known}
    # The mailbox's Sent folder also has the replies that left from this desk.
    ids = {pk: key for key, mail in mails for pk in our_replies([mail["header_id"]])}
    sent = Action.objects.filter(pk__in=list(ids)).values_list("pk", "ticket_id")
    found |= {ids[pk]: ticket_id for pk, ticket_id in sent}
    ids = {entry_id(entry): entry.key for entry in entries if not (entry.mail or {}).get("raw")}
    for model in (Message, Note):
        rows = model.objects.filter(pk__in=list(ids)).order_by().values_list("pk", "ticket_id")
        found |= {ids[pk]: ticket_id for pk, ticket_id in rows}
    return found


def _tickets(ids: Collection[UUID | None], lock: bool) -> dict[UUID | None, Ticket]:
    """Each id's ticket, or the one that it was merged into."""
    rows = Ticket.objects.filter(pk__in=[pk for pk in ids if pk]).order_by("pk")
    found: dict[UUID | None, Ticket] = {
        each.pk: each for each in (rows.select_for_update(no_key=True) if lock else rows)
    }
    merged = {pk: each.merged_into_id for pk, each in found.items() if each.merged_into_id}
    targets = _tickets(set(merged.values()), lock) if merged else {}
    return found | {pk: found.get(targets[to].pk, targets[to]) for pk, to in merged.items()}


def _everyone(threads: Iterable[Thread]) -> set[Reach]:
    addresses = set()
    for thread in threads:
        addresses.add(thread.customer.email)
        for entry in thread.entries:
            addresses.update([entry.author.email, *entry.to, *entry.cc])
    return set(map(Reach.email, addresses))


def _was_erased(erased: dict[str, datetime], entry: Entry) -> bool:
    return entry.at < erased.get(entry.author.email, entry.at)


def _without(erased: dict[str, datetime], entry: Entry) -> Entry:
    """As erasure leaves a message that names the person on somebody else's ticket."""
    gone = {
        address
        for address in (*entry.to, *entry.cc)
        if address in erased and entry.at < erased[address]
    }
    if not gone:
        return entry
    return replace(
        entry,
        to=[address for address in entry.to if address not in gone],
        cc=[address for address in entry.cc if address not in gone],
        mail=entry.mail and entry.mail | {"raw": b"", "folded": False},
    )
