from datetime import timedelta

import pytest
from django.db import DatabaseError
from django.utils import timezone

from audit.models import AuditEvent
from core.errors import Conflict, Invalid
from knowledge import documents
from knowledge.availability import hold_versions, withdrawn_versions
from knowledge.changes import diff_versions
from knowledge.indexing import index_versions
from knowledge.lifecycle import follow_schedule
from knowledge.models import Version
from tests.knowledge.helpers import RETURNS, found, statuses
from tests.support.knowledge import publish

pytestmark = pytest.mark.django_db
DAY = timedelta(days=1)


def returns(days=30, **options):
    return publish("returns", "Returns", RETURNS.format(days), **options)


def submit(actor, days=30, **options):
    fields = {"slug": "returns", "title": "Returns", "text": RETURNS.format(days), **options}
    return documents.publish_version(actor=actor, **fields)


def test_a_version_takes_over_only_once_it_is_indexed(editor, work):
    old = returns()
    submit(editor, 14)
    assert found() == ["returns v1"]

    index_versions()

    assert found() == ["returns v2"]
    assert statuses() == ["replaced", "AVAILABLE"]
    assert withdrawn_versions([old.pk]) == {old.pk}
    names = AuditEvent.objects.filter(target_type="version", target_id=old.pk).order_by("pk")
    assert [e.name for e in names] == ["version.published", "version.available", "version.disabled"]


def test_publishing_wakes_the_indexer(editor, work):
    work.lose()
    submit(editor)
    work()
    assert found() == ["returns v1"]


def test_disabling_takes_the_versions_still_to_come_too(editor):
    live = returns()
    submit(editor, 14)
    documents.disable_document(actor=editor, slug="returns", reason="Wrong")
    index_versions()

    assert found() == []
    assert not hold_versions([live.pk])
    assert statuses() == ["withdrawn", "withdrawn"]
    with pytest.raises(Conflict):
        documents.disable_document(actor=editor, slug="returns", reason="Again")


def test_unchanged_content_adds_nothing_and_an_import_revives_nothing(editor):
    returns()
    assert not submit(editor).created
    documents.disable_document(actor=editor, slug="returns", reason="Wrong")
    assert not submit(editor, revive=False).created
    assert submit(editor).created


def test_new_words_keep_the_scope_and_stay_internal():
    returns(products=["K200"], regions=["EU"], internal=True)
    version = returns(14)
    assert (version.products, version.regions, version.internal) == (["K200"], ["EU"], True)


def test_rolling_back_is_a_new_version(editor):
    first = returns()
    returns(14)
    restored, _ = documents.roll_back(actor=editor, slug="returns", number=1)
    index_versions()

    assert (restored.text, found()) == (first.text, ["returns v3"])
    assert withdrawn_versions([first.pk]) == {first.pk}


def test_a_scheduled_version_starts_on_its_date_despite_a_fix_in_between(travel):
    returns()
    returns(14, starts_at=timezone.now() + DAY)
    returns(31, starts_at=None)
    follow_schedule()
    assert found() == ["returns v3"]

    travel(2)
    follow_schedule()
    assert found() == ["returns v2"]


def test_the_end_date_counts_before_the_sweep_has_run(travel):
    version = returns(ends_at=timezone.now() + DAY)
    assert hold_versions([version.pk])

    travel(2)
    assert (found(), hold_versions([version.pk])) == ([], False)
    follow_schedule()
    assert statuses() == ["expired"]


def test_a_slow_older_version_does_not_replace_a_newer_one(editor):
    slow, _ = submit(editor)
    slow.write(due_at=timezone.now() + DAY)
    returns(14)
    slow.write(due_at=timezone.now())
    index_versions()
    assert statuses() == ["replaced", "AVAILABLE"]


def test_a_candidate_is_seen_only_by_its_replay_until_released(editor):
    returns()
    candidate = returns(14, candidate=True)
    assert found() == ["returns v1"]
    assert found(candidate_version_ids=[candidate.pk]) == ["returns v2"]
    assert not hold_versions([candidate.pk])

    documents.release_version(actor=editor, slug="returns", number=2)
    assert found() == ["returns v2"]


def test_a_discarded_candidate_leaves_the_live_version_alone(editor):
    returns()
    candidate = returns(14, candidate=True)
    documents.disable_document(actor=editor, slug="returns", number=2, reason="No")

    assert found(candidate_version_ids=[candidate.pk]) == ["returns v1"]
    with pytest.raises(Conflict):
        documents.release_version(actor=editor, slug="returns", number=2)


def test_the_database_refuses_to_change_a_version():
    returns()
    with pytest.raises(DatabaseError, match="pgtrigger"):
        Version.objects.update(text="Anything goes.")


def test_the_diff_marks_changed_lines():
    old, new = Version(text="Keep\n-- 30 days"), Version(text="Keep\n14 days")
    changes = [("@", ""), (" ", "Keep"), ("-", "-- 30 days"), ("+", "14 days")]
    assert diff_versions(old, new) == changes

    old.text, new.text = ("Keep\n" * 9000 + version.text for version in (old, new))
    assert diff_versions(old, new) == changes[2:]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("slug", "a/b"),
        ("slug", ".."),
        ("slug", "x" * 201),
        ("title", "a\0b"),
        ("text", " \f "),
        pytest.param("text", "x" * 2_000_001, id="huge"),
        pytest.param("text", "\n# a" * 20_001, id="headings"),
        ("products", "K200"),
        ("ends_at", timezone.now()),
    ],
)
def test_bad_input_names_its_field(editor, field, value):
    with pytest.raises(Invalid) as refusal:
        submit(editor, **{field: value})
    assert refusal.value.field == field
    assert not Version.objects.exists()
