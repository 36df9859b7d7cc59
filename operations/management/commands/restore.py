from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from core.commands import ServiceCommand
from operations.restore import restore


class Command(ServiceCommand):
    help = "Bring a backup up in an empty data folder or an empty database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        done = restore(file)
        self.stdout.write(
            f"Restored the backup of {done.created_at}, with {done.files} stored files.\n"
            f"{done.held_actions} actions were pending and may have run since. "
            "They are held for a supervisor to review."
        )
        if not done.has_its_key:
            self.stderr.write(
                "The backup was made with other keys. Copy them into the data folder before "
                "starting, or else enter mailbox and connector secrets and second factors again."
            )
        if done.audit_problem:
            raise CommandError(f"The restored audit log does not verify. {done.audit_problem}")
        self.stdout.write("The audit log verifies.")
