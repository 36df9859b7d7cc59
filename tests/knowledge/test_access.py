from io import BytesIO

import pytest

from core.errors import Conflict, Forbidden, Invalid, NotFound
from knowledge.access import access_document, visible_documents
from knowledge.availability import hold_versions
from knowledge.documents import disable_document, publish_version
from knowledge.grants import set_readers
from knowledge.importing import File, import_files
from knowledge.models import GroupGrant
from tests.conftest import make_user
from tests.knowledge.helpers import RETURNS, found
from tests.support.knowledge import publish


@pytest.fixture
def private(team):
    return publish("returns", "Returns", RETURNS.format(30), teams=[team])


def test_a_team_s_document_is_hidden_from_the_others(private, team, other_team, agent, outsider):
    assert found(team=team) == found(team=team, user=agent) == found(user=agent) == ["returns v1"]
    assert found(team=other_team) == found(user=outsider) == found() == []
    assert not visible_documents(outsider)
    with pytest.raises(NotFound):
        access_document(outsider, "returns")


def test_a_requester_narrows_the_team_s_grants_and_never_widens_them(
    private, team, other_team, admin, outsider
):
    assert found(team=team, user=outsider) == []
    assert found(team=other_team, user=admin) == []


def test_losing_the_last_grant_opens_the_document_to_nobody(private, team, other_team):
    GroupGrant.objects.all().delete()
    assert found(team=team) == found(team=other_team) == []


def test_a_new_version_keeps_its_readers(private, other_team):
    publish("returns", "Returns", RETURNS.format(14))
    assert found(team=other_team) == []


def test_changing_readers_withdraws_the_source_from_a_team(private, admin, team, other_team, agent):
    set_readers(actor=admin, slug="returns", teams=[other_team], users=[agent])
    assert not hold_versions([private.pk], team_id=team.pk)
    assert hold_versions([private.pk], team_id=other_team.pk)
    assert access_document(agent, "returns") == private.document

    set_readers(actor=admin, slug="returns")
    assert found(team=team) == ["returns v1"]


def test_only_an_editor_of_a_reading_team_changes_it(private, agent, other_team):
    stranger = make_user("stranger", other_team, "editor")
    with pytest.raises(Forbidden):
        disable_document(actor=agent, slug="returns", reason="No")
    with pytest.raises(Forbidden):
        publish_version(actor=agent, slug="new", title="", text="Text")
    with pytest.raises(NotFound):
        disable_document(actor=stranger, slug="returns", reason="No")
    with pytest.raises(Conflict):
        publish_version(actor=stranger, slug="returns", title="", text="Mine now")


def test_an_editor_cannot_lock_themselves_out(private, editor, team, other_team):
    with pytest.raises(Invalid):
        set_readers(actor=editor, slug="returns", teams=[other_team])
    assert found(team=team) == ["returns v1"]


def test_someone_who_may_not_read_policies_finds_none(team, integration, admin):
    publish("returns", "Returns", RETURNS.format(30))
    assert found(team=team, user=integration) == found(user=integration) == []
    assert found(user=admin) == ["returns v1"]


def test_an_import_does_not_confirm_a_guess_at_a_hidden_document(admin, editor, other_team):
    def imported(actor, **terms):
        found = [File("secret.md", lambda: BytesIO(b"Trade customers get 90 days."))]
        [result] = import_files(actor=actor, found=found, terms=terms)
        return result.code or result.outcome

    assert imported(admin, teams=[other_team.slug]) == "added"
    assert (imported(admin), imported(editor)) == ("unchanged", "SLUG_TAKEN")
