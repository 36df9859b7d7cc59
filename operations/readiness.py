"""What /healthz answers. Only the database counts: people can work without workers or model."""

import time

import psycopg
from django.db import Error as DatabaseError
from django.db import transaction

from core.database import execute
from core.errors import Conflict
from operations.schema import unapplied_migrations

READY = "ready"
TRUST_WRITE_SECONDS = 5
_REASONS = {
    psycopg.errors.DiskFull: "disk full",
    psycopg.errors.ReadOnlySqlTransaction: "database read-only",
}


class Readiness:
    def __init__(self) -> None:
        self.migrated = False
        self.writable_until = 0.0

    def status(self) -> str:
        try:
            execute("SELECT 1")
            if time.monotonic() > self.writable_until:
                _try_writing()
                self.writable_until = time.monotonic() + TRUST_WRITE_SECONDS
            self.migrated = self.migrated or not unapplied_migrations()
        except DatabaseError as error:
            return _REASONS.get(type(error.__cause__), "database unreachable")  # type: ignore[arg-type]
        except Conflict:
            return "database is newer"
        return READY if self.migrated else "migrations pending"


def _try_writing() -> None:
    """Even reading a ticket writes an audit event. A new table needs new space; a row may not."""
    with transaction.atomic():
        execute("CREATE TEMPORARY TABLE probe AS SELECT generate_series(1, 2000)")
        transaction.set_rollback(True)
