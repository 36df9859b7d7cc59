import json
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from accounts.access import system_user
from core.errors import Conflict
from knowledge.documents import disable_document, release_version, roll_back
from knowledge.editing import to_settle
from knowledge.grants import readers_of
from knowledge.models import Version
from knowledge.settling import settle_document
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


RULE = "# Returns\n\nYou can return unused items within {} days of delivery. We pay for the label."


@pytest.fixture
def renamed(run, tmp_path):
    (tmp_path / "returns-2026.md").write_text(RULE.format(30))
    run()
    (tmp_path / "returns-2026.md").unlink()
    (tmp_path / "returns-2027.md").write_text(RULE.format(14))
    assert run() == {"returns-2027.md": "added", "returns-2026.md": "missing"}


@pytest.mark.parametrize(
    ("decision", "in_use"),
    [("replace", [2027]), ("keep", [2026, 2027]), ("discard", [2026])],
)
def test_a_renamed_file_is_held_until_its_owner_decides(
    renamed, run, client, editor, decision, in_use
):
    run()
    with pytest.raises(Conflict, match="nearly repeats"):
        release_version(actor=editor, slug="returns-2027", number=1)
    client.force_login(editor)
    assert "Replace the other" in client.get("/knowledge/documents/returns-2027/").text
    assert "for you to decide" in client.get("/knowledge/").text
    assert live() == {"returns-2026": 1}

    client.post("/knowledge/documents/returns-2027/settle/", {"decision": decision})
    run()
    assert live() == {f"returns-{year}": 1 for year in in_use}


def test_a_later_version_of_a_held_repeat_is_held_too(renamed):
    publish("returns-2027", "Returns", RULE.format(7))
    assert live() == {"returns-2026": 1}


def test_a_replacement_that_starts_later_ends_the_old_one_then(run, tmp_path, editor):
    publish("refund-rules", "Returns", RULE.format(30))
    (tmp_path / "returns.md").write_text(RULE.format(14))
    run("--starts", "2090-01-01")
    settle_document(actor=editor, slug="returns", decision="replace")
    run()
    old = Version.objects.get(status="AVAILABLE")
    assert (old.document.slug, old.ends_at.year, old.temporary) == ("refund-rules", 2090, False)


def test_a_file_that_has_gone_is_reported_until_it_is_settled(run, tmp_path, api, editor):
    rows = ['{"id": "x", "text": "One."}', '{"id": "y", "text": "One."}']
    (tmp_path / "rows.jsonl").write_text("\n".join(rows))
    (tmp_path / "fees.md").write_text("Five.")
    (tmp_path / "hours.md").write_text("Nine to six.")
    run()
    (tmp_path / "fees.md").unlink()
    (tmp_path / "hours.md").write_text("")
    (tmp_path / "rows.jsonl").write_text(rows[0])
    assert run(fails=True)["fees.md"] == "missing"
    assert sorted(each.slug for each in to_settle(editor)) == ["fees", "y"]

    for slug, decision in (("fees", "keep"), ("y", "discard")):
        api(editor).post(f"/api/v1/documents/{slug}/settle/", {"decision": decision}, format="json")
    assert "missing" not in run(fails=True).values()
    assert set(live()) == {"fees", "hours", "x"}


def test_like_files_for_other_regions_are_no_repeats_but_a_copy_is(run, tmp_path):
    for name, region in (("returns-1", "EU"), ("returns-2", "US"), ("returns-2 copy", "us")):
        (tmp_path / f"{name}.md").write_text(f"---\nregion: {region}\n---\n{RULE.format(9)}")
    run()
    assert len(live()) == 2 and "returns-1" in live()


def test_what_could_not_be_read_is_flagged_on_the_document(run, tmp_path, client, editor, agent):
    (tmp_path / "fees.md").write_text("The fee is ~~25~~10.")
    run()
    for user, is_shown in ((editor, True), (agent, False)):
        client.force_login(user)
        page = client.get("/knowledge/documents/fees/").text
        assert ("Struck-out text was left out: 25." in page) == is_shown
