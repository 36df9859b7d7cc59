"""Tags on tickets and customers. They are people's words, so the audit log only counts them."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.access import Perm, teams_with
from accounts.models import User
from audit.trail import denied, record, service
from core.errors import Conflict, Forbidden, NotFound
from desk import lifecycle
from shop.models import Customer
from tickets.models import CustomerTag, Ticket
from tickets.tags import clean_tags


@service
def tag_ticket(
    *, actor: User, ticket_id: UUID, expected_version: int, tags: Iterable[str]
) -> Ticket:
    """Replace the ticket's tags."""
    ticket = lifecycle.ticket_to_change(actor, ticket_id, expected_version)
    set_tags(actor, ticket, tags)
    return ticket


def set_tags(actor: User, ticket: Ticket, tags: Iterable[str]) -> None:
    old, new = set(ticket.tags), clean_tags(tags)
    if old != set(new):
        lifecycle.change(ticket, actor=actor, tags=new)
        record("ticket.tagged", actor=actor, target=ticket, **_counts(old, set(new)))


def tags_of(customer_id: UUID | None) -> list[str]:
    return list(CustomerTag.objects.filter(customer=customer_id).values_list("name", flat=True))


def customer_tags(*, actor: User, customer_id: UUID) -> list[str]:
    if not is_customer_of(actor, customer_id, Perm.VIEW_TICKETS):
        raise denied(NotFound(), actor=actor, customer_id=customer_id)
    return tags_of(customer_id)


def is_customer_of(user: User, customer_id: UUID, perm: str) -> bool:
    return Ticket.objects.filter(customer=customer_id, team__in=teams_with(user, perm)).exists()


def require_may_tag(actor: User, customer_id: UUID) -> None:
    if not is_customer_of(actor, customer_id, Perm.WORK_TICKETS):
        seen = is_customer_of(actor, customer_id, Perm.VIEW_TICKETS)
        raise denied(Forbidden() if seen else NotFound(), actor=actor, customer_id=customer_id)


@service
def tag_customer(
    *,
    actor: User,
    customer_id: UUID,
    tags: Iterable[str],
    expected_tags: Collection[str] | None = None,
) -> list[str]:
    """Replace a customer's tags, unless they are no longer the `expected_tags`."""
    require_may_tag(actor, customer_id)
    living = Customer.objects.filter(pk=customer_id, erased_at=None)
    if not living.select_for_update(no_key=True).first():
        raise NotFound()
    old, new = set(tags_of(customer_id)), clean_tags(tags)
    if expected_tags is not None and old not in (set(expected_tags), set(new)):
        detail = _("Somebody else has changed this customer's tags. They are now: %s")
        raise Conflict("STALE_TAGS", detail % (", ".join(sorted(old)) or "–"), tags=sorted(old))
    if old != set(new):
        CustomerTag.objects.filter(customer=customer_id).exclude(name__in=new).delete()
        add_customer_tags(customer_id, new)
        record(
            "customer.tagged",
            actor=actor,
            target=None,
            customer_id=customer_id,
            **_counts(old, set(new)),
        )
    return new


def add_customer_tags(customer_id: UUID, tags: Iterable[str]) -> None:
    rows = [CustomerTag(customer_id=customer_id, name=name) for name in tags]
    CustomerTag.objects.bulk_create(rows, ignore_conflicts=True)


def _counts(old: set[str], new: set[str]) -> dict[str, int]:
    return {"added": len(new - old), "removed": len(old - new)}
