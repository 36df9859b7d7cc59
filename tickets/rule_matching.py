"""Whether a ticket meets a rule's conditions. Nothing is looked up until a rule asks for it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import QuerySet

from core.database.prepared import first, prepared
from shop.models import Order
from tickets.models import CustomerTag, Rule, Ticket
from tickets.risk import Words

MAX_MATCHED_CHARS = 2000


@dataclass
class Arrival:
    """A ticket with its subject and first message, as rules see it."""

    ticket: Ticket
    text: str

    def meets(self, rule: Rule) -> bool:
        ticket = self.ticket
        languages = (ticket.language, ticket.language.partition("-")[0])
        return (
            _allows(rule.mailboxes, [ticket.mailbox.lower()])
            and _allows(rule.languages, languages)
            and _allows(rule.categories, [ticket.category])
            and (not rule.words or any(map(self.words.contain, rule.words)))
            and (not rule.customer_tags or _allows(rule.customer_tags, self.customer_tags))
            and (rule.min_order_total is None or self._ordered(rule.min_order_total, rule.currency))
        )

    @cached_property
    def words(self) -> Words:
        return Words(self.text[:MAX_MATCHED_CHARS])

    @cached_property
    def customer_tags(self) -> list[str]:
        return [name for (name,) in _tags(self.ticket.customer_id)]

    @cached_property
    def order_total(self) -> tuple[int, str] | None:
        return first(_total(self.ticket.order_id)) if self.ticket.order_id else None

    def _ordered(self, least: int, currency: str) -> bool:
        total = self.order_total
        return total is not None and total[1] == currency and total[0] >= least


def _allows(wanted: Collection[str], found: Collection[str]) -> bool:
    return not wanted or any(each in wanted for each in found)


@prepared
def _tags(customer_id: UUID) -> QuerySet[CustomerTag, tuple[str]]:
    return CustomerTag.objects.filter(customer_id=customer_id).order_by().values_list("name")


@prepared
def _total(order_id: int) -> QuerySet[Order, tuple[int, str]]:
    return Order.objects.filter(pk=order_id).values_list("total", "currency")
