"""What the ticket endpoints answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rest_framework import serializers
from rest_framework.serializers import CharField, JSONField, SerializerMethodField

from accounts.models import User
from ai_runs.models import AIRun, Confirmation, RunStatus
from ai_runs.trace import as_seen_by
from audit.serializers import AuditEventSerializer
from checks.findings import Finding
from core.rest import Money
from desk.runs import latest_run
from shop.customers import addresses_of
from shop.models import Customer
from tickets import inbox
from tickets.access import parts_of
from tickets.models import Action, Attachment, Message, Note, Rule, Ticket


class AttachmentSerializer(serializers.ModelSerializer[Attachment]):
    class Meta:
        model = Attachment
        fields = ["id", "message_id", "action_id", "note_id", "name", "content_type", "size"]


class MessageSerializer(serializers.ModelSerializer[Message]):
    class Meta:
        model = Message
        fields = [
            *("id", "author", "body", "automatic", "acknowledgement", "action_id", "created_at"),
            *(
                "sender_email",
                "sender_name",
                "trust",
                "to",
                "cc",
                "side_thread",
                "sent_at",
                "merged_from",
            ),
        ]


class NoteSerializer(serializers.ModelSerializer[Note]):
    author = CharField(source="author.email")

    class Meta:
        model = Note
        fields = ["id", "kind", "author", "author_name", "body", "merged_from", "created_at"]


class ActionSerializer(serializers.ModelSerializer[Action]):
    amount = Money(allow_null=True)
    held = serializers.BooleanField(help_text="It waits for a person to release it.")
    approved_by = CharField(source="approved_by.email", allow_null=True)
    retried_by = CharField(source="retried_by.email", allow_null=True)

    class Meta:
        model = Action
        fields = [
            *("id", "kind", "status", "payload", "amount", "currency", "depends_on_id", "held"),
            *("approved_by", "approval_event_id", "run_id", "source_ids", "due_at"),
            *("retried_by", "connector", "reference", "error_code", "provider_code"),
            *("created_at", "finished_at"),
        ]


class RunSerializer(serializers.ModelSerializer[AIRun]):
    status = serializers.ChoiceField(RunStatus.choices, source="current_status")
    kind = serializers.CharField(help_text="policy, order, question, no_reply, no_source or empty.")
    findings = SerializerMethodField()

    class Meta:
        model = AIRun
        fields = [
            *("id", "status", "error_code", "detail", "notice", "kind", "suggestion", "sources"),
            *("findings", "provider", "model", "prompt_version", "created_at", "finished_at"),
        ]

    def get_findings(self, run: AIRun) -> list[dict[str, Any]]:
        return [each | {"detail": Finding.from_json(each).detail} for each in run.findings]


class TracedRunSerializer(RunSerializer):
    retrieval_snapshot = JSONField(source="snapshot")

    class Meta(RunSerializer.Meta):
        fields = [
            *RunSerializer.Meta.fields,
            *("request_id", "requested_by_id", "from_assistant", "rule_version", "parameters"),
            *("retrieval_snapshot", "attempts", "input_tokens", "output_tokens", "cost"),
            "latency_ms",
        ]


class ConfirmationSerializer(serializers.ModelSerializer[Confirmation]):
    ai_run_id = serializers.UUIDField(source="run_id")
    actor = CharField(source="actor.email", allow_null=True, help_text="Null for auto-send.")

    class Meta:
        model = Confirmation
        fields = [
            *("id", "ticket_id", "ticket_version", "ai_run_id", "action", "reason", "actor"),
            *("category", "provider", "model", "prompt_version", "retrieval_snapshot"),
            *("ai_draft", "final_reply", "edited", "reply_id", "audit_event_id", "created_at"),
        ]


class TicketRowSerializer(serializers.ModelSerializer[Ticket]):
    class Meta:
        model = Ticket
        fields = [*inbox.ROW, "since", "reference"]


class TicketPageSerializer(serializers.Serializer[Any]):
    next = serializers.URLField(allow_null=True)
    results = TicketRowSerializer(many=True)


class TicketSerializer(TicketRowSerializer):
    team = CharField(source="team.slug")
    merged_into = serializers.UUIDField(source="merged_into_id", allow_null=True)
    order = CharField(source="order.number", allow_null=True)
    messages = MessageSerializer(many=True)
    notes = NoteSerializer(many=True)
    attachments = AttachmentSerializer(many=True)
    actions = ActionSerializer(many=True)
    run = RunSerializer(allow_null=True)
    participants = SerializerMethodField()

    class Meta(TicketRowSerializer.Meta):
        fields = [
            *TicketRowSerializer.Meta.fields,
            *(
                "team",
                "external_id",
                "imported_at",
                "thread_version",
                "needs_supervisor",
                "order",
                "product",
            ),
            *("spam", "merged_into"),
            *("customer_id", "waiting_since", "completed_at", "restored_at"),
            *("asked_at", "closes_if_silent", "follow_up_at"),
            *("region", "messages", "notes", "attachments", "actions", "run"),
            *("outbound", "participants"),
        ]

    def get_participants(self, ticket: Ticket) -> list[dict[str, str]]:
        return [{"email": each} for each in ticket.participants]


@dataclass
class TicketInFull:
    """A ticket with the parts that TicketSerializer shows."""

    ticket: Ticket
    messages: Sequence[Message]
    run: AIRun | None
    notes: Sequence[Note] = ()
    attachments: Sequence[Attachment] = ()
    actions: Sequence[Action] = ()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.ticket, name)


def in_full(actor: User, ticket: Ticket) -> TicketInFull:
    run = latest_run(ticket)
    return TicketInFull(
        ticket,
        parts_of(ticket, Message),
        run and as_seen_by(actor, run),
        parts_of(ticket, Note, "author"),
        parts_of(ticket, Attachment),
        parts_of(ticket, Action, "approved_by"),
    )


class ActingRuleSerializer(serializers.ModelSerializer[Rule]):
    class Meta:
        model = Rule
        fields = ["id", "name"]


class TraceSerializer(serializers.Serializer[Any]):
    ticket = TicketRowSerializer()
    messages = MessageSerializer(many=True)
    runs = TracedRunSerializer(many=True)
    confirmations = ConfirmationSerializer(many=True)
    actions = ActionSerializer(many=True)
    notes = NoteSerializer(many=True)
    rules = ActingRuleSerializer(many=True)
    audit_events = AuditEventSerializer(many=True, source="events")


class CustomerSerializer(serializers.ModelSerializer[Customer]):
    addresses = SerializerMethodField()

    class Meta:
        model = Customer
        fields = ["id", "name", "addresses"]

    def get_addresses(self, customer: Customer) -> list[str]:
        return addresses_of(customer.pk)
