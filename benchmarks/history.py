"""What an import of history costs. It adds invented tickets, so give it a data folder of its own:

SIGNOFF_HOME=/tmp/history ./run shell -c "from benchmarks.history import *; measure('mbox', 5000)"
"""

import json
import os
import random
import resource
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management import call_command

from core.database import execute

MAILBOX = "support@shop.test"
POLICIES = Path(__file__).parents[1] / "fixtures" / "demo" / "policies"


def tickets(count: int) -> Iterator[tuple[int, str, list[tuple[datetime, str]]]]:
    """Three messages each, of three sentences from the demo's policies, in either language."""
    lines = [line for file in POLICIES.glob("*.md") for line in file.read_text().splitlines()]
    sentences = [each for line in lines for each in line.split(". ") if len(each) > 30]
    chance, first = random.Random(count), time.time_ns() // 1000
    for number in range(first, first + count):
        at = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=chance.randrange(500_000))
        texts = (f"{number}: {'. '.join(chance.sample(sentences, 3))}" for _message in range(3))
        said = [(at + timedelta(hours=hour), text) for hour, text in enumerate(texts)]
        yield number, f"c{first + chance.randrange(count)}@example.com", said


def as_mbox(number: int, customer: str, said: list[tuple[datetime, str]]) -> str:
    mails = []
    for turn, (at, text) in enumerate(said):
        sender, to = (MAILBOX, customer) if turn == 1 else (customer, MAILBOX)
        earlier = " ".join(f"<{number}.{each}@old.test>" for each in range(turn))
        quoted = f"\n\nOn Monday, {to} wrote:\n> {said[turn - 1][1]}" if turn else ""
        mails.append(
            f"From {sender} {at.ctime()}\nFrom: {sender}\nTo: {to}\nDate: {format_datetime(at)}\n"
            f"Subject: {'Re: ' * bool(turn)}Order {number}\n"
            f"Message-ID: <{number}.{turn}@old.test>\n"
            f"References: {earlier}\nContent-Type: text/plain; charset=utf-8\n\n{text}{quoted}\n\n"
        )
    return "".join(mails)


def as_zendesk(number: int, customer: str, said: list[tuple[datetime, str]]) -> str:
    comments = [
        {"id": turn + 1, "author_id": 2 if turn == 1 else 1, "body": text, "created_at": at}
        for turn, (at, text) in enumerate(said)
    ]
    ticket: dict[str, Any] = {"id": number, "status": "closed", "subject": f"Order {number}"}
    ticket |= {"created_at": said[0][0], "requester": {"id": 1, "email": customer}}
    return json.dumps(ticket | {"comments": comments}, default=datetime.isoformat) + "\n"


def database_seconds() -> float:
    """The CPU time of this connection's server process, which must be on this Linux machine."""
    [(pid,)] = execute("SELECT pg_backend_pid()")
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(kind: str, count: int) -> None:
    write = {"mbox": as_mbox, "zendesk": as_zendesk}[kind]
    with TemporaryDirectory() as folder:
        with (path := Path(folder) / "history").open("w") as file:
            file.writelines(write(*ticket) for ticket in tickets(count))
        began = time.monotonic(), time.process_time(), database_seconds()
        call_command("import_tickets", path, mailbox=MAILBOX)
    print(
        f"{kind}, {count} tickets: {time.monotonic() - began[0]:.1f} s; CPU",
        f"{time.process_time() - began[1]:.1f} s here, {database_seconds() - began[2]:.1f} s in",
        f"PostgreSQL; at most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB",
    )
