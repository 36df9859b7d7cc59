"""Every other page, endpoint, admin list, command and periodic task, on small and large data."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import samples
from benchmarks.client import Answer, BenchmarkError, Client, WrongStatus
from benchmarks.commands import commands
from benchmarks.ours import Ours, signed_in
from benchmarks.servers import our_server
from benchmarks.stage import HOME, MAX_COPIED_TICKETS, Database, our_data, run, say, scratch_copy
from benchmarks.timing import Figures, Measurement

REPEATS = 3
# Regular expressions, dialogs about an action, the sign-in library's pages, and all of the admin
# but its index and lists.
_SKIPPED = re.compile(
    r".*\^|.*/dialogs/(complete|retry|settle)/|/accounts/|/admin/(?!(?!password)\w+/\w+/$|$)"
)
_QUERIES = {"diff": "?old=1&new=1", "progress": "?first=1&last=1000"}
_FILTERED = {
    "agent0": [
        *(f"/tickets/?view={view}" for view in ("mine", "unassigned", "escalated", "done")),
        *(f"/tickets/?view={view}&priority=urgent" for view in ("open", "done")),
        "/tickets/?view=done&category=legal",
        "/api/v1/tickets/?status=ESCALATED",
        "/api/v1/tickets/?q=refund",
    ],
    "supervisor": ["/dashboard/?days=90", "/dashboard/export/?days=90", "/mail/", "/escalations/"],
    "auditor": [
        *("/audit/", "/audit/?denials=on", "/audit/?name=reply.approved"),
        # Someone who works in none of this auditor's teams.
        "/audit/?actor=agent4@shop.test",
    ],
    "editor": ["/knowledge/?q=refund"],
}
_CHANGES: dict[str, dict[str, Any]] = {
    "notes": {"body": "Called the carrier."},
    "triage": {"priority": "high"},
    "assign": {"assignee": None},
    "share": {"email": "small@shop.test"},
    "facts": {"region": "US"},
    "runs": {},
    "messages": {"body": "Is there any news?"},
    "move": {"team": "team1"},
    "close": {"reason": "Solved."},
    "reopen": {"reason": "Not solved."},
    "replies": {"body": "We are looking into it.", "keep_open": True},
    "escalate": {"reason": "It needs a second opinion."},
}


def everything(tickets: int, *, stale: bool) -> Measurement:
    failures: list[str] = []
    columns = {samples.MIN_TICKETS: "ms_when_small", tickets: "ms"}
    figures: Figures = {}
    for size, column in sorted(columns.items(), reverse=True):
        with our_data(size, stale=stale) as data, TemporaryDirectory(dir=HOME) as folder:
            for name, measure in _cases(data, Path(folder)):
                try:
                    if ms := measure():
                        figures.setdefault(name, {})[column] = ms
                        say(f"{name}: {ms:,.0f} ms on {size:,} tickets")
                except BenchmarkError as error:
                    say(f"{name}: failed")
                    failures.append(str(error))
    slowest_first = sorted(figures.items(), key=lambda item: -max(item[1].values()))
    return Measurement(dict(slowest_first), failures=failures)


def _cases(data: Database, folder: Path) -> Iterator[tuple[str, Callable[[], float | None]]]:
    # Commands come first, so that the pages have their documents and eval runs to show.
    for name, arguments in commands(data.tickets, folder).items():
        yield f"signoff {name}", partial(_clock, data.command, *arguments)
    if data.tickets <= MAX_COPIED_TICKETS:
        with scratch_copy(Database("template0", data.tickets)) as empty:
            yield "signoff restore", partial(_clock, empty.command, "restore", folder / "backup")
    for line in run([sys.executable, "-m", "benchmarks.sweeps"], data.environment()).splitlines():
        name, ms = line.split()
        yield f"task {name}", partial(float, ms)
    started = time.perf_counter()
    with our_server(data, "web") as server:
        ready_ms = (time.perf_counter() - started) * 1000
        yield "signoff serve web, until ready", lambda: ready_ms
        ours, admin = Ours(server), signed_in(server, "admin")
        for route, path in _paths(data, ours.waiting_draft()[0]):
            yield f"GET {route}", partial(_read, admin, path)
        for login, paths in _FILTERED.items():
            client = signed_in(server, login)
            for path in paths:
                yield f"GET {path} as {login}", partial(_read, client, path)
        in_first_team = (each for each in ours.to_confirm if each.team == 0)
        ticket_ids = [ours.row(next(in_first_team))[0] for _each in range(REPEATS)]
        for name in _CHANGES:
            change = partial(_change, ours.supervisor, name, ticket_ids)
            yield f"POST /api/v1/tickets/<ticket_id>/{name}/", change
        asked = {"question": "How long do I have to send this back?", "team": "team0"}
        search = partial(admin.post_json, "/api/v1/knowledge/search/", asked, status=200)
        yield "POST /api/v1/knowledge/search/", partial(_repeated, search)


def _paths(data: Database, ticket_id: object) -> Iterator[tuple[str, str]]:
    """Each route for whose parameters there is something to put."""
    values = {"ticket_id": ticket_id, "slug": "returns", "number": 1, "team": "team0"}
    query = "SELECT id FROM tickets_message WHERE ticket_id = %s ORDER BY id"
    values["message_id"] = data.rows(query, ticket_id)[0][0]
    for (run_id,) in data.rows("SELECT id FROM evals_evalrun ORDER BY id LIMIT 1"):
        values["run_id"] = run_id
    for route in run([sys.executable, "-m", "benchmarks.routes"], data.environment()).split():
        template = re.sub(r"<\w+:(\w+)>", r"{\1}", route)
        known = set(re.findall(r"{(\w+)}", template)) <= set(values)
        if known and not _SKIPPED.match(route):
            path = template.format_map(values) + _QUERIES.get(Path(route).name, "")
            yield re.sub(r"<\w+:", "<", route), path


def _clock(function: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - started) * 1000


def _repeated(request: Callable[[], Answer]) -> float:
    request()
    return median(request().ms for _each in range(REPEATS))


def _read(client: Client, path: str) -> float | None:
    try:
        return _repeated(partial(client.get, path))
    except WrongStatus as error:
        if error.status == 405:
            return None
        if error.status == 302:
            return _repeated(partial(client.get, path, status=302))
        raise


def _change(client: Client, name: str, ticket_ids: list[object]) -> float:
    status = {"notes": 201, "messages": 201, "replies": 201, "runs": 202}.get(name, 200)
    times = []
    for path in (f"/api/v1/tickets/{pk}/" for pk in ticket_ids):
        body = _CHANGES[name]
        if name not in ("notes", "share", "runs", "messages"):
            body = body | {"expected_version": client.get(path).json()["version"]}
        times.append(client.post_json(f"{path}{name}/", body, status=status).ms)
    return median(times)
