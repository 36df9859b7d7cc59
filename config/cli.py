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
from psycopg.errors import UndefinedColumn, UndefinedTable

from config.usage import USAGE
from core.errors import Refusal
from core.tasks import publisher
from operations.home import data_folder, folder_notice
from operations.postgres import EmbeddedPostgres, StartError, embedded_postgres
from operations.schema import UNFINISHED_RESTORE, migrate, migration_lock, unapplied_migrations

WITHOUT_DATABASE = {
    *("help", "check", "check_texts", "delivery_keys", "spectacular"),
    *("makemessages", "compilemessages", "refresh_translations"),
}
# These must find the database as it is, even when it is empty or unreachable.
WITHOUT_TABLES = {"migrate", "makemigrations", "showmigrations", "restore", "doctor", "dbshell"}
# A backup is the way back from an upgrade. The others migrate once they have their port.
WITH_OLD_TABLES = {"backup", "serve", "demo"}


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
        notice = folder_notice(command)
        configure(command)
        if notice and needs_database(command):
            say(notice)
        with database_for(command):
            execute_from_command_line(["signoff", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except (StartError, ImproperlyConfigured, Refusal, OSError) as error:
        sys.exit(f"signoff: {error}")
    except (OperationalError, psycopg.OperationalError) as error:
        sys.exit(f"signoff: the database is not available: {error}")
    except ProgrammingError as error:
        if not isinstance(error.__cause__, UndefinedTable | UndefinedColumn):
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


def needs_database(command: str) -> bool:
    return command not in WITHOUT_DATABASE and command in get_commands()


@contextmanager
def database_for(command: str) -> Iterator[None]:
    if not needs_database(command):
        yield
        return
    with ExitStack() as stack:
        alone = False
        if settings.EMBEDDED_DATABASE:
            database = embedded_postgres(settings.SIGNOFF_HOME)
            stack.callback(tell_faults, database)
            stack.enter_context(database.in_use())
            alone = not database.found_running
        stack.callback(connection.close_pool)  # type: ignore[attr-defined]
        stack.callback(publisher.flush)
        if command != "doctor":
            # Directly, since the pool would hide the cause of a failure behind its timeout.
            psycopg.connect(settings.DATABASE_URL, connect_timeout=5).close()
        if command == "migrate":
            stack.enter_context(migration_lock())
        elif command not in WITHOUT_TABLES:
            prepare_tables(command, alone=alone)
        yield


def prepare_tables(command: str, *, alone: bool) -> None:
    """Update the tables unasked only where no older Signoff can be working on them."""
    # Under the lock, so that a database which is being migrated is not taken for an old one.
    with migration_lock():
        tables = connection.introspection.table_names()
        if UNFINISHED_RESTORE in tables:
            raise StartError("a restore was interrupted. Run `signoff restore` again to finish it.")
        if not tables:
            say("Setting up the database.")
        elif command in WITH_OLD_TABLES or not unapplied_migrations():
            return
        elif alone:
            say("Updating the database for this version.")
        else:
            raise StartError(
                "the database is from an earlier version. Stop what still runs that version, "
                "run `signoff backup`, and then `signoff migrate`."
            )
        migrate()


def tell_faults(database: EmbeddedPostgres) -> None:
    for fault in database.new_faults():
        say(f"signoff: {fault}")


def say(text: str) -> None:
    print(text, file=sys.stderr)
