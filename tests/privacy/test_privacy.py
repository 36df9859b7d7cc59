import io
import json
import shutil
import zipfile
from datetime import timedelta
from email.message import EmailMessage
from pathlib import Path
from tempfile import TemporaryFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from accounts.access import system_user
from audit.models import AuditEvent
from audit.seals import seal_events
from audit.verification import verify
from desk import actions
from evals.learning import learn_case
from intake.inbound import receive_mail
from integrations.models import Mailbox
from operations.dumps import dump
from privacy.tasks import apply_retention
from shop.coupons import save_coupons
from shop.models import Order
from tests.conftest import make_order, make_ticket
from tests.fakes.model_server import draft
from tests.support.desk import QUESTION, TicketClient, claim, perform, publish_returns, refusal
from tickets.models import Action, Ticket
from workbench.models import TypedText

MARKER = "zqxjkv"
ADDRESS = f"{MARKER}@customer.test"


def mail(body, subject=f"Return {MARKER}"):
    message = EmailMessage()
    message["From"], message["To"] = f"{MARKER} Doe <{ADDRESS}>", "support@shop.test"
    message["Subject"], message["Message-ID"] = subject, f"<{MARKER}{len(body)}@customer.test>"
    message.set_content(body)
    message.add_attachment(MARKER.encode(), "text", "plain", filename=f"{MARKER}.txt")
    return bytes(message)


@pytest.fixture
def customer(api, team, agent, supervisor, work, model_server, settings):
    """A customer whose marker has reached every place that text can."""
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)  # Left by tests that rolled back.
    publish_returns()
    marked = dict.fromkeys(["items", "tracking", "payment_reference"], MARKER)
    make_order(customer_email=ADDRESS, **marked)
    Order.objects.update(fulfilment="unfulfilled")  # So that its address can still be changed.
    save_coupons(actor=supervisor, rows=[{"code": MARKER, "customer_email": ADDRESS}])
    mailbox = Mailbox.objects.create(team=team, address="support@shop.test")
    model_server.script(draft(draft_reply=f"Dear {MARKER}, thank you.", risks=[MARKER]))
    receive_mail(actor=system_user(), mailbox=mailbox, raw=mail(f"{QUESTION} I am {MARKER}."))
    work()
    desk = TicketClient(api(agent), Ticket.objects.get().pk)
    assert desk.decide("REJECTED", reason=f"{MARKER} wants more").status_code == 201
    learn_case(actor=supervisor, ticket_id=desk.id)
    desk.post("runs")
    work()
    said = desk.post("assistant", text=f"mention {MARKER}", ai_run_id=desk.get()["run"]["id"])
    assert said.status_code == 202
    desk.post("notes", body=f"Called {MARKER}")
    desk.post("actions", kind="return", reference=MARKER)
    moved = {"kind": "change_address", "proposal": {"order": "A1023", "address": MARKER}}
    reply = desk.decide(final_reply=f"Hello {MARKER}", keep_open=True, **moved).json()
    perform(Action.objects.get(kind="change_address").pk), perform(reply["reply_id"])
    desk.reply(f"Bye {MARKER}")
    TypedText.objects.create(ticket_id=desk.id, user=agent, values={"body": MARKER})
    bounce = {"customer_email": "mailer-daemon@relay.test", "automatic": True}
    make_ticket(team, f"Delivery to <{ADDRESS}> failed.", **bounce)
    unanswerable = f"Which planet has the most {MARKER} moons?"
    make_ticket(team, unanswerable, customer_email=ADDRESS, external_id=MARKER, product=MARKER)
    work()
    return desk


def in_dump():
    with TemporaryFile() as sql:
        dump(sql)
        sql.seek(0)
        text = sql.read().lower()
    return MARKER.encode() in text or MARKER.encode().hex().encode() in text


def in_data_folder(settings):
    connection.cursor().execute("CHECKPOINT")
    files = (path for path in Path(settings.SIGNOFF_HOME).rglob("*") if path.is_file())
    return [path for path in files if MARKER.encode() in path.read_bytes()]


@pytest.mark.django_db(transaction=True)
def test_erasure_leaves_no_marker_in_a_dump_or_the_data_folder(
    customer, team, client, agent, settings
):
    bystander = make_ticket(team, "Somebody else's words")
    connection.cursor().execute("ANALYZE")
    seal_events()
    before = customer.get("trace/")
    assert in_dump() and in_data_folder(settings)

    call_command("erase_customer", ADDRESS.upper(), "--no-input")

    assert not in_dump()
    assert in_data_folder(settings) == []
    assert bystander.messages.get().body == "Somebody else's words"
    after = customer.get("trace/")
    for part, kept in (
        ("confirmations", "action"),
        ("runs", "sources"),
        ("actions", "approved_by"),
    ):
        assert [row[kept] for row in after[part]] == [row[kept] for row in before[part]]
    assert after["actions"][-1]["status"] == "CANCELLED"
    assert verify()
    client.force_login(agent)
    for page in ("", "trace/"):
        assert client.get(f"/tickets/{customer.id}/{page}").status_code == 200
    assert refusal(customer.post("notes", body="More")) == (409, "ERASED")


def test_the_export_holds_this_customer_and_no_other(customer, api, admin, team):
    make_ticket(team, "Somebody else's words")
    answer = api(admin).post("/api/v1/customers/export/", {"email": ADDRESS})

    archive = zipfile.ZipFile(io.BytesIO(answer.getvalue()))
    folders = sorted(name.split("/")[0] for name in archive.namelist())
    assert folders == [
        "coupons.json",
        "customer.json",
        "files",
        "mail",
        "orders.json",
        "tickets",
        "tickets",
    ]
    trace = json.loads(archive.read(f"tickets/{customer.id}.json"))
    assert trace["messages"][-1]["body"] == f"Hello {MARKER}"
    assert trace["assistant"][0]["text"] == f"mention {MARKER}"
    assert not any(b"Somebody else" in archive.read(name) for name in archive.namelist())


def test_erasure_waits_for_an_action_in_doubt(api, agent, admin):
    desk = TicketClient.file(api(agent), customer_email="kim@customer.test")
    actions.mark_unknown(claim(desk.reply().json()["id"]), code="TIMEOUT")
    answer = api(admin).post("/api/v1/customers/erase/", {"email": "kim@customer.test"})
    assert refusal(answer) == (409, "ACTION_UNSETTLED")


def test_the_command_asks_first(ticket, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda: "yes")
    with pytest.raises(CommandError, match="Nothing was erased"):
        call_command("erase_customer", ticket.customer_email)


def test_retention_deletes_nothing_by_default_and_never_an_open_ticket(api, agent, settings):
    done, waiting = TicketClient.file(api(agent)), TicketClient.file(api(agent))
    done.post("close", reason="Answered by phone")
    Ticket.objects.update(completed_at=timezone.now() - timedelta(days=4000))
    events = AuditEvent.objects.count()
    apply_retention()
    assert (Ticket.objects.exclude(erased_at=None).count(), AuditEvent.objects.count()) == (
        0,
        events,
    )

    settings.CONTENT_RETENTION_DAYS = 365
    apply_retention()
    assert [each.get()["messages"][0]["body"] for each in (done, waiting)] == ["[erased]", QUESTION]


def test_a_buyer_with_no_address_is_exported_and_erased_by_an_order(api, admin):
    buyer = {"customer_email": "", "buyer_id": "tb_4411", "customer_phone": "13800001111"}
    make_order("T1", **buyer)
    make_order("T2", **buyer)
    other = make_order("T3", customer_email="", buyer_id="tb_9000")
    client = api(admin)

    exported = client.post("/api/v1/customers/export/", {"order": "T1"})
    orders = json.loads(zipfile.ZipFile(io.BytesIO(exported.getvalue())).read("orders.json"))
    assert sorted(each["number"] for each in orders) == ["T1", "T2"]
    for unclear in ({"order": "T9"}, {"order": "T1", "email": "pat@customer.test"}):
        assert refusal(client.post("/api/v1/customers/erase/", unclear))[1] == "AMBIGUOUS_CUSTOMER"
    assert client.post("/api/v1/customers/erase/", {"order": "T1"}).json()["orders"] == 2

    assert list(Order.objects.exclude(buyer_id="", customer_phone="")) == [other]
