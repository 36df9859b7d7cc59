import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from accounts.access import system_user
from core.commands import ServiceCommand
from core.inputs import clean_email
from privacy.export import export_customer


class Command(ServiceCommand):
    help = "Write all that is held about one customer to a new ZIP file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("file", type=Path)

    def handle(self, *, email: str, file: Path, **options: Any) -> str:
        address = clean_email(email, field="email")
        try:
            descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        with os.fdopen(descriptor, "wb") as archive:
            tickets = export_customer(actor=system_user(), email=address, into=archive)
        return f"Wrote {tickets} tickets to {file}."
