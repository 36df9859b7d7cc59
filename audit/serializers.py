from rest_framework import serializers

from audit.models import AuditEvent


class AuditEventSerializer(serializers.ModelSerializer[AuditEvent]):
    class Meta:
        model = AuditEvent
        fields = [
            *("id", "at", "name", "allowed", "actor_id", "target_type", "target_id", "team_id"),
            *("ticket_id", "run_id", "request_id", "data", "seal_id"),
        ]
