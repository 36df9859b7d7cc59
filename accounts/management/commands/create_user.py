import secrets
from argparse import ArgumentParser
from typing import Any

from accounts import members
from accounts.access import system_user
from accounts.models import Team
from accounts.roles import Role
from audit.trail import audited
from core.commands import ServiceCommand


class Command(ServiceCommand):
    help = "Create an account, and its team if that is new. Prints a generated password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", default="")
        parser.add_argument("--role", choices=["admin", *Role.values], default=Role.AGENT)
        parser.add_argument("--team", default="support", help="a slug (default: support)")

    def handle(self, *, email: str, name: str, role: str, team: str, **options: Any) -> str:
        actor, password, admin = system_user(), secrets.token_urlsafe(12), role == "admin"
        with audited():
            user = members.create_user(
                actor=actor, email=email, name=name, password=password, admin=admin
            )
            known = Team.objects.filter(slug=team).first()
            joined = known or members.create_team(actor=actor, slug=team)
            if not admin:
                members.grant_role(actor=actor, user=user, team=joined, role=role)
        self.stderr.write(f"Created {user.email} as {role}. The password is:", str)
        return password
