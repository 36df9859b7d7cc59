from typing import Any

from rest_framework import serializers

from core.money import to_major
from core.rest import Money, optional_text
from shop.facts import order_facts
from shop.models import Coupon, Order, OrderLine, Refund, Shipment
from shop.models.orders import ADDRESS_FIELDS

MAX_PARTS = 500


class AddressSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {name: optional_text() for name in ADDRESS_FIELDS}


class LineSerializer(serializers.ModelSerializer[OrderLine]):
    amount = Money(required=False, allow_null=True, help_text="Paid for the whole quantity.")

    class Meta:
        model = OrderLine
        fields = ["title", "sku", "quantity", "amount"]


class ShipmentSerializer(serializers.ModelSerializer[Shipment]):
    class Meta:
        model = Shipment
        fields = ["tracking", "carrier", "url", "shipped_on", "expected_on", "delivered_on"]


class RefundSerializer(serializers.ModelSerializer[Refund]):
    amount = Money()

    class Meta:
        model = Refund
        fields = ["source", "state", "amount", "is_credit", "action_id", "reference", "created_at"]


class OrderSerializer(serializers.ModelSerializer[Order]):
    store = serializers.CharField(source="store.slug", required=False)
    customer_email = serializers.EmailField(required=False, allow_blank=True)
    customer_name = serializers.CharField(required=False, allow_blank=True, write_only=True)
    total = Money()
    refunded_elsewhere = Money(required=False, help_text="All that was refunded outside Signoff.")
    refunded_total = Money(required=False, help_text="The shop's total, with Signoff's refunds.")
    refundable = serializers.SerializerMethodField()
    address = AddressSerializer(required=False)
    lines = LineSerializer(many=True, required=False, max_length=MAX_PARTS)  # type: ignore[call-arg]
    shipments = ShipmentSerializer(many=True, required=False, max_length=MAX_PARTS)  # type: ignore[call-arg]
    refunds = RefundSerializer(many=True, read_only=True)

    class Meta:
        model = Order
        fields = [
            *("store", "number", "customer_email", "customer_name", "address"),
            *("customer_phone", "buyer_id"),
            *("status", "payment", "fulfilment", "currency", "total", "payment_reference"),
            *("refunded_elsewhere", "refunded_total", "refundable", "refunds"),
            *("items", "lines", "product", "region", "tracking", "shipments"),
            *("placed_on", "delivered_on"),
        ]
        extra_kwargs: Any = {"number": {"validators": []}}
        validators: list[Any] = []

    def get_refundable(self, order: Order) -> str:
        return str(to_major(order_facts(order)[0].refundable, order.currency))

    def validate(self, row: dict[str, Any]) -> dict[str, Any]:
        if not row.keys() & {"customer_email", "customer_phone", "buyer_id"}:
            missing = self.fields["customer_email"].error_messages["required"]
            raise serializers.ValidationError({"customer_email": missing}, "required")
        return row | ({"store": row["store"]["slug"]} if "store" in row else {})


class CouponSerializer(serializers.ModelSerializer[Coupon]):
    amount = Money(required=False, allow_null=True)

    class Meta:
        model = Coupon
        fields = [
            *("code", "description", "customer_email", "percent_off", "amount", "currency"),
            *("expires_on", "active"),
        ]
        extra_kwargs: Any = {"code": {"validators": []}}
