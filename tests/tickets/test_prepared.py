"""A prepared query gives what the ORM gives, on this version of Django."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from ai_runs import reasons
from ai_runs.models import AIRun
from core.database.prepared import insert_together, prepared, prepared_objects, update_one
from shop.customers import customer_for
from shop.models import Customer
from tests.conftest import make_ticket
from tickets.models import Message, Note, Ticket

ODD = "100% $1 %s 'quoted' \\"


def test_values_are_the_orms_whatever_the_text(team, other_team):
    for each, subject in ((team, ODD), (team, "Plain"), (other_team, ODD)):
        make_ticket(each, subject=subject)

    def query(team_ids, subject, *, other_than):
        tickets = Ticket.objects.filter(team_id__among=team_ids, subject=subject)
        return tickets.exclude(subject=other_than).order_by("pk").values_list("pk", "risk_flags")

    for team_ids, other_than, found in (([team.pk], "", 1), ([team.pk], ODD, 0), ([], "", 0)):
        rows = prepared(query)(team_ids, ODD, other_than=other_than)
        assert (rows, len(rows)) == (list(query(team_ids, ODD, other_than=other_than)), found)


def test_objects_are_the_orms(ticket):
    AIRun.objects.update(detail=reasons.TIMED_OUT(), suggestion={"a": [1]}, snapshot={"b": 2})
    [run] = prepared_objects(AIRun, defer=["snapshot"])(
        lambda pk: AIRun.objects.filter(ticket_id=pk)
    )(ticket.pk)

    assert run.get_deferred_fields() == {"snapshot"}
    stored = AIRun.objects.get()
    for field in AIRun._meta.concrete_fields:
        assert getattr(run, field.attname) == getattr(stored, field.attname)
    assert run.detail.code == "TIMED_OUT"


def test_rows_of_several_tables_are_stored_at_once(ticket, agent, django_assert_num_queries):
    messages = [Message(ticket=ticket, author="customer", body=ODD, cc=[ODD]) for _ in range(3)]
    with django_assert_num_queries(1):
        insert_together(*messages, Note(ticket=ticket, author=agent, body=ODD))
    assert (Message.objects.filter(body=ODD, cc=[ODD]).count(), Note.objects.get().body) == (3, ODD)


def test_an_update_changes_only_the_row_that_matches(team, agent):
    ticket, other = make_ticket(team), make_ticket(team)
    values = {"subject": ODD, "assignee": agent, "risk_flags": ["a,b"], "due_at": None}

    assert not update_one(Ticket, {"pk": ticket.pk, "status": "COMPLETED"}, values)
    assert not Ticket.objects.filter(subject=ODD).exists()
    assert update_one(Ticket, {"pk": ticket.pk, "status": ticket.status}, values)
    assert Ticket.objects.get(**values) == ticket != other


def test_first_mails_that_come_together_make_one_customer(transactional_db):
    def find(_):
        try:
            return customer_for("new@customer.test")
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(find, range(8))) == {Customer.objects.get().pk}
