"""What release 0.1.0 stored, in its data folder and in its backup, opens whole today."""

import json
import subprocess
import sys
import tarfile
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.processes import ROOT, environment, signoff

RELEASE = Path(__file__).with_name("0.1.0")
SHOWN = json.loads((RELEASE / "shown.json").read_text())
PENDING = SHOWN["tickets"]["refund_pending"]
# Something was pending on these. A restore holds it, since it may have run after the backup.
HELD = (PENDING, SHOWN["tickets"]["refund_unknown"])


def open_with_todays_code(folder, *backup):
    output = folder / "read.json"
    command = [sys.executable, "-m", "tests.release.reading", RELEASE, output, *backup]
    settings = environment({"SIGNOFF_HOME": folder / "home"})
    done = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(output.read_text()) | {"restored": bool(backup), "folder": folder}


def unpack(home):
    with tarfile.open(RELEASE / "home.tar.xz") as archive:
        archive.extractall(home, filter="data")


def losses(before, now, place):
    """Where `now` lacks or changes something of `before`. It may add fields and listed records."""
    if isinstance(before, dict) and isinstance(now, dict):
        for key, value in before.items():
            if (key, value) != ("seal_id", None):  # Events are sealed a little later.
                yield from losses(value, now.get(key, "nothing"), f"{place} {key}")
    elif isinstance(before, list) and isinstance(now, list) and (key := identifying_key(before)):
        records = {each[key]: each for each in now}
        yield from losses({each[key]: each for each in before}, records, place)
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        yield from losses(dict(enumerate(before)), dict(enumerate(now)), place)
    elif before != now and now != f"{before}.00":  # HUF and others have gained ISO's decimals.
        yield f"{place}: was {before!r:.200}, is {now!r:.200}"


def identifying_key(records):
    first = records[0] if records and isinstance(records[0], dict) else {}
    return next((key for key in ("id", "number", "slug") if key in first), None)


def without_held(answers):
    kept = {path: answers[path] for path in answers if not any(held in path for held in HELD)}
    for path, answer in kept.items():
        if path.startswith("tickets/") and "results" in answer:
            kept[path] = {"results": [row for row in answer["results"] if row["id"] not in HELD]}
    return kept


def check(today):
    before = without_held(SHOWN["answers"]) if today["restored"] else SHOWN["answers"]
    lost = list(losses(before, today["answers"], "GET"))
    assert not lost, "\n".join(lost)
    assert today["files"] == SHOWN["files"]
    assert today["secrets"] == SHOWN["secrets"]
    assert "The audit log verifies" in today["audit"]
    assert today["baselines"] == [{"return-window": []}] * 2
    for slug, found in today["found"].items():
        assert found["passages"][0]["document"] == slug
    assert "erin@" not in json.dumps(today["answers"])


def pending_refund(today):
    actions = today["answers"][f"tickets/{PENDING}/"]["actions"]
    return next(action["status"] for action in actions if action["kind"] == "refund")


def test_its_data_folder_opens(tmp_path):
    unpack(tmp_path / "home")
    today = open_with_todays_code(tmp_path)
    check(today)
    assert pending_refund(today) == "PENDING"


def test_its_backup_restores(tmp_path):
    today = open_with_todays_code(tmp_path, RELEASE / "backup.zip")
    check(today)
    assert pending_refund(today) == "UNKNOWN"


@pytest.mark.chaos
def test_a_backup_of_its_upgraded_data_folder_restores(tmp_path):
    unpack(tmp_path / "home")
    open_with_todays_code(tmp_path)
    (tmp_path / "second").mkdir()
    check(open_with_todays_code(tmp_path / "second", tmp_path / "read.zip"))


@pytest.mark.chaos
def test_a_backup_keeps_its_tables_and_any_other_command_updates_them(tmp_path):
    home = tmp_path / "home"
    unpack(home)
    signoff("backup", tmp_path / "before.zip", SIGNOFF_HOME=home)
    assert migrations_in(tmp_path / "before.zip") == migrations_in(RELEASE / "backup.zip")
    assert "The audit log verifies" in signoff("verify_audit", SIGNOFF_HOME=home).stdout
    signoff("migrate", "--check", SIGNOFF_HOME=home)


def migrations_in(backup):
    with ZipFile(backup) as archive:
        return sorted(json.loads(archive.read("manifest.json"))["migrations"])


def test_a_changed_or_missing_value_is_a_loss_and_an_added_one_is_not():
    before = {"results": [{"id": 1, "total": "5000", "tags": ["a"]}, {"id": 2}]}
    now = {"results": [{"id": 3}, {"id": 1, "total": "500000", "tags": ["a"], "new": 1}]}
    assert list(losses(before, now, "GET")) == [
        "GET results 1 total: was '5000', is '500000'",
        "GET results 2: was {'id': 2}, is 'nothing'",
    ]
