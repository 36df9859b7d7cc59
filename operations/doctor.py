"""Tries each part that Signoff depends on, and says how to fix what is wrong."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator

import psycopg
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from ai_runs.circuit_breaker import over_budget
from ai_runs.providers.base import ProviderError
from ai_runs.providers.probe import probe_model
from core.encoders.local import encoder, reranker
from core.tasks import celery_app
from operations.heartbeats import BEAT_SECONDS, seconds_silent
from operations.mail_checks import Check, check_connectors, check_mailboxes
from operations.queues import backlogs
from operations.schema import UNFINISHED_RESTORE, unapplied_migrations

MIN_FREE_BYTES = 2**30
MAX_WAIT_SECONDS = 300
MIN_POSTGRES_VERSION = 16
MIN_PGVECTOR_VERSION = "0.8"


def examine() -> Iterator[Check]:
    address = "Check DATABASE_URL, and that the server is up and accepts this machine."
    database = list(_tried("database", _database, address))
    yield from database
    usable = all(check.ok for check in database)
    if usable or not settings.EMBEDDED_BROKER:
        yield from _tried("broker", _broker, "Check CELERY_BROKER_URL, and that the server is up.")
    yield from _tried("files", _files, "Check SIGNOFF_HOME's owner, or the SIGNOFF_S3 settings.")
    models = "Let this machine reach huggingface.co once, or set SIGNOFF_EMBEDDING_MODEL."
    yield from _tried("embedder", _embedder, models)
    yield from _tried("model", _model, "Check the SIGNOFF_MODEL settings.")
    if usable:
        yield from _budget()
        yield from _workers()
        yield from _tried("mail", check_mailboxes, "Check the mailboxes in the admin.")
        yield from _tried("connectors", check_connectors, "Check the connectors in the admin.")


def _tried(name: str, probe: Callable[[], Iterable[Check]], fix: str) -> Iterator[Check]:
    """Any failure of one part is a finding, and must not hide the state of the others."""
    try:
        yield from probe()
    except Exception as error:
        yield Check(name, False, str(error).partition("\n")[0] or type(error).__name__, fix)


def _database() -> Iterator[Check]:
    version, vector = _server_versions()
    if _numbers(version) < [MIN_POSTGRES_VERSION]:
        fix = f"Move to PostgreSQL {MIN_POSTGRES_VERSION} or newer."
        yield Check("database", False, f"PostgreSQL {version} is too old", fix)
    elif not vector:
        yield Check("database", False, "pgvector is missing", "Install pgvector on the server.")
    elif _numbers(vector) < _numbers(MIN_PGVECTOR_VERSION):
        fix = f"Install {MIN_PGVECTOR_VERSION} or newer, and run ALTER EXTENSION vector UPDATE."
        yield Check("database", False, f"pgvector {vector} is too old", fix)
    elif UNFINISHED_RESTORE in connection.introspection.table_names():
        yield Check("database", False, "a restore was interrupted", "Run `signoff restore` again.")
    elif missing := unapplied_migrations():
        yield Check("database", False, f"{missing} migrations to apply", "Run `signoff migrate`.")
    else:
        kind = "embedded " if settings.EMBEDDED_DATABASE else ""
        yield Check("database", True, f"{kind}PostgreSQL {version}, pgvector {vector}, up to date")


def _server_versions() -> tuple[str, str]:
    """PostgreSQL's, and pgvector's as it is installed in this database, or else would be."""
    with psycopg.connect(settings.DATABASE_URL, connect_timeout=5) as direct:
        version = (direct.info.parameter_status("server_version") or "").partition(" ")[0]
        vector = direct.execute(
            "SELECT coalesce(installed_version, default_version) FROM pg_available_extensions "
            "WHERE name = 'vector'"
        ).fetchone()
    return version, vector[0] if vector else ""


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _broker() -> Iterator[Check]:
    with celery_app().connection_for_write() as broker:
        broker.ensure_connection(max_retries=0, timeout=5)
        broker.default_channel.queue_declare("scheduler", durable=True, auto_delete=False)
        kind = "queues in PostgreSQL" if settings.EMBEDDED_BROKER else broker.as_uri()
    yield Check("broker", True, kind)


def _files() -> Iterator[Check]:
    default_storage.delete(default_storage.save("doctor", ContentFile(b"probe")))
    free = shutil.disk_usage(settings.SIGNOFF_HOME).free
    detail = f"writable; {free / 2**30:.1f} GB free in {settings.SIGNOFF_HOME}"
    yield Check("files", free >= MIN_FREE_BYTES, detail, "Make room on that disk.")


def _embedder() -> Iterator[Check]:
    encoder().encode(["probe"])
    if settings.RERANKER_MODEL:
        reranker().score([("probe", "probe")])
    yield Check("embedder", True, settings.EMBEDDING_MODEL)


def _model() -> Iterator[Check]:
    try:
        probe_model()
    except ProviderError as error:
        yield Check("model", False, f"{settings.MODEL} did not answer", error.detail)
    else:
        quoting = settings.MODEL_PROVIDER == "quote"
        detail = (
            "none is set, so drafts quote the policy" if quoting else f"{settings.MODEL} answered"
        )
        yield Check("model", True, detail)


def _budget() -> Iterator[Check]:
    if settings.MODEL_PROVIDER != "quote" and over_budget():
        fix = (
            "Raise SIGNOFF_DAILY_MODEL_BUDGET_USD, or write by hand until midnight. Give the "
            "model's price in SIGNOFF_MODEL_PRICES if it has none: NAME=0/0 for a local one."
        )
        yield Check("budget", False, "today's is spent", fix)


def _workers() -> Iterator[Check]:
    """A stopped service is no fault, since `doctor` is also run before the first start."""
    silence = seconds_silent()
    silent = [role for role, seconds in silence.items() if seconds > 3 * BEAT_SECONDS]
    if len(silent) == len(silence):
        yield Check("workers", True, "none is running; `signoff serve` starts them")
        return
    detail = f"not running: {', '.join(silent)}" if silent else "all running"
    yield Check("workers", not silent, detail, f"Run `signoff serve {' '.join(silent)}`.")
    for name, backlog in backlogs().items():
        if backlog.oldest_seconds > MAX_WAIT_SECONDS:
            detail = f"{backlog.size} waiting, the oldest for {backlog.oldest_seconds:.0f} s"
            yield Check(name, False, detail, "Read the workers' log, or add a worker.")
