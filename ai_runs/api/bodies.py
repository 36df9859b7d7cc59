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
from tickets.choices import APPROVABLE_KINDS, Category, Priority
from tickets.serializers import Input, ProposalInput, VersionedInput, optional_text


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
