"""The data folder, embedded database, broker and wake-ups."""

import os
import re
import signal
import threading
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.db import connection as django_connection
from django.db import transaction

from core import tasks
from core.once import once
from core.tasks import Publisher, Task, WakeUp, celery_app, wake, without_waking
from integrations.vault import public_half
from operations import launcher
from operations.broker import Transport
from operations.home import data_folder, folder_notice
from operations.postgres import EmbeddedPostgres, StartError, claim_folder
from tests.support.processes import ROOT, shared_database, signoff, wait_until

WAKE = re.compile(r'\bwake\(\s*"([\w.]+)"')


@pytest.fixture
def default_folders(monkeypatch, tmp_path):
    monkeypatch.delenv("SIGNOFF_HOME")
    monkeypatch.setattr("operations.home.user_data_path", lambda name: tmp_path)
    return lambda name: EmbeddedPostgres(tmp_path / name).data.mkdir(parents=True)


def test_real_data_wins_over_the_demo_whichever_was_started_last(default_folders, tmp_path):
    default_folders("main")
    default_folders("demo")
    (tmp_path / "use-demo").touch()  # As 0.1.0 left it.
    folders = [data_folder(command).name for command in ("demo", "backup", "erase_customer")]
    assert folders == ["demo", "main", "main"]
    assert folder_notice("backup") == ""


def test_a_command_on_the_demo_says_so(default_folders, monkeypatch):
    assert (data_folder("backup").name, folder_notice("backup")) == ("main", "")
    default_folders("demo")
    folders = [data_folder(command).name for command in ("backup", "serve", "restore")]
    assert folders == ["demo", "main", "main"]
    assert "acts on the demo shop" in folder_notice("backup")
    monkeypatch.setenv("DATABASE_URL", "postgresql:///real")
    assert (data_folder("backup").name, folder_notice("backup")) == ("main", "")


def test_the_database_outlives_kill_9_and_stops_with_its_last_user(tmp_path):
    home = tmp_path / ("a long, 'quoted' name 数据 " * 5)
    first, second = (EmbeddedPostgres(home, throwaway=True) for _ in range(2))
    with first.in_use():
        with second.in_use(), psycopg.connect(second.url()) as connection:
            connection.execute("CREATE TABLE kept AS SELECT 7")
        killed = first.pid()
        os.kill(killed, signal.SIGKILL)
        # As after a reboot, the old process id now belongs to something else.
        pid_file = first.data / "postmaster.pid"
        pid_file.write_text(pid_file.read_text().replace(str(killed), "1", 1))
        wait_until(lambda: not first.is_alive())
        first.start()
        with psycopg.connect(first.url()) as connection:
            assert connection.execute("TABLE kept").fetchall() == [(7,)]
            assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
        assert [folder.stat().st_mode & 0o77 for folder in (home, first.sockets)] == [0, 0]
    assert not first.is_alive()


@pytest.mark.django_db(transaction=True)
def test_the_pool_hands_out_no_connection_that_the_server_has_closed():
    pool, pids = django_connection.pool, []
    django_connection.close()
    for idle in [pool.getconn() for _ in range(4)]:
        pids.append(idle.info.backend_pid)
        pool.putconn(idle)
    with psycopg.connect(shared_database()["DATABASE_URL"]) as server:
        server.execute("SELECT pg_terminate_backend(pid, 5000) FROM unnest(%s::int[]) pid", [pids])

    assert django_connection.cursor().execute("SELECT pg_backend_pid()").fetchone()[0] not in pids


def test_a_socket_folder_that_another_user_made_is_refused(tmp_path):
    with pytest.raises(StartError, match="another user"):
        claim_folder(tmp_path, owners={os.geteuid() + 1}, mode=0o700)


def test_only_the_delivery_role_is_given_the_delivery_key(monkeypatch):
    monkeypatch.setenv("SIGNOFF_DELIVERY_KEY", "private")
    given = {role: launcher.environment_for(role) for role in launcher.ROLES}
    assert [role for role in given if "private" in given[role].values()] == ["delivery"]
    assert given["web"]["SIGNOFF_DELIVERY_PUBLIC_KEY"] == public_half("private")


def test_the_broker_uses_the_whole_database_address(db, settings):
    settings.DATABASE_URL = shared_database()["DATABASE_URL"] + "?application_name=a%20b"
    with celery_app().connection_for_write() as broker:
        assert isinstance(broker.transport, Transport)
        with broker.transport.pool.connection() as connection:
            assert connection.execute("SHOW application_name").fetchone() == ("a b",)


def test_a_waiting_consumer_is_woken_at_once_and_only_it_listens(db, settings, monkeypatch):
    settings.DATABASE_URL = shared_database()["DATABASE_URL"]
    monkeypatch.setattr("operations.broker.MAX_WAIT_SECONDS", 30)
    app = celery_app()
    with app.connection_for_read() as reader, app.connection_for_write() as writer:
        incoming, outgoing = reader.SimpleQueue("probe"), writer.SimpleQueue("probe")
        incoming.consumer.consume()
        threading.Timer(0.1, outgoing.put, ["hello"]).start()
        started = time.monotonic()
        with pytest.raises(TimeoutError):
            reader.drain_events()
        assert time.monotonic() - started < 20
        assert incoming.get(timeout=5).payload == "hello"
        assert writer.transport._listener is None


def test_a_wake_up_reaches_the_queue_that_was_asked_for(db, settings):
    settings.DATABASE_URL = shared_database()["DATABASE_URL"]
    publisher = Publisher()
    publisher.submit(WakeUp("desk.process_run", ("r1",), queue="ai_now"))
    publisher.flush(30)
    with psycopg.connect(settings.DATABASE_URL) as connection:
        rows = connection.execute("DELETE FROM pgmq.q_ai_now RETURNING headers->>'task'")
        assert rows.fetchall() == [("desk.process_run",)]


def test_a_hung_broker_neither_blocks_nor_raises(monkeypatch):
    release = threading.Event()

    class HungBroker:
        def send_task(self, *args, **options):
            release.wait()
            raise ConnectionError

    monkeypatch.setattr(tasks, "celery_app", HungBroker)
    monkeypatch.setattr(tasks, "MAX_WAITING", 3)
    publisher = Publisher()
    for _ in range(10):
        publisher.submit(WakeUp("audit.seal", queue="scheduler"))
    release.set()
    publisher.flush(30)
    assert publisher._waiting.unfinished_tasks == 0


def test_nothing_is_woken_for_work_that_was_rolled_back(db, work):
    with transaction.atomic():
        wake("audit.seal", "rolled back")
        transaction.set_rollback(True)
    with without_waking():
        wake("audit.seal", "suppressed")
    wake("audit.seal", "kept")
    assert [each.args for each in work.pending()] == [("kept",)]


def test_a_failing_task_is_logged_and_its_thread_lives_on(caplog):
    thread = threading.Thread(target=Task("broken", lambda: 1 / 0, "ai", None).run)
    thread.start()
    thread.join()
    assert "Task broken failed" in caplog.text


def test_every_wake_names_a_task_that_exists():
    sources = [path for path in ROOT.glob("[a-z]*/**/*.py") if ROOT / "tests" not in path.parents]
    woken = {name for path in sources for name in WAKE.findall(path.read_text())}
    assert "desk.process_run" in woken
    assert woken - set(tasks.all_tasks()) == set()


def test_every_package_is_shipped_typed_and_layered():
    packages = {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests", "benchmarks"}
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]
    assert set(tools["hatch"]["build"]["targets"]["wheel"]["packages"]) == packages
    assert set(tools["mypy"]["files"]) >= packages
    assert set(tools["importlinter"]["root_packages"]) == packages


def test_threads_that_arrive_together_share_one_computation():
    @once
    def slow(key):
        time.sleep(0.05)
        return object()

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(slow, ["same"] * 8))) == 1


def test_help_lists_each_of_our_commands_and_no_other():
    ours = {path.stem for path in ROOT.glob("*/management/commands/[a-z]*.py")}
    listed = set(re.findall(r"^  (\w+)  ", signoff("--help").stdout, re.MULTILINE))
    assert listed == ours - {"refresh_translations"} | {"migrate"}


def test_results_are_written_as_utf8_whatever_the_locale(db):
    script = r"print('\u9000\u6b3e')"
    narrow = {"PYTHONIOENCODING": "ascii", **shared_database()}
    assert signoff("shell", "--no-imports", "-c", script, **narrow).stdout == "退款\n"


def test_a_package_wakes_only_its_own_tasks():
    """A name in a string is a call that the layers' check cannot see."""
    for path in ROOT.glob("[a-z]*/**/*.py"):
        package = path.relative_to(ROOT).parts[0]
        woken = {name.partition(".")[0] for name in WAKE.findall(path.read_text())}
        assert package == "tests" or woken <= {package}, path
