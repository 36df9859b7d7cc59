from django.db import models
from django.db.models.fields.json import KT
from django.db.models.functions import Upper

from checks.facts import Fulfilment, Payment
from shop.keys import stored_code_key, stored_phone_key
from shop.models.customers import Customer

ADDRESS_FIELDS = ("name", "line1", "line2", "city", "province", "postcode", "country", "phone")
RECIPIENT_PHONE = KT("address__phone")


class Store(models.Model):
    """One place that sells, and so one series of order numbers."""

    DEFAULT = "default"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=120)

    def __str__(self) -> str:
        return self.name


class Order(models.Model):
    """A copy of the shop's order. One row for all teams, so that none can refund it twice."""

    store = models.ForeignKey(Store, models.PROTECT, "orders", db_index=False)
    number = models.CharField(max_length=64)
    replaced = models.BooleanField(default=False, help_text="Its number went to another order.")
    customer = models.ForeignKey(Customer, models.PROTECT, "orders")
    customer_email = models.EmailField(blank=True, help_text="As the shop has it.")
    customer_phone = models.CharField(max_length=40, blank=True)
    buyer_id = models.CharField(max_length=120, blank=True)
    address = models.JSONField(default=dict, help_text="Where it goes, by ADDRESS_FIELDS.")

    currency = models.CharField(max_length=3)
    total = models.BigIntegerField(help_text="What was paid, in minor units.")
    payment = models.CharField(max_length=12, choices=Payment, default=Payment.UNKNOWN)
    payment_reference = models.CharField(max_length=200, blank=True)
    # What the shop reports of refunds, without listing them. `shop.ledger` reads these.
    refunded_elsewhere = models.BigIntegerField(default=0, help_text="Outside Signoff.")
    refunded_total = models.BigIntegerField(default=0, help_text="Perhaps with ours among them.")
    refunded_total_at = models.DateTimeField(null=True)

    fulfilment = models.CharField(max_length=14, choices=Fulfilment, default=Fulfilment.UNKNOWN)
    placed_on = models.DateField(null=True)
    delivered_on = models.DateField(null=True)
    product = models.CharField(max_length=80, blank=True)
    region = models.CharField(max_length=80, blank=True)
    # The shop's own words for the states, the lines and the shipments.
    status = models.CharField(max_length=40, blank=True)
    items = models.TextField(blank=True)
    tracking = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["number", "store"], condition=models.Q(replaced=False), name="number_once"
            )
        ]
        indexes = [
            models.Index(stored_code_key("number"), name="order_by_number"),
            models.Index(stored_phone_key("customer_phone"), name="order_by_phone"),
            models.Index(stored_phone_key(RECIPIENT_PHONE), name="order_by_recipient_phone"),
            models.Index(Upper("buyer_id"), name="order_by_buyer"),
        ]

    def __str__(self) -> str:
        return self.number


class OrderLine(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, "lines")
    title = models.TextField()
    sku = models.CharField(max_length=100, blank=True)
    quantity = models.PositiveIntegerField(default=1)
    amount = models.BigIntegerField(null=True, help_text="Paid for the whole quantity.")

    class Meta:
        ordering = ["pk"]

    @property
    def currency(self) -> str:
        return self.order.currency


class Shipment(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, "shipments")
    tracking = models.CharField(max_length=200, blank=True)
    carrier = models.CharField(max_length=80, blank=True)
    url = models.URLField(max_length=500, blank=True)
    shipped_on = models.DateField(null=True)
    expected_on = models.DateField(null=True)
    delivered_on = models.DateField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(stored_code_key("tracking"), name="shipment_by_tracking")]


class SheetLayout(models.Model):
    """What a person has settled about a store's files with one and the same header."""

    store = models.ForeignKey(Store, models.CASCADE, "sheet_layouts", db_index=False)
    header_digest = models.CharField(max_length=64)
    columns = models.JSONField(default=dict, help_text="A header's field, or blank to ignore it.")
    currency = models.CharField(max_length=3, blank=True)
    decimal = models.CharField(max_length=5, blank=True)
    dates = models.CharField(max_length=3, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["store", "header_digest"], name="layout_once")
        ]


class Coupon(models.Model):
    code = models.CharField(max_length=64, unique=True)
    description = models.CharField(max_length=300, blank=True)
    customer = models.ForeignKey(Customer, models.CASCADE, "coupons", null=True)
    customer_email = models.EmailField(blank=True, help_text="Blank for anyone.")
    percent_off = models.PositiveSmallIntegerField(null=True)
    amount = models.BigIntegerField(null=True, help_text="In minor units.")
    currency = models.CharField(max_length=3, blank=True)
    expires_on = models.DateField(null=True)
    active = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.code
