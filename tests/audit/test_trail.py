import pytest
from django.db import DatabaseError, connection, transaction

from accounts.members import create_team
from accounts.models import Team
from audit.models import AuditEvent
from audit.trail import audited, record
from core.errors import Forbidden


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit_auditevent SET name = 'other'",
        "UPDATE audit_auditevent SET seal_id = 1, allowed = false",
        "DELETE FROM audit_auditevent",
        "TRUNCATE audit_auditevent",
    ],
)
def test_the_database_refuses_to_change_the_log(db, statement):
    record("thing.happened", actor=None)
    with pytest.raises(DatabaseError, match="Cannot"), transaction.atomic():
        connection.cursor().execute(statement)
    assert AuditEvent.objects.get().name == "thing.happened"


def test_an_event_is_sealed_only_once(db):
    record("thing.happened", actor=None)
    assert AuditEvent.objects.update(seal_id=1) == 1
    with pytest.raises(DatabaseError), transaction.atomic():
        AuditEvent.objects.update(seal_id=2)


def test_a_denial_survives_the_rollback_and_nothing_else_does(admin, agent):
    before = AuditEvent.objects.count()
    with pytest.raises(Forbidden), audited():
        create_team(actor=admin, slug="first")
        create_team(actor=agent, slug="second")

    [event] = AuditEvent.objects.order_by("pk")[before:]
    assert (event.name, event.allowed, event.actor_id) == ("access.denied", False, agent.pk)
    assert not Team.objects.filter(slug="first").exists()


def test_text_cannot_get_into_the_log(db):
    event = record("x.y", actor=None, code="OK", said="call me", nested={"to": ["a@b.test"]})
    event.refresh_from_db()
    assert event.data == {"code": "OK", "said": "[withheld]", "nested": {"to": ["[withheld]"]}}
