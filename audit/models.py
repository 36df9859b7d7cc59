import pgtrigger
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from core.ids import new_id


def append_only(*, unless: str = "FALSE") -> list[pgtrigger.Trigger]:
    """Triggers by which the database itself refuses to change or remove a row."""
    changed = pgtrigger.Condition(f"NOT ({unless})")
    return [
        pgtrigger.Protect(name="no_update", operation=pgtrigger.Update, condition=changed),
        pgtrigger.Protect(name="no_delete", operation=pgtrigger.Delete),
        pgtrigger.Trigger(
            name="no_truncate",
            when=pgtrigger.Before,
            operation=pgtrigger.Truncate,
            level=pgtrigger.Statement,
            func="RAISE EXCEPTION 'Cannot truncate %', TG_TABLE_NAME;",
        ),
    ]


class Seal(models.Model):
    """One batch of events, hash-chained to the batch before it."""

    number = models.BigIntegerField(primary_key=True)
    created_at = models.DateTimeField(default=timezone.now)
    event_count = models.PositiveIntegerField()
    events_digest = models.CharField(max_length=64)
    digest = models.CharField(max_length=64)

    class Meta:
        triggers = append_only()


class AuditEvent(models.Model):
    """Ids, codes and versions, never anybody's text. No foreign keys: it outlives its subjects."""

    id = models.UUIDField(primary_key=True, default=new_id)
    at = models.DateTimeField(default=timezone.now)
    name = models.CharField(max_length=60)
    allowed = models.BooleanField(default=True)
    actor_id = models.BigIntegerField(null=True)
    target_type = models.CharField(max_length=40, blank=True)
    target_id = models.CharField(max_length=80, blank=True)
    team_id = models.BigIntegerField(null=True)
    ticket_id = models.UUIDField(null=True)
    run_id = models.UUIDField(null=True)
    request_id = models.CharField(max_length=32, blank=True)
    data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    seal = models.ForeignKey(
        Seal, models.DO_NOTHING, "events", null=True, db_constraint=False, db_index=False
    )

    class Meta:
        indexes = [
            models.Index(fields=["ticket_id"], name="audit_by_ticket"),
            models.Index(
                fields=["seal", "id"], condition=models.Q(seal__isnull=False), name="audit_by_seal"
            ),
            models.Index(fields=["id"], condition=models.Q(seal=None), name="audit_unsealed"),
            models.Index(fields=["request_id"], name="audit_by_request"),
            models.Index(
                fields=["actor_id", "id"],
                condition=models.Q(actor_id__isnull=False),
                name="audit_by_actor",
            ),
            models.Index(fields=["name", "id"], name="audit_by_name"),
        ]
        # Sealing sets `seal` once and may touch nothing else.
        triggers = append_only(
            unless="OLD.seal_id IS NULL AND to_jsonb(OLD) - 'seal_id' = to_jsonb(NEW) - 'seal_id'"
        )
