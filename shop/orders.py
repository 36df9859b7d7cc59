"""Loading the shop's orders and coupons. A known row keeps what is not given; all or none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from accounts.access import Perm, require_anywhere
from accounts.models import User
from audit.trail import record, service
from core.errors import Invalid
from core.inputs import clean_email, clean_line, clean_text
from core.money import clean_currency, to_minor
from shop.models import Coupon, Order

Row = Mapping[str, Any]
M = TypeVar("M", bound=Model)


def all_orders(actor: User) -> QuerySet[Order]:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    record("orders.listed", actor=actor)
    return Order.objects.all()


def all_coupons(actor: User) -> QuerySet[Coupon]:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    return Coupon.objects.all()


@service
def save_orders(*, actor: User, rows: Iterable[Row]) -> int:
    """Amounts are decimals such as "49.00" and dates are dates. `row` names a row in errors."""
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    orders = _read(rows, _order, key="number")
    _keep_currencies({number: order for number, (order, _given) in orders.items()})
    _replace(Order, orders, key="number")
    record("orders.saved", actor=actor, count=len(orders))
    return len(orders)


@service
def save_coupons(*, actor: User, rows: Iterable[Row]) -> int:
    require_anywhere(actor, Perm.MANAGE_ORDERS)
    coupons = _read(rows, _coupon, key="code")
    _replace(Coupon, coupons, key="code")
    record("coupons.saved", actor=actor, count=len(coupons))
    return len(coupons)


def _read(rows: Iterable[Row], build: Callable[[Row], M], *, key: str) -> dict[str, tuple[M, Row]]:
    built: dict[str, tuple[M, Row]] = {}
    for index, row in enumerate(rows, 1):
        try:
            one = build(row)
            if built.setdefault(getattr(one, key), (one, row))[0] is not one:
                raise Invalid("DUPLICATE_ROW", _("%s is listed twice.") % one, field=key)
        except Invalid as refusal:
            detail = _("Row %(row)s: %(problem)s")
            values = {"row": row.get("row", index), "problem": refusal.detail}
            raise Invalid(refusal.code, detail % values, field=refusal.field) from None
    return built


def _replace(model: type[M], rows: Mapping[str, tuple[M, Row]], *, key: str) -> None:
    """Only the fields given: an update without `refunded_elsewhere` must not free that money."""
    names = [each.name for each in model._meta.fields if not each.primary_key]
    alike = defaultdict(list)
    for one, given in (rows[name] for name in sorted(rows)):
        alike[tuple(name for name in names if name in given)].append(one)
    for fields, group in alike.items():
        model._default_manager.bulk_create(
            group, batch_size=1000, update_conflicts=True, unique_fields=[key], update_fields=fields
        )


def _keep_currencies(orders: Mapping[str, Order]) -> None:
    """Amounts already approved are in the old currency, and would be misread in a new one."""
    acted_on = Order.objects.filter(number__in=list(orders), actions__isnull=False)
    for number, currency in acted_on.values_list("number", "currency"):
        if orders[number].currency != currency:
            detail = _("Order %(number)s has actions in %(currency)s, so its currency is fixed.")
            values = {"number": number, "currency": currency}
            raise Invalid("CURRENCY_CHANGED", detail % values, field="currency")


def _line(row: Row, name: str, limit: int, *, required: bool = False) -> str:
    return clean_line(str(row.get(name) or ""), field=name, limit=limit, required=required)


def _order(row: Row) -> Order:
    currency = clean_currency(str(row.get("currency") or ""))
    total = to_minor("" if row.get("total") is None else row["total"], currency, field="total")
    refunded = to_minor(row.get("refunded_elsewhere") or 0, currency, field="refunded_elsewhere")
    if refunded > total:
        detail = _("More was refunded than was paid.")
        raise Invalid("INVALID_AMOUNT", detail, field="refunded_elsewhere")
    return Order(
        number=_line(row, "number", 60, required=True).upper()[:64],
        customer_email=clean_email(str(row.get("customer_email") or "")),
        status=_line(row, "status", 40),
        currency=currency,
        total=total,
        refunded_elsewhere=refunded,
        items=clean_text(str(row.get("items") or ""), field="items", limit=2000, required=False),
        product=_line(row, "product", 80),
        region=_line(row, "region", 80),
        tracking=_line(row, "tracking", 200),
        payment_reference=_line(row, "payment_reference", 200),
        placed_on=row.get("placed_on"),
        delivered_on=row.get("delivered_on"),
    )


def _coupon(row: Row) -> Coupon:
    percent, amount = row.get("percent_off"), row.get("amount")
    if percent is not None and not 1 <= percent <= 100:
        raise Invalid("INVALID_PERCENT", _("percent_off is 1 to 100."), field="percent_off")
    currency = "" if amount is None else clean_currency(str(row.get("currency") or ""))
    return Coupon(
        code=_line(row, "code", 60, required=True).upper()[:64],
        description=_line(row, "description", 300),
        customer_email=clean_email(row["customer_email"]) if row.get("customer_email") else "",
        percent_off=percent,
        amount=None if amount is None else to_minor(amount, currency),
        currency=currency,
        expires_on=row.get("expires_on"),
        active=row.get("active") is not False,
    )
