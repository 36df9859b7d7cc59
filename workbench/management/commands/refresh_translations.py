from typing import Any

from django.core.management.base import BaseCommand, CommandError

from workbench import catalogue


class Command(BaseCommand):
    help = "Bring the Chinese catalogue up to date with the source, and compile it."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        missing = catalogue.untranslated(catalogue.refresh())
        for text in missing:
            self.stdout.write(text)
        if missing:
            raise CommandError(f"Translate these {len(missing)} in {catalogue.PO}, then run again.")
