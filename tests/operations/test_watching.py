"""Probes, metrics, logs and doctor."""

import json
import logging
from datetime import timedelta
from decimal import Decimal
from io import StringIO

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from ai_runs.circuit_breaker import charge
from ai_runs.models import AIRun
from operations import doctor
from operations.heartbeats import beat
from operations.logs import JsonFormatter
from tests.conftest import make_ticket
from tests.fakes.model_server import Failure
from tests.support.processes import free_port, shared_database, signoff

MARKER = "zebra-7741"


def test_probes_answer_by_address_and_over_plain_http(db, client, settings):
    settings.SECURE_SSL_REDIRECT = True
    for path in ("/healthz", "/livez"):
        assert client.get(path, headers={"Host": "unlisted.test"}).status_code == 200


def test_not_ready_until_migrated(db, client):
    MigrationRecorder(connection).record_unapplied("operations", "0001_initial")
    response = client.get("/healthz")
    assert (response.status_code, response.json()) == (503, {"status": "migrations pending"})


def test_not_ready_when_nothing_can_be_written(db, client):
    def full(execute, sql, *query):
        if sql.startswith("CREATE"):
            raise OperationalError from psycopg.errors.DiskFull()
        return execute(sql, *query)

    with connection.execute_wrapper(full):
        response = client.get("/healthz")
    assert (response.status_code, response.json()) == (503, {"status": "disk full"})
    assert client.get("/healthz").status_code == 200


def test_not_ready_on_a_read_only_database(db, client):
    connection.cursor().execute("SET LOCAL transaction_read_only = on")
    assert client.get("/healthz").json() == {"status": "database read-only"}


def test_alive_but_not_ready_without_the_database(api, agent):
    client = api(agent)

    def down(*query):
        raise OperationalError

    with connection.execute_wrapper(down):
        assert [client.get(path).status_code for path in ("/livez", "/healthz")] == [200, 503]
        assert client.get("/api/v1/tickets/").json()["code"] == "DATABASE_UNAVAILABLE"


@pytest.mark.parametrize(
    ("token", "sent"), [("", ""), ("", "Bearer "), ("right", ""), ("right", "Bearer wröng")]
)
def test_metrics_need_their_token(client, settings, token, sent):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == 401


def test_metrics_show_queue_age_latency_failures_and_cost(
    team, client, settings, django_assert_num_queries
):
    settings.METRICS_TOKEN, now = "right", timezone.now()
    waiting, failed = (AIRun.objects.filter(ticket=make_ticket(team)) for _ in range(2))
    waiting.update(created_at=now - timedelta(hours=1))
    times = {"created_at": now - timedelta(seconds=4), "finished_at": now, "latency_ms": 1500}
    failed.update(status="FAILED", error_code="FALSE_COMPLETION", **times)
    charge(Decimal("0.25"))
    beat("ai")

    with django_assert_num_queries(9):
        response = client.get("/metrics", headers={"Authorization": "Bearer right"})
    found = {
        " ".join([sample.name.removeprefix("signoff_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }

    assert found["queue_length runs"] == found["recent_runs FALSE_COMPLETION"] == 1
    assert found["queue_age_seconds runs"] >= 3600
    assert (found["run_latency_seconds 0.95"], found["draft_latency_seconds 0.5"]) == (4, 1.5)
    assert found["model_cost_usd_total"] == found["model_cost_today_usd"] == 0.25
    assert found["worker_silent_seconds ai"] < found["worker_silent_seconds delivery"]


@pytest.fixture
def log():
    handler = logging.StreamHandler(StringIO())
    handler.setFormatter(JsonFormatter())
    logging.root.addHandler(handler)
    logging.getLogger("operations").setLevel(logging.INFO)
    yield handler.stream
    logging.root.removeHandler(handler)


def test_a_request_is_logged_by_id_and_route_without_what_was_sent(api, agent, ticket, log):
    response = api(agent).post(f"/api/v1/tickets/{ticket.pk}/notes/?q={MARKER}", {"body": MARKER})
    api(agent).get(f"/api/v1/{MARKER}/")

    line = json.loads(log.getvalue().splitlines()[0])
    assert line["request_id"] == response["X-Request-ID"]
    assert (line["route"], line["status"]) == ("/api/v1/tickets/<uuid:ticket_id>/notes/", 201)
    assert MARKER not in log.getvalue()


def test_a_crash_is_logged_with_its_place_but_not_its_text(api, agent, ticket, log, monkeypatch):
    monkeypatch.setattr("desk.working.read_ticket", lambda **given: int(MARKER))
    client = api(agent)
    client.raise_request_exception = False
    response = client.get(f"/api/v1/tickets/{ticket.pk}/")

    line = json.loads(log.getvalue().splitlines()[0])
    assert (line["error"], line["request_id"]) == ("ValueError", response["X-Request-ID"])
    assert "test_watching.py" in line["stack"][-1]
    assert MARKER not in log.getvalue() and str(ticket.pk) not in log.getvalue()


@pytest.fixture
def examined(db, settings):
    settings.DATABASE_URL = shared_database()["DATABASE_URL"]
    return lambda: {check.name: check for check in doctor.examine()}


def test_doctor_passes_a_sound_installation(examined):
    checks = examined()
    assert {"database", "broker", "files", "embedder", "model", "workers", "mail"} <= set(checks)
    assert [check for check in checks.values() if not check.ok] == []


@pytest.mark.parametrize(
    ("versions", "detail"),
    [
        (("15.9", "0.8.0"), "PostgreSQL 15.9 is too old"),
        (("16.1", "0.7.4"), "pgvector 0.7.4 is too old"),
        (("16.1", ""), "pgvector is missing"),
        (("19beta1", "0.10.0"), "embedded PostgreSQL 19beta1, pgvector 0.10.0, up to date"),
    ],
)
def test_doctor_judges_the_servers_versions(db, monkeypatch, versions, detail):
    monkeypatch.setattr(doctor, "_server_versions", lambda: versions)
    check = next(doctor.examine())
    assert (check.detail, check.ok) == (detail, "up to date" in detail)


def test_doctor_names_each_fault_and_its_fix(examined, settings, model_server, tmp_path):
    model_server.script(Failure(401))
    settings.EMBEDDING_MODEL = str(tmp_path)
    settings.MODEL_CACHE = tmp_path
    settings.DAILY_MODEL_BUDGET_USD = 0
    beat("ai")

    faults = {name: check.fix for name, check in examined().items() if not check.ok}

    assert set(faults) == {"embedder", "model", "budget", "workers"}
    assert "SIGNOFF_MODEL_API_KEY" in faults["model"]
    assert "signoff serve delivery scheduler" in faults["workers"]
    with pytest.raises(CommandError, match="4 of the checks"):
        call_command("doctor", stdout=StringIO())


def test_doctor_reports_servers_that_are_down_without_their_passwords():
    address = f"signoff:{MARKER}@127.0.0.1:{free_port()}"
    servers = {"DATABASE_URL": f"postgres://{address}/x", "CELERY_BROKER_URL": f"redis://{address}"}
    result = signoff("doctor", check=False, **servers)
    assert result.returncode == 1
    assert "FAIL database" in result.stdout and "FAIL broker" in result.stdout
    assert MARKER not in result.stdout + result.stderr
