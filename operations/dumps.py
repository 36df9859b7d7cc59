"""The database as SQL text, out through pg_dump and in through psql."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.conf import settings
from django.db import connection
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from core.errors import Unavailable

PACKAGED_VERSION = 18
CHUNK = 2**20


def dump(sql: IO[bytes]) -> None:
    """Write one consistent snapshot, blocking no writer. What was running is left out."""
    options = ["--no-owner", "--no-privileges", "--no-comments"]
    options += ["--exclude-schema=pgmq", "--exclude-table-data=operations_heartbeat"]
    with _running("pg_dump", options, stdout=subprocess.PIPE) as program:
        shutil.copyfileobj(program.stdout, sql, CHUNK)


def load(sql: IO[bytes], *, then: str) -> None:
    """Run a dump and one more statement in one transaction: all of it, or nothing."""
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with (
        _running("psql", options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as program,
        suppress(BrokenPipeError),  # psql stopped, and its own message says why.
        program.stdin,
    ):
        # Not --single-transaction, which would commit half a dump if this process were killed.
        program.stdin.write(b"BEGIN;\n")
        # Servers before version 17 do not know this setting, which pg_dump always writes.
        program.stdin.write(sql.read(CHUNK).replace(b"\nSET transaction_timeout = 0;", b"", 1))
        shutil.copyfileobj(sql, program.stdin, CHUNK)
        program.stdin.write(f"\n{then};\nCOMMIT;\n".encode())


@contextmanager
def _running(name: str, options: list[str], **pipes: Any) -> Iterator[Any]:
    address: dict[str, Any] = conninfo_to_dict(settings.DATABASE_URL)
    address["dbname"] = connection.settings_dict["NAME"]
    # In the environment, since anyone on the machine can read a command line.
    password = {"PGPASSWORD": address.pop("password")} if "password" in address else {}
    command = [_find(name), "--no-password", f"--dbname={make_conninfo(**address)}", *options]
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(
            command, env=os.environ | password, stderr=errors, **pipes
        ) as program:
            yield program
        if program.returncode:
            errors.seek(0)
            raise Unavailable("DUMP_FAILED", f"{name} failed: {errors.read().strip()}")


def _find(name: str) -> str:
    connection.ensure_connection()
    server = connection.connection
    version = server.info.server_version // 10_000
    # The packaged programs were built without TLS.
    if not server.pgconn.ssl_in_use and version <= PACKAGED_VERSION:
        return str(settings.POSTGRES_PROGRAMS / name)
    if found := shutil.which(name):
        return found
    detail = f"This database needs {name} on the PATH: install the PostgreSQL {version} client."
    raise Unavailable("NO_CLIENT", detail)
