"""Tickets flow from filing to sent reply while every part is killed at random."""

import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import psycopg
import pytest
import requests

from tests.fakes.model_server import ModelServer, Reply, suggestion
from tests.faults.installation import QUESTION
from tests.faults.outside import connected_outside
from tests.support.processes import wait_until

pytestmark = pytest.mark.chaos

ROLES = ["web", "ai", "delivery", "scheduler"]
# A reply may wait on a refund that is in doubt: a supervisor then has the ticket.
UNSETTLED = """
    SELECT a.kind, a.status FROM tickets_action a
    LEFT JOIN tickets_action d ON d.id = a.depends_on_id
    WHERE a.status IN ('PENDING', 'RUNNING') AND d.status IS DISTINCT FROM 'UNKNOWN'
    UNION ALL SELECT 'run', status FROM ai_runs_airun WHERE status IN ('QUEUED', 'RUNNING')
"""


@pytest.fixture
def shop(installation):
    with ModelServer() as model:
        model.script(lambda call: Reply(suggestion(call.input), delay=0.3))
        installation.settings |= model.environment() | {
            "SIGNOFF_MODEL_DEADLINE_SECONDS": 15,
            "SIGNOFF_LEASE_MARGIN_SECONDS": 5,
            "SIGNOFF_LOG_LEVEL": "WARNING",
        }
        installation.set_up()
        yield installation
        installation.close()


def test_one_machine(shop, short):
    service = shop.serve()
    victims = {role: killer(service, role) for role in ROLES}
    # The launcher restarts it, and it is the broker as well.
    victims["postgres"] = lambda: os.kill(shop.database.pid(), signal.SIGKILL)
    flow(shop, [service], victims, short=short)


def test_several_machines_on_redis(shop, redis, short):
    shop.enter_context(shop.database.in_use())
    shop.settings |= {"DATABASE_URL": shop.database.url(), "CELERY_BROKER_URL": redis.url}
    shop.settings |= {"SIGNOFF_WEB_WORKERS": 1}
    machines = [shop.serve(), shop.serve()]

    def restart_postgres():
        os.kill(shop.database.pid(), signal.SIGKILL)
        time.sleep(2)
        shop.database.start()

    def restart_redis():
        redis.kill()
        time.sleep(2)
        redis.start()

    victims = {f"{role} {n}": killer(it, role) for n, it in enumerate(machines) for role in ROLES}
    victims |= {"postgres": restart_postgres, "redis": restart_redis}
    flow(shop, machines, victims, short=short)


def killer(service, role):
    def kill():
        with suppress(psutil.Error, ProcessLookupError):
            os.killpg(wait_until(lambda: service.role(role)).pid, signal.SIGKILL)

    return kill


def flow(shop, services, victims, *, short):
    count = 60 if short else 1000
    clients = [shop.client(service) for service in services]
    admin = shop.client(services[0], "admin")
    orders = [
        {"number": f"A{1000 + n}", "total": "49.00", "currency": "USD", "customer_email": email(n)}
        for n in range(0, count, 4)
    ]
    assert admin.request("POST", "orders/", json=orders).ok
    chance, started = random.Random(7), time.monotonic()

    # Kills follow progress and not the clock, so that a slow machine gets the same test.
    rounds = 1 if short else 20 // len(victims)
    plan = [name for _ in range(rounds) for name in chance.sample(list(victims), len(victims))]
    moments = sorted(chance.sample(range(1, count * 9 // 10), len(plan)))

    with connected_outside(admin) as outside, ThreadPoolExecutor(10 if short else 40) as people:
        served = [people.submit(serve, clients, n) for n in range(count)]
        for name, moment in zip(plan, moments, strict=True):
            while sum(each.done() for each in served) < moment:
                time.sleep(0.02)
            victims[name]()
        accepted = {each.result() for each in served}
        wait_until(lambda: settled(shop, hurry=short), 300, explain=lambda: shop.sql(UNSETTLED))

    assert {str(id) for (id,) in shop.sql("SELECT id FROM tickets_ticket")} == accepted
    assert len(accepted) == count
    assert outside.repeats() == []
    outcomes = check_actions(shop, outside, count)
    finished_twice = """SELECT run_id FROM audit_auditevent WHERE name IN
        ('airun.wait_confirm', 'airun.fallback', 'airun.failed') GROUP BY 1 HAVING count(*) > 1"""
    assert shop.sql(finished_twice) == []
    runs = dict(shop.sql("SELECT status, count(*) FROM ai_runs_airun GROUP BY 1"))
    assert runs["COMPLETED"] > count * 0.8
    assert "verifies" in shop.run("verify_audit").stdout
    retried = shop.sql("SELECT count(*) FROM ai_runs_airun WHERE attempt > 1")[0][0]
    seconds = round(time.monotonic() - started)
    print(f"\nResult: {count} tickets, {len(plan)} kills, {seconds} s", runs, outcomes)
    print(f"Result: {retried} runs needed another attempt")


def email(n):
    return f"customer{n}@example.com"


def serve(clients, n):
    """Be one customer's integration and agent, trying again after any fault, as they would."""
    deadline = time.monotonic() + 400
    fields = {"subject": "Returns", "body": QUESTION, "customer_email": email(n)}
    path, answer = None, None
    for turn in range(n, 10**6):
        assert time.monotonic() < deadline, f"Ticket {n} is stuck: {answer and answer.text}"
        client = clients[turn % len(clients)]
        with suppress(requests.RequestException):
            if path:
                answer = client.request("GET", path)
            else:
                answer = client.request("POST", "tickets/", json=fields | {"external_id": str(n)})
            if answer.status_code < 500:
                assert answer.ok, answer.text  # A 404 here is an accepted ticket that was lost.
                ticket = answer.json()
                path = f"tickets/{ticket['id']}/"
                if ticket["actions"]:
                    return ticket["id"]
                if ticket["run"]["status"] not in ("QUEUED", "RUNNING"):
                    answer = sign_off(client, path, ticket, n)
                    if answer.ok:
                        return ticket["id"]
                    assert answer.status_code in (409, 503), answer.text
        time.sleep(2)
    raise AssertionError


def sign_off(client, path, ticket, n):
    plan = {"expected_version": ticket["version"]}
    if n % 4 == 0:
        plan |= {"kind": "refund", "proposal": {"order": f"A{1000 + n}", "amount": "5.00"}}
    if ticket["run"]["status"] == "WAIT_CONFIRM":
        plan |= {"ai_run_id": ticket["run"]["id"], "action": "CONFIRMED"}
        return client.request("POST", f"{path}confirmations/", json=plan)
    return client.request("POST", f"{path}replies/", json=plan | {"body": "Thank you."})


def settled(shop, *, hurry):
    time.sleep(1)
    with suppress(psycopg.OperationalError):
        if hurry:  # The short form does not sit out a dead executor's two-minute lease.
            shop.sql("""UPDATE tickets_action SET lease_until = now() + interval '5 s'
                WHERE lease_until > now() + interval '5 s'""")
        return not shop.sql(UNSETTLED)
    return False


def check_actions(shop, outside, count):
    """What the record says happened did happen, and every doubt is in a supervisor's hands."""
    actions = shop.sql("""
        SELECT a.kind, a.status, t.status, coalesce(a.payload->>'to', a.payload->>'order')
        FROM tickets_action a JOIN tickets_ticket t ON t.id = a.ticket_id""")
    done = set(outside.mails + outside.refunds)
    assert Counter(kind for kind, *_ in actions) == {"reply": count, "refund": count // 4}
    for _, status, ticket_status, target in actions:
        assert status == "SUCCEEDED" or ticket_status == "ESCALATED"
        assert status == "UNKNOWN" or (target in done) == (status == "SUCCEEDED")
    outcomes = Counter(status for _, status, *_ in actions)
    assert outcomes["SUCCEEDED"] > len(actions) * 0.8
    return outcomes
