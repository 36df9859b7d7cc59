"""Fresh facts for the tickets in hand, and for an action that is about to run.

Filing and the ticket page do nothing for this: their audit events say which customers matter.
"""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import Max, Q
from django.utils import timezone

from audit.models import AuditEvent
from core.ids import first_id_at
from delivery.connectors.result import ActionResult, Outcome
from delivery.routes import link_for
from delivery.stores.asking import asking, is_paused
from delivery.stores.copying import copy_orders
from integrations.models import StoreLink, StoreLookup
from integrations.problems import Problem, Trouble
from shop.customers import addresses_of
from tickets.models import Action, Ticket
from tickets.models.tickets import UNFINISHED

# What is older than this, after an outage, is left to the sync.
RECENT = timedelta(minutes=2)
# Opening a ticket asks again only if the last question is older than this.
FRESH_FOR = timedelta(minutes=1)
KEPT_FOR = timedelta(days=1)
MAX_CUSTOMERS_A_TURN = 5
MAX_ADDRESSES = 10
# The event, the tickets for which it counts, and whether a recent answer will do.
_OCCASIONS = [
    (Q(name="ticket.read"), Q(), True),
    (Q(name="message.received"), UNFINISHED, False),
    (Q(name="action.succeeded", data__connector__startswith=StoreLink.PREFIX), Q(), False),
]


class Refreshed(NamedTuple):
    missing: bool = False  # the store answered, and doesn't show the order
    obstacle: ActionResult | None = None


def look_up_customers() -> None:
    links = [link for link in StoreLink.objects.filter(enabled=True) if not is_paused(link)]
    wanted = _wanted() if links else {}
    for link in links:
        known = link.lookups.filter(customer__in=list(wanted))
        asked = dict(known.values_list("customer", "asked_at"))
        due = [each for each, at in wanted.items() if not (last := asked.get(each)) or last < at]
        with suppress(Trouble):
            for customer_id in due[:MAX_CUSTOMERS_A_TURN]:
                _look_up(link, customer_id, asked.get(customer_id))


def _wanted() -> dict[UUID, datetime]:
    """Each customer, with the time since when a store must have been asked. Opened ones first."""
    recent = AuditEvent.objects.filter(pk__gte=first_id_at(timezone.now() - RECENT), allowed=True)
    wanted: dict[UUID, datetime] = {}
    for kind, which, is_lenient in _OCCASIONS:
        latest = dict(recent.filter(kind).values_list("ticket_id").annotate(last=Max("at")))
        tickets = Ticket.objects.filter(which, pk__in=list(latest), customer__isnull=False)
        for ticket_id, customer_id in tickets.values_list("pk", "customer"):
            since = latest[ticket_id] - (FRESH_FOR if is_lenient else timedelta())
            wanted[customer_id] = max(since, wanted.get(customer_id, since))
    return wanted


def _look_up(link: StoreLink, customer_id: UUID, last_asked: datetime | None) -> None:
    now = timezone.now()
    row = link.lookups.filter(pk=link.lookups.get_or_create(customer_id=customer_id)[0].pk)
    if not row.filter(asked_at=last_asked).update(asked_at=now):
        return  # Another worker is at it.
    if not (addresses := addresses_of(customer_id)[:MAX_ADDRESSES]):
        return
    try:
        with asking(link) as source:
            orders = source.of_customer(addresses)
    except Trouble:
        row.update(asked_at=last_asked)
        raise
    copy_orders(link, orders)
    row.update(answered_at=now)


def forget_old_lookups() -> None:
    StoreLookup.objects.exclude(asked_at__gt=timezone.now() - KEPT_FOR).delete()


def refresh_order(action: Action) -> Refreshed:
    """Before the claim, which then judges the action by what the store says now."""
    link = link_for(action)
    if link is None or action.order is None:
        return Refreshed()
    with asking(link) as source:
        found = source.numbered(action.order.number)
    if unreadable := copy_orders(link, found):
        code = next(iter(unreadable.values())).lower()
        refusal = ActionResult(Outcome.REFUSED, Problem.UNREADABLE_ANSWER, provider_code=code)
        return Refreshed(obstacle=refusal)
    return Refreshed(missing=not found)
