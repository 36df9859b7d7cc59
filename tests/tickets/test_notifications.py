from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import User
from desk import notifying, snoozing
from tests.conftest import make_user
from tests.support.desk import TicketClient
from tickets.models import Notification, Ticket
from tickets.notifications import mentioned_in

URL = "/api/v1/notifications/"


@pytest.fixture
def desk(api, supervisor):
    return TicketClient.file(api(supervisor), "Secret words", subject="Secret subject")


def told(client, query=""):
    return [each["kind"] for each in client.get(URL + query).json()["results"]]


def test_an_assignment_and_a_mention_tell_others_but_not_oneself(api, agent, outsider, desk):
    desk.post("assign", assignee=agent.pk)
    desk.post("assign", assignee=agent.pk)
    desk.post("notes", body="@agent, @Supervisor and @outsider: look")
    assert told(api(agent)) == ["mentioned", "assigned"]
    assert Notification.objects.count() == 2
    assert api(agent).post(f"{URL}read/", {}).json() == {"unread": 0}
    assert told(api(agent), "?unread=true") == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("@Ada Bell?", ["Ada Bell"]),
        ("Thanks @ada.", ["Ada Bell", "Ada Li"]),
        ("请@王芳看一下，＠ali 也看", ["王芳", "Ada Li"]),
        ("@bell@shop.test", ["Ada Bell"]),
        ("Write to pat@ada or @adam or @ada.example", []),
    ],
)
def test_who_a_note_mentions(text, names):
    known = {"bell": "Ada Bell", "ali": "Ada Li", "fang": "王芳"}
    people = [
        User(pk=pk, email=f"{local}@shop.test", name=name)
        for pk, (local, name) in enumerate(known.items(), start=1)
    ]
    assert [each.name for each in mentioned_in(text, people)] == names


@pytest.mark.parametrize("assigned", [True, False])
def test_a_woken_ticket_tells_its_assignee_or_whoever_put_it_aside(
    api, agent, supervisor, integration, desk, assigned
):
    if assigned:
        desk.by(api(agent)).post("assign", assignee=agent.pk)

    def snooze():
        seen = {"ticket_id": desk.id, "expected_version": desk.get()["version"]}
        snoozing.snooze_ticket(actor=supervisor, until=timezone.now() + timedelta(days=1), **seen)

    snooze()
    Ticket.objects.update(snoozed_until=timezone.now())
    snoozing.end_wait(desk.id)
    snooze()
    desk.by(api(integration)).post("messages", body="Any news?")
    expected = [["woken", "woken"], []]
    assert [told(api(agent)), told(desk.client)] == (expected if assigned else expected[::-1])


def test_nothing_is_shown_or_mailed_of_a_ticket_out_of_reach(
    api, agent, other_team, desk, mailoutbox
):
    notifying.change_settings(actor=agent, notify_by_mail=True)
    desk.post("assign", assignee=agent.pk)
    desk.post("move", team=other_team.slug)
    Notification.objects.update(created_at=timezone.now() - notifying.MAIL_AFTER)
    notifying.mail_unread()
    assert (told(api(agent)), notifying.unread_count(agent), mailoutbox) == ([], 0, [])


def test_mail_is_by_choice_once_and_without_the_customers_words(api, team, agent, desk, mailoutbox):
    reader, _silent = (make_user(name, team, "agent") for name in ("reader", "silent"))
    for user in (agent, reader):
        api(user).patch("/api/v1/me/settings/", {"notify_by_mail": True})
    desk.post("notes", body="Secret note for @agent @reader @silent")
    notifying.mail_unread()
    notifying.mark_read(actor=reader, ticket_id=desk.id)
    Notification.objects.update(created_at=timezone.now() - notifying.MAIL_AFTER)

    notifying.mail_unread()
    notifying.mail_unread()

    [mail] = mailoutbox
    assert mail.to == [agent.email]
    assert desk.id in mail.body
    assert not any(word in mail.subject + mail.body for word in ("Secret", "customer.test"))
