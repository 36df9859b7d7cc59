"""Bringing a database up to date."""

from contextlib import AbstractContextManager

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from core.database import advisory_session_lock, execute
from core.errors import Conflict

# This table exists between loading a backup and holding its pending actions.
UNFINISHED_RESTORE = "unfinished_restore"


def unapplied_migrations() -> int:
    """How far behind the database is. Refuses one that is ahead, which this code could damage."""
    executor = MigrationExecutor(connection)
    if _is_ahead(executor.loader):
        raise Conflict(
            "NEWER_DATABASE",
            "A newer Signoff has updated this database. "
            "Install that version, or restore an earlier backup into a new data folder.",
        )
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _is_ahead(loader: MigrationLoader) -> bool:
    known = set(loader.disk_migrations)
    known.update(key for each in loader.disk_migrations.values() for key in each.replaces)
    unknown = set(loader.applied_migrations) - known
    return any(app in loader.migrated_apps for app, _name in unknown)


def migration_lock() -> AbstractContextManager[None]:
    """Of several machines that start at once, one migrates and the rest wait."""
    return advisory_session_lock("migrate")


def migrate() -> None:
    if unapplied_migrations():
        with migration_lock():
            call_command("migrate", interactive=False, verbosity=0)


def install_queues() -> None:
    """Create the default broker's schema, which needs no extension."""
    from pgmq.install import get_embedded_install_sql

    with connection.cursor() as cursor:
        if not execute("SELECT 1 FROM pg_namespace WHERE nspname = 'pgmq'"):
            cursor.execute(get_embedded_install_sql())
