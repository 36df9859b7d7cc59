"""What is measured on: one PostgreSQL, its cached databases, and servers on loopback."""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psycopg
from filelock import FileLock
from platformdirs import user_cache_path

from benchmarks.client import BenchmarkError, Client
from benchmarks.data import theirs
from config.postgres import EmbeddedPostgres

ROOT = Path(__file__).resolve().parents[1]
HOME = Path(os.environ.get("SIGNOFF_BENCH_HOME") or user_cache_path("signoff") / "bench").resolve()
POSTGRES = EmbeddedPostgres(HOME)
PEER = "django-helpdesk==2.6.1"
WEB_WORKERS, WEB_THREADS = 2, 4
# Larger data is used in place: copying it would take minutes, and a run changes little of it.
LARGEST_COPIED = 200_000


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Database:
    name: str
    tickets: int

    @property
    def url(self) -> str:
        return POSTGRES.url(self.name)

    def rows(self, query: str, *values: object) -> list[Any]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []

    def environment(self, settings: str = "config.settings") -> dict[str, str]:
        """Without the caller's own settings, so that no real model, broker or bucket is used."""
        kept = {
            name: value
            for name, value in os.environ.items()
            if name == "SIGNOFF_MODEL_CACHE" or not name.startswith(("SIGNOFF_", "CELERY_"))
        }
        return kept | {
            "DATABASE_URL": self.url,
            "DJANGO_SETTINGS_MODULE": settings,
            "PYTHONPATH": str(ROOT),
            "SIGNOFF_HOME": str(HOME),
            "SIGNOFF_SANDBOX": "true",
            "SIGNOFF_WEB_WORKERS": str(WEB_WORKERS),
            "SIGNOFF_WEB_THREADS": str(WEB_THREADS),
        }

    def command(self, *arguments: object) -> str:
        return run([sys.executable, "-m", "config", *arguments], self.environment())


_CLUSTER = Database("postgres", 0)


def run(command: Iterable[object], environment: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, env=environment, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr[-3000:]}")
    return done.stdout


@contextmanager
def our_data(tickets: int, *, stale: bool = False) -> Iterator[Database]:
    def load(database: Database) -> None:
        quiet = {"SIGNOFF_UNDO_SECONDS": "0", "SIGNOFF_LOG_LEVEL": "WARNING"}
        command = [sys.executable, "-m", "benchmarks.data", str(tickets)]
        if subprocess.run(command, env=database.environment() | quiet, cwd=ROOT).returncode:
            raise BenchmarkError("The tickets could not be loaded.")

    migrations = [*ROOT.glob("[!.]*/migrations/*.py"), *ROOT.glob("[!.]*/*/migrations/*.py")]
    with _data("signoff", tickets, migrations, load, stale) as database:
        yield database


@contextmanager
def their_data(tickets: int, *, stale: bool = False) -> Iterator[Database]:
    def load(database: Database) -> None:
        run([_peer_python(), "-m", "benchmarks.peer_site"], _peer_environment(database))
        theirs.load(database.url, tickets)

    with _data(
        "peer", tickets, list(ROOT.glob("benchmarks/peer_site/*.py")), load, stale
    ) as database:
        yield database


@contextmanager
def _data(
    product: str, tickets: int, schema: list[Path], load: Callable[[Database], None], stale: bool
) -> Iterator[Database]:
    """Loaded anew when the schema, the generator or the day changes, unless `stale` will do."""
    sources = sorted([*schema, *ROOT.glob("benchmarks/data/*.py")])
    content = b"".join(path.read_bytes() for path in sources)
    key = hashlib.sha256(content + str(datetime.now(UTC).date()).encode()).hexdigest()
    cached = Database(f"{product}_{tickets}", tickets)
    with FileLock(HOME / f"{cached.name}.lock"):
        note = "SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = %s"
        loaded = next((text for (text,) in _CLUSTER.rows(note, cached.name)), None)
        if not (loaded == key or (loaded and stale)):
            say(f"Loading {tickets:,} tickets into {cached.name}.")
            started = time.monotonic()
            _CLUSTER.rows(f"DROP DATABASE IF EXISTS {cached.name}")
            _CLUSTER.rows(f"CREATE DATABASE {cached.name} TEMPLATE template0")
            load(cached)
            _CLUSTER.rows(f"COMMENT ON DATABASE {cached.name} IS '{key}'")
            say(f"That took {time.monotonic() - started:.0f} s.")
    if tickets > LARGEST_COPIED:
        yield cached
        return
    copy = Database(f"{cached.name}_run_{os.getpid()}", tickets)
    _CLUSTER.rows(f"CREATE DATABASE {copy.name} TEMPLATE {cached.name} STRATEGY FILE_COPY")
    try:
        yield copy
    finally:
        _CLUSTER.rows(f"DROP DATABASE {copy.name} WITH (FORCE)")


def _peer_python() -> Path:
    """The peer's environment, with the very versions of everything that the two share."""
    shared = ["django", "djangorestframework", "granian", "psycopg", "psycopg-binary", "pyyaml"]
    packages = [PEER, *(f"{name}=={version(name)}" for name in shared)]
    folder = HOME / "peer"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not (python.exists() and installed.exists() and installed.read_text().split() == packages):
        say(f"Installing {PEER} into {folder}.")
        uv = shutil.which("uv") or ROOT / ".uv" / "bin" / "uv"
        run([uv, "venv", "--clear", "--python", sys.executable, folder])
        run([uv, "pip", "install", "--compile-bytecode", "--python", python, *packages])
        installed.write_text("\n".join(packages))
    return python


def _peer_environment(database: Database) -> dict[str, str]:
    return database.environment("benchmarks.peer_site.settings")


@dataclass(frozen=True)
class Server:
    database: Database
    port: int
    pid: int


@contextmanager
def our_server(database: Database, *roles: str, **settings: str) -> Iterator[Server]:
    port = free_port()
    command = [sys.executable, "-m", "config", "serve", "--port", port, *roles]
    with serving(command, database.environment() | settings, port, "/healthz") as pid:
        yield Server(database, port, pid)


@contextmanager
def their_server(database: Database) -> Iterator[Server]:
    port = free_port()
    command = [
        *(_peer_python(), "-m", "granian", "--interface", "wsgi"),
        *("--host", "127.0.0.1", "--port", port),
        *("--workers", WEB_WORKERS, "--blocking-threads", WEB_THREADS),
        *("--workers-kill-timeout", 5, "benchmarks.peer_site.wsgi:application"),
    ]
    with serving(command, _peer_environment(database), port, "/login/") as pid:
        yield Server(database, port, pid)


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


def wait_until(done: Callable[[], object], what: str, *, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            raise BenchmarkError(f"Waited {seconds:.0f} s for {what}.")
        time.sleep(0.05)
