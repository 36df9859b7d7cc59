"""The `signoff` command: Django's command line, with the database started when it is needed."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version

import django
import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError, ProgrammingError, connection

from config.usage import USAGE
from core.errors import Refusal
from core.tasks import publisher
from operations.home import data_folder
from operations.postgres import EmbeddedPostgres, StartError
from operations.schema import UNFINISHED_RESTORE, migrate

WITHOUT_DATABASE = {
    *("help", "check", "check_texts", "delivery_keys", "spectacular"),
    *("makemessages", "compilemessages", "refresh_translations"),
}
# These must find the database as it is, even when it is empty or unreachable.
WITHOUT_TABLES = {"migrate", "makemigrations", "showmigrations", "restore", "doctor", "dbshell"}


def main() -> None:
    # Results are JSON and customers' text, which a narrower locale could not print.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):
        return print(version("signoff"))
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        return print(USAGE)
    command = arguments[0] if {"-h", "--help"}.isdisjoint(arguments) else "help"
    # Unwinding, where the default would end at once, stops the embedded database too.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        configure(command)
        with database_for(command):
            execute_from_command_line(["signoff", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except (StartError, ImproperlyConfigured, Refusal, OSError) as error:
        sys.exit(f"signoff: {error}")
    except (OperationalError, psycopg.OperationalError) as error:
        sys.exit(f"signoff: the database is not available: {error}")
    except ProgrammingError as error:
        if not isinstance(error.__cause__, psycopg.errors.UndefinedTable):
            raise
        sys.exit("signoff: the database is not up to date. Run `signoff migrate`.")


def configure(command: str) -> None:
    # What is loaded now is never freed, so the collector would search it in vain, also at exit.
    gc.disable()
    os.environ["SIGNOFF_HOME"] = str(data_folder(command))
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    if command == "demo":
        os.environ["SIGNOFF_DEMO"] = "true"
    try:
        settings.INSTALLED_APPS  # noqa: B018 - reads them all
    except ValueError as error:
        wrong = [
            name
            for name, value in os.environ.items()
            if name.startswith("SIGNOFF_") and repr(value) in str(error)
        ]
        raise ImproperlyConfigured(
            f"{' or '.join(wrong) or 'a setting'} is wrong: {error}"
        ) from None
    django.setup()
    gc.freeze()
    gc.enable()


@contextmanager
def database_for(command: str) -> Iterator[None]:
    if command in WITHOUT_DATABASE or command not in get_commands():
        yield
        return
    with ExitStack() as stack:
        if settings.EMBEDDED_DATABASE:
            stack.enter_context(EmbeddedPostgres(settings.SIGNOFF_HOME).in_use())
        stack.callback(connection.close_pool)  # type: ignore[attr-defined]
        stack.callback(publisher.flush)
        if command != "doctor":
            # Directly, since the pool would hide the cause of a failure behind its timeout.
            psycopg.connect(settings.DATABASE_URL, connect_timeout=5).close()
        if command not in WITHOUT_TABLES:
            prepare_tables()
        yield


def prepare_tables() -> None:
    tables = connection.introspection.table_names()
    if UNFINISHED_RESTORE in tables:
        raise StartError("a restore was interrupted. Run `signoff restore` again to finish it.")
    if not tables:
        print("Setting up the database.", file=sys.stderr)
        migrate()
