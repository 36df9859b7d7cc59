"""Real Signoff processes for tests: `signoff serve` and other commands, as a user runs them."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
SIGNOFF = [sys.executable, str(ROOT / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=60, *, explain=lambda: ""):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s. {explain()}"
        time.sleep(0.05)
    return result


def shared_database():
    """The setting that points a process at a `django_db(transaction=True)` test's database."""
    from django.conf import settings
    from django.db import connection

    from operations.postgres import EmbeddedPostgres

    server = EmbeddedPostgres(settings.SIGNOFF_HOME)
    return {"DATABASE_URL": server.url(connection.settings_dict["NAME"])}


def environment(settings):
    return os.environ | {name: str(value) for name, value in settings.items()}


def signoff(*arguments, check=True, **settings):
    """Run a command to its end. Keywords are environment variables."""
    command = [*SIGNOFF, *map(str, arguments)]
    result = subprocess.run(
        command, env=environment(settings), capture_output=True, text=True, timeout=600
    )
    assert not (check and result.returncode), result.stderr
    return result


class Service:
    """`signoff serve` or `signoff demo`, with its output in a file."""

    def __init__(self, *arguments, port=None, **settings):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = tempfile.NamedTemporaryFile("ab", prefix="signoff-", suffix=".log")  # noqa: SIM115
        self.process = psutil.Popen(
            [*SIGNOFF, *arguments, "--port", str(self.port)],
            env=environment(settings),
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=subprocess.STDOUT,
        )

    def output(self):
        return Path(self.log.name).read_text()

    def wait_until_ready(self, seconds=300):
        def settled():
            return "Signoff is ready" in self.output() or self.process.poll() is not None

        wait_until(settled, seconds, explain=self.output)
        assert self.process.poll() is None, self.output()

    def role(self, name):
        """The process of a role, or None while it is being restarted."""
        for child in self.process.children():
            with suppress(psutil.Error):
                if {"operations.roles", name} <= set(child.cmdline()):
                    return child
        return None

    def stop(self, how=signal.SIGTERM):
        if self.process.poll() is None:
            self.process.send_signal(how)
        return self.process.wait(60)


@contextmanager
def running(*arguments, **settings):
    service = Service(*arguments, **settings)
    try:
        service.wait_until_ready()
        yield service
    finally:
        service.stop()
        print(service.output()[-8000:])
        service.log.close()


def serving(*roles, **settings):
    """Real roles (all, if none is named) on the test's own database."""
    return running("serve", *roles, **(shared_database() | settings))
