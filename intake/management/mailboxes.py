from django.core.management.base import BaseCommand, CommandError

from accounts import members
from accounts.access import Perm, access_team, system_user
from accounts.models import Team
from integrations.configuration import save_mailbox
from integrations.models import Mailbox


def mailbox_for(command: BaseCommand, address: str, team_slug: str) -> Mailbox:
    """The mailbox that a command names, added if it is new."""
    if mailbox := Mailbox.objects.filter(address=address).first():
        if team_slug not in ("", mailbox.team.slug):
            raise CommandError(f"{address} belongs to the team {mailbox.team.slug}.")
        return mailbox
    if not Team.objects.exists():
        members.create_team(actor=system_user(), slug=team_slug or "support")
    actor = system_user()
    team = access_team(actor, Perm.FILE_TICKETS, team_slug)
    command.stderr.write(f"Adding the mailbox {address} to the team {team.slug}.", style_func=str)
    return save_mailbox(actor=actor, values={"address": address, "team": team})
