import secrets
from argparse import ArgumentParser
from typing import Any

from accounts import invitations, members
from accounts.access import system_user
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
        parser.add_argument(
            "--invite",
            action="store_true",
            help="print a link with which they set their own password, and mail it if possible",
        )

    def handle(self, *, email: str, name: str, role: str, team: str, **options: Any) -> str:
        actor, password, admin = system_user(), secrets.token_urlsafe(12), role == "admin"
        if options["invite"]:
            password = ""
        with audited():
            user = members.create_user(
                actor=actor, email=email, name=name, password=password or None, admin=admin
            )
            known = members.team_with_slug(team)
            joined = known or members.create_team(actor=actor, slug=team)
            if not admin:
                members.grant_role(actor=actor, user=user, team=joined, role=role)
            if options["invite"]:
                invitation = invitations.invite(actor=actor, user=user, by_mail=True)
                mailed = "is being mailed" if invitation.mailed else "was not mailed"
                self.stderr.write(f"Created {user.email} as {role}. This link {mailed}:", str)
                return invitation.link
        self.stderr.write(f"Created {user.email} as {role}. The password is:", str)
        return password
