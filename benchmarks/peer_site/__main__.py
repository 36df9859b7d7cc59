"""Creates the peer's tables, queues and agents."""

from typing import Any

import django
from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.core.management import call_command

from benchmarks.data.corpus import AGENTS, PASSWORD, SMALL_TEAM, TEAMS, mailbox, teams_of

django.setup()
call_command("migrate", verbosity=0)

rows: dict[str, Any] = {
    name: apps.get_model(name)._default_manager
    for name in ("helpdesk.Queue", "auth.User", "auth.Permission")
}
for team in range(TEAMS):
    slug = f"team{team}"
    rows["helpdesk.Queue"].create(title=slug, slug=slug, email_address=mailbox(team))

password = make_password(PASSWORD)
for agent in range(AGENTS + 1):
    login = f"agent{agent}"
    user = rows["auth.User"].create(
        username=login, email=f"{login}@shop.test", password=password, is_staff=True
    )
    teams = teams_of(agent) if agent < AGENTS else [SMALL_TEAM]
    names = [f"queue_access_team{team}" for team in teams]
    user.user_permissions.set(rows["auth.Permission"].filter(codename__in=names))
