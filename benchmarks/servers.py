"""Starting and stopping either product's server, on loopback."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from benchmarks.client import BenchmarkError, Client
from benchmarks.stage import (
    HOME,
    ROOT,
    WEB_THREADS,
    WEB_WORKERS,
    Database,
    peer_environment,
    peer_python,
)


@dataclass(frozen=True)
class Server:
    database: Database
    port: int


@contextmanager
def our_server(database: Database, *roles: str, **settings: str) -> Iterator[Server]:
    port = free_port()
    command = [sys.executable, "-m", "config", "serve", "--port", port, *roles]
    with serving(command, database.environment() | settings, port, "/healthz"):
        yield Server(database, port)


@contextmanager
def their_server(database: Database) -> Iterator[Server]:
    port = free_port()
    command = [
        *(peer_python(), "-m", "granian", "--interface", "wsgi"),
        *("--host", "127.0.0.1", "--port", port),
        *("--workers", WEB_WORKERS, "--blocking-threads", WEB_THREADS),
        *("--workers-kill-timeout", 5, "benchmarks.peer_site.wsgi:application"),
    ]
    with serving(command, peer_environment(database), port, "/login/"):
        yield Server(database, port)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(
    command: Iterable[object], environment: Mapping[str, str], port: int, ready_at: str
) -> Iterator[int]:
    log = HOME / f"server-{port}.log"
    with log.open("wb") as output:
        words = [str(word) for word in command]
        process = subprocess.Popen(words, env=environment, cwd=ROOT, stdout=output, stderr=output)

    def ready() -> bool:
        if process.poll() is not None:
            raise BenchmarkError(f"The server ended:\n{log.read_text()[-3000:]}")
        with suppress(OSError, BenchmarkError):
            return bool(Client(port).get(ready_at))
        return False

    try:
        wait_until(ready, "the server to start")
        yield process.pid
        log.unlink()
    except BenchmarkError as error:
        raise BenchmarkError(f"{error}\nA server's log: {log}") from None
    finally:
        process.terminate()
        process.wait()


def wait_until(
    done: Callable[[], object], what: str, *, seconds: float = 300, every: float = 0.1
) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            raise BenchmarkError(f"Waited {seconds:.0f} s for {what}.")
        time.sleep(every)
