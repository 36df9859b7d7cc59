"""What is measured on: one PostgreSQL, and the generated data cached in it."""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

import psycopg
from filelock import FileLock
from platformdirs import user_cache_path

from benchmarks.client import BenchmarkError
from benchmarks.data import theirs
from operations.postgres import EmbeddedPostgres

ROOT = Path(__file__).resolve().parents[1]
HOME = Path(os.environ.get("SIGNOFF_BENCH_HOME") or user_cache_path("signoff") / "bench").resolve()
POSTGRES = EmbeddedPostgres(HOME)
PEER = "django-helpdesk==2.6.1"
WEB_WORKERS, WEB_THREADS = 2, 4
# Larger data is used in place: copying it would take minutes, and a run changes little of it.
MAX_COPIED_TICKETS = 200_000


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def plain_environment() -> dict[str, str]:
    """Without the caller's own settings, so that no real database, model or bucket is used."""
    own = ("SIGNOFF_", "CELERY_", "DATABASE_URL")
    return {
        name: value
        for name, value in os.environ.items()
        if name == "SIGNOFF_MODEL_CACHE" or not name.startswith(own)
    }


@dataclass(frozen=True)
class Database:
    name: str
    tickets: int

    @property
    def url(self) -> str:
        return POSTGRES.url(self.name)

    @property
    def home(self) -> Path:
        """Its own, because a data folder keeps the digests of one audit log."""
        return HOME / "homes" / self.name

    def rows(self, query: str, *values: object) -> list[Any]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []

    def environment(self, settings: str = "config.settings") -> dict[str, str]:
        return plain_environment() | {
            "DATABASE_URL": self.url,
            "DJANGO_SETTINGS_MODULE": settings,
            "PYTHONPATH": str(ROOT),
            "SIGNOFF_HOME": str(self.home),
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
        run([peer_python(), "-m", "benchmarks.peer_site"], peer_environment(database))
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
            _drop(cached)
            _CLUSTER.rows(f"CREATE DATABASE {cached.name} TEMPLATE template0")
            load(cached)
            _CLUSTER.rows(f"COMMENT ON DATABASE {cached.name} IS '{key}'")
            say(f"That took {time.monotonic() - started:.0f} s.")
    if tickets > MAX_COPIED_TICKETS:
        yield cached
        return
    with scratch_copy(cached) as copy:
        yield copy


@contextmanager
def scratch_copy(original: Database) -> Iterator[Database]:
    copy = Database(f"{original.name}_{uuid4().hex[:8]}", original.tickets)
    _CLUSTER.rows(f"CREATE DATABASE {copy.name} TEMPLATE {original.name} STRATEGY FILE_COPY")
    try:
        yield copy
    finally:
        _drop(copy)


def _drop(database: Database) -> None:
    _CLUSTER.rows(f"DROP DATABASE IF EXISTS {database.name} WITH (FORCE)")
    shutil.rmtree(database.home, ignore_errors=True)


def peer_python() -> Path:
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


def peer_environment(database: Database) -> dict[str, str]:
    return database.environment("benchmarks.peer_site.settings")
