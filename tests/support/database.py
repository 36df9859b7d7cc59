"""A pytest plugin that gives each run a private, throw-away PostgreSQL and data folder."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from kombu.utils import json

from core import tasks
from operations.postgres import EmbeddedPostgres

# This runs before Django reads its settings, so no test can reach a real installation.
HOME = Path(tempfile.mkdtemp(prefix="signoff-test-")).resolve()
atexit.register(shutil.rmtree, HOME, ignore_errors=True)
USER_SETTINGS = {
    name: os.environ.pop(name)
    for name in list(os.environ)
    if name.startswith("SIGNOFF_") or name in ("DATABASE_URL", "CELERY_BROKER_URL")
    if name != "SIGNOFF_MODEL_CACHE"
}
os.environ["SIGNOFF_HOME"] = str(HOME)


@pytest.fixture(scope="session")
def postgres():
    server = EmbeddedPostgres(HOME, throwaway=True)
    with server.in_use():
        yield server


class DjangoOverrides:
    @pytest.fixture(scope="session")
    @classmethod
    def django_db_modify_db_settings(cls, postgres):
        from django.db import connection

        operations = type(connection.ops)
        flush = operations.execute_sql_flush

        def flush_past_triggers(ops, statements):
            flush(ops, ["SET LOCAL session_replication_role = replica", *statements])

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(operations, "execute_sql_flush", flush_past_triggers)
            yield

    @pytest.fixture(scope="session")
    @classmethod
    def django_db_keepdb(cls):
        """The whole server is thrown away, so dropping the database first would only take time."""
        return True


def pytest_configure(config):
    # Registered now, after pytest-django, so that these fixtures replace its own.
    config.pluginmanager.register(DjangoOverrides())


class Work:
    """Stands where the broker would. Calling it runs the waiting wake-ups until none is left."""

    def __init__(self):
        self.waiting = []

    def __call__(self):
        """Return the names of the tasks that ran. A wake-up with a delay stays in `waiting`."""
        ran = []
        while due := self._due():
            assert len(ran) < 10_000, f"{ran[-1]} keeps waking tasks"
            self.waiting.remove(due[0])
            arguments = json.loads(json.dumps(due[0].args))
            tasks.all_tasks()[due[0].name].function(*arguments)
            ran.append(due[0].name)
        return ran

    def _due(self):
        if not any(not each.after for each in self.pending()):
            # What the workers look for every second, and are not told of.
            for task in tasks.all_tasks().values():
                if task.every == 1:
                    task.function()
        return [each for each in self.pending() if not each.after]

    def pending(self):
        from django.db import connection

        # A test that runs inside one transaction never commits, so its callbacks are run here.
        while connection.run_on_commit:
            _, callback, _ = connection.run_on_commit.pop(0)
            callback()
        return self.waiting

    def lose(self):
        """Drop the waiting wake-ups, as a broker that is down would."""
        self.pending().clear()


@pytest.fixture(autouse=True)
def work(monkeypatch):
    work = Work()
    monkeypatch.setattr(tasks.publisher, "submit", work.waiting.append)
    return work


def pytest_addoption(parser):
    parser.addoption("--short", action="store_true", help="run the fault tests' short form")
