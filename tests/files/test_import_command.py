import json
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from accounts.access import system_user
from knowledge.documents import disable_document, roll_back
from knowledge.grants import readers_of
from knowledge.models import Version
from tests.support.knowledge import publish

pytestmark = pytest.mark.django_db
DATA = Path(__file__).parent / "data"


@pytest.fixture
def run(capsys, tmp_path):
    def import_folder(*options, fails=False):
        try:
            call_command("import_knowledge", str(tmp_path), "--json", *options, verbosity=0)
            assert not fails
        except CommandError:
            assert fails
        rows = map(json.loads, capsys.readouterr().out.splitlines())
        return {row["file"]: row["code"] or row["outcome"] for row in rows}

    return import_folder


def live():
    versions = Version.objects.filter(status="AVAILABLE")
    return dict(versions.values_list("document__slug", "number"))


def test_a_folder_is_imported_and_only_changes_make_versions(run, tmp_path):
    (tmp_path / "eu").mkdir()
    for name in ("returns.md", "eu/returns.md", ".notes.md", "~$returns.docx", "logo.png"):
        (tmp_path / name).write_text("Return within 30 days.")
    assert run() == {"eu/returns.md": "added", "returns.md": "added"}

    (tmp_path / "returns.md").write_text("Return within 14 days.")
    assert run() == {"eu/returns.md": "unchanged", "returns.md": "updated"}
    assert live() == {"eu-returns": 1, "returns": 2}


def test_a_bad_file_fails_alone_and_its_last_version_stays_live(run, tmp_path):
    (tmp_path / "returns.pdf").write_bytes((DATA / "returns.pdf").read_bytes())
    run()
    assert Version.objects.get().chunks.get(section="Fees").page == 2

    (tmp_path / "returns.pdf").write_bytes((DATA / "scanned.pdf").read_bytes())
    (tmp_path / "rows.jsonl").write_text('{"id": "a/b", "text": "x"}')
    (tmp_path / "shipping.md").write_text("Three days.")
    (tmp_path / "shipping.txt").write_text("Nine days.")
    assert run(fails=True) == {
        "returns.pdf": "FILE_SCANNED",
        "rows.jsonl": "INVALID_SLUG",
        "shipping.md": "added",
        "shipping.txt": "DUPLICATE_SLUG",
    }
    assert live() == {"returns": 1, "shipping": 1}


def test_importing_again_does_not_revive_a_disabled_document(run, tmp_path):
    (tmp_path / "returns.md").write_text("Return within 30 days.")
    run()
    disable_document(actor=system_user(), slug="returns", reason="Wrong")
    assert run() == {"returns.md": "unchanged"}
    assert live() == {}


@pytest.mark.parametrize("change", ["edit", "rollback"])
def test_an_untouched_file_undoes_no_later_change(run, tmp_path, change):
    for days in (30, 14):
        (tmp_path / "returns.md").write_text(f"---\nregions: EU, CN\n---\n{days} days.\n")
        run()
    if change == "edit":
        publish("returns", "Returns", "21 days.")
    else:
        roll_back(actor=system_user(), slug="returns", number=1)
    assert run() == {"returns.md": "unchanged"}
    assert live() == {"returns": 3}
    assert run("--region", "US") == {"returns.md": "updated"}


def test_options_win_over_front_matter_and_stay_for_later_versions(run, tmp_path, team):
    (tmp_path / "a.md").write_text("---\nregion: EU\nproduct: X1\n---\nOne")
    run("--region", "CN", "--team", "support", "--internal")
    (tmp_path / "a.md").write_text("Two")
    run()
    version = Version.objects.get(number=2)
    assert (version.regions, version.products, version.internal) == (["CN"], ["X1"], True)
    assert readers_of(version.document)[0] == [team]


def test_a_mistyped_team_publishes_to_nobody(run, tmp_path):
    (tmp_path / "a.md").write_text("---\nteam: suport\n---\nSecret")
    assert run(fails=True) == {"a.md": "UNKNOWN_TEAM"}
    assert not Version.objects.exists()


def test_a_missing_file_is_named(capsys, tmp_path):
    with pytest.raises(CommandError, match="1 of 1"):
        call_command("import_knowledge", str(tmp_path / "gone.md"))
    assert "gone.md: failed. No such file" in capsys.readouterr().err
