import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from desk import tasks
from oversight.alerts import check_alerts
from oversight.models import Alert
from tests.conftest import make_ticket
from tests.support.desk import TicketClient, perform, refusal
from tests.workbench.screen import client_of, soup
from tickets.business_hours import DAYS, BusinessHours
from tickets.models import ServiceLevel, Ticket

OFFICE = {day: ["09:00-12:00", "13:00-18:00"] for day in DAYS[:5]}
SHANGHAI, LONDON = ZoneInfo("Asia/Shanghai"), ZoneInfo("Europe/London")
CHINA = BusinessHours(SHANGHAI, OFFICE, "CN", [date(2025, 6, 10)], [date(2025, 6, 14)])
URL = "/api/v1/teams/support/deadlines/"


@pytest.mark.parametrize(
    ("hours", "start", "due"),
    [
        (CHINA, "2025-03-04 11:30", "2025-03-04 14:30"),  # over lunch
        (CHINA, "2025-03-07 17:00", "2025-03-10 10:00"),  # over a weekend
        (CHINA, "2025-09-26 17:00", "2025-09-28 10:00"),  # a Sunday that makes up a holiday
        (CHINA, "2025-09-30 17:00", "2025-10-09 10:00"),  # Golden Week
        (CHINA, "2025-06-09 17:00", "2025-06-11 10:00"),  # closed by the team
        (CHINA, "2025-06-13 17:00", "2025-06-14 10:00"),  # opened by the team
        (BusinessHours(LONDON, {}), "2025-03-30 00:30", "2025-03-30 03:30"),  # clocks go forward
        (BusinessHours(LONDON, OFFICE, "GB-ENG"), "2025-08-22 20:00", "2025-08-26 11:00"),
    ],
)
def test_two_business_hours_later(hours, start, due):
    start, due = (datetime.fromisoformat(at).replace(tzinfo=hours.zone) for at in (start, due))
    assert hours.after(start, 120) == due


def test_minutes_add_up_however_they_are_split():
    chance = random.Random(3)
    for hours in (CHINA, BusinessHours(LONDON, {"sun": ["00:00-03:00", "22:00-24:00"]})):
        for _each in range(100):
            start = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=chance.randrange(525_600))
            first, second = chance.randint(1, 900), chance.randint(1, 900)
            due = hours.after(start, first + second)
            assert due == hours.after(hours.after(start, first), second)
            assert due - start >= timedelta(minutes=first + second)


def allowed_minutes():
    ticket = Ticket.objects.get()
    return ticket.due_at and (ticket.due_at - ticket.asked_at) / timedelta(minutes=1)


def test_the_deadline_follows_the_targets_the_priority_and_the_thread(api, agent, supervisor):
    desk = TicketClient.file(api(agent))
    assert allowed_minutes() == 480
    targets = {"first_reply_minutes": {"normal": 90}, "next_reply_minutes": {"urgent": 20}}
    assert api(supervisor).post(URL, {"expected_version": 0, **targets}).json()["version"] == 1
    tasks.apply_deadlines()
    assert allowed_minutes() == 90
    due = desk.get()["due_at"]
    assert desk.post("messages", body="Anyone there?").json()["due_at"] == due
    desk.post("triage", priority="urgent")
    assert allowed_minutes() == 60
    perform(desk.reply(keep_open=True).json()["id"])
    assert allowed_minutes() is None
    desk.post("messages", body="It is still broken")
    assert allowed_minutes() == 20
    desk.post("close", reason="Rang them")
    assert allowed_minutes() is None


def test_filing_asks_for_no_targets_and_yet_uses_the_newest(api, team, supervisor):
    make_ticket(team)
    api(supervisor).post(URL, {"expected_version": 0, "first_reply_minutes": {"normal": 5}})
    make_ticket(team)
    with CaptureQueriesContext(connection) as queries:
        ticket = make_ticket(team)
    assert ticket.due_at - ticket.created_at == timedelta(minutes=5)
    assert not [each for each in queries if "servicelevel" in str(each["sql"])]


def test_settings_that_make_no_sense_are_refused(api, supervisor):
    client = api(supervisor)
    for given, code in [
        ({"time_zone": "Mars/Olympus"}, "UNKNOWN_TIME_ZONE"),
        ({"holidays": "GB-XYZ"}, "UNKNOWN_COUNTRY"),
        ({"hours": {"mon": ["22:00-06:00"]}}, "INVALID_HOURS"),
        ({"hours": {"mon": ["09:00-13:00", "12:00-18:00"]}}, "INVALID_HOURS"),
        ({"hours": {"monday": ["09:00-13:00"]}}, "INVALID_CHOICE"),
        ({"first_reply_minutes": {"normal": 0}}, "OUT_OF_RANGE"),
        ({"closed_days": ["2027-01-04"], "open_days": ["2027-01-04"]}, "INVALID_DAY"),
        ({"expected_version": 4}, "STALE_VERSION"),
    ]:
        assert refusal(client.post(URL, {"expected_version": 0} | given))[1] == code
    assert not ServiceLevel.objects.exists()


def test_an_alert_comes_before_the_breach_and_another_after(ticket):
    for minutes, kinds in [(40, []), (20, ["due_soon"]), (-1, ["due_soon", "waiting"])]:
        Ticket.objects.update(due_at=timezone.now() + timedelta(minutes=minutes))
        check_alerts()
        assert sorted(Alert.objects.values_list("kind", flat=True)) == kinds


def test_the_page_takes_hours_as_people_type_them(supervisor):
    client = client_of(supervisor)
    page = soup(client.get("/tickets/deadlines/"))
    fields = {each["name"]: each.get("value", "") for each in page.select("main form input")}
    fields |= {"time_zone": "Asia/Shanghai", "holidays": "cn", "open_days": "2027-02-20"}
    refused = client.post("/tickets/deadlines/", fields | {"hours.tue": "all day"})
    assert "Write hours as" in soup(refused).select_one(".week").text
    client.post("/tickets/deadlines/", fields | {"hours.mon": "13：00～18：00，9:00 - 12:00"})
    level = ServiceLevel.objects.get()
    assert (level.hours, level.holidays) == ({"mon": OFFICE["mon"]}, "CN")
