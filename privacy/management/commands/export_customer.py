import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from accounts.access import system_user
from core.commands import ServiceCommand
from privacy.export import export_customer
from privacy.subjects import find_subject


class Command(ServiceCommand):
    help = "Write all that is held about one customer to a new ZIP file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", nargs="?", default="")
        parser.add_argument(
            "--order", default="", help="an order's number, in place of the address"
        )
        parser.add_argument("file", type=Path)

    def handle(self, *, email: str, order: str, file: Path, **options: Any) -> str:
        find_subject(email, order)  # so that a refusal leaves no empty file
        try:
            descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        with os.fdopen(descriptor, "wb") as archive:
            tickets = export_customer(actor=system_user(), email=email, order=order, into=archive)
        return f"Wrote {tickets} tickets to {file}."
