import pytest

from knowledge.grants import readers_of
from knowledge.models import Document, Version
from tests.support.knowledge import publish
from workbench.diffs import render_diff
from workbench.knowledge.display import render_markdown

RETURNS = "/knowledge/documents/returns/"
READING = ["", "text/", "history/", "impact/"]
EDITING = ["edit/", "access/", "disable/", "restore/", "release/"]


@pytest.fixture
def returns(team):
    return publish("returns", "Returns", "Return within 30 days.", teams=[team])


@pytest.fixture
def as_editor(client, editor):
    client.force_login(editor)
    return client


def test_who_reaches_which_page(client, returns, agent, outsider, integration):
    def answers(user):
        client.force_login(user)
        read = {client.get(RETURNS + path).status_code for path in READING}
        return read, {client.post(RETURNS + path).status_code for path in EDITING}

    assert answers(agent) == ({200}, {403})
    for path in ("write/", "upload/", "upload/progress/", "gaps/"):
        assert client.get(f"/knowledge/{path}").status_code == 403
    assert answers(outsider) == ({404}, {404})
    assert "Returns" not in client.get("/knowledge/").text
    assert answers(integration) == ({404}, {404})
    assert {client.get(f"/knowledge/{path}").status_code for path in ("", "try/")} == {403}


def test_a_stale_edit_keeps_the_typed_text_and_can_be_saved_again(as_editor, returns):
    publish("returns", "Returns", "Return within 14 days.")
    typed = {"title": "Returns", "text": "My careful words.", "expected_number": 1}
    refused = as_editor.post(f"{RETURNS}edit/", typed)
    assert (refused.status_code, Version.objects.count()) == (409, 2)
    assert "My careful words." in refused.text and "saved version 2" in refused.text

    again = typed | {"expected_number": refused.context["form"]["expected_number"].value()}
    assert as_editor.post(f"{RETURNS}edit/", again).url == f"{RETURNS}?version=3"


def test_a_new_document_never_overwrites_one_of_the_same_name(as_editor, returns):
    typed = {"title": "Returns", "text": "Other words.", "expected_number": 0}
    refused = as_editor.post("/knowledge/write/", typed)
    assert refused.status_code == 409 and "Other words." in refused.text
    assert Version.objects.count() == 1
    assert readers_of(Document.objects.get())[0] != []


def test_a_scheduled_version_waits_and_can_be_cancelled_alone(as_editor, returns, work):
    typed = {"text": "14 days.", "starts_at": "2099-03-01T09:00", "expected_number": 1}
    as_editor.post(f"{RETURNS}edit/", typed)
    work()
    assert "goes live at 2099-03-01 09:00 UTC" in as_editor.get(f"{RETURNS}?version=2").text
    assert "Change waiting" in as_editor.get("/knowledge/?show=waiting").text
    as_editor.post(f"{RETURNS}disable/", {"version": 2, "reason": "Called off"})
    assert [each.status for each in Version.objects.order_by("number")] == ["AVAILABLE", "DISABLED"]


def test_access_is_changed_but_never_to_lock_the_editor_out(as_editor, returns, other_team, agent):
    assert "locked out" in as_editor.post(f"{RETURNS}access/", {"teams": "wholesale"}).text
    as_editor.post(f"{RETURNS}access/", {"teams": "support", "users": agent.email.upper()})
    assert readers_of(Document.objects.get())[1] == [agent]
    as_editor.post(f"{RETURNS}access/", {})
    assert not Document.objects.get().restricted


@pytest.mark.parametrize(
    "path",
    ["?version=9", "history/?against=x", "impact/?version=" + "9" * 5000],
    ids=range(3),
)
def test_an_unknown_version_is_not_found(as_editor, returns, path):
    assert as_editor.get(RETURNS + path).status_code == 404


def test_the_list_takes_a_fixed_number_of_queries(as_editor, django_assert_max_num_queries):
    for slug in "abcde":
        publish(slug, slug, "Text.")
    as_editor.get("/knowledge/")
    with django_assert_max_num_queries(5):
        assert as_editor.get("/knowledge/").text.count("/knowledge/documents/") == 5


def test_a_policys_text_stays_text():
    html = render_markdown("<script>x</script> [a](javascript:x) ![b](https://shop.test/b.png)")
    assert not any(part in html for part in ("<script", 'href="javascript', "<img"))
    assert "style" not in render_markdown("| a |\n| --: |\n| 1 |")
    assert list(render_diff([("-", "<b>三十天内退货"), ("+", "<b>七天内退货"), (" ", "<i>")])) == [
        ("old", "&lt;b&gt;<del>三十</del>天内退货"),
        ("new", "&lt;b&gt;<ins>七</ins>天内退货"),
        ("same", "&lt;i&gt;"),
    ]
