from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.ids import new_id
from shop.models.orders import Order


class Refund(models.Model):
    """One entry of an order's ledger. Written only by `shop.ledger`."""

    class Source(models.TextChoices):
        SIGNOFF = "signoff", _("Approved in Signoff")
        RECORDED = "recorded", _("Recorded as done elsewhere")
        PROVIDER = "provider", _("Found at the payment provider")

    class State(models.TextChoices):
        RESERVED = "reserved"  # approved, and certainly not paid yet
        SENT = "sent"  # it may have been paid
        PAID = "paid"
        VOID = "void"  # it never was paid
        REVERSED = "reversed"  # paid, and failed later

    id = models.UUIDField(primary_key=True, default=new_id)
    order = models.ForeignKey(Order, models.PROTECT, "refunds")
    source = models.CharField(max_length=8, choices=Source)
    state = models.CharField(max_length=8, choices=State)
    amount = models.BigIntegerField(help_text="In minor units of the order's currency.")
    is_credit = models.BooleanField(default=False, help_text="Uses the money up, but no refund.")
    action_id = models.UUIDField(null=True, db_index=True)
    reference = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    reversed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at", "pk"]

    @property
    def stands(self) -> bool:
        return self.state not in (self.State.VOID, self.State.REVERSED)

    @property
    def currency(self) -> str:
        return self.order.currency
