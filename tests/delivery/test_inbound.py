import io
import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection

from accounts.access import system_user
from accounts.models import User
from ai_runs.models import AIRun
from audit.models import AuditEvent
from intake import inbound
from intake.erasure import erase_mail, export_mail
from integrations.models import Mail, Mailbox
from tests.delivery.desk import approve, deliver, save_mailbox, state
from tests.delivery.letters import SUPPORT, file_part, letter, multipart, part
from tickets.models import Attachment, Message, Ticket

MAILS = Path(__file__).with_name("mails")
EXPECTED = json.loads((MAILS / "expected.json").read_text(encoding="utf-8"))
WEBHOOK = f"/api/v1/inbound-mail/{SUPPORT}/"


def ingest(*paths, out=None):
    out = out or io.StringIO()
    call_command("ingest_mail", "--mailbox", SUPPORT, "--json", *paths, stdout=out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def post(client, raw):
    return client.post(WEBHOOK, raw, content_type="message/rfc822")


def test_every_sample_mail_gives_its_expected_result_on_an_empty_desk(db):
    rows = ingest(MAILS)

    assert [Path(row["file"]).name for row in rows] == [case["file"] for case in EXPECTED]
    tickets = {}
    for row, case in zip(rows, EXPECTED, strict=True):
        why, text = f"{case['file']}: {case['why']}", " ".join(row["text"].split())
        assert (row["reply_to"], row["subject"]) == (case["from"], case["subject"]), why
        assert all(words in text for words in case["contains"]), why
        assert not any(words in text for words in case["omits"]), why
        unpacked = ["po-7731.pdf"] if "winmail.dat" in case["attachments"] else []
        assert row["attachments"] == case["attachments"] + unpacked, why
        assert row["automatic"] == case["automatic"], why
        assert row["duplicate"] == bool(case["duplicate_of"]), why
        if case["same_ticket_as"]:
            assert row["ticket_id"] == tickets[case["same_ticket_as"]], why
        else:
            assert row["ticket_id"] not in tickets.values(), why
        assert Message.objects.filter(ticket=row["ticket_id"], body=row["text"]).count() == 1, why
        assert AIRun.objects.filter(ticket=row["ticket_id"]).exists() != case["automatic"], why
        tickets[case["file"]] = row["ticket_id"]
    assert Attachment.objects.count() == 6
    assert all(row["duplicate"] for row in ingest(MAILS))


def test_mail_that_was_once_misread(mailbox, team, agent):
    User.objects.filter(pk=agent.pk).update(email="agent@demo.test")
    save_mailbox(team=team, address="support@example.com")
    folder = MAILS.with_name("misread")
    cases = json.loads((folder / "expected.json").read_text(encoding="utf-8"))

    for row, case in zip(ingest(folder), cases, strict=True):
        why, text = f"{case['file']}: {case['why']}", " ".join(row["text"].split())
        assert (row["reply_to"], row["subject"]) == (case["from"], case["subject"]), why
        assert all(words in text for words in case["contains"]), why
        assert not any(words in text for words in case["omits"]), why
        assert [name for name in row["attachments"] if name != "winmail.dat"] == case["attachments"]
        assert (row["automatic"], "set_aside" in row) == (case["automatic"], False), why


def test_mbox_and_maildir_are_read_and_a_bad_mail_blocks_no_other(mailbox, tmp_path, settings):
    settings.MAX_MAIL_BYTES = 2**20
    mails = [
        letter("One\n>From here on"),
        letter(from_="nobody"),
        letter("x" * 2**20),
        letter("Four\n\nFrom my side all is well"),
    ]
    envelope = b"From ada@example.com Tue Dec  8 14:02:00 2026\n"
    (tmp_path / "all.mbox").write_bytes(b"".join(envelope + raw + b"\n\n" for raw in mails))
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "1733666520.M1P2.host").write_bytes(letter("Five"))
    (tmp_path / "notes.txt").write_text("Not mail.")

    out = io.StringIO()
    with pytest.raises(CommandError, match="3 filed, 1 set aside, 1 refused"):
        ingest(tmp_path, out=out)

    assert "over the limit of 1 MB" in out.getvalue()
    bodies = ["One\nFrom here on", "Four\n\nFrom my side all is well", "Five"]
    assert [message.body for message in Message.objects.all()] == bodies


@pytest.mark.parametrize("way", ["references", "tag", "subject"])
def test_only_the_customer_can_continue_a_ticket_and_doing_so_reopens_it(mailbox, agent, way):
    first = deliver(mailbox, message_id="<first@example.com>", subject="订单 A1")
    approve(agent, first.ticket)
    assert state(first.ticket) == "COMPLETED"
    headers = {
        "references": {"subject": "Other", "references": "<first@example.com> <lost@shop.test>"},
        "tag": {"subject": f"Other [#{first.ticket.reference.lower()}]"},
        "subject": {"subject": "答复：回复: 订单 A1"},
    }[way]

    assert deliver(mailbox, from_="eve@example.com", **headers).ticket != first.ticket
    assert state(first.ticket) == "COMPLETED"
    assert deliver(mailbox, **headers).ticket == first.ticket
    assert state(first.ticket) in ("OPEN", "IN_PROGRESS")


def test_the_same_subject_without_a_reply_prefix_is_a_new_request(mailbox):
    assert deliver(mailbox).ticket != deliver(mailbox).ticket
    assert deliver(mailbox, subject=None).ticket != deliver(mailbox, subject="Re:").ticket


def test_an_automatic_answer_joins_its_ticket_without_waking_it(mailbox, agent):
    first = deliver(mailbox, message_id="<first@example.com>")
    reply = approve(agent, first.ticket)

    away = deliver(mailbox, in_reply_to="<first@example.com>", auto_submitted="auto-replied")

    assert (away.ticket, away.message.automatic) == (first.ticket, True)
    assert (state(first.ticket), state(reply), AIRun.objects.count()) == ("COMPLETED", "PENDING", 1)


def test_an_overlong_mail_is_shortened_and_its_original_kept(mailbox):
    mail = deliver(mailbox, body="word " * 30_000, subject="long " * 100)
    assert mail.message.body.endswith("[…]")
    assert bytes(mail.raw).count(b"word") == 30_000
    assert deliver(mailbox, subject="Re: " + "long " * 100).ticket == mail.ticket


def test_the_webhook_takes_mail_only_from_those_who_may_file_for_the_team(
    api, mailbox, integration, auditor, outsider
):
    raw = letter()
    refusals = [post(api(user), raw).status_code for user in (None, auditor, outsider)]
    assert (refusals, Mail.objects.count()) == ([401, 403, 404], 0)

    client = api(integration)
    first, again = post(client, raw), post(client, raw)
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json() == first.json() | {"duplicate": True}
    assert AuditEvent.objects.get(name="mail.filed").actor_id == integration.pk
    assert post(client, b"").status_code == 400
    cut = {"wsgi.input": io.BytesIO(raw[:-5])}
    refused = client.post(WEBHOOK, raw, content_type="message/rfc822", **cut)
    assert refused.json()["code"] == "INCOMPLETE_MAIL"
    assert client.post(WEBHOOK, {"raw": "x"}).status_code == 415


def test_a_25_mb_attachment_arrives_whole_and_one_byte_past_the_limit_is_refused(
    api, mailbox, integration, settings
):
    video = random.Random(1).randbytes(25 * 2**20)
    raw = letter(*multipart(part("See the video."), file_part(video, "fault.mp4", "video/mp4")))
    client = api(integration)

    assert post(client, raw).status_code == 201
    with Attachment.objects.get().file.open("rb") as stored:
        assert stored.read() == video

    refused = post(client, raw.ljust(settings.MAX_MAIL_BYTES + 1))
    assert (refused.status_code, refused.json()["code"]) == (413, "TOO_LARGE")
    assert "40 MB" in refused.json()["detail"]


def test_a_mail_that_cannot_be_filed_is_set_aside_and_can_be_retried(
    api, mailbox, supervisor, agent, monkeypatch
):
    raw = letter()
    with monkeypatch.context() as broken:
        broken.setattr("desk.filing.queue_run", lambda ticket, **options: 1 / 0)
        mail = deliver(mailbox, raw)
    assert (state(mail), bytes(mail.raw), Ticket.objects.count()) == ("SET_ASIDE", raw, 0)
    assert deliver(mailbox, raw) == mail

    client, retry = api(supervisor), f"/api/v1/set-aside-mail/{mail.pk}/retry/"
    [listed] = client.get("/api/v1/set-aside-mail/").json()["results"]
    assert (listed["reason"], listed["subject"]) == ("NOT_FILED", "My order")
    assert api(agent).post(retry).status_code == 404
    assert client.post(retry).json()["ticket_id"] == str(Ticket.objects.get().pk)
    assert client.post(retry).status_code == 404
    assert deliver(mailbox, raw) == mail


def test_a_supervisor_can_name_the_sender_of_a_mail_that_has_none(api, mailbox, supervisor):
    raw = letter(from_="Ada")
    mail = deliver(mailbox, raw)
    client, retry = api(supervisor), f"/api/v1/set-aside-mail/{mail.pk}/retry/"

    assert client.post(retry).json()["code"] == "NO_SENDER"
    assert client.post(retry, {"customer_email": "ada@example.com"}).json()["status"] == "FILED"
    assert Ticket.objects.get().customer_email == "ada@example.com"
    assert deliver(mailbox, raw) == mail


def test_a_database_fault_leaves_the_mail_unacknowledged(mailbox, monkeypatch):
    def down(*args):
        raise OperationalError

    monkeypatch.setattr(inbound, "find_place", down)
    with pytest.raises(OperationalError):
        deliver(mailbox)
    assert not Mail.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_simultaneous_deliveries_of_one_mail_make_one_ticket(mailbox):
    raw = letter()

    def attempt(_):
        try:
            return inbound.receive_mail(actor=system_user(), mailbox=mailbox, raw=raw).duplicate
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(attempt, range(6))) == [False] + [True] * 5
    assert Ticket.objects.count() == 1


def test_one_mail_to_two_mailboxes_reaches_both_teams(mailbox, other_team):
    raw = letter()
    trade = save_mailbox(team=other_team, address="trade@shop.test")
    assert [deliver(each, raw).ticket.team for each in (mailbox, trade)] == [
        mailbox.team,
        other_team,
    ]


def test_erasure_blanks_a_customers_mail_and_a_redelivery_brings_nothing_back(mailbox):
    raw = letter("MARKER", subject="MARKER")
    filed = deliver(mailbox, raw)
    deliver(mailbox, body="MARKER. Write to Ada@example.com.", from_="nobody")
    other = deliver(mailbox, body="Write to canada@example.com.", from_="nobody")
    assert list(export_mail(ticket_ids=[filed.ticket_id])) == [(f"{filed.pk}.eml", raw)]

    assert erase_mail(ticket_ids=[filed.ticket_id], address="ada@example.com") == 2

    assert deliver(mailbox, raw) == filed
    left = str(
        [{**row, "raw": bytes(row["raw"])} for row in Mail.objects.exclude(pk=other.pk).values()]
    )
    assert "MARKER" not in left and "example.com" not in left
    assert state(other) == "SET_ASIDE"


def test_query_counts(mailbox, django_assert_num_queries):
    actor, mailbox = system_user(), Mailbox.objects.get()

    def receive(**headers):
        inbound.receive_mail(actor=actor, mailbox=mailbox, raw=letter(**headers))

    receive(from_="warm@example.com")
    with django_assert_num_queries(10):
        receive(message_id="<first@example.com>")
    with django_assert_num_queries(17):
        receive(subject="Re: My order", in_reply_to="<first@example.com>")
