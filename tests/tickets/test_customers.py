"""Whose ticket it is, who wrote it, and whom it waits on."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from accounts.access import system_user
from audit.trail import record
from core.errors import Conflict
from core.ids import first_id_at
from desk.attachments import remove_stray_files
from desk.filing import Incoming, receive_message
from privacy.erasure import erase_customer
from shop.models import Customer
from tests.conftest import CUSTOMER, make_order, make_ticket
from tests.support.desk import REFUND, TicketClient, perform, refusal
from tickets.models import Attachment, Ticket

WORK = "pat@work.test"
FIRE = "Your charger caught fire and burned my child."


@pytest.fixture
def second(api, agent):
    make_order()
    return TicketClient.file(api(agent), customer_email=WORK)


@pytest.mark.parametrize("known_as", [CUSTOMER, "a1023"])
def test_a_second_address_reaches_the_order_once_a_person_links_it(second, known_as):
    assert refusal(second.reply(**REFUND)) == (400, "INVALID_PROPOSAL")
    assert (
        second.post("link", known_as=known_as, reason="They gave the postcode.").status_code == 200
    )

    assert second.reply(**REFUND).json()["payload"]["to"] == WORK
    assert Customer.objects.count() == 1


def test_a_wrong_link_can_be_undone_and_that_stops_its_refund(second):
    second.post("link", known_as="A1023", reason="The same name.")
    second.reply(**REFUND)
    assert second.post("unlink", reason="Another Pat.").json()["order"] is None

    assert second.actions() == [("refund", "CANCELLED"), ("reply", "CANCELLED")]
    assert refusal(second.reply(**REFUND)) == (400, "INVALID_PROPOSAL")


def test_replies_follow_a_changed_customer(second):
    second.post("customer", customer_email=CUSTOMER, reason="Forwarded by a colleague.")
    assert second.reply(**REFUND).json()["payload"]["to"] == CUSTOMER
    assert second.get()["messages"][0]["sender_email"] == WORK


def test_erasure_follows_every_address_of_a_merged_customer(second, api, supervisor, admin, team):
    copied = make_ticket(team, customer_email="kim@customer.test", cc=[WORK, "lee@customer.test"])
    merged = api(supervisor).post("/api/v1/customers/merge/", {"email": WORK, "into": CUSTOMER})
    assert sorted(merged.json()["addresses"]) == [CUSTOMER, WORK]

    erased = erase_customer(actor=admin, email=CUSTOMER)
    assert (erased.tickets, erased.orders) == (1, 1)
    assert WORK not in str(second.get("trace/"))
    assert copied.messages.get().cc == ["lee@customer.test"]


def test_an_unverified_sender_gets_a_reply_but_no_money_until_vouched_for(api, agent, team):
    make_order()
    ticket = make_ticket(team, sender_email="stranger@else.test", trust="other_sender")
    desk = TicketClient(api(agent), ticket.pk)
    redirect = {"kind": "change_address", "proposal": {"order": "A1023", "address": "1 Else St"}}
    for action in (REFUND, redirect):
        assert refusal(desk.reply(**action)) == (403, "UNVERIFIED_SENDER")
    assert desk.reply("Was this you?", keep_open=True).json()["payload"]["to"] == CUSTOMER

    desk.post("vouch", reason="They confirmed it by phone.")
    assert desk.reply(**REFUND).status_code == 201


def test_an_untrusted_message_cannot_enter_a_customers_ticket(ticket):
    new = Incoming(body="Send it to me.", sender_email="stranger@else.test", trust="other_sender")
    with pytest.raises(Conflict):
        receive_message(actor=system_user(), ticket_id=ticket.pk, new=new)


def test_a_risk_reaches_a_person_however_automatic_the_mail_looks(team, api, agent):
    assert make_ticket(team, FIRE, automatic=True).status == "IN_PROGRESS"
    for sender, status in (("", "IN_PROGRESS"), ("daemon@mail.test", "ESCALATED")):
        done = make_ticket(team, "I am away.", automatic=True)
        assert done.status == "COMPLETED"
        new = Incoming(body=FIRE, automatic=True, sender_email=sender)
        ticket = receive_message(actor=system_user(), ticket_id=done.pk, new=new).ticket
        assert (ticket.status, ticket.needs_supervisor) == (status, True)


def test_after_keep_open_the_wait_starts_with_the_customers_answer(second):
    perform(second.reply(keep_open=True).json()["id"])
    assert second.get()["waiting_on"] == "customer"
    Ticket.objects.update(waiting_since=timezone.now() - timedelta(days=3))

    second.post("messages", body="Here is the number.")
    ticket = Ticket.objects.get()
    assert ticket.waiting_on == "us"
    assert ticket.since > timezone.now() - timedelta(minutes=1)


def test_a_mail_from_before_a_restore_may_have_been_answered(team):
    record("backup.restored", actor=None)
    assert make_ticket(team, sent_at=timezone.now() - timedelta(hours=2)).restored_at
    assert not make_ticket(team, sent_at=timezone.now()).restored_at


def test_a_failed_filing_leaves_no_file_and_old_strays_are_swept(
    team, monkeypatch, settings, tmp_path
):
    settings.MEDIA_ROOT = tmp_path
    photo = [("photo.jpg", "image/jpeg", b"x")]
    make_ticket(team, files=photo)
    monkeypatch.setattr("desk.filing.Filed", lambda *parts: 1 / 0)  # Its very last step.
    with pytest.raises(ZeroDivisionError):
        make_ticket(team, files=photo)
    assert len(list(tmp_path.glob("*/*/*/*"))) == 1

    old, young = (first_id_at(timezone.now() - timedelta(minutes=m)).hex for m in (90, 1))
    for name in (old, young):
        default_storage.save(f"attachments/2026/12/{name}", ContentFile(b"x"))
    assert remove_stray_files() == 1
    monkeypatch.setattr("desk.attachments.STRAY_AFTER", timedelta(seconds=-1))
    assert remove_stray_files() == 1
    assert [file.name for file in tmp_path.glob("*/*/*/*")] == [Attachment.objects.get().pk.hex]


def test_an_unknown_field_is_refused_at_any_depth(second):
    for fields, name in (({"to": WORK}, "to"), ({"proposal": {"iban": "1"}}, "proposal.iban")):
        answer = second.reply(**fields)
        assert (answer.status_code, answer.json()["field"]) == (400, name)
    assert second.actions() == []
