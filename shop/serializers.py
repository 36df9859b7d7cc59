from typing import Any

from rest_framework import serializers

from core.rest import Money
from shop.models import Coupon, Order


class OrderSerializer(serializers.ModelSerializer[Order]):
    total = Money()
    refunded_elsewhere = Money(required=False)

    class Meta:
        model = Order
        fields = [
            *("number", "customer_email", "status", "currency", "total", "refunded_elsewhere"),
            *("items", "product", "region", "tracking", "payment_reference"),
            *("placed_on", "delivered_on"),
        ]
        extra_kwargs: Any = {"number": {"validators": []}}


class CouponSerializer(serializers.ModelSerializer[Coupon]):
    amount = Money(required=False, allow_null=True)

    class Meta:
        model = Coupon
        fields = [
            *("code", "description", "customer_email", "percent_off", "amount", "currency"),
            *("expires_on", "active"),
        ]
        extra_kwargs: Any = {"code": {"validators": []}}
