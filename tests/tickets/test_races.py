"""Real threads on real connections."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from tests.conftest import CUSTOMER, make_order
from tests.support.desk import TicketClient, claim, publish_returns
from tickets.models import Action, Ticket

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(calls):
    barrier = Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def statuses(requests):
    calls = [lambda each=each: each[0].post(*each[1:]).status_code for each in requests]
    return Counter(at_once(calls))


def test_eight_confirmations_give_one_201_and_seven_409s(api, agent, work):
    publish_returns()
    desk = TicketClient.file(api(agent))
    work()
    body = {"expected_version": 1, "ai_run_id": desk.get()["run"]["id"], "action": "CONFIRMED"}

    requests = [(api(agent), f"{desk.url}confirmations/", body) for _ in range(8)]

    assert statuses(requests) == {201: 1, 409: 7}
    assert desk.actions() == [("reply", "PENDING")]


def test_eight_tickets_share_one_orders_money(api, agent):
    make_order()
    body = {"expected_version": 1, "body": "Hello", "kind": "refund"}
    body["override_reason"] = "Each is for another item"
    body["proposal"] = {"order": "A1023", "amount": "20"}
    desks = [TicketClient.file(api(agent)) for _ in range(8)]

    assert statuses([(d.client, f"{d.url}replies/", body) for d in desks]) == {201: 2, 400: 6}


def test_eight_retries_of_one_external_id_file_one_ticket(api, integration):
    body = {"subject": "Hi", "body": "Hi", "customer_email": CUSTOMER, "external_id": "7"}
    requests = [(api(integration), "/api/v1/tickets/", body) for _ in range(8)]

    assert statuses(requests) == {201: 1, 200: 7}
    assert Ticket.objects.count() == 1


def test_eight_executors_claim_an_action_once(api, agent):
    action_id = TicketClient.file(api(agent)).reply().json()["id"]

    assert sum(map(bool, at_once([lambda: claim(action_id)] * 8))) == 1
    assert Action.objects.get().attempt == 1
