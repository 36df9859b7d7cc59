import threading
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction

from audit import seals, tasks
from audit.models import AuditEvent, Seal
from audit.published import digest_file, label
from audit.retention import prune_events
from audit.seals import chain_digest, seal_events
from audit.trail import record
from audit.verification import Tampered, verify
from core.ids import new_id

IN_BATCH_2 = "id = (SELECT id FROM audit_auditevent WHERE seal_id = 2 LIMIT 1)"
CHANGES = {
    "id": "gen_random_uuid()",
    "at": "at + interval '1 microsecond'",
    "name": "'other'",
    "allowed": "false",
    "actor_id": "7",
    "target_type": "'ticket'",
    "target_id": "'7'",
    "team_id": "7",
    "ticket_id": "gen_random_uuid()",
    "run_id": "gen_random_uuid()",
    "request_id": "'7'",
    "data": """'{"amount": 9}'""",
    "seal_id": "NULL",
}


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path):
    settings.SIGNOFF_HOME = tmp_path


@pytest.fixture
def chain(db):
    """Three batches of three events."""
    for _ in range(3):
        for amount in range(3):
            record("refund.approved", actor=None, amount=amount)
        seal_events()
    return list(Seal.objects.order_by("number"))


def as_superuser(*statements):
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
        for statement in statements:
            cursor.execute(statement)
        cursor.execute("SET LOCAL session_replication_role = origin")


def first_bad_batch(kept=()):
    with pytest.raises(Tampered) as caught:
        verify(kept)
    return caught.value.batch


def verify_audit(*arguments):
    out = StringIO()
    call_command("verify_audit", *arguments, stdout=out)
    return out.getvalue()


def rewrite_from_batch_2():
    """What a superuser who has read the source would do: change a row, then seal it again."""
    as_superuser(
        f"UPDATE audit_auditevent SET actor_id = 7 WHERE {IN_BATCH_2}",
        "UPDATE audit_auditevent SET seal_id = NULL WHERE seal_id >= 2",
        "DELETE FROM audit_seal WHERE number >= 2",
    )
    seal_events()


def test_an_untouched_log_verifies(chain):
    result = verify([(2, chain[1].digest), (None, chain[0].digest)])
    assert (result.events, result.last) == (9, chain[2])
    assert seal_events() == []


def test_the_changes_below_cover_every_column():
    assert set(CHANGES) == {field.column for field in AuditEvent._meta.fields}


@pytest.mark.parametrize("column", CHANGES)
def test_a_change_to_any_column_names_its_batch(chain, column):
    as_superuser(f"UPDATE audit_auditevent SET {column} = {CHANGES[column]} WHERE {IN_BATCH_2}")
    assert first_bad_batch() == 2


@pytest.mark.parametrize(
    "statements",
    [
        [f"DELETE FROM audit_auditevent WHERE {IN_BATCH_2}"],
        ["DELETE FROM audit_auditevent WHERE seal_id >= 2"],
        ["DELETE FROM audit_seal WHERE number >= 2"],
        [
            "DELETE FROM audit_seal WHERE number = 2",
            "DELETE FROM audit_auditevent WHERE seal_id = 2",
        ],
        ["UPDATE audit_seal SET created_at = now() - interval '1 year' WHERE number = 2"],
        ["UPDATE audit_auditevent SET seal_id = 5 - seal_id WHERE seal_id > 1"],
    ],
)
def test_removing_or_moving_names_the_first_batch_touched(chain, statements):
    as_superuser(*statements)
    assert first_bad_batch() == 2


@pytest.mark.parametrize("batch", [-1, 0, 2, 99])
def test_an_added_event_names_its_batch(chain, batch):
    AuditEvent.objects.create(name="refund.approved", seal_id=batch)
    assert first_bad_batch() == batch


def test_a_resealed_batch_breaks_the_next_link(chain):
    forged = chain[1]
    forged.created_at -= timedelta(days=1)
    as_superuser("DELETE FROM audit_seal WHERE number = 2")
    forged.digest = chain_digest(chain[0].digest, forged)
    forged.save(force_insert=True)
    assert first_bad_batch() == 3


def test_a_rewritten_chain_shows_only_against_a_kept_digest(chain):
    rewrite_from_batch_2()
    verify()
    assert first_bad_batch([(seal.number, seal.digest) for seal in chain]) == 2
    assert first_bad_batch([(None, chain[2].digest)]) is None


def test_a_cut_off_tail_shows_against_a_kept_digest(chain):
    as_superuser(
        "DELETE FROM audit_seal WHERE number > 1", "DELETE FROM audit_auditevent WHERE seal_id > 1"
    )
    with pytest.raises(CommandError, match="Batch 2: it was removed"):
        verify_audit("--digest", label(chain[2]))


def test_the_command_checks_against_the_digests_that_the_task_published(db, caplog):
    for _ in range(2):
        record("ticket.created", actor=None)
        tasks.seal()
    published = [label(seal) for seal in Seal.objects.order_by("number")]
    assert digest_file().read_text().split() == published
    assert published[1] in caplog.text
    assert published[1] in verify_audit()

    rewrite_from_batch_2()
    with pytest.raises(CommandError, match="Batch 2"):
        verify_audit()


def test_a_saved_log_serves_as_a_file_of_digests(chain, tmp_path):
    log = tmp_path / "saved.log"
    log.write_text(f'{{"message": "Sealed {label(chain[1])}"}}\n')
    assert "against 1 digests" in verify_audit("--digests", log, "--digest", label(chain[1]))


@pytest.mark.parametrize("arguments", [("--digest", "3:abc"), ("--digests", __file__)])
def test_a_mistyped_digest_is_never_a_pass(chain, arguments):
    with pytest.raises(CommandError):
        verify_audit(*arguments)


def test_a_backlog_is_sealed_in_batches(db, monkeypatch):
    monkeypatch.setattr(seals, "BATCH_SIZE", 2)
    for _ in range(5):
        record("ticket.created", actor=None)
    assert [seal.event_count for seal in seal_events()] == [2, 2, 1]
    assert verify().events == 5


def test_retention_removes_old_batches_and_the_rest_is_still_guarded(chain):
    assert prune_events(before=chain[1].created_at) == 3
    assert prune_events(before=chain[1].created_at) == 0
    assert "removed the events of batches 1 to 1" in verify_audit()

    as_superuser("DELETE FROM audit_auditevent WHERE seal_id = 2")
    assert first_bad_batch() == 2


@pytest.mark.django_db(transaction=True)
def test_a_late_commit_and_racing_sealers_leave_one_good_chain():
    def in_thread(function):
        def run():
            function()
            connection.close()

        thread = threading.Thread(target=run)
        thread.start()
        return thread

    def write_and_seal():
        for _ in range(10):
            record("ticket.created", actor=None)
            seal_events()

    with transaction.atomic():
        late = AuditEvent.objects.create(id=new_id(), name="slow.transaction")
        for thread in [in_thread(write_and_seal) for _ in range(4)]:
            thread.join()
    [last] = seal_events()

    assert list(last.events.all()) == [late]
    assert verify().events == 41
