"""What the record shows about one customer, as plain values. Amounts are minor units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from django.db.models import TextChoices
from django.utils.translation import pgettext_lazy


class Payment(TextChoices):
    """Refunds are in the ledger, so a refunded order is still a paid one."""

    UNKNOWN = "unknown", pgettext_lazy("order", "Unknown")
    UNPAID = "unpaid", pgettext_lazy("order", "Not paid")
    PARTLY_PAID = "partly_paid", pgettext_lazy("order", "Partly paid")
    PAID = "paid", pgettext_lazy("order", "Paid")


class Fulfilment(TextChoices):
    UNKNOWN = "unknown", pgettext_lazy("order", "Unknown")
    UNFULFILLED = "unfulfilled", pgettext_lazy("order", "Not shipped")
    PARTLY_SHIPPED = "partly_shipped", pgettext_lazy("order", "Partly shipped")
    SHIPPED = "shipped", pgettext_lazy("order", "Shipped")
    DELIVERED = "delivered", pgettext_lazy("order", "Delivered")
    RETURNED = "returned", pgettext_lazy("order", "Returned")
    CANCELLED = "cancelled", pgettext_lazy("order", "Cancelled")


@dataclass(frozen=True)
class Deed:
    """Something that was done. `amount` is None when no money moved."""

    kind: str
    order_number: str = ""
    amount: int | None = None
    currency: str = ""


@dataclass(frozen=True)
class LineFacts:
    title: str
    quantity: int = 1
    sku: str = ""
    amount: int | None = None  # paid for the whole quantity


@dataclass(frozen=True)
class ShipmentFacts:
    tracking: str = ""
    carrier: str = ""
    url: str = ""
    shipped_on: date | None = None
    expected_on: date | None = None
    delivered_on: date | None = None


@dataclass(frozen=True)
class OrderFacts:
    """`spent` is all that has left the order, or may have. `status` is the shop's own word."""

    number: str
    currency: str
    total: int
    spent: int = 0
    status: str = ""
    payment: str = Payment.UNKNOWN
    fulfilment: str = Fulfilment.UNKNOWN
    items: str = ""
    product: str = ""
    region: str = ""
    tracking: str = ""
    placed_on: date | None = None
    delivered_on: date | None = None
    address: Mapping[str, str] = field(default_factory=dict, hash=False)
    lines: tuple[LineFacts, ...] = ()
    shipments: tuple[ShipmentFacts, ...] = ()
    id: int | None = None

    @property
    def paid(self) -> int:
        return 0 if self.payment == Payment.UNPAID else self.total

    @property
    def refundable(self) -> int:
        return max(self.paid - self.spent, 0)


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
    """The ticket's own order comes first, then the newest."""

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
