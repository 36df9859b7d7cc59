"""A compiled statement must answer as the ORM would, whatever it was first called with."""

import random

from core.prepared import prepared
from tests.conftest import make_ticket
from tickets.models import Ticket


def query(team_ids, subject, *, newest):
    tickets = Ticket.objects.filter(team_id__among=team_ids).select_related("team")
    tickets = tickets.filter(subject=subject) if subject else tickets
    return tickets.order_by("-pk" if newest else "pk")


def test_it_gives_the_rows_of_each_calls_own_arguments(team, other_team):
    pick, compiled = random.Random(1), prepared(query)
    subjects = ["a", "100%s", "'; --", "水壶"]
    for subject in subjects * 2:
        make_ticket(pick.choice([team, other_team]), subject=subject)

    for _ in range(60):
        team_ids = pick.sample([team.pk, other_team.pk, 0], pick.randint(0, 3))
        arguments, newest = (team_ids, pick.choice([*subjects, None])), pick.random() < 0.5
        assert [(row, row.team) for row in compiled(*arguments, newest=newest)] == [
            (row, row.team) for row in query(*arguments, newest=newest)
        ]
