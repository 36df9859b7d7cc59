"""Drafting, with a stand-in model on loopback: its delay, its throughput, and a backlog."""

import threading
import time
from importlib import import_module
from itertools import cycle
from statistics import fmean, median
from typing import Any

import psycopg
import yaml

from benchmarks import samples
from benchmarks.client import BenchmarkError
from benchmarks.data.corpus import DEMO, TOPICS, order_number
from benchmarks.memory import idle_demo
from benchmarks.ours import ticket_body, with_token
from benchmarks.servers import Server, our_server, wait_until
from benchmarks.stage import our_data, say
from benchmarks.timing import WARM_UP, Figures, Measurement, p95

MODEL_SECONDS = 5
BACKLOG = 5000
PROBES = 5
_QUESTIONS = [*TOPICS, *yaml.safe_load((DEMO / "tickets.yaml").read_text())]


class Desk:
    """Files the demo shop's own questions, and watches the database for what comes of them."""

    def __init__(self, server: Server) -> None:
        self.shop, self.agent = with_token(server, "integration"), with_token(server, "agent0")
        self.url, self.questions = server.database.url, cycle(_QUESTIONS)

    def file(self) -> tuple[Any, float]:
        story, asked = samples.new_story(), next(self.questions)
        # The number makes each text new to any cache.
        text = {
            "subject": asked["subject"],
            "body": f"{asked['body']} {order_number(story.number)}",
        }
        answer = self.shop.post_json("/api/v1/tickets/", ticket_body(story) | text)
        return answer.json(), answer.ms

    def warm_up(self) -> None:
        for _each in range(WARM_UP):
            self.outcome("ai_runs_airun", self.file()[0]["run"]["id"])

    def outcome(self, table: str, pk: str) -> tuple[str, float]:
        """The status in which this run or action ends, and when that could first be read."""
        query = f"""SELECT status FROM {table}
            WHERE id = %s AND status NOT IN ('QUEUED', 'PENDING', 'RUNNING')"""
        with psycopg.connect(self.url, autocommit=True) as database:
            cursor = database.cursor()
            wait_until(lambda: cursor.execute(query, [pk]).rowcount, table, every=0.005)
            return cursor.fetchall()[0][0], time.perf_counter()

    def ticket_to_draft(self, count: int) -> dict[str, float]:
        """The time for each ticket that gets a checked draft. The rest never reach the model."""
        times = {}
        for _each in range(count):
            started = time.perf_counter()
            ticket = self.file()[0]
            status, ended = self.outcome("ai_runs_airun", ticket["run"]["id"])
            if status == "WAIT_CONFIRM":
                times[ticket["id"]] = (ended - started) * 1000
        if len(times) < count / 2:
            raise BenchmarkError(f"Only {len(times)} of {count} tickets got a draft.")
        return times

    def ask_and_send(self, ticket_id: str) -> tuple[float, float]:
        """An agent's own request for a draft, less the model's time, and then its sending."""
        path, started = f"/api/v1/tickets/{ticket_id}/", time.perf_counter()
        run_id = self.agent.post_json(f"{path}runs/", {}, status=202).json()["id"]
        drafted = self.outcome("ai_runs_airun", run_id)[1] - started - MODEL_SECONDS
        body = {"expected_version": self.agent.get(path).json()["version"], "ai_run_id": run_id}
        started = time.perf_counter()
        answer = self.agent.post_json(f"{path}confirmations/", body | {"action": "CONFIRMED"})
        status, ended = self.outcome("tickets_action", answer.json()["reply_id"])
        answer.ms_if(status == "SUCCEEDED")
        return drafted * 1000, (ended - started) * 1000


class SlowModel:
    def __init__(self, answer: Any) -> None:
        self.answer = answer
        self.in_flight: set[int] = set()

    def __call__(self, call: Any) -> Any:
        self.in_flight.add(threading.get_ident())
        time.sleep(MODEL_SECONDS)
        self.in_flight.remove(threading.get_ident())
        return self.answer(call)

    def watch(self, seconds: int) -> dict[str, float]:
        counts = []
        for _each in range(seconds * 20):
            counts.append(len(self.in_flight))
            time.sleep(0.05)
        return {"most": max(counts), "mean": fmean(counts)}


def drafts(tickets: int, *, stale: bool) -> Measurement:
    fake = import_module("tests.fakes.model_server")  # by name, as the tests are not typed
    figures: Figures = {}
    with fake.ModelServer() as model, our_data(tickets, stale=stale) as data:
        settings = model.environment() | {"SIGNOFF_UNDO_SECONDS": "0"}
        with our_server(data, **settings) as server:
            say("Timing from ticket to checked draft.")
            desk = Desk(server)
            desk.warm_up()
            drafted = desk.ticket_to_draft(100)
            figures["ticket_to_draft"] = _summary(list(drafted.values()))
            query = "SELECT id::text FROM tickets_ticket WHERE id = ANY(%s) AND risk_level = 'low'"
            ordinary = [pk for (pk,) in data.rows(query, list(drafted))]
            model.script(slow := SlowModel(fake.draft()))
            figures |= _probe(desk, ordinary[:PROBES], "idle")
        with our_server(data, "web") as server:
            say(f"Filing a backlog of {BACKLOG:,}.")
            desk = Desk(server)
            for _each in range(BACKLOG):
                desk.file()
        with our_server(data, **settings) as server:
            desk = Desk(server)
            wait_until(lambda: slow.in_flight, "the first call")
            time.sleep(2 * MODEL_SECONDS)
            figures["calls_in_flight"] = slow.watch(4 * MODEL_SECONDS)
            figures |= _probe(desk, ordinary[PROBES : 2 * PROBES], "backlog")
            left = data.rows("SELECT count(*) FROM ai_runs_airun WHERE status = 'QUEUED'")[0][0]
            figures["backlog_left"] = {"count": left}
    say("Starting the demo.")
    return Measurement(figures | {"idle_demo": idle_demo()})


def _probe(desk: Desk, ticket_ids: list[str], when: str) -> Figures:
    say(f"Timing an agent's own request and a send: {when}.")
    asked, sent = zip(*map(desk.ask_and_send, ticket_ids), strict=True)
    return {f"own_draft_{when}": _summary(list(asked)), f"send_{when}": _summary(list(sent))}


def _summary(times: list[float]) -> dict[str, float]:
    return {"count": len(times), "ms": median(times), "p95_ms": p95(times)}
