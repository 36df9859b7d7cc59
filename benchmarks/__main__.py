import argparse
import json
import signal
import sys
from pathlib import Path

from benchmarks import stage
from benchmarks.agents import agents
from benchmarks.browser import browser
from benchmarks.chart import chart
from benchmarks.client import BenchmarkError
from benchmarks.comparison import compare
from benchmarks.data.corpus import PASSWORD
from benchmarks.drafts import drafts
from benchmarks.everything import everything
from benchmarks.samples import MIN_TICKETS
from benchmarks.scale import scale
from benchmarks.servers import our_server
from benchmarks.timing import Measurement

MAX_TICKETS = 5_000_000
MODES = {
    "peer": "the eight everyday operations, beside django-helpdesk",
    "agents": "fifty agents acting every two seconds",
    "browser": "from a key to its result in Chromium, over a slow network",
    "drafts": "drafting's delay and throughput, a backlog, and the idle demo's memory",
    "everything": "every other page, endpoint, command and periodic task, slowest first",
    "serve": "only serve the generated data, for profiling",
}


def options() -> argparse.Namespace:
    about = "With no mode: each operation on N tickets and on a tenth. See docs/performance.md."
    parser = argparse.ArgumentParser("./run bench", description=about)
    modes, add = parser.add_mutually_exclusive_group(), parser.add_argument
    for mode, text in MODES.items():
        modes.add_argument(f"--{mode}", action="store_true", help=text)
    add("--tickets", type=int, default=100_000, metavar="N", help="default: 100000")
    add("--rounds", type=int, default=30, metavar="N", help="for each median; default: 30")
    add("--json", action="store_true", help="print JSON in place of a table")
    add("--chart", type=Path, metavar="FILE", help="with --peer, also draw the result as SVG")
    add("--stale", action="store_true", help="use cached data even if it should be loaded anew")
    given = parser.parse_args()
    most = stage.MAX_COPIED_TICKETS if given.drafts else MAX_TICKETS
    if not MIN_TICKETS <= given.tickets <= most:
        parser.error(f"--tickets is from {MIN_TICKETS} to {most}")
    if given.rounds < 1:
        parser.error("--rounds is at least 1")
    if given.chart and not (given.peer and given.chart.parent.is_dir()):
        parser.error("--chart needs --peer, and a folder that exists")
    return given


def serve(tickets: int, *, stale: bool) -> None:
    with stage.our_data(tickets, stale=stale) as data, our_server(data, "web") as server:
        print(f"http://127.0.0.1:{server.port}/ as agent0@shop.test, password {PASSWORD}")
        print(f"export SIGNOFF_HOME={data.home} SIGNOFF_SANDBOX=true DATABASE_URL={data.url}")
        print("Ctrl-C stops it.", flush=True)
        signal.pause()


def measure(given: argparse.Namespace) -> Measurement:
    for name, function in {"agents": agents, "drafts": drafts, "everything": everything}.items():
        if getattr(given, name):
            return function(given.tickets, stale=given.stale)
    timed = browser if given.browser else compare if given.peer else scale
    return timed(given.tickets, given.rounds, stale=given.stale)


def main() -> None:
    given = options()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with stage.POSTGRES.in_use():
        if given.serve:
            serve(given.tickets, stale=given.stale)
            return
        result = measure(given)
    rounded = {
        name: {column: round(value, 2) for column, value in row.items()}
        for name, row in result.figures.items()
    }
    print(json.dumps(rounded) if given.json else result.table())
    if given.chart:
        given.chart.write_text(chart(result.figures, given.tickets), encoding="utf-8")
    if result.failures:
        raise BenchmarkError("\n".join([f"{len(result.failures)} failed:", *result.failures]))


try:
    main()
except BenchmarkError as error:
    sys.exit(f"bench: {error}")
except KeyboardInterrupt:
    sys.exit(130)
