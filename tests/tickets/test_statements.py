"""Holding inserts back must be invisible, but for the number of statements."""

import random
from contextlib import suppress

import pytest
from django.db import IntegrityError, transaction

from audit.trail import audited
from core.errors import Conflict
from core.statements import ROWS_A_STATEMENT, execute, insert
from tickets.models import Message, Ticket


def new_ticket(team, subject="Kettle"):
    return Ticket(team=team, subject=subject, customer_email="kim@customer.test")


def stored():
    return dict(Ticket.objects.values_list("pk", "subject"))


def test_rows_of_several_tables_and_their_changes_cost_one_statement(
    team, django_assert_num_queries
):
    with django_assert_num_queries(3), audited():  # and the savepoint, made and released
        insert(ticket := new_ticket(team))
        insert(Message(ticket=ticket, author="customer", body="100% $1 %s"))
        ticket.write(subject="Toaster", risk_flags=["legal"])

    assert Ticket.objects.values_list("subject", "risk_flags", "messages__body").get() == (
        "Toaster",
        ["legal"],
        "100% $1 %s",
    )


def test_a_held_row_refuses_a_write_that_expects_another_state(team):
    with audited():
        insert(ticket := new_ticket(team))
        ticket.status = "COMPLETED"
        with pytest.raises(Conflict):
            ticket.write(subject="Toaster")

    assert Ticket.objects.values_list("subject", "status").get() == ("Kettle", "OPEN")


def test_a_row_that_the_database_refuses_undoes_the_whole_block(team):
    twin = new_ticket(team)
    with pytest.raises(IntegrityError), audited():
        insert(*(new_ticket(team) for _ in range(ROWS_A_STATEMENT + 1)), twin, twin)

    assert stored() == {}


def test_a_joining_block_has_no_savepoint_only_inside_another(team, django_assert_num_queries):
    with suppress(Conflict), audited(joining=True):
        new_ticket(team).save()
        raise Conflict("NO")
    assert stored() == {}

    with django_assert_num_queries(3), audited(), audited(joining=True):
        insert(new_ticket(team))


@pytest.mark.parametrize("seed", range(20))
def test_any_mix_of_writes_reads_and_rollbacks_ends_as_if_nothing_were_held(team, seed):
    pick, expected = random.Random(seed), {}

    def work(depth):
        own = []
        for step in range(pick.randint(1, 8)):
            match pick.choice(["insert", "insert", "write", "read", "count", "nest"]):
                case "insert":
                    own.append(new_ticket(team))
                    insert(own[-1])
                    expected[own[-1].pk] = own[-1].subject
                case "write" if own:
                    (ticket := pick.choice(own)).write(subject=f"{depth}.{step}")
                    expected[ticket.pk] = ticket.subject
                case "read":
                    assert stored() == expected
                case "count":
                    assert execute("SELECT count(*) FROM tickets_ticket", []) == [(len(expected),)]
                case "nest" if depth < 3:
                    nest(depth + 1)

    def nest(depth):
        before = dict(expected)
        try:
            with pick.choice([audited, transaction.atomic])():
                work(depth)
                if pick.random() < 0.4:
                    raise Conflict("UNDONE")
        except Conflict:
            expected.clear()
            expected.update(before)

    with audited():
        work(0)
        nest(1)

    assert stored() == expected
