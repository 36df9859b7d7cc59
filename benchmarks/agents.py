"""Fifty agents, each acting every two seconds, while a ticket a second arrives and is drafted."""

import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from statistics import median

from benchmarks.client import BenchmarkError, Client
from benchmarks.data.corpus import AGENTS, numbers_in, order_number
from benchmarks.drafts import Desk
from benchmarks.ours import signed_in
from benchmarks.servers import Server, our_server
from benchmarks.stage import our_data, say
from benchmarks.timing import Measurement, p95

EVERY_SECONDS = 2
TICKETS_EACH = 6
Steps = Iterator[tuple[str, float]]


def agents(tickets: int, *, stale: bool) -> Measurement:
    times: dict[str, list[float]] = defaultdict(list)
    failures: list[str] = []

    def keep_pace(steps: Steps, due: float, every: float) -> None:
        try:
            while True:
                # An answer so slow that it delays the next action counts against that one too.
                late = max(time.monotonic() - due, 0)
                time.sleep(max(due - time.monotonic(), 0))
                if (step := next(steps, None)) is None:
                    return
                times[step[0]].append(step[1] + late * 1000)
                due += every
        except (BenchmarkError, HTTPException, OSError) as error:
            failures.append(str(error))

    with our_data(tickets, stale=stale) as data, our_server(data) as server:
        say(f"Signing in {AGENTS} agents.")
        desk = Desk(server)
        shifts = [_shift(server, agent) for agent in range(AGENTS)]
        desk.warm_up()
        say("Working.")
        start, cycle = time.monotonic() + 1, 5 * EVERY_SECONDS
        arrivals = (("new ticket", desk.file()[1]) for _ in range(cycle * (TICKETS_EACH + 1)))
        with ThreadPoolExecutor(AGENTS + 1) as threads:
            # Spread over a whole cycle, or all would confirm in the same two seconds.
            running = [
                threads.submit(keep_pace, shift, start + cycle * at / AGENTS, EVERY_SECONDS)
                for at, shift in enumerate(shifts)
            ]
            keep_pace(arrivals, start, 1)
        for each in running:
            each.result()
    rows = {"all": [ms for each in times.values() for ms in each], **times}
    figures = {
        name: {"requests": len(each), "ms": median(each), "p95_ms": p95(each), "max_ms": max(each)}
        for name, each in rows.items()
    }
    figures["all"]["errors"] = len(failures)
    return Measurement(figures, failures=failures)


def _shift(server: Server, agent: int) -> Steps:
    query = """SELECT t.id, subject FROM tickets_ticket t
        JOIN accounts_user u ON u.id = assignee_id
        WHERE u.email = %s AND status = 'WAIT_CONFIRM' ORDER BY waiting_since LIMIT %s"""
    own = server.database.rows(query, f"agent{agent}@shop.test", TICKETS_EACH)
    client = signed_in(server, f"agent{agent}")
    return (step for pk, subject in own for step in _work_on(client, f"/tickets/{pk}/", subject))


def _work_on(client: Client, url: str, subject: str) -> Steps:
    (number,) = numbers_in(subject)
    page = client.get("/tickets/")
    yield "inbox", page.ms_if(numbers_in(page.text))
    page = client.get(url)
    form = page.composer()
    yield "ticket", page.ms_if(form["run"])
    page = client.get("/tickets/list/", q=order_number(number) if number % 8 == 2 else "refund")
    yield "search", page.ms_if(numbers_in(page.text))
    form["body"] += "\nThank you for your patience."
    page = client.post(f"{url}check/", form, status=200, htmx=True)
    yield "edit", page.ms_if("X-Text-Saved" in page.headers)
    page = client.post(f"{url}confirm/", form, status=200, htmx=True)
    yield "confirm", page.ms_if("HX-Redirect" in page.headers)
