"""Bringing a backup up on an empty database."""

import json
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from audit.published import digest_file, digests_in
from audit.trail import audited, record
from audit.verification import Tampered, verify
from core.errors import Conflict, Invalid
from desk.actions import hold_after_restore
from operations.backup import FORMAT, KEY_FILES, key_fingerprint
from operations.dumps import load
from operations.schema import UNFINISHED_RESTORE, install_queues, migrate


@dataclass(frozen=True)
class Restored:
    created_at: str
    files: int
    held_actions: int
    has_its_key: bool
    audit_problem: str


def restore(path: Path) -> Restored:
    tables = connection.introspection.table_names()
    if tables and UNFINISHED_RESTORE not in tables:
        raise Conflict(
            "NOT_EMPTY",
            "The database is not empty, and restore never overwrites. "
            "Point SIGNOFF_HOME at a new folder, or DATABASE_URL at a new database.",
        )
    manifest = read_manifest(path)
    with ZipFile(path) as archive:
        if not tables:
            with archive.open("database.sql") as sql:
                load(sql, then=f"CREATE TABLE public.{UNFINISHED_RESTORE} ()")
        _restore_files(archive)
        secret_key = _restore_keys(archive)
    if digest_file().exists():
        # It lists seals made after the backup, which this database will never have.
        digest_file().rename(digest_file().with_suffix(f".{timezone.now():%Y%m%d%H%M%S}.log"))
    install_queues()
    migrate()
    try:
        verify(digests_in(manifest["seal"]))
        audit_problem = ""
    except Tampered as error:
        audit_problem = str(error)

    # No command runs while the marker exists, so no pending action can leave unreviewed.
    with audited(), connection.cursor() as cursor:
        held = hold_after_restore()
        record("backup.restored", actor=None, made_at=manifest["created_at"], held_actions=held)
        cursor.execute(f"DROP TABLE {UNFINISHED_RESTORE}")
    has_its_key = key_fingerprint(secret_key) == manifest["secret_key"]
    return Restored(manifest["created_at"], manifest["files"], held, has_its_key, audit_problem)


def read_manifest(path: Path) -> dict[str, Any]:
    """Check the whole file before anything is changed."""
    try:
        with ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            archive.getinfo("database.sql")
            if damaged := archive.testzip():
                raise BadZipFile(f"{damaged} fails its checksum")
        migrations = {(app, name) for app, name in manifest["migrations"]}
        newer = manifest["format"] > FORMAT
    except OSError as error:
        raise Invalid("UNREADABLE", f"{path} cannot be read: {error.strerror}.") from error
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise Invalid("NOT_A_BACKUP", f"{path} is not a whole Signoff backup: {error}") from error
    if newer or migrations - set(MigrationLoader(None).disk_migrations):
        raise Invalid("NEWER_BACKUP", f"A newer Signoff made {path}. Upgrade, then restore.")
    return manifest


def _restore_files(archive: ZipFile) -> None:
    for member in archive.infolist():
        folder, _, name = member.filename.partition("/")
        if folder != "files":
            continue
        # A bucket may have outlived its database, and an interrupted restore may have left half.
        if default_storage.exists(name):
            if default_storage.size(name) == member.file_size:
                continue
            default_storage.delete(name)
        with archive.open(member) as content:
            default_storage.save(name, File(content))


def _restore_keys(archive: ZipFile) -> str:
    """Put the backup's keys in the data folder, and return the secret key that will be in use."""
    for name in KEY_FILES:
        if f"keys/{name}" in archive.namelist():
            key, path = archive.read(f"keys/{name}"), settings.SIGNOFF_HOME / name
            if path.exists() and path.read_bytes() != key:
                path.rename(path.with_name(f"{name}.replaced"))
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            path.write_bytes(key)
    if os.environ.get("SIGNOFF_SECRET_KEY"):
        return settings.SECRET_KEY
    return (settings.SIGNOFF_HOME / "secret-key").read_text().strip()
