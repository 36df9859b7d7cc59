"""The writes that people wait for. The test's own transaction adds two savepoint queries."""

import pytest

from integrations.models import Mailbox
from tests.support.desk import TicketClient, publish_returns


@pytest.fixture
def desk(api, agent, work):
    publish_returns()
    ticket = TicketClient.file(api(agent))
    work()
    return ticket


def test_filing(desk, django_assert_num_queries):
    with django_assert_num_queries(9):
        TicketClient.file(desk.client)


def test_confirming(desk, django_assert_num_queries):
    body = {"expected_version": 1, "ai_run_id": desk.get()["run"]["id"], "action": "CONFIRMED"}
    with django_assert_num_queries(14):
        assert desk.client.post(f"{desk.url}confirmations/", body).status_code == 201


def test_a_new_mail(desk, team, django_assert_num_queries):
    Mailbox.objects.create(team=team, address="support@shop.test")
    url, raw = "/api/v1/inbound-mail/support@shop.test/", b"From: kim@customer.test\n\nHello"
    with django_assert_num_queries(12):
        assert desk.client.generic("POST", url, raw, "message/rfc822").status_code == 201
