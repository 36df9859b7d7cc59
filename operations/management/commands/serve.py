import ipaddress
import os
from argparse import ArgumentTypeError
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connections

from accounts.models import User
from demo.identity import is_demo_database
from operations.launcher import ROLES, launch, require_free_port
from operations.schema import migrate, unapplied_migrations

LOOPBACK = "127.0.0.1"
START_AFRESH = "For real customers, use another SIGNOFF_HOME or DATABASE_URL."


def port_number(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


class Command(BaseCommand):
    help = "Run Signoff: every role, or only those named."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=port_number, default=8000)
        parser.add_argument(
            "--host", type=ipaddress.ip_address, default=LOOPBACK, help="address to listen on"
        )
        parser.add_argument("roles", nargs="*", metavar="ROLE", help=", ".join(ROLES))

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        host = str(options.get("host", LOOPBACK))
        roles = list(dict.fromkeys(options.get("roles") or ROLES))
        if unknown := set(roles) - set(ROLES):
            raise CommandError(f"There is no role {unknown.pop()}. Choose from {', '.join(ROLES)}.")
        if "web" in roles:
            require_free_port(host, port)
        if unapplied_migrations():
            self.stdout.write("Updating the database for this version.")
            migrate()
        self.prepare(host)
        connections.close_all()

        address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        if "web" in roles and ipaddress.ip_address(host).is_loopback:
            os.environ.setdefault("SIGNOFF_PUBLIC_URL", address)
        where = (
            f"at {os.environ.get('SIGNOFF_PUBLIC_URL', address)}" if "web" in roles else "to work"
        )

        def announce() -> None:
            self.stdout.write(f"Signoff is ready {where} ({', '.join(roles)}). Ctrl-C stops it.")
            self.stdout.flush()

        launch(roles, host=host, port=port, on_ready=announce)

    def prepare(self, host: str) -> None:
        self.stdout.write(f"Data folder: {settings.SIGNOFF_HOME}")
        if is_demo_database():
            if not ipaddress.ip_address(host).is_loopback:
                raise CommandError(f"The demo shop is served on this machine only. {START_AFRESH}")
            if not settings.DEMO:
                self.stderr.write(f"This database holds the demo shop's accounts. {START_AFRESH}")
        elif not User.objects.people().exists():
            self.stdout.write(
                "There is no account yet. Create the first admin in another terminal:\n"
                "    signoff create_user you@example.com --role admin\n"
                "(in a checkout, ./run takes the place of signoff)"
            )
