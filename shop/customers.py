"""Finding the customer behind an address, and remembering those who were erased."""

import hashlib
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple, cast
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from core.database.copying import copy_in
from core.database.prepared import prepared, run_prepared
from core.ids import new_id
from shop.models import Contact, Coupon, Customer, ErasedContact, Order, OrderLine, Refund, Shipment

# One statement, so that two first mails from one address make one customer.
_FIND_OR_ADD = """
WITH known AS (
    SELECT customer_id FROM shop_contact WHERE kind = 'email' AND value = $2
), contact AS (
    INSERT INTO shop_contact (id, customer_id, kind, value)
    SELECT $1, $1, 'email', $2 WHERE NOT EXISTS (SELECT FROM known)
    ON CONFLICT (value, kind) DO UPDATE SET kind = excluded.kind RETURNING customer_id
), customer AS (
    INSERT INTO shop_customer (id, name, created_at)
    SELECT $1, $3, now() FROM contact WHERE customer_id = $1
)
SELECT customer_id FROM known UNION ALL SELECT customer_id FROM contact
"""


class Reach(NamedTuple):
    """A contact's kind and value."""

    kind: str
    value: str

    @classmethod
    def email(cls, address: str) -> "Reach":
        return cls(Contact.Kind.EMAIL, address)

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.kind}:{self.value}".encode()).hexdigest()


def customer_with(address: str) -> UUID | None:
    return next((customer_id for (customer_id,) in _owners(address)), None)


@prepared
def _owners(address: str) -> QuerySet[Contact, tuple[UUID]]:
    return Contact.objects.filter(kind=Contact.Kind.EMAIL.value, value=address).values_list(
        "customer_id"
    )


def customer_for(address: str, name: str = "") -> UUID:
    return cast(UUID, run_prepared(_FIND_OR_ADD, [new_id(), address, name])[0][0])


def known_customers(reaches: Collection[Reach]) -> dict[Reach, UUID]:
    if not reaches:
        return {}
    contacts = Contact.objects.filter(value__among=[each.value for each in reaches])
    rows = contacts.values_list("kind", "value", "customer_id")
    return {Reach(kind, value): customer_id for kind, value, customer_id in rows}


def customers_for(names: dict[Reach, str]) -> dict[Reach, UUID]:
    """The customer with each contact, made now if there is none."""
    found = known_customers(names)
    new = {reach: Customer(name=names[reach]) for reach in sorted(names.keys() - found.keys())}
    if new:
        copy_in(list(new.values()))
        contacts = (Contact(customer_id=each.pk, **reach._asdict()) for reach, each in new.items())
        Contact.objects.bulk_create(contacts, ignore_conflicts=True)
        # Somebody else may have added the same contact meanwhile, and then theirs counts.
        found |= known_customers(new)
        if spare := [each.pk for reach, each in new.items() if found[reach] != each.pk]:
            Customer.objects.filter(pk__in=spare).delete()
    return found


def addresses_of(customer_id: UUID | None) -> list[str]:
    own = Contact.objects.filter(customer=customer_id, kind=Contact.Kind.EMAIL)
    return list(own.order_by("pk").values_list("value", flat=True))


def erased_among(reaches: Iterable[Reach]) -> dict[Reach, datetime]:
    by_digest = {each.digest: each for each in reaches}
    if not by_digest:
        return {}
    erased = ErasedContact.objects.filter(digest__among=list(by_digest))
    return {by_digest[digest]: at for digest, at in erased.values_list("digest", "erased_at")}


def erase(customer_id: UUID | None, addresses: Iterable[str]) -> int:
    """Remove all but their orders' numbers and amounts. Returns the number of orders."""
    contacts = Contact.objects.filter(customer=customer_id)
    reaches = {*map(Reach.email, addresses), *(Reach(each.kind, each.value) for each in contacts)}
    ErasedContact.objects.bulk_create(
        [ErasedContact(digest=each.digest) for each in reaches],
        update_conflicts=True,
        unique_fields=["digest"],
        update_fields=["erased_at"],
    )
    if customer_id is None:
        return 0
    contacts.delete()
    Customer.objects.filter(pk=customer_id).update(name="", erased_at=timezone.now())
    Coupon.objects.filter(customer=customer_id).delete()
    OrderLine.objects.filter(order__customer_id=customer_id).delete()
    Shipment.objects.filter(order__customer_id=customer_id).delete()
    Refund.objects.filter(order__customer_id=customer_id).update(reference="")
    personal = ["customer_email", "customer_phone", "buyer_id", "items", "tracking"]
    blank = dict.fromkeys([*personal, "payment_reference"], "")
    return Order.objects.filter(customer=customer_id).update(address={}, **blank)
