import json
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from audit.seals import seal_events
from config.cli import prepare_tables
from core.errors import Conflict, Invalid, Unavailable
from desk.attachments import File, upload_attachment
from operations import dumps
from operations.backup import back_up
from operations.postgres import StartError
from operations.restore import read_manifest, restore
from operations.schema import UNFINISHED_RESTORE
from tests.support.processes import signoff

READ_BACK = """
import json
from django.conf import settings
from django.test import Client
client = Client(headers={{"Authorization": {token!r}, "Host": "localhost"}})
trace, ticket, file = (client.get("{path}" + end) for end in ("trace/", "", "attachments/{file}/"))
print(json.dumps([trace.json(), ticket.json(), file.getvalue().hex(), settings.SECRET_KEY]))
"""


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path):
    settings.SIGNOFF_HOME, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    (tmp_path / "secret-key").write_text(settings.SECRET_KEY)


@pytest.mark.django_db(transaction=True)
def test_a_restore_gives_everything_back_and_holds_what_was_pending(
    api, agent, ticket, tmp_path, postgres, settings
):
    client, path = api(agent), f"/api/v1/tickets/{ticket.pk}/"
    photo = File("照片.png", "image/png", bytes(range(256)))
    file = upload_attachment(actor=agent, ticket_id=ticket.pk, file=photo)
    reply = {"expected_version": ticket.version, "body": "谢谢。\n\\.\nThank you."}
    assert client.post(f"{path}replies/", reply).status_code == 201
    seal_events()
    before = client.get(f"{path}trace/").json()
    call_command("backup", tmp_path / "backup", "--with-keys", stdout=StringIO())

    connection.cursor().execute("CREATE DATABASE restored")
    elsewhere = {"SIGNOFF_HOME": tmp_path / "new", "DATABASE_URL": postgres.url("restored")}
    result = signoff("restore", tmp_path / "backup", **elsewhere)
    token = client._credentials["HTTP_AUTHORIZATION"]
    script = READ_BACK.format(token=token, path=path, file=file.pk)
    answer = signoff("shell", "--no-imports", "-c", script, **elsewhere).stdout
    trace, restored, content, secret_key = json.loads(answer)

    assert "1 actions were pending" in result.stdout and "log verifies" in result.stdout
    assert bytes.fromhex(content) == photo.content
    assert secret_key == settings.SECRET_KEY and "other keys" not in result.stderr
    assert trace["audit_events"][: len(before["audit_events"])] == before["audit_events"]
    [action] = restored["actions"]
    assert (action["status"], action["payload"]["body"]) == ("UNKNOWN", reply["body"])
    assert restored["status"] == "ESCALATED"


@pytest.fixture
def backup(db, tmp_path):
    back_up(tmp_path / "backup")
    return tmp_path / "backup"


def test_a_backup_is_private_holds_no_key_and_replaces_no_file(backup, settings):
    assert backup.stat().st_mode & 0o77 == 0
    with ZipFile(backup) as archive:
        assert archive.namelist() == ["database.sql", "manifest.json"]
        assert settings.SECRET_KEY not in archive.read("manifest.json").decode()
    with pytest.raises(CommandError, match="never replaces"):
        call_command("backup", backup)


def test_restore_refuses_a_database_that_is_in_use(backup):
    with pytest.raises(Conflict, match="never overwrites"):
        restore(backup)


def test_a_damaged_or_foreign_file_is_refused_before_anything_changes(backup):
    whole = backup.read_bytes()
    flipped = whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]
    for content in (b"", b"text", whole[: len(whole) // 2], flipped):
        backup.write_bytes(content)
        with pytest.raises(Invalid, match="not a whole Signoff backup"):
            read_manifest(backup)
    with pytest.raises(Invalid, match="cannot be read"):
        read_manifest(backup.parent / "missing")


def test_a_backup_from_a_newer_version_is_refused(db, tmp_path):
    connection.cursor().execute(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('tickets', '9999', now())"
    )
    back_up(tmp_path / "backup")
    with pytest.raises(Invalid, match="newer Signoff"):
        read_manifest(tmp_path / "backup")


def test_a_dump_that_breaks_off_loads_nothing(db, monkeypatch):
    class BreaksOff(BytesIO):
        def read(self, size):
            return super().read(size) or 1 / 0

    with pytest.raises(ZeroDivisionError):
        dumps.load(BreaksOff(b"CREATE TABLE half ();\n"), then="SELECT 1")
    with pytest.raises(Unavailable, match="syntax error"):
        dumps.load(BytesIO(b"CREATE TABLE half (); nonsense;"), then="SELECT 1")
    assert "half" not in connection.introspection.table_names()


def test_no_command_runs_until_an_interrupted_restore_is_finished(db):
    connection.cursor().execute(f"CREATE TABLE {UNFINISHED_RESTORE} ()")
    with pytest.raises(StartError, match="restore was interrupted"):
        prepare_tables("backup", alone=True)
