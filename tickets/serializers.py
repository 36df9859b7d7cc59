"""How tickets' own records look over REST."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import CharField, ChoiceField, DecimalField, IntegerField

from core.money import to_major
from tickets.choices import ActionKind
from tickets.models import Action, Attachment, Coupon, Message, Note, Order


class Money(DecimalField):
    """A decimal such as "49.00" outside, minor units of the row's currency inside."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=None, decimal_places=None, **options)

    def get_attribute(self, row: Any) -> Any:
        minor = super().get_attribute(row)
        return None if minor is None else to_major(minor, row.currency)  # type: ignore[arg-type]


class AttachmentSerializer(serializers.ModelSerializer[Attachment]):
    class Meta:
        model = Attachment
        fields = ["id", "message_id", "action_id", "name", "content_type", "size"]


class MessageSerializer(serializers.ModelSerializer[Message]):
    class Meta:
        model = Message
        fields = ["id", "author", "body", "automatic", "action_id", "created_at"]


class NoteSerializer(serializers.ModelSerializer[Note]):
    author = CharField(source="author.email")

    class Meta:
        model = Note
        fields = ["id", "kind", "author", "body", "created_at"]


class ActionSerializer(serializers.ModelSerializer[Action]):
    amount = Money(allow_null=True)
    approved_by = CharField(source="approved_by.email", allow_null=True)

    class Meta:
        model = Action
        fields = [
            *("id", "kind", "status", "payload", "amount", "currency", "depends_on_id"),
            *("approved_by", "approval_event_id", "run_id", "source_ids", "due_at"),
            *("connector", "reference", "error_code", "created_at", "finished_at"),
        ]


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


class Input(serializers.Serializer[Any]):
    """A request body. The services check lengths and meaning; this checks types."""


def optional_text() -> CharField:
    return CharField(required=False, allow_blank=True)


class ProposalInput(Input):
    order = CharField(required=False, allow_blank=True, allow_null=True)
    amount = CharField(required=False, allow_blank=True, allow_null=True, help_text='As "49.00".')
    currency = CharField(required=False, allow_blank=True, allow_null=True)
    coupon = CharField(required=False, allow_blank=True, allow_null=True)
    address = CharField(required=False, allow_blank=True, allow_null=True)
    item = CharField(required=False, allow_blank=True, allow_null=True)


class BodyInput(Input):
    body = CharField()


class VersionedInput(Input):
    expected_version = IntegerField(min_value=0, max_value=2**31)


class ReasonInput(VersionedInput):
    reason = CharField()


class DoneElsewhereInput(VersionedInput):
    kind = ChoiceField([kind for kind in ActionKind.values if kind != "reply"])
    reference = CharField()
    proposal = ProposalInput(required=False, allow_null=True)


class ReferenceInput(Input):
    reference = CharField()


class SettleInput(Input):
    succeeded = serializers.BooleanField()
    reason = CharField()
    reference = optional_text()
