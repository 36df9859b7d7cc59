"""Runs each role in a child process, restarts whatever dies, and stops it all on a signal."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from django.conf import settings

from integrations.vault import public_half
from operations.heartbeats import WORKER_ROLES
from operations.postgres import EmbeddedPostgres, StartError, embedded_postgres

logger = logging.getLogger(__name__)

ROLES = ("web", *WORKER_ROLES)
MAX_RESTART_DELAY_SECONDS = 30


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps a stray config.py in the working folder from being imported.
    return [sys.executable, "-P", "-m", module, *arguments]


def environment_for(role: str) -> dict[str, str]:
    kept = dict(os.environ)
    if role != "delivery" and (private_key := kept.pop("SIGNOFF_DELIVERY_KEY", "")):
        kept["SIGNOFF_DELIVERY_PUBLIC_KEY"] = public_half(private_key)
    path = filter(None, [str(Path(__file__).resolve().parents[1]), kept.get("PYTHONPATH")])
    return kept | {"SIGNOFF_ROLE": role, "PYTHONPATH": os.pathsep.join(path)}


class Child:
    def __init__(self, role: str, host: str, port: int) -> None:
        self.role = role
        self.command = python_command("operations.roles", role, host, str(port))
        self.delay = 0.0
        self.restart_at: float | None = None
        self._start()

    def keep_alive(self) -> None:
        now = time.monotonic()
        if self.restart_at is not None:
            if now >= self.restart_at:
                self._start()
        elif self.process.poll() is not None:
            self.kill()
            failing = now - self.started_at < 10
            self.delay = min(self.delay * 2 + 0.25, MAX_RESTART_DELAY_SECONDS) if failing else 0
            self.restart_at = now + self.delay
            logger.error("%s ended with %s; restarting it", self.role, self.process.returncode)

    def kill(self) -> None:
        """End the child and whatever it started."""
        if self.restart_at is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()

    def _start(self) -> None:
        self.started_at, self.restart_at = time.monotonic(), None
        self.process = subprocess.Popen(
            self.command,
            env=environment_for(self.role),
            stdin=subprocess.PIPE,
            start_new_session=True,
        )


def launch(roles: Sequence[str], *, host: str, port: int, on_ready: Callable[[], None]) -> None:
    """Run until told to stop. Work in hand gets time to finish, unless told a second time."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda number, frame: signals.append(number))
    database = embedded_postgres(settings.SIGNOFF_HOME) if settings.EMBEDDED_DATABASE else None
    children = [Child(role, host, port) for role in roles]
    ready = False
    try:
        while not signals:
            if not ready and (ready := "web" not in roles or is_ready(host, port)):
                on_ready()
            if database:
                keep_alive(database, cancelled=lambda: bool(signals))
            for child in children:
                child.keep_alive()
            time.sleep(0.1)
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + settings.SHUTDOWN_SECONDS
        while any(child.process.poll() is None for child in children):
            if len(signals) > 1 or time.monotonic() > deadline:
                break
            time.sleep(0.05)
    finally:
        for child in children:
            child.kill()


def keep_alive(database: EmbeddedPostgres, *, cancelled: Callable[[], bool]) -> None:
    alive = database.is_alive()
    for fault in database.new_faults():
        logger.error("%s", fault)
    if alive:
        return
    logger.error("The database ended; restarting it")
    try:
        database.start(cancelled=cancelled)
    except StartError as error:
        logger.error("%s", error)
        time.sleep(2)


def is_ready(host: str, port: int) -> bool:
    own_address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with (
        suppress(OSError, HTTPException),
        closing(HTTPConnection(own_address, port, timeout=1)) as web,
    ):
        web.request("GET", "/healthz")
        return web.getresponse().status == 200
    return False


def require_free_port(host: str, port: int) -> None:
    """The web server shares ports, so without this two installations would answer in turn."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # After `kill -9`, the last start's web process needs a moment to notice and leave.
    deadline = time.monotonic() + 3
    while True:
        try:
            return socket.create_server((host, port), family=family).close()
        except OSError as error:
            if time.monotonic() > deadline:
                problem = f"Cannot listen on {host} port {port}: {os.strerror(error.errno or 0)}."
                raise StartError(f"{problem} Choose another with --port.") from error
            time.sleep(0.1)
