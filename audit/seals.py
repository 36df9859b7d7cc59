"""Tamper evidence: events are sealed in batches, and each seal's digest covers all before it.

Sealing runs in the background, so writers never wait on one another for the chain.
"""

import hashlib
from collections.abc import Iterable
from datetime import UTC

from django.db import connection, transaction
from django.db.models import Max

from audit.models import Seal
from core.database import advisory_lock

BATCH_SIZE = 5000
# What is hashed for one event. Changing it would break every seal already made.
EVENT_TEXT = """jsonb_build_array(
    id, (extract(epoch FROM at) * 1000000)::bigint, name, allowed, actor_id, target_type,
    target_id, team_id, ticket_id, run_id, request_id, data
)::text"""


def seal_events() -> list[Seal]:
    """Seal every committed event that has no seal yet."""
    seals = []
    while seal := _seal_batch():
        seals.append(seal)
        if seal.event_count < BATCH_SIZE:
            break
    return seals


def last_seal_number() -> int:
    return int(Seal.objects.aggregate(last=Max("number", default=0))["last"])


def events_digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()


def chain_digest(previous: str, seal: Seal) -> str:
    when = seal.created_at.astimezone(UTC).isoformat(timespec="microseconds")
    text = f"{previous} {seal.number} {when} {seal.event_count} {seal.events_digest}"
    return hashlib.sha256(text.encode()).hexdigest()


@transaction.atomic
def _seal_batch() -> Seal | None:
    advisory_lock("seal")
    with connection.cursor() as cursor:
        last = Seal.objects.order_by("number").last()
        number = last.number + 1 if last else 1
        # By the missing seal, never by "ids above the last": a late commit lands below that.
        cursor.execute(
            f"""WITH sealed AS (
                UPDATE audit_auditevent SET seal_id = %s WHERE id = ANY(ARRAY(
                    SELECT id FROM audit_auditevent WHERE seal_id IS NULL ORDER BY id LIMIT %s
                )) RETURNING id, {EVENT_TEXT} AS text
            ) SELECT text FROM sealed ORDER BY id""",
            [number, BATCH_SIZE],
        )
        texts = [text for (text,) in cursor.fetchall()]
    if not texts:
        return None
    seal = Seal(number=number, event_count=len(texts), events_digest=events_digest(texts))
    seal.digest = chain_digest(last.digest if last else "", seal)
    seal.save(force_insert=True)
    return seal
