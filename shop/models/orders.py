from django.db import models


class Order(models.Model):
    """A copy of the shop's order. One row for all teams, so that none can refund it twice."""

    number = models.CharField(max_length=64, unique=True)
    customer_email = models.EmailField(db_index=True)
    status = models.CharField(max_length=40, blank=True)
    currency = models.CharField(max_length=3)
    total = models.BigIntegerField(help_text="What was paid, in minor units.")
    refunded_elsewhere = models.BigIntegerField(default=0, help_text="Outside Signoff.")
    items = models.TextField(blank=True)
    product = models.CharField(max_length=80, blank=True)
    region = models.CharField(max_length=80, blank=True)
    tracking = models.CharField(max_length=200, blank=True)
    payment_reference = models.CharField(max_length=200, blank=True)
    placed_on = models.DateField(null=True)
    delivered_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.number


class Coupon(models.Model):
    code = models.CharField(max_length=64, unique=True)
    description = models.CharField(max_length=300, blank=True)
    customer_email = models.EmailField(blank=True, db_index=True, help_text="Blank for anyone.")
    percent_off = models.PositiveSmallIntegerField(null=True)
    amount = models.BigIntegerField(null=True, help_text="In minor units.")
    currency = models.CharField(max_length=3, blank=True)
    expires_on = models.DateField(null=True)
    active = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.code
