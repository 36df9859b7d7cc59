"""Loading the shop's coupons. A known one keeps what is not given; all or none."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import record, service
from shop.customers import Reach, customers_for, erased_among, known_customers
from shop.models import Coupon
from shop.rows import Row, read_coupon, read_each

BATCH_ROWS = 1000


def all_coupons(actor: User) -> QuerySet[Coupon]:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    return Coupon.objects.all()


@service
def save_coupons(*, actor: User, rows: Iterable[Row]) -> int:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    read = sorted(read_each(rows, read_coupon, key="code"), key=lambda each: each[0].code)
    owners = {Reach.email(each.customer_email) for each, _row in read if each.customer_email}
    erased = erased_among(owners - known_customers(owners).keys())
    customers = customers_for(dict.fromkeys(owners - erased.keys(), ""))
    names = [each.name for each in Coupon._meta.fields if not each.primary_key]
    alike = defaultdict(list)
    for coupon, given in read:
        if (owner := Reach.email(coupon.customer_email)) not in erased:
            coupon.customer_id = customers.get(owner)
            stated = {*given, "customer"} if "customer_email" in given else set(given)
            alike[tuple(name for name in names if name in stated)].append(coupon)
    for fields, group in alike.items():
        Coupon.objects.bulk_create(
            group, BATCH_ROWS, update_conflicts=True, unique_fields=["code"], update_fields=fields
        )
    record("coupons.saved", actor=actor, count=(count := sum(map(len, alike.values()))))
    return count
