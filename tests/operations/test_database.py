"""The embedded database's stops and deaths, and commands on tables of another version."""

import os
import signal
import time

import psycopg
import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from config import cli
from core.errors import Conflict
from operations import launcher, postgres
from operations.postgres import EmbeddedPostgres, StartError
from operations.postgres_log import ServerLog
from tests.support.processes import wait_until


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stops")
    with EmbeddedPostgres(folder, throwaway=True).in_use():
        return folder


def test_a_server_that_hears_nothing_is_stopped_all_the_same(home, monkeypatch):
    deadlines = {signal.SIGINT: 0.1, signal.SIGQUIT: 0.1, signal.SIGKILL: 20}
    monkeypatch.setattr(postgres, "STOP_SECONDS", deadlines)
    server = EmbeddedPostgres(home)
    with server.in_use():
        os.kill(server.pid(), signal.SIGSTOP)
        monkeypatch.setattr(server, "_answers", lambda: True)
    assert not server.is_alive()
    assert "signal 9" in server.new_faults()[0]


def test_a_crash_is_explained_and_a_stop_during_its_recovery_ends(home, caplog):
    server = EmbeddedPostgres(home)
    with server.in_use(), psycopg.connect(server.url(), autocommit=True) as client:
        os.kill(client.info.backend_pid, signal.SIGILL)
        wait_until(lambda: "signal 4" in server.log.tail())
        for _ in range(2):
            launcher.keep_alive(server, cancelled=lambda: False)
    assert not server.is_alive()
    assert caplog.text.count("This processor lacks an instruction") == 1


def test_a_request_to_stop_ends_the_wait_for_a_recovery(home, monkeypatch):
    server = EmbeddedPostgres(home, throwaway=True)
    with server.in_use():
        monkeypatch.setattr(server, "_answers", lambda: False)
        monkeypatch.setattr(postgres, "START_SECONDS", 5)
        asked_at = time.monotonic() + 0.05
        server.start(cancelled=lambda: time.monotonic() > asked_at)


def test_only_new_and_fatal_lines_of_the_log_are_faults(tmp_path):
    path = tmp_path / "server.log"
    path.write_text("PANIC:  an earlier one\n")
    log = ServerLog(path)
    with path.open("a") as lines:
        lines.write("FATAL:  the database system is in recovery mode\n")
        lines.write("PANIC:  could not write: No space left on device\n" * 2)
    assert log.new_faults() == ["PostgreSQL failed: could not write: No space left on device"]
    assert log.new_faults() == []


@pytest.mark.parametrize(
    ("command", "alone", "migrates"),
    [("erase_customer", True, True), ("backup", True, False), ("serve", False, False)],
)
def test_old_tables_are_updated_except_for_a_backup(db, monkeypatch, command, alone, migrates):
    MigrationRecorder(connection).record_unapplied("operations", "0001_initial")
    calls = []
    monkeypatch.setattr(cli, "migrate", lambda: calls.append(command))
    cli.prepare_tables(command, alone=alone)
    assert bool(calls) == migrates


def test_old_tables_that_may_be_in_use_are_left_alone(db):
    MigrationRecorder(connection).record_unapplied("operations", "0001_initial")
    with pytest.raises(StartError, match="signoff migrate"):
        cli.prepare_tables("erase_customer", alone=False)


def test_tables_of_a_newer_version_are_refused(db, client):
    MigrationRecorder(connection).record_applied("tickets", "9999_later")
    with pytest.raises(Conflict, match="newer Signoff"):
        cli.prepare_tables("erase_customer", alone=True)
    assert client.get("/healthz").json() == {"status": "database is newer"}
