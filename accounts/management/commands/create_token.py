from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from accounts.access import system_user
from accounts.models import User
from accounts.tokens import DEFAULT_DAYS, create_token
from core.commands import ServiceCommand


class Command(ServiceCommand):
    help = "Print a new API token for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", default="", help="what the token is for")
        parser.add_argument("--days", type=int, default=DEFAULT_DAYS, help="until it expires")

    def handle(self, *, email: str, name: str, days: int, **options: Any) -> str:
        user = User.objects.people().filter(email=email.strip().lower()).first()
        if user is None:
            raise CommandError(f"No account has the address {email}.")
        return create_token(actor=system_user(), user=user, name=name, days=days)
