import uuid

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core.files import reading
from knowledge.gaps import record_gap
from knowledge.models import Version
from tests.support.knowledge import publish

DOCUMENTS = "/api/v1/documents/"
RETURNS = f"{DOCUMENTS}returns/"
UPLOADS = "/api/v1/knowledge/uploads/"
QUESTION = {"question": "How many days do I have to return a product?"}


def policy(days, **more):
    text = f"You may return a product within {days} days of delivery."
    return {"slug": "returns", "title": "Returns", "text": text, **more}


def statuses(client):
    return [version["status"] for version in client.get(RETURNS).json()["versions"]]


def found(client, **options):
    answer = client.post("/api/v1/knowledge/search/", QUESTION | options).json()
    return [(passage["document"], passage["version"]) for passage in answer["passages"]]


def upload(client, contents, **fields):
    parts = [SimpleUploadedFile(name, data) for name, data in contents.items()]
    return client.post(UPLOADS, {"file": parts, **fields}, format="multipart")


def test_publish_replace_compare_roll_back_and_disable(api, editor, work):
    client = api(editor)
    assert client.post(DOCUMENTS, policy(30)).status_code == 201
    assert client.post(DOCUMENTS, policy(30)).status_code == 200
    assert statuses(client) == ["PROCESSING"]
    work()
    client.post(DOCUMENTS, policy(14, title="Returning"))
    work()
    assert (statuses(client), found(client)) == (["DISABLED", "AVAILABLE"], [("returns", 2)])

    diff = client.get(f"{RETURNS}diff/?old=1&new=2").json()
    assert diff["terms"] == {"title": ["Returns", "Returning"]}
    assert diff["lines"][1:] == [["-", policy(30)["text"]], ["+", policy(14)["text"]]]

    assert client.post(f"{RETURNS}rollback/", {"number": 1}).status_code == 201
    work()
    assert client.get(f"{RETURNS}versions/3/").json()["text"] == policy(30)["text"]

    assert client.post(f"{RETURNS}disable/", {"reason": "Wrong"}).status_code == 200
    assert (statuses(client), found(client)) == (["DISABLED"] * 3, [])


def test_a_candidate_can_be_tried_before_it_is_released(api, editor, work):
    client = api(editor)
    publish(**policy(30))
    client.post(DOCUMENTS, policy(14, candidate=True))
    work()
    assert (found(client), found(client, upcoming=True)) == ([("returns", 1)], [("returns", 2)])
    client.post(f"{RETURNS}release/", {"number": 2})
    assert found(client) == [("returns", 2)]


def test_a_stale_edit_changes_nothing(api, editor):
    client = api(editor)
    for days in (30, 14):
        client.post(DOCUMENTS, policy(days))
    stale = client.post(DOCUMENTS, policy(7, expected_number=1))
    assert (stale.status_code, stale.json()["code"]) == (409, "STALE_VERSION")
    assert Version.objects.count() == 2


def test_a_restricted_document_looks_missing_to_other_teams(api, editor, agent, outsider):
    publish(**policy(30))
    api(editor).post(f"{RETURNS}readers/", {"teams": ["support"]})
    stranger = api(outsider)
    for path in ("", "versions/1/", "diff/?old=1&new=1"):
        assert api(agent).get(RETURNS + path).status_code == 200
        assert stranger.get(RETURNS + path).status_code == 404
    for verb in ("disable", "rollback", "release", "readers"):
        assert api(agent).post(f"{RETURNS}{verb}/", {}).status_code == 403
        assert stranger.post(f"{RETURNS}{verb}/", {}).status_code == 404
    assert (stranger.get(DOCUMENTS).json()["results"], found(stranger)) == ([], [])
    as_support = stranger.post("/api/v1/knowledge/search/", QUESTION | {"team": "support"})
    assert as_support.status_code == 400


@pytest.mark.parametrize(
    "fault",
    [
        {"slug": "a/b"},
        {"text": " "},
        {"text": "a\0"},
        {"title": "x" * 301},
        {"products": "X1"},
        {"teams": ["nobody"]},
        {"ends_at": "2001-01-01T00:00Z"},
        {"expected_number": 10**30},
    ],
)
def test_bad_input_names_its_field(api, editor, fault):
    answer = api(editor).post(DOCUMENTS, policy(30) | fault)
    assert (answer.status_code, answer.json()["field"]) == (400, *fault)


def test_the_list_shows_the_live_version_in_a_fixed_number_of_queries(
    api, editor, django_assert_max_num_queries
):
    client = api(editor)
    publish(**policy(30))
    for slug in ("returns", "a", "b", "c"):
        client.post(DOCUMENTS, policy(14, slug=slug))
    with django_assert_max_num_queries(4):
        rows = client.get(DOCUMENTS).json()["results"]
    assert [(row["slug"], row["number"]) for row in rows] == [
        (slug, 1) for slug in ("c", "b", "a", "returns")
    ]
    assert len(client.get(f"{DOCUMENTS}?status=AVAILABLE&q=RET").json()["results"]) == 1


def test_uploaded_files_fail_alone(api, editor, agent, work):
    contents = {"returns.md": b"---\ninternal: true\n---\n30 days.", "broken.docx": b"PK"}
    assert upload(api(agent), contents).status_code == 403
    answer = upload(api(editor), contents, regions=["EU", "CN"])
    assert answer.status_code == 202
    assert [row["code"] for row in answer.json()["results"]] == ["", "FILE_CORRUPT"]
    work()
    version = Version.objects.get()
    assert (version.status, version.internal, version.regions) == ("AVAILABLE", True, ["CN", "EU"])


def test_upload_limits(api, editor, monkeypatch):
    client = api(editor)
    assert upload(client, {}).json()["code"] == "FILE_REQUIRED"
    assert upload(client, {"a.exe": b"x"}).json()["code"] == "FILE_TYPE"
    assert upload(client, {f"{n}.md": b"x" for n in range(101)}).status_code == 413
    monkeypatch.setattr(reading, "MAX_UPLOAD_BYTES", 1000)
    assert upload(client, {"a.md": b"x" * 1000}).status_code == 413


def test_gaps_are_listed_and_dismissed(api, team, editor, outsider):
    for _ in range(2):
        record_gap(question="Do you gift wrap?", team_id=team.pk, ticket_id=uuid.uuid4())
    gaps = "/api/v1/knowledge/gaps/"
    assert api(outsider).get(gaps).json() == {"results": []}
    (group,) = api(editor).get(gaps).json()["results"]
    assert (group["count"], group["questions"][0]) == (2, "Do you gift wrap?")
    assert api(editor).post(f"{gaps}{group['topic']}/dismiss/").status_code == 204
    assert api(editor).get(gaps).json() == {"results": []}
