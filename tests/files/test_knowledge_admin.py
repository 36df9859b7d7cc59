from audit.models import AuditEvent
from knowledge.grants import readers_of
from knowledge.models import Document, Version
from tests.support.knowledge import publish

ADMIN = "/admin/knowledge/document/"
NO_ROWS = {"versions-TOTAL_FORMS": 0, "versions-INITIAL_FORMS": 0}


def test_the_admin_changes_documents_only_through_the_services(client, editor, team):
    client.force_login(editor)
    form = {"slug": "returns", "title": "Returns", "text": "30\r\ndays", "expected_number": 0}
    assert client.post(f"{ADMIN}add/", form).status_code == 302
    document = Document.objects.get()
    change = f"{ADMIN}{document.pk}/change/"
    assert "30\ndays" in client.get(change).text

    form |= NO_ROWS | {"expected_number": 1}
    client.post(change, form | {"teams": [team.pk]})
    assert (readers_of(Document.objects.get())[0], Version.objects.count()) == ([team], 1)

    client.post(change, form | {"teams": [team.pk], "text": "14 days", "reason": "Wrong"})
    assert [version.status for version in Version.objects.all()] == ["DISABLED"] * 2
    names = set(AuditEvent.objects.filter(actor_id=editor.pk).values_list("name", flat=True))
    assert names >= {"version.published", "document.readers_set", "version.disabled"}


def test_the_admin_hides_what_the_editor_may_not_read(client, editor, other_team):
    hidden = publish("wholesale-prices", "Prices", "Half.", teams=[other_team]).document
    client.force_login(editor)
    assert "wholesale-prices" not in client.get(ADMIN).text
    assert "Half." not in client.get(f"{ADMIN}{hidden.pk}/change/", follow=True).text


def test_a_stale_save_keeps_the_typed_text(client, editor):
    for text in ("30 days.", "14 days."):
        document = publish("returns", "Returns", text).document
    client.force_login(editor)
    form = NO_ROWS | {"text": "My careful words.", "expected_number": 1}
    page = client.post(f"{ADMIN}{document.pk}/change/", form).text
    assert "My careful words." in page and 'name="expected_number" value="2"' in page
    assert Version.objects.count() == 2
