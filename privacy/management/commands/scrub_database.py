from typing import Any

from django.conf import settings
from django.core.management import CommandError

from accounts.access import system_user
from audit.trail import record
from core.commands import ServiceCommand
from privacy.scrubbing import scrub_database


class Command(ServiceCommand):
    help = "Rewrite the embedded database's files without erased rows. Locks each table in turn."

    def handle(self, **options: Any) -> None:
        if not settings.EMBEDDED_DATABASE:
            raise CommandError("Your own PostgreSQL keeps its own files: run VACUUM FULL there.")
        scrub_database()
        record("database.scrubbed", actor=system_user())
