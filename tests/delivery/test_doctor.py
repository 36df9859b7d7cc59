"""What the Mail page and `doctor` say of connectors."""

import pytest

from integrations.models import Connector
from operations.mail_checks import check_connectors
from tests.delivery.desk import (
    add_order,
    approve_refund,
    deliver,
    look_up,
    run_executor,
    save_connector,
)
from tests.fakes.shop_systems import SIGNING_SECRET
from tests.support.processes import free_port


def findings():
    return [check.ok or check.detail for check in check_connectors()]


@pytest.fixture
def webhook(db, own_system):
    values = {"url": own_system.url, "secret": SIGNING_SECRET, "actions": ["refund"]}
    return save_connector(kind="webhook", **values)


@pytest.mark.parametrize(
    ("fault", "problem"), [(500, "NO_ANSWER"), (401, "LOGIN_REFUSED"), (404, "REFUSED")]
)
def test_a_failing_webhook_shows_its_problem_until_a_call_works(
    webhook, own_system, mailbox, agent, fault, problem
):
    own_system.faults = [fault]
    for order, expected in (("A100", problem), ("A200", "")):
        add_order(order, f"{order}@example.com")
        approve_refund(agent, deliver(mailbox, from_=f"{order}@example.com").ticket, order)
        run_executor()
        look_up()
        assert Connector.objects.get().problem == expected


def test_doctor_tries_a_webhook_and_performs_nothing(webhook, own_system):
    assert (findings(), own_system.received) == ([True], {})
    save_connector(webhook.pk, secret="A" * 32)
    assert findings() == ["LOGIN_REFUSED"]
    save_connector(webhook.pk, url=f"http://127.0.0.1:{free_port()}", secret=SIGNING_SECRET)
    assert findings() == ["UNREACHABLE"]


def test_doctor_tries_the_stripe_key_and_pays_nothing(stripe):
    assert (findings(), stripe.refunds) == ([True], [])
    save_connector(stripe.connector.pk, secret="rk_test_revoked")
    assert findings() == ["LOGIN_REFUSED"]


def test_doctor_reaches_a_subscriber_without_an_event(api, admin, own_system):
    for url in (own_system.url, f"http://127.0.0.1:{free_port()}"):
        api(admin).post("/api/v1/subscriptions/", {"url": url, "secret": SIGNING_SECRET})
    assert (findings(), own_system.received) == ([True, "UNREACHABLE"], {})
