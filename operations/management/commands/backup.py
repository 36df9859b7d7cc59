from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from core.commands import ServiceCommand
from operations.backup import KEY_FILES, back_up


class Command(ServiceCommand):
    help = "Write the database and stored files to one file. Signoff can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--with-keys",
            action="store_true",
            help="include the data folder's keys, which unlock stored mail and payment secrets",
        )

    def handle(self, *, file: Path, with_keys: bool, **options: Any) -> str:
        try:
            manifest = back_up(file, with_keys=with_keys)
        except OSError as error:
            raise CommandError(f"No backup was written: {error}") from error
        if not with_keys:
            self.stderr.write(
                f"The keys are not in it. Keep a copy of {', '.join(KEY_FILES)} from "
                f"{settings.SIGNOFF_HOME}, or of the variables that replace them, somewhere else.",
                str,
            )
        size = file.stat().st_size / 2**20
        return f"Wrote {file} ({size:.1f} MB): the database and {manifest['files']} stored files."
