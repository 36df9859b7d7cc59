import csv
import io
from datetime import datetime, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from desk import actions
from desk.spam import mark_spam
from desk.tagging import tag_ticket
from oversight.counting import count_amended_days
from oversight.models import DailyFigures
from oversight.report import read_report
from tests.conftest import make_ticket
from tests.support.desk import TicketClient, perform
from tickets.models import Action, Ticket


@pytest.fixture
def file(api, agent):
    client = api(agent)
    return lambda: TicketClient.file(client)


def ago(**span):
    return timezone.now() - timedelta(**span)


def send(ticket, **fields):
    return perform(ticket.reply(**fields).json()["id"])


def command(ticket, actor):
    return {"actor": actor, "ticket_id": ticket.id, "expected_version": ticket.get()["version"]}


def test_work_is_counted_alike_on_the_page_in_the_csv_and_over_rest(
    file, api, client, agent, supervisor, other_team
):
    in_time, late, closed, undone, bounced, spam, imported = (file() for _ in range(7))
    tag_ticket(**command(in_time, agent), tags=["vip"])
    send(in_time, wait_for="us", wait_until=timezone.now() + timedelta(1))
    Ticket.objects.filter(pk=in_time.id).update(due_at=ago(minutes=-5))
    send(in_time)
    Ticket.objects.filter(pk=late.id).update(due_at=ago(minutes=1))
    send(late)
    closed.by(api(supervisor)).post("close", reason="Done")
    undone.client.post(f"{undone.url}actions/{undone.reply().json()['id']}/withdraw/")
    Ticket.objects.filter(pk=undone.id).update(assignee=agent, due_at=ago(minutes=1))
    actions.fail(Action.objects.get(pk=send(bounced).pk), code="BOUNCED")
    mark_spam(**command(spam, agent))
    Ticket.objects.filter(pk=imported.id).update(imported_at=timezone.now(), tags=["old"])
    send(imported)
    make_ticket(other_team)

    report = api(supervisor).get("/api/v1/report/").json()

    assert [list(each.values())[1:] for each in report["agents"]] == [
        [str(agent), 1, 1, 3, 2],
        [str(supervisor), 0, 0, 0, 1],
        ["", 1, 0, 0, 0],
    ]
    assert report["deadlines"] == [
        {"target": "first_reply", "met": 1, "missed": 1},
        {"target": "next_reply", "met": 1, "missed": 0},
    ]
    assert (report["by_tag"], sum(report["by_hour"])) == ({"vip": 1}, 5)
    client.force_login(supervisor)
    rows = list(csv.reader(io.StringIO(client.get("/dashboard/export/").text)))
    assert ["agent", str(agent), "solved", "2"] in rows
    assert ["deadline", "first_reply", "missed", "1"] in rows
    assert ["tag", "vip", "opened", "1"] in rows
    assert "1/2 first replies, 1/1 later" in client.get("/dashboard/").text


def test_a_past_day_has_local_hours_and_takes_a_late_tag(file, agent, supervisor, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    ticket = file()
    Ticket.objects.update(created_at=datetime.fromisoformat(f"{ago(days=3).date()}T23:30Z"))
    assert read_report(actor=supervisor)[0].by_hour[7] == 1

    tag_ticket(**command(ticket, agent), tags=["late"])
    assert read_report(actor=supervisor)[0].by_tag == {}
    count_amended_days(ago(hours=1))
    assert read_report(actor=supervisor)[0].by_tag == {"late": 1}


def test_days_counted_by_an_earlier_version_show_no_false_zeros(team, ticket, supervisor):
    Ticket.objects.update(created_at=ago(days=3))
    old = {"tally": {"tickets": {"": {"opened": 1}}}, "counted_at": timezone.now()}
    DailyFigures.objects.create(team=team, day=timezone.localdate(ago(days=3)), **old)
    import_module("oversight.migrations.0005_count_again").forget_figures(apps, None)
    assert sum(read_report(actor=supervisor)[0].by_hour) == 1
