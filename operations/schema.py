"""Bringing a database up to date."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

# This table exists between loading a backup and holding its pending actions.
UNFINISHED_RESTORE = "unfinished_restore"


def unapplied_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    """Apply what is missing. Of several machines that start at once, one does and the rest wait."""
    if not unapplied_migrations():
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('signoff.migrate'))")
        try:
            call_command("migrate", interactive=False, verbosity=0)
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('signoff.migrate'))")


def install_queues() -> None:
    """Create the default broker's schema, which needs no extension."""
    from pgmq.install import get_embedded_install_sql

    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'pgmq'")
        if not cursor.fetchone():
            cursor.execute(get_embedded_install_sql())
