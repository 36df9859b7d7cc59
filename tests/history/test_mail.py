import io
import random
import zipfile
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.access import system_user
from ai_runs.models import AIRun
from audit.models import AuditEvent
from core.ids import millisecond_of
from desk.working import close_ticket, escalate_ticket
from intake.history import importing, storing
from integrations.health import connected_mailboxes
from integrations.models import Mailbox
from mail.composing import reply_id
from oversight.alerts import check_alerts
from oversight.counting import daily_figures
from oversight.models import Alert
from oversight.report import read_report
from privacy.erasure import erase_customer, erase_expired
from privacy.export import export_customer
from shop.models import Contact
from tests.delivery import desk
from tests.delivery.letters import SUPPORT, bounce, file_part, multipart, part
from tests.history.conftest import Run, story
from tests.history.mails import ADA, START, STORY, answer, conversation, mbox, old
from tickets.models import Action, Attachment, Message, Ticket


def lately():
    return timezone.now().replace(microsecond=0) - timedelta(days=3)


def test_a_thread_is_one_finished_ticket_with_its_own_dates_and_authors(run, tmp_path):
    rows = run(mbox(tmp_path, *reversed(conversation()))).rows

    ticket = Ticket.objects.get()
    assert rows == [{"ticket_id": str(ticket.pk), "new": True}]
    assert story(ticket) == STORY
    assert (ticket.customer_email, ticket.customer_name) == (ADA, "Ada Bell")
    assert (ticket.subject, ticket.status) == ("My order", "COMPLETED")
    assert (ticket.created_at, ticket.completed_at) == (START, START + timedelta(hours=31))
    assert millisecond_of(ticket.pk) == START.timestamp() * 1000
    assert ticket.messages.last().sender_name == "Sam at Shop"
    assert not ticket.messages.filter(automatic=True).exists()


@pytest.mark.parametrize("seed", range(4))
def test_any_order_and_any_split_into_runs_give_the_same_ticket(run, tmp_path, seed):
    mails, chance = conversation(), random.Random(seed)
    chance.shuffle(mails)
    cut = chance.randint(1, 3)

    run(mbox(tmp_path, *mails[:cut]))
    second = run(mbox(tmp_path, *mails[cut - 1 :]))

    ticket = Ticket.objects.get()
    assert (second.new, story(ticket)) == ([False], STORY)
    assert (ticket.created_at, ticket.subject) == (START, "My order")
    assert ticket.completed_at == START + timedelta(hours=31)


def test_history_moves_nothing_and_the_log_says_that_it_was_imported(run, tmp_path, supervisor):
    since = lately()
    run(
        mbox(
            tmp_path,
            old("a", since=since),
            old("b", since=since),
            answer("c", after="b", since=since, hour=1),
        )
    )
    check_alerts()

    waiting = Ticket.objects.get(status="OPEN")
    assert not (AIRun.objects.exists() or Action.objects.exists() or Alert.objects.exists())
    events = AuditEvent.objects.filter(ticket_id__isnull=False)
    assert list(events.values_list("name", flat=True)) == ["history.imported"] * 2
    days = daily_figures([waiting.team_id], since.date() - timedelta(1), timezone.localdate())
    assert not any(day.tally for day in days)
    assert read_report(actor=supervisor)[1].by_status == {}
    assert not connected_mailboxes().exists()
    handed = escalate_ticket(actor=supervisor, ticket_id=waiting.pk, expected_version=1, reason="?")
    assert handed.due_at is None


def test_only_a_recent_unanswered_mail_is_open_and_its_hazard_counts(run, tmp_path):
    since = lately()
    run(
        mbox(
            tmp_path,
            old("long-ago"),
            old("fire", "The charger caught fire.", since=since),
            old("filed", since=since, x_gmail_labels="Archived,Opened"),
            answer("done", since=since),
            old("thanks", "Thank you!", since=since, after="done", hour=1),
        )
    )

    ticket = Ticket.objects.get(status="OPEN")
    assert (ticket.risk_flags, Ticket.objects.count()) == (["safety"], 4)


def test_takeout_leaves_out_spam_trash_and_drafts_and_keeps_labels_and_files(run, tmp_path):
    with_file = multipart(part("See the receipt."), file_part(b"%PDF", "receipt.pdf"))
    mails = [old(name, x_gmail_labels=f"{name},Unread") for name in ("Spam", "Trash", "Drafts")]
    kept = old("kept", *with_file, x_gmail_labels="Inbox,Category Updates,Returns,Spam reports")
    with zipfile.ZipFile(tmp_path / "takeout.zip", "w") as takeout:
        name = "Takeout/Mail/All mail Including Spam and Trash.mbox"
        takeout.write(mbox(tmp_path, *mails, kept), name)
        takeout.writestr("Takeout/Mail/User Settings/Filters.json", "{}")

    said = run(tmp_path / "takeout.zip").said

    assert Ticket.objects.get().tags == ["returns", "spam reports"]
    assert Attachment.objects.get(name="receipt.pdf").file.read() == b"%PDF"
    assert "Left out: 1 (Spam)" in said


def test_a_maildir_is_read_by_its_folders_and_flags(run, tmp_path):
    files = {
        "cur/1:2,S": old("ask"),
        ".Sent/cur/2:2,S": answer("tell", after="ask", hour=1, from_="sam@elsewhere.test"),
        ".Junk/new/3": old("junk"),
        ".&V4NXPpCuTvY-/cur/4": old("chinese-junk"),
        "cur/5:2,ST": old("trashed"),
        "tmp/6": old("unfinished"),
        "dovecot-uidlist": b"uid: 3",
    }
    for name, raw in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(raw)

    run(tmp_path)

    assert story(Ticket.objects.get()) == [("customer", "ask"), ("agent", "tell")]


def test_colleagues_need_no_account_and_are_never_customers(run, tmp_path):
    run(
        mbox(
            tmp_path,
            old("ask"),
            answer("mia", after="ask", hour=1, from_="Mia <mia@shop.test>", cc=SUPPORT),
            answer("alias", after="ask", hour=2, from_="help@brand.test"),
            answer("inside", after="ask", hour=3, from_="lee@brand.test", to=SUPPORT),
            answer("courier", after="ask", hour=4, to="claims@courier.test"),
            answer("memo", to=SUPPORT, subject="Rota"),
            bounce("<lost@old.test>"),
        ),
        *("--ours", "@brand.test"),
    )

    assert story(Ticket.objects.get()) == [
        ("customer", "ask"),
        ("agent", "mia"),
        ("agent", "alias"),
        ("note", "inside"),
        ("note", "To: claims@courier.test\n\ncourier"),
    ]


def test_a_reply_without_headers_joins_by_its_subject_and_people(run, tmp_path):
    others = old("other", from_="bo@example.com", subject="Re: My order", hour=2)
    run(mbox(tmp_path, old("ask"), answer("tell", subject="回复：My order", hour=1), others))

    assert story(Ticket.objects.get(customer_email=ADA)) == [("customer", "ask"), ("agent", "tell")]
    assert Ticket.objects.count() == 2


def test_naming_a_customer_or_their_thread_gets_nobody_into_it(run, tmp_path):
    forged = old("forged", after="ask", hour=2, from_="eve@evil.test", reply_to=ADA)
    run(mbox(tmp_path, *conversation(), forged, old("bo", after="ask", from_="bo@example.com")))

    assert story(Ticket.objects.get(customer_email=ADA, unverified=False)) == STORY
    assert story(Ticket.objects.get(unverified=True)) == [("customer", "forged")]


def test_a_contact_forms_thread_stays_together(run, tmp_path):
    form = old("ask", "Where is my kettle?", from_=SUPPORT, reply_to=ADA)
    run(mbox(tmp_path, form, *conversation()[1:3]))
    run(mbox(tmp_path, conversation()[3]))

    assert story(Ticket.objects.get(unverified=True, customer_email=ADA)) == STORY


@pytest.mark.parametrize("named", ["ask", "last"])
def test_a_later_reply_joins_its_ticket_if_the_customer_wrote_it(run, tmp_path, mailbox, named):
    run(mbox(tmp_path, *conversation()))
    ticket, reply = Ticket.objects.get(), {"in_reply_to": f"<{named}@old.test>", "subject": "Hi"}

    stranger = desk.deliver(mailbox, from_="eve@evil.test", reply_to=ADA, **reply)
    own = desk.deliver(mailbox, **reply)

    assert stranger.ticket_id != ticket.pk == own.ticket_id
    ticket.refresh_from_db()
    assert ticket.status != "COMPLETED"
    assert ticket.due_at > timezone.now()


def test_mail_that_reached_the_desk_by_itself_is_not_doubled(run, tmp_path, mailbox, agent):
    mails = conversation()
    live = desk.deliver(mailbox, mails[2]).ticket
    reply = desk.approve(agent, live)
    copy = answer("x", after="again", hour=32, message_id=f"<{reply_id(reply.pk, 1, 'shop.test')}>")

    assert run(mbox(tmp_path, *mails[:3], copy)).new == [False]

    assert story(Ticket.objects.get()) == STORY[:3]
    assert desk.state(reply) == "PENDING"


def test_newer_words_stop_an_approved_reply(run, tmp_path, agent):
    since = lately()
    run(mbox(tmp_path, old("ask", since=since)))
    reply = desk.approve(agent, Ticket.objects.get())

    run(mbox(tmp_path, old("never", "Never mind.", since=since, after="ask", hour=1)))

    assert desk.state(reply) == "CANCELLED THREAD_CHANGED"


def test_a_second_run_changes_nothing_even_where_somebody_has_worked(run, tmp_path, agent):
    path = mbox(tmp_path, old("ask", since=lately()), *conversation()[1:2] * 2)
    first = run(path)
    for ticket in Ticket.objects.filter(status="OPEN"):
        close_ticket(actor=agent, ticket_id=ticket.pk, expected_version=1, reason="Phoned.")
    before = list(Ticket.objects.values())

    assert run(path).rows == [row | {"new": False} for row in first.rows]

    assert (list(Ticket.objects.values()), Message.objects.count()) == (before, 2)


def test_a_dry_run_says_the_same_and_writes_nothing(db, tmp_path):
    path = mbox(tmp_path, *conversation(), old("spam", x_gmail_labels="Spam"))

    tried = Run(path, "--dry-run")

    assert tried.rows == [{"ticket_id": None, "new": True}]
    assert not (Ticket.objects.exists() or Mailbox.objects.exists() or Contact.objects.exists())
    assert Run(path).said.splitlines()[1:] == tried.said.splitlines()[1:]


def test_an_interrupted_run_resumes(run, tmp_path, monkeypatch):
    path = mbox(tmp_path, *(old(f"m{n}", hour=n) for n in range(3)))
    monkeypatch.setattr(importing, "MAX_BATCH_PARTS", 1)
    with monkeypatch.context() as patch:

        def stop_at_the_second(*args):
            if Ticket.objects.exists():
                raise KeyboardInterrupt
            return storing.store(*args)

        patch.setattr(importing, "store", stop_at_the_second)
        with pytest.raises(CommandError, match="Run the same command"):
            run(path)

    assert run(path).new == [False, True, True]


def test_bad_mails_are_reported_and_stop_nothing(run, tmp_path, settings, monkeypatch):
    settings.MAX_MAIL_BYTES = 2000
    monkeypatch.setattr(storing, "language_of", lambda text: "far too long" * ("poison" in text))
    undated = old("undated", date="soon", received="by mx; Tue, 4 Mar 2025 10:00:00 +0000")
    bad = [old("nobody", from_=None), old("big", "x" * 3000), old("poison")]

    said = run(mbox(tmp_path, *bad, undated, old("nul", "a\0b", date=None))).said

    assert [ticket.created_at.day for ticket in Ticket.objects.order_by("pk")] == [3, 4]
    for line in ("#1: It names no sender", "#2: It is over the size", "#3: Storing it failed"):
        assert line in said


@pytest.mark.parametrize("name", ["tickets.csv", "broken.zip"])
def test_a_file_of_another_kind_is_refused_by_name(run, tmp_path, name):
    (tmp_path / name).write_text("Id,Subject\n1,Hello\n")

    with pytest.raises(CommandError, match=r"CSV and XML|damaged"):
        run(tmp_path / name)


def test_an_erased_customer_is_exported_erased_and_stays_erased(run, tmp_path):
    run(mbox(tmp_path, *conversation()))
    export_customer(actor=system_user(), email=ADA, into=(archive := io.BytesIO()))
    assert sum(name.startswith("mail/") for name in zipfile.ZipFile(archive).namelist()) == 4
    erase_customer(actor=system_user(), email=ADA)

    copied = old("bo", from_="bo@example.com", cc=ADA)
    said = run(mbox(tmp_path, *conversation(), old("unseen", subject="More"), copied)).said

    assert "Left out: 2 (Erased here)" in said
    assert set(Message.objects.values_list("body", flat=True)) == {"[erased]", "bo"}
    theirs = Message.objects.get(body="bo")
    assert (theirs.cc, Contact.objects.get().value) == ([], "bo@example.com")


def test_retention_covers_history_and_what_it_erased_stays_erased(run, tmp_path, settings):
    run(mbox(tmp_path, *conversation()[:2]))
    assert erase_expired(timezone.now() - timedelta(30)) == 1
    assert run(mbox(tmp_path, *conversation())).rows == []

    settings.CONTENT_RETENTION_DAYS = 30
    assert "Older than tickets are kept" in run(mbox(tmp_path, old("other"))).said
    assert Message.objects.exclude(body="[erased]").count() == 0


def test_queries_do_not_grow_with_a_batch(run, tmp_path):
    def queries(names):
        mails = [old(f"m{n}", from_=f"c{n}@example.com") for n in names]
        with CaptureQueriesContext(connection) as seen:
            run(mbox(tmp_path, *mails))
        return len(seen)

    assert queries(range(2)) >= queries(range(2, 12))


def test_somebody_whom_the_customer_copied_writes_in_their_ticket(run, tmp_path):
    bo = old("bo", after="ask", from_="bo@example.com", cc=ADA, hour=1)
    path = mbox(tmp_path, old("ask", cc="bo@example.com"), bo)

    run(path)

    ticket = Ticket.objects.get()
    assert story(ticket) == [("customer", "ask"), ("participant", "bo")]
    assert ticket.participants == ["bo@example.com"]


def test_an_erased_persons_words_come_into_nobodys_ticket(run, tmp_path):
    erase_customer(actor=system_user(), email="bo@example.com")
    bo = old("bo", after="ask", from_="bo@example.com", hour=1)

    run(mbox(tmp_path, old("ask", cc="bo@example.com"), bo))

    ticket = Ticket.objects.get()
    assert (story(ticket), ticket.participants) == ([("customer", "ask")], [])
