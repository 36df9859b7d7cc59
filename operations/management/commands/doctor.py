from typing import Any

from django.core.management import CommandError

from core.commands import ServiceCommand
from operations.doctor import examine


class Command(ServiceCommand):
    help = "Check the database, broker, files, embedder, model, workers and mailboxes."

    def handle(self, **options: Any) -> None:
        problems = 0
        for check in examine():
            self.stdout.write(f"{'ok' if check.ok else 'FAIL':<5}{check.name}: {check.detail}")
            if not check.ok:
                self.stdout.write(f"     {check.fix}")
                problems += 1
        if problems:
            raise CommandError(f"{problems} of the checks failed.")
