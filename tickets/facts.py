"""What the record shows about one customer, as plain values for the checks and the model."""

from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from checks.record import Deed
from shop.models import Coupon, Order
from tickets.choices import ActionKind
from tickets.models import Action, Ticket
from tickets.states import COMMITTED, ActionStatus

MAX_ORDERS = 50
MAX_COUPONS = 50


@dataclass(frozen=True)
class OrderFacts:
    """Amounts are minor units. `spent` counts refunds and credits that are not settled yet."""

    number: str
    currency: str
    total: int
    spent: int = 0
    status: str = ""
    items: str = ""
    product: str = ""
    region: str = ""
    tracking: str = ""
    placed_on: date | None = None
    delivered_on: date | None = None

    @property
    def refundable(self) -> int:
        return max(self.total - self.spent, 0)


@dataclass(frozen=True)
class CouponFacts:
    code: str
    description: str = ""
    percent_off: int | None = None
    amount: int | None = None
    currency: str = ""
    expires_on: date | None = None


@dataclass(frozen=True)
class Facts:
    orders: tuple[OrderFacts, ...] = ()
    coupons: tuple[CouponFacts, ...] = ()
    deeds: tuple[Deed, ...] = ()
    ticket_order: str = ""

    @property
    def order_numbers(self) -> list[str]:
        return [order.number for order in self.orders]

    def order(self, number: str) -> OrderFacts | None:
        return next((each for each in self.orders if each.number == number.strip().upper()), None)

    def coupon(self, code: str) -> CouponFacts | None:
        return next((each for each in self.coupons if each.code == code.strip().upper()), None)


def facts_for(ticket: Ticket, order: Order | None = None) -> Facts:
    """`order` is one that a person has named, in place of the ticket's own."""
    order_id = order.pk if order else ticket.order_id
    return customer_facts(ticket.customer_email, ticket_id=ticket.pk, order_id=order_id)


def customer_facts(
    email: str, *, ticket_id: UUID | None = None, order_id: int | None = None
) -> Facts:
    """The customer's newest orders (always with `order_id`), usable coupons and finished deeds."""
    own = Order.objects.filter(customer_email=email)
    orders = {order.pk: order for order in own.order_by("-placed_on", "-pk")[:MAX_ORDERS]}
    if order_id and order_id not in orders:
        orders |= own.in_bulk([order_id])
    about = Q(order_id__in=list(orders)) | Q(ticket_id=ticket_id)
    committed = Action.objects.filter(about, status__in=COMMITTED)
    actions = list(committed.exclude(kind=ActionKind.REPLY))
    return Facts(
        orders=tuple(_order_facts(order, actions) for order in orders.values()),
        coupons=_coupons(email),
        deeds=(
            *(deed_of(action) for action in actions if action.status == ActionStatus.SUCCEEDED),
            *(deed for order in orders.values() for deed in _deeds_of_the_shop(order)),
        ),
        ticket_order=orders[order_id].number if order_id in orders else "",
    )


def deed_of(action: Action) -> Deed:
    return Deed(action.kind, action.payload.get("order", ""), action.amount, action.currency)


def _order_facts(order: Order, actions: list[Action]) -> OrderFacts:
    spent = sum(
        action.amount or 0
        for action in actions
        if action.order_id == order.pk and not action.payload.get("coupon")
    )
    copied = OrderFacts.__dataclass_fields__.keys() - {"spent"}
    return OrderFacts(
        spent=spent + order.refunded_elsewhere, **{name: getattr(order, name) for name in copied}
    )


def _deeds_of_the_shop(order: Order) -> list[Deed]:
    deeds = []
    if order.refunded_elsewhere:
        deeds.append(Deed("refund", order.number, order.refunded_elsewhere, order.currency))
    if order.status.lower() in ("cancelled", "canceled", "已取消"):
        deeds.append(Deed("cancel", order.number, None, order.currency))
    return deeds


def _coupons(email: str) -> tuple[CouponFacts, ...]:
    usable = Coupon.objects.filter(customer_email__in=[email, ""], active=True).exclude(
        expires_on__lt=timezone.localdate()
    )
    rows = usable.order_by("-customer_email", "code").values(*CouponFacts.__dataclass_fields__)
    return tuple(CouponFacts(**row) for row in rows[:MAX_COUPONS])
