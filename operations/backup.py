"""A backup is a zip file: manifest.json, database.sql, files/ and, on request, keys/."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from django.utils.crypto import salted_hmac

from audit.models import Seal
from audit.published import label, publish
from audit.seals import seal_events
from audit.trail import record
from core.errors import Conflict, Invalid
from operations.dumps import dump

FORMAT = 1
KEY_FILES = ("secret-key", "delivery.key", "delivery.pub")


def back_up(path: Path, *, with_keys: bool = False) -> dict[str, Any]:
    """Write a backup while Signoff runs, and return its manifest."""
    if path.exists():
        raise Conflict("FILE_EXISTS", f"{path} exists, and a backup never replaces a file.")
    if not path.parent.is_dir():
        raise Invalid("NO_FOLDER", f"There is no folder {path.parent}.")
    record("backup.started", actor=None, with_keys=with_keys)
    publish(seal_events())
    manifest = _manifest()

    # Under another name until it is whole.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".signoff-backup-") as scratch:
        draft = Path(scratch) / "draft"
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("database.sql", "w", force_zip64=True) as sql:
                dump(sql)
            # After the dump: a file is stored before its row, so each row's file is there.
            manifest["files"] = sum(_add_file(archive, name) for name in stored_files())
            for name in KEY_FILES if with_keys else ():
                if (settings.SIGNOFF_HOME / name).exists():
                    archive.write(settings.SIGNOFF_HOME / name, f"keys/{name}")
            archive.writestr("manifest.json", json.dumps(manifest, indent=1))
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.rename(path)
    return manifest


def key_fingerprint(secret_key: str) -> str:
    return salted_hmac("signoff.backup", "", secret=secret_key, algorithm="sha256").hexdigest()[:16]


def stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in folders:
        yield from stored_files(f"{folder}{name}/")


def _add_file(archive: ZipFile, name: str) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:  # Erased since it was listed.
        return False
    with source, archive.open(f"files/{name}", "w", force_zip64=True) as copy:
        shutil.copyfileobj(source, copy)
    return True


def _manifest() -> dict[str, Any]:
    return {
        "format": FORMAT,
        "created_at": timezone.now().isoformat(timespec="seconds"),
        "seal": label(Seal.objects.latest("number")),
        "secret_key": key_fingerprint(settings.SECRET_KEY),
        "migrations": list(MigrationRecorder.Migration.objects.values_list("app", "name")),
    }
