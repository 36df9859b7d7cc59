"""The marks that narrow a search must never change what it finds."""

import random
from datetime import timedelta
from uuid import UUID

import pytest
from django.utils import timezone

from core.database import execute
from core.ids import first_id_at
from desk.working import move_ticket, share_ticket
from tests.conftest import make_ticket
from tickets.access import visible_tickets
from tickets.inbox import Inbox
from tickets.models import Ticket
from tickets.search import index_text
from tickets.tasks import merge_recent_terms

WORDS = ["kettle", "refund", "漏水"]


def filed(team, text, *, hours_ago, **fields):
    made = first_id_at(timezone.now() - timedelta(hours=hours_ago))
    pk = UUID(int=made.int + random.getrandbits(60))
    ticket = Ticket.objects.create(pk=pk, team=team, subject=text, **fields)
    index_text(ticket, text)
    return ticket


def found(user, size=50, **filters):
    ids, cursor = [], ""
    while True:
        page = Inbox(user).page("all", filters, cursor=cursor, size=size)
        ids += [row["id"] for row in page.rows]
        if not (cursor := page.next_cursor):
            return ids


@pytest.mark.parametrize("seed", range(5))
def test_pages_hold_every_visible_match_of_any_age_newest_first(team, other_team, agent, seed):
    pick = random.Random(seed)
    for _ in range(120):
        filed(
            pick.choice([team, team, other_team]),
            " ".join(pick.sample(WORDS, pick.randint(1, 2))),
            # From another machine's fast clock to three years ago.
            hours_ago=pick.choice([-15, 20, 200, 2000, 26_000]) * pick.random(),
            priority=pick.choice(["normal", "high"]),
        )

    for _ in range(6):
        words = pick.sample(WORDS, pick.randint(1, 2))
        exact = pick.choice([{}, {"priority": "high"}])
        seen = visible_tickets(agent).filter(**exact).order_by("-pk")
        expected = [each.pk for each in seen if set(words) <= set(each.subject.split())]
        assert found(agent, pick.randint(1, 9), q=" ".join(words), **exact) == expected


def test_a_moved_or_shared_ticket_is_found_by_exactly_those_who_see_it(team, agent, outsider):
    ticket = make_ticket(team, "My kettle leaks")
    move_ticket(actor=agent, ticket_id=ticket.pk, expected_version=1, team="wholesale")
    assert (found(agent, q="kettle"), found(outsider, q="kettle")) == ([], [ticket.pk])

    other = make_ticket(team, "Another kettle")
    share_ticket(actor=agent, ticket_id=other.pk, email=outsider.email)
    outsider.refresh_from_db()
    assert found(outsider, q="kettle") == [other.pk, ticket.pk]
    assert found(outsider, q="kettle", team="support") == [other.pk]

    share_ticket(actor=agent, ticket_id=other.pk, email=outsider.email, shared=False)
    outsider.refresh_from_db()
    assert found(outsider, q="kettle") == [ticket.pk]


def test_a_full_page_of_recent_matches_ends_the_search(team, agent, django_assert_num_queries):
    for _ in range(3):
        filed(team, "kettle", hours_ago=1)
    inbox = Inbox(agent)

    with django_assert_num_queries(1):
        assert len(inbox.page("all", {"q": "kettle"}, size=2).rows) == 2
    with django_assert_num_queries(4):
        assert len(inbox.page("all", {"q": "kettle"}, size=3).rows) == 3


def test_a_mark_cannot_be_searched_for(team, agent, ticket):
    assert found(agent, q=f"@team{team.pk}") == found(agent, q="@") == []


def test_the_scheduler_leaves_no_terms_waiting(ticket):
    merge_recent_terms()
    assert execute("SELECT gin_clean_pending_list('ticket_by_term')", []) == [(0,)]


@pytest.mark.parametrize(
    ("query", "is_found"),
    [
        ("蓝牙退货", True),
        ("退货蓝牙耳机", True),
        ("蓝牙耳机充电盒", True),
        ("蓝牙手环退货", False),
        ("蓝牙退款", False),
    ],
)
def test_chinese_words_are_found_in_any_order_without_spaces(team, agent, query, is_found):
    filed(team, "我要退货，蓝牙耳机的充电盒坏了", hours_ago=0)
    assert bool(found(agent, q=query)) == is_found
