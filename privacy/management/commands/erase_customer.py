from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from accounts.access import system_user
from core.commands import ServiceCommand
from privacy import scrubbing
from privacy.erasure import erase_customer


class Command(ServiceCommand):
    help = "Remove one customer's text everywhere. Ids, amounts, decisions and seals stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", nargs="?", default="")
        parser.add_argument(
            "--order", default="", help="an order's number, in place of the address"
        )
        parser.add_argument("--no-input", action="store_true", help="don't ask for confirmation")

    def handle(self, *, email: str, order: str, no_input: bool, **options: Any) -> str:
        if not no_input and not self._confirmed(email or order):
            raise CommandError("Nothing was erased.")
        erased = erase_customer(actor=system_user(), email=email, order=order)
        if settings.EMBEDDED_DATABASE and scrubbing.is_quick():
            scrubbing.scrub_database()
        elif settings.EMBEDDED_DATABASE:
            self.stderr.write("Run `signoff scrub_database` in a quiet hour: see docs/privacy.md.")
        return (
            f"Erased {erased.tickets} tickets, {erased.mails} mails and {erased.orders} orders. "
            f"Cancelled {erased.cancelled_actions} pending actions."
        )

    def _confirmed(self, who: str) -> bool:
        self.stderr.write(
            "This cannot be undone. Type the address or order again:", str, ending=" "
        )
        with suppress(EOFError):
            return input().strip().lower() == who.strip().lower()
        return False
