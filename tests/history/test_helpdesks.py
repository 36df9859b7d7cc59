import json

import pytest
import requests
from django.core.management import CommandError

from core.errors import Invalid
from intake.history import freshdesk as freshdesk_source
from intake.history.helpdesk import Helpdesk, helpdesk_url
from intake.history.records import Link, Why
from tests.delivery import desk
from tests.fakes.helpdesks import ADA, SAM, SECRET, Zendesk, comment, zendesk_ticket
from tests.fakes.shop_systems import serving
from tests.history.conftest import story
from tickets.models import Attachment, Message, Note, Ticket

THREAD = [
    comment(1, ADA, "It has a dent.", metadata={"system": {"message_id": "<ask@old.test>"}}),
    comment(2, SAM, "Third this week.", public=False),
    comment(3, SAM, "We will send another.", day=4),
]
STORY = [
    ("customer", "It has a dent."),
    ("note", "Third this week."),
    ("agent", "We will send another."),
]


def exported(number, *comments, **more):
    """The export has people in place of their ids."""
    ticket = zendesk_ticket(number, *comments, **{"requester": ADA, "assignee": SAM} | more)
    return {name: value for name, value in ticket.items() if not name.endswith("_id")}


def export(folder, *records):
    lines = (each if isinstance(each, str) else json.dumps(each) for each in records)
    (folder / "export.json").write_text("\n".join(lines) + "\n", encoding="utf-8-sig")
    return folder / "export.json"


def attached(url):
    return [{"id": 7, "file_name": "dent.jpg", "content_type": "image/jpeg", "content_url": url}]


def test_an_export_keeps_authors_notes_tags_and_the_old_number(run, tmp_path, client, agent):
    run(export(tmp_path, exported(48213, *THREAD, tags=["VIP", "x" * 99], priority="high")))

    ticket = Ticket.objects.get()
    assert story(ticket) == STORY
    assert (ticket.status, ticket.priority, ticket.tags) == ("COMPLETED", "high", ["vip", "x" * 40])
    assert (ticket.customer_email, ticket.completed_at.day) == ("ada@example.com", 4)
    client.force_login(agent)
    for asked in ("48213", "#48213"):
        assert str(ticket.pk) in client.get("/tickets/", {"q": asked}).text
    page = client.get(f"/tickets/{ticket.pk}/").text
    assert page.count("Sam Reed") == 2
    assert "acme.zendesk.com#48213" in page


@pytest.mark.parametrize("wrap", [list, lambda tickets: {"tickets": tickets}])
def test_one_json_document_reads_as_the_lines_do(run, tmp_path, wrap):
    assert run(export(tmp_path, json.dumps(wrap([exported(1), exported(2)]), indent=2))).new == [
        1,
        1,
    ]


def test_statuses_and_bad_records(run, tmp_path):
    records = [
        exported(n, status=s) for n, s in enumerate(["open", "pending", "hold", "deleted"], 1)
    ]
    phoned = exported(5, requester=ADA | {"email": None})
    bad = ['{"id": 6, "subj', exported(7, created_at="soon"), exported(8) | {"comments": None}, "7"]

    said = run(export(tmp_path, *records, *bad, phoned, phoned)).said

    unfinished = Ticket.objects.filter(status="OPEN").order_by("external_id")
    assert [each.waiting_on for each in unfinished] == ["us", "customer", "third_party"]
    assert Ticket.objects.get(status="COMPLETED").customer_email.endswith("@unknown.invalid")
    for line in (":5: It could not be read", ":6: It could not", ":7: It was exported without"):
        assert line in said


def test_a_newer_export_adds_to_a_ticket_and_an_older_one_undoes_nothing(run, tmp_path):
    early = exported(1, THREAD[0], status="open", updated_at=THREAD[0]["created_at"])
    for record in (early, exported(1, *THREAD), early):
        run(export(tmp_path, record))

    ticket = Ticket.objects.get()
    assert (story(ticket), ticket.status) == (STORY, "COMPLETED")


def test_a_mailed_reply_joins_a_zendesk_ticket(run, tmp_path, mailbox):
    run(export(tmp_path, exported(1, *THREAD)))

    mail = desk.deliver(mailbox, references="<ask@old.test> <X_sprut@zendesk.com>")

    assert mail.ticket == Ticket.objects.get()


def test_somebody_copied_is_neither_an_agent_nor_the_customer(run, tmp_path):
    bo = {"id": 33, "name": "Bo", "email": "bo@example.com", "role": "end-user"}
    said = [THREAD[0], comment(4, bo, "Mine too."), comment(5, {"id": 44}, "Sorry!")]

    run(export(tmp_path, exported(1, *said, collaborator=[bo])))

    assert [author for author, _ in story(Ticket.objects.get())] == [
        "customer",
        "participant",
        "agent",
    ]


def test_an_export_cannot_send_us_to_a_host_that_nobody_named(run, tmp_path, zendesk):
    note = comment(1, SAM, "A photo.", public=False, attachments=attached(f"{zendesk.url}/files/a"))
    path = export(tmp_path, exported(1, note, url=f"{zendesk.url}/api/v2/tickets/1.json"))

    assert "not on the helpdesk's own hosts" in run(path).said
    assert zendesk.requests == []

    run(path, "--zendesk", zendesk.url)
    run(path, "--zendesk", zendesk.url)
    file = Attachment.objects.get()
    assert (file.note, file.file.read()) == (Note.objects.get(), b'"/files/a"')


def test_a_redirect_leads_to_no_other_host(run, zendesk):
    with serving(Zendesk()) as other:
        zendesk.redirects["/files/a"] = f"{other.url}/files/a"
        zendesk.add(1, comment(1, ADA, "Look.", attachments=attached(f"{zendesk.url}/files/a")))

        assert "not on the helpdesk's own hosts" in run("--zendesk", zendesk.url).said

    assert (other.requests, Message.objects.count()) == ([], 1)


@pytest.mark.parametrize(
    ("url", "asked", "signed"),
    [
        ("https://acme.zendesk.com/attachments/token/a/", True, True),
        ("https://p23.zdusercontent.com/attachment/1", True, False),
        ("http://acme.zendesk.com/attachments/token/a/", False, False),
        ("https://acme.zendesk.com.evil.test/a", False, False),
        ("https://acme.zendesk.com@evil.test/a", False, False),
        ("https://evil.test/p23.zdusercontent.com/", False, False),
    ],
)
def test_files_and_the_secret_go_only_where_they_belong(url, asked, signed, monkeypatch, tmp_path):
    sent = []

    def send(session, request, **options):  # nothing leaves this process
        sent.append("authorization" in request.headers)
        raise requests.ConnectionError

    monkeypatch.setattr(requests.Session, "send", send)
    helpdesk = Helpdesk("zendesk", "https://acme.zendesk.com", SECRET, lambda seconds: None)

    why = helpdesk.fetch(Link("key", "a", "", url), tmp_path / "a")

    assert why == (Why.FILE_NOT_FETCHED if asked else Why.FILE_ELSEWHERE)
    assert set(sent) == ({signed} if asked else set())


def test_a_helpdesks_address_is_its_own_and_over_tls():
    for typed in ("acme", "ACME.zendesk.com ", "http://acme.zendesk.com/agent/tickets/1"):
        assert helpdesk_url("zendesk", typed) == "https://acme.zendesk.com"
    for typed in ("", "evil.test", "acme.zendesk.com.evil.test", "acme.freshdesk.com", "http://["):
        with pytest.raises(Invalid):
            helpdesk_url("zendesk", typed)


def test_zendesks_api_is_paged_within_its_limits_and_read_once(run, zendesk):
    zendesk.per_page = 1
    zendesk.add(1, *THREAD)
    zendesk.add(2, *(comment(n, ADA, f"Part {n}") for n in range(10, 115)))
    zendesk.add(3, status="deleted")
    for number in range(4, 13):
        zendesk.add(number)
    zendesk.faults = [None, 503, "lost"]

    assert run("--zendesk", zendesk.url).new == [True] * 11

    assert zendesk.refused == 1
    first, second = Ticket.objects.order_by("external_id").filter(external_id__regex="#[12]$")
    assert (story(first), story(second)[-1]) == (STORY, ("customer", "Part 114"))
    zendesk.requests.clear()
    zendesk.add(
        1,
        *THREAD,
        comment(4, ADA, "Hello?", day=20),
        status="open",
        updated_at="2025-03-20T09:00:00Z",
    )
    assert run("--zendesk", zendesk.url).new == [False] * 11
    assert [path for path, _ in zendesk.requests if "comments" in path] == [
        "/api/v2/tickets/1/comments"
    ]
    assert story(Ticket.objects.get(status="OPEN")) == [*STORY, ("customer", "Hello?")]


def test_a_file_that_failed_is_fetched_by_the_next_run(run, zendesk):
    zendesk.add(1, comment(1, ADA, "Look.", attachments=attached(f"{zendesk.url}/files/a")))
    zendesk.faults = [None, None, 404]

    assert "could not be fetched" in run("--zendesk", zendesk.url).said
    run("--zendesk", zendesk.url)

    assert Attachment.objects.get().message == Message.objects.get()


def test_what_was_read_before_a_failure_is_kept(run, zendesk):
    zendesk.add(1)
    zendesk.add(2)
    zendesk.faults = [None, None, 401]

    with pytest.raises(CommandError, match="refused the sign-in") as raised:
        run("--zendesk", zendesk.url)

    assert SECRET not in str(raised.value)
    assert run("--zendesk", zendesk.url).new == [False, True]


def test_freshdesk_keeps_authors_notes_and_files(run, freshdesk):
    def said(pk, user, body, **more):
        fields = {"id": pk, "user_id": user["id"], "incoming": user is ADA, "private": False}
        return fields | {"body": f"<div>{body}</div>", "created_at": "2025-03-04T09:00:00Z", **more}

    photo = {"id": 1, "name": "dent.jpg", "attachment_url": f"{freshdesk.url}/files/a"}
    talk = [said(1, SAM, "Third.", private=True), said(2, SAM, "Which one?"), said(3, ADA, "Red.")]
    freshdesk.add(9, *talk, attachments=[photo], status=3, priority=4, tags=["Kettles"])

    run("--freshdesk", freshdesk.url)

    ticket = Ticket.objects.get()
    assert [author for author, _ in story(ticket)] == ["customer", "note", "agent", "customer"]
    assert story(ticket)[0][1].splitlines() == ["It has a dent.", "See the photo."]
    assert (ticket.waiting_on, ticket.priority, ticket.tags) == ("customer", "urgent", ["kettles"])
    assert Note.objects.get().author_name == "Sam Reed"
    assert Attachment.objects.get().message == ticket.messages.first()


def test_freshdesk_is_read_past_its_last_page_while_tickets_change(run, freshdesk, monkeypatch):
    monkeypatch.setattr(freshdesk_source, "PER_PAGE", 3)
    freshdesk.last_page = 2
    for number in range(20):
        freshdesk.add(number + 1, updated_at=f"2025-03-{number // 4 + 3:02}T09:00:00Z")
    freshdesk.on_list = lambda: freshdesk.tickets[1].update(updated_at="2025-04-01T09:00:00Z")

    assert run("--freshdesk", freshdesk.url).new == [True] * 20
    assert freshdesk.refused == 1
