"""Starting, stopping and restarting, with real processes."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
import requests

from tests.fakes.model_server import ModelServer, Reply, suggestion
from tests.support.processes import free_port, running, wait_until

pytestmark = pytest.mark.chaos


def healthy(service):
    try:
        return requests.get(f"{service.url}/healthz", timeout=20).status_code == 200
    except requests.ConnectionError:
        return False


def all_gone(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return wait_until(lambda: all(map(gone, processes)), 30)


@pytest.fixture
def held_model(installation):
    """A model that answers nothing until `answer` is set."""
    with ModelServer() as model:
        model.answer = threading.Event()
        model.script(lambda call: Reply(suggestion(call.input), gate=model.answer))
        installation.settings |= model.environment()
        installation.set_up()
        yield model
        model.answer.set()


def test_the_demo_starts_survives_kill_9_and_stops_on_ctrl_c(installation):
    with running("demo", SIGNOFF_DEMO_PASSWORD="a demo password", **installation.settings) as demo:
        assert "agent@demo.test" in demo.output()
        processes = demo.process.children(recursive=True)
        listening = {
            each.laddr
            for process in processes
            if process.username() == demo.process.username()
            for each in process.net_connections()
            if each.status == "LISTEN"
        }
        assert listening == {("127.0.0.1", demo.port)}
        installation.tokens["agent"] = installation.run("create_token", "agent@demo.test").stdout[
            :-1
        ]
        ticket = installation.client(demo, "agent").open_ticket()
        for process in [demo.process, *processes]:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    with running("demo", port=demo.port, **installation.settings) as demo:
        assert installation.client(demo, "agent").get(f"tickets/{ticket['id']}/")
        assert requests.get(f"{demo.url}/static/admin/css/base.css").ok
        processes = demo.process.children(recursive=True)
        assert demo.stop(signal.SIGINT) == 0
        assert all_gone(processes)

    public = installation.run("serve", "--host", "0.0.0.0", "scheduler", check=False)
    assert public.returncode and "on this machine only" in public.stderr


def test_the_demo_stays_out_of_a_real_database(installation):
    installation.run("create_user", "owner@shop.test", "--role", "admin")
    assert installation.run("demo", "--port", free_port(), check=False).returncode
    assert installation.run("create_token", "admin@demo.test", check=False).returncode


def test_serve_restarts_what_dies_and_leaves_nothing_when_it_is_killed(installation):
    service = installation.serve()
    assert "create_user" in service.output()
    taken = installation.run("serve", "--port", service.port, check=False)
    assert "Cannot listen" in taken.stderr

    for role in ["web", "scheduler"]:
        dead = service.role(role)
        dead.kill()
        wait_until(lambda: service.role(role) not in (None, dead))  # noqa: B023
    os.kill(installation.database.pid(), signal.SIGKILL)
    wait_until(lambda: "The database ended" in service.output() and healthy(service))

    roles = [service.role(role) for role in ["web", "ai", "delivery", "scheduler"]]
    everything = roles + roles[0].children()
    service.process.kill()
    assert all_gone(everything)
    installation.run("migrate")
    assert not installation.database.is_alive()


def test_stopping_lets_a_draft_in_hand_finish(installation, held_model):
    installation.enter_context(installation.database.in_use())
    service = installation.serve()
    installation.client(service).open_ticket()
    wait_until(lambda: held_model.calls)

    service.process.terminate()
    wait_until(lambda: not healthy(service))
    held_model.answer.set()

    assert service.process.wait(30) == 0
    assert installation.sql("SELECT status, attempt FROM ai_runs_airun") == [("WAIT_CONFIRM", 1)]


def test_a_full_worker_still_takes_an_agents_own_request(installation, held_model):
    client = installation.client(installation.serve())
    with ThreadPoolExecutor(4) as pool:
        emails = [f"c{n}@example.com" for n in range(200)]
        tickets = list(pool.map(lambda email: client.open_ticket(customer_email=email), emails))
    wait_until(lambda: len(held_model.calls) >= 32)
    time.sleep(1)
    assert len(held_model.calls) == 32

    held_model.script(lambda call: suggestion(call.input))
    client.post(f"tickets/{tickets[-1]['id']}/runs/")
    assert client.drafted(tickets[-1])["run"]["status"] == "WAIT_CONFIRM"
    assert len(held_model.calls) == 33


def test_with_the_broker_down_a_ticket_is_accepted_and_drafted_later(installation, redis):
    installation.set_up()
    redis.kill()
    client = installation.client(installation.serve(CELERY_BROKER_URL=redis.url))
    ticket = client.open_ticket()
    time.sleep(3)
    assert client.get(f"tickets/{ticket['id']}/")["run"]["status"] == "QUEUED"

    redis.start()
    assert client.drafted(ticket, 120)["run"]["status"] == "WAIT_CONFIRM"
