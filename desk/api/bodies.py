"""What the ticket endpoints take."""

from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    IntegerField,
    ListField,
    PrimaryKeyRelatedField,
    UUIDField,
)

from accounts.models import User
from ai_runs.models import Decision
from core.rest import Input, optional_text
from tickets.choices import APPROVABLE_KINDS, ActionKind, Category, Priority


class VersionedInput(Input):
    expected_version = IntegerField(min_value=0, max_value=2**31)


class ProposalInput(Input):
    order = CharField(required=False, allow_blank=True, allow_null=True)
    amount = CharField(required=False, allow_blank=True, allow_null=True, help_text='As "49.00".')
    currency = CharField(required=False, allow_blank=True, allow_null=True)
    coupon = CharField(required=False, allow_blank=True, allow_null=True)
    address = CharField(required=False, allow_blank=True, allow_null=True)
    item = CharField(required=False, allow_blank=True, allow_null=True)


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
    category = ChoiceField(Category.choices, required=False)
    keep_open = BooleanField(required=False)
    override_reason = optional_text()
    attachment_ids = ListField(child=UUIDField(), required=False, max_length=100)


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
    kind = ChoiceField([kind for kind in ActionKind.values if kind != "reply"])
    reference = CharField()
    proposal = ProposalInput(required=False, allow_null=True)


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
