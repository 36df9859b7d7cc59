from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.access import system_user
from audit.seals import seal_events
from delivery import subscriptions, tasks
from integrations.configuration import save_subscription
from integrations.models import Subscription
from oversight.alerts import check_alerts
from tests.delivery.desk import approve, deliver, run_executor, save_mailbox
from tests.fakes.shop_systems import SIGNING_SECRET
from tickets.models import Ticket


@pytest.fixture
def subscribe(db, own_system):
    def subscribe(**values):
        seal_events()
        values |= {"url": own_system.url, "secret": SIGNING_SECRET}
        return save_subscription(actor=system_user(), values=values)

    return subscribe


@pytest.fixture
def push(work, own_system):
    def push():
        work.lose()
        seal_events()
        tasks.wake_subscriptions()
        work()
        return [(each["type"], each["data"]["ticket_id"]) for each in own_system.received.values()]

    return push


def test_a_subscriber_gets_its_teams_new_events_in_order_and_no_text(
    subscribe, push, own_system, mailbox, agent, other_team, settings
):
    settings.SANDBOX = True
    deliver(mailbox)
    subscribe(team=mailbox.team, events=["ticket.created", "action.*"])
    ticket = deliver(mailbox).ticket
    deliver(save_mailbox(team=other_team, address="trade@shop.test"))
    approve(agent, ticket)
    run_executor()

    names = ["ticket.created", "action.running", "action.succeeded"]
    assert push() == [(name, str(ticket.pk)) for name in names]
    assert "example.com" not in str(own_system.received)


def test_a_failing_subscriber_is_paused_and_misses_nothing(
    subscribe, push, own_system, mailbox, monkeypatch
):
    monkeypatch.setattr(subscriptions, "_EVENTS_A_TURN", 2)
    subscribe(events=["ticket.created"])
    created = [("ticket.created", str(deliver(mailbox).ticket_id)) for _ in range(5)]
    own_system.faults = [None, 500]
    assert push() == push() == created[:1]
    assert Subscription.objects.get().problem == "REFUSED"

    Subscription.objects.update(due_at=timezone.now())
    own_system.received.clear()
    assert push() == created[1:]
    assert not subscriptions.due_subscriptions().exists()


def test_gone_ends_a_subscription(subscribe, push, own_system, mailbox):
    subscribe()
    deliver(mailbox)
    own_system.faults = [410]
    assert (push(), Subscription.objects.get().enabled) == ([], False)


def test_an_alert_reaches_a_subscriber_that_names_it(subscribe, push, own_system, mailbox):
    subscribe(events=["alert.raised"])
    deliver(mailbox)
    Ticket.objects.update(due_at=timezone.now() - timedelta(hours=2))
    check_alerts()

    assert push() == [("alert.raised", None)]
    assert [each["data"]["kind"] for each in own_system.received.values()] == ["waiting"]
