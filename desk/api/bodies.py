"""What the ticket endpoints take."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DateTimeField,
    DictField,
    IntegerField,
    ListField,
    PrimaryKeyRelatedField,
    UUIDField,
)

from accounts.models import User
from ai_runs.models import Decision
from core.rest import Input, optional_text
from shop.models.orders import ADDRESS_FIELDS
from tickets.choices import APPROVABLE_KINDS, DEED_KINDS, Category, Priority, WaitingOn
from tickets.lines import MAX_LINES
from tickets.proposals import MAX_ACTIONS
from tickets.recipients import MAX_RECIPIENTS


def cc_field() -> ListField:
    return ListField(child=CharField(), required=False, max_length=MAX_RECIPIENTS)


def signature_field() -> CharField:
    return CharField(required=False, allow_blank=True, help_text="Default: yours, or the team's.")


class VersionedInput(Input):
    expected_version = IntegerField(min_value=0, max_value=2**31)


class LineInput(Input):
    sku = CharField(required=False, allow_blank=True, allow_null=True)
    title = CharField(required=False, allow_blank=True, allow_null=True)
    quantity = IntegerField(required=False, allow_null=True, help_text="Default: 1.")
    amount = CharField(required=False, help_text="As in a draft. The order decides the value.")


_ADDRESS = {"type": "object", "properties": {name: {"type": "string"} for name in ADDRESS_FIELDS}}


@extend_schema_field({"oneOf": [_ADDRESS, {"type": "string"}]})
class AddressField(CharField):
    """An address in fields, or as one text."""

    def run_validation(self, data: Any = None) -> Any:
        if isinstance(data, dict):
            return DictField(child=CharField(allow_blank=True, allow_null=True)).run_validation(
                data
            )
        return super().run_validation(data)


class ProposalInput(Input):
    order = CharField(required=False, allow_blank=True, allow_null=True)
    amount = CharField(required=False, allow_blank=True, allow_null=True, help_text='As "49.00".')
    currency = CharField(required=False, allow_blank=True, allow_null=True)
    coupon = CharField(required=False, allow_blank=True, allow_null=True)
    address = AddressField(required=False, allow_blank=True, allow_null=True)
    address_fields = AddressField(required=False, allow_null=True, help_text="As in a draft.")
    item = CharField(required=False, allow_blank=True, allow_null=True)
    lines = ListField(child=LineInput(), required=False, allow_null=True, max_length=MAX_LINES)
    exchange_for = CharField(required=False, allow_blank=True, allow_null=True)


class ActionInput(Input):
    kind = ChoiceField(APPROVABLE_KINDS[1:])
    proposal = ProposalInput(required=False, allow_null=True)


class NewTicketInput(Input):
    subject = CharField()
    body = CharField()
    customer_email = CharField()
    customer_name = optional_text()
    team = CharField(required=False, allow_blank=True, help_text="A slug. Default: your first.")
    external_id = CharField(
        required=False, allow_blank=True, help_text="Sent again, it gives 200 and the same ticket."
    )
    product = optional_text()
    region = optional_text()


class PlanInput(VersionedInput):
    kind = ChoiceField(APPROVABLE_KINDS, required=False, help_text="What to do before replying.")
    proposal = ProposalInput(required=False, allow_null=True)
    actions = ListField(
        child=ActionInput(),
        required=False,
        max_length=MAX_ACTIONS,
        help_text="In place of `kind` and `proposal`: several, run in order before the reply.",
    )
    category = ChoiceField(Category.choices, required=False)
    keep_open = BooleanField(required=False)
    wait_for = ChoiceField(
        WaitingOn.choices, required=False, help_text="Send and wait. `us` is a follow-up."
    )
    wait_until = DateTimeField(required=False, allow_null=True, help_text="When it comes back.")
    override_reason = optional_text()
    attachment_ids = ListField(child=UUIDField(), required=False, max_length=100)
    cc = cc_field()
    signature = signature_field()


class ReplyInput(PlanInput):
    body = CharField()


class ConfirmationInput(PlanInput):
    ai_run_id = UUIDField()
    action = ChoiceField(Decision.choices)
    final_reply = CharField(required=False, allow_blank=True, help_text="Default: the draft.")
    reason = optional_text()


class AssignInput(VersionedInput):
    assignee = PrimaryKeyRelatedField(
        queryset=User.objects.people(), pk_field=IntegerField(), allow_null=True
    )


class TriageInput(VersionedInput):
    category = ChoiceField(Category.choices, required=False)
    priority = ChoiceField(Priority.choices, required=False)


class SnoozeInput(VersionedInput):
    until = DateTimeField(allow_null=True, help_text="Null and no `waiting_on`: bring it back now.")
    waiting_on = ChoiceField(WaitingOn.choices, required=False, help_text="Default: as it is.")


class FactsInput(VersionedInput):
    order = optional_text()
    product = optional_text()
    region = optional_text()


class MoveInput(VersionedInput):
    team = CharField()


class ShareInput(Input):
    email = CharField()
    shared = BooleanField(default=True)


class BodyInput(Input):
    body = CharField()


class ReasonInput(VersionedInput):
    reason = CharField()


class DoneElsewhereInput(VersionedInput):
    kind = ChoiceField(DEED_KINDS)
    reference = CharField()
    proposal = ProposalInput(required=False, allow_null=True)


class ReleaseInput(VersionedInput):
    keep_open = BooleanField(required=False)


class ReferenceInput(Input):
    reference = CharField()


class SettleInput(Input):
    succeeded = BooleanField()
    reason = CharField()
    reference = optional_text()


class RetryInput(Input):
    override_reason = optional_text()


class LinkInput(ReasonInput):
    known_as = CharField(help_text="The customer's other address, or the number of their order.")


class CustomerInput(ReasonInput):
    customer_email = CharField()
    customer_name = optional_text()


class MergeCustomersInput(Input):
    email = CharField()
    into = CharField()
