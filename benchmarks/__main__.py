import argparse
import json
import signal
import sys

from benchmarks import stage
from benchmarks.client import BenchmarkError
from benchmarks.comparison import compare
from benchmarks.data.corpus import PASSWORD
from benchmarks.timing import Result

FEWEST_TICKETS, MOST_TICKETS = 2000, 5_000_000


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run bench", description="See docs/performance.md.")
    modes = parser.add_mutually_exclusive_group()
    for mode, text in {
        "peer": "the eight everyday operations, beside django-helpdesk",
        "serve": "only serve the generated data, for profiling",
    }.items():
        modes.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=text)
    parser.add_argument("--tickets", type=int, default=100_000, metavar="N")
    parser.add_argument("--rounds", type=int, default=30, metavar="N", help="for each median")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    parser.add_argument(
        "--stale", action="store_true", help="use cached data even if it should be loaded anew"
    )
    given = parser.parse_args()
    if not FEWEST_TICKETS <= given.tickets <= MOST_TICKETS:
        parser.error(f"--tickets is from {FEWEST_TICKETS} to {MOST_TICKETS}")
    if given.rounds < 1:
        parser.error("--rounds is at least 1")
    # Each round uses up waiting drafts, and small data has few.
    given.rounds = min(given.rounds, given.tickets // 150)
    return given


def serve(tickets: int, *, stale: bool) -> None:
    with stage.our_data(tickets, stale=stale) as data, stage.our_server(data, "web") as server:
        print(f"http://127.0.0.1:{server.port}/ as agent0@shop.test, password {PASSWORD}")
        print(f"export SIGNOFF_HOME={stage.HOME} SIGNOFF_SANDBOX=true DATABASE_URL={data.url}")
        print("Ctrl-C stops it.", flush=True)
        signal.pause()


def measure(given: argparse.Namespace) -> Result:
    return compare(given.tickets, given.rounds, stale=given.stale)


def main() -> None:
    given = options()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with stage.POSTGRES.in_use():
        if given.mode == "serve":
            serve(given.tickets, stale=given.stale)
            return
        result = measure(given)
    rounded = {
        name: {column: round(value, 2) for column, value in row.items()}
        for name, row in result.figures.items()
    }
    print(json.dumps(rounded) if given.json else result.table())


try:
    main()
except BenchmarkError as error:
    sys.exit(f"bench: {error}")
except KeyboardInterrupt:
    sys.exit(130)
