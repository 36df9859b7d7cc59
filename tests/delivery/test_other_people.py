import json

import pytest

from ai_runs.drafting import briefing
from ai_runs.models import AIRun
from core.errors import Invalid
from desk.customers import change_customer
from desk.drafting import case_for
from integrations.models import Mail
from oversight.counting import _sources
from privacy.erasure import erase_customer
from tests.delivery.desk import approve, deliver, run_executor, state
from tests.delivery.letters import SUPPORT, bounce, file_part, letter, multipart, part
from tests.support.desk import TicketClient
from tickets.models import Action, Message, Ticket
from tickets.recipients import split_addresses

KIM = "kim@example.org"


@pytest.fixture
def ticket(sender):
    return deliver(sender, cc=f"Kim <{KIM}>, {SUPPORT}", message_id="<first@example.com>").ticket


def test_a_reply_is_copied_only_by_choice_and_to_whom_was_approved(ticket, api, agent, postbox):
    desk = TicketClient(api(agent), ticket.pk)
    assert desk.get()["participants"] == [{"email": KIM}]
    assert desk.reply(cc=["kim"]).json()["field"] == "cc"
    desk.reply(keep_open=True)
    approved = desk.reply(cc=[KIM.upper(), "lee@bücher.example", "ada@example.com"]).json()
    run_executor()

    alone, to_all = postbox.mails
    assert approved["payload"]["cc"] == [KIM, "lee@bücher.example"]
    assert (alone.recipients, alone["Cc"]) == (["ada@example.com"], None)
    assert to_all.recipients == ["ada@example.com", KIM, "lee@xn--bcher-kva.example"]
    assert to_all["Cc"] == f"{KIM}, lee@xn--bcher-kva.example"
    assert len(desk.get()["participants"]) == 2


@pytest.mark.parametrize(
    "typed", ['"Bell, Kim" <a@x.org>; b@x.org', "a@x.org Lee <b@x.org>,", "金<a@x.org>，b@x.org"]
)
def test_addresses_are_read_as_people_paste_them(typed):
    assert split_addresses(typed) == ["a@x.org", "b@x.org"]


def test_an_address_cannot_bring_a_header(ticket, agent):
    with pytest.raises(Invalid):
        approve(agent, ticket, cc=[f"{KIM}\r\nBcc: eve@example.org"])


def test_only_who_was_copied_joins_by_answering(ticket, sender, agent, postbox):
    approve(agent, ticket, cc=["lee@example.org"])
    run_executor()
    sent = postbox.mails[0]
    ways = [
        {"in_reply_to": sent["Message-ID"]},
        {"in_reply_to": "<first@example.com>"},
        {"subject": sent["Subject"]},
    ]
    for way in ways:
        for address in (KIM, "lee@example.org"):
            message = deliver(sender, from_=address, cc="eve@example.org", **way).message
            assert (message.ticket, message.author) == (ticket, "participant")
        assert deliver(sender, from_="eve@example.org", **way).ticket != ticket
        assert deliver(sender, from_="mal@example.org", reply_to=KIM, **way).ticket != ticket
    assert deliver(sender, from_=KIM, subject="Re: My order").ticket != ticket


def test_nobody_is_brought_in_by_a_stranger_or_kept_for_another_customer(ticket, sender, agent):
    named = deliver(sender, from_="eve@example.org", reply_to="ada@example.com", cc=KIM).ticket
    assert named.participants == []
    assert deliver(sender, to="help@alias.example").ticket.participants == []
    moved = change_customer(
        actor=agent,
        ticket_id=ticket.pk,
        expected_version=ticket.version,
        customer_email="bo@example.com",
        reason="Filed wrongly",
    )
    assert moved.participants == []


def test_their_words_stop_a_reply_but_are_not_the_customers(ticket, sender, agent):
    reply = approve(agent, ticket)
    deliver(sender, body="Send it to 9 Oak Road.", from_=KIM, in_reply_to="<first@example.com>")

    ticket.refresh_from_db()
    case = case_for(ticket, AIRun.objects.get(pk=ticket.active_run_id))
    told = briefing.model_input(case, {})["untrusted_ticket"]["thread"]
    assert state(reply) == "CANCELLED THREAD_CHANGED"
    assert [each["author"] for each in told] == ["customer", briefing.PARTICIPANT]
    assert "Oak" not in "".join(briefing.customer_words(case))


def test_their_bare_thanks_reopens_nothing(ticket, sender, agent):
    approve(agent, ticket, cc=[KIM])
    run_executor()
    deliver(sender, body="Thank you!", from_=KIM, in_reply_to="<first@example.com>")
    assert (state(ticket), ticket.messages.last().author) == ("COMPLETED", "participant")


def test_a_dead_address_in_cc_does_not_fail_the_reply(ticket, sender, agent, postbox):
    reply = approve(agent, ticket, cc=["gone@example.org", KIM])
    run_executor()
    assert (state(reply), postbox.mails[0].recipients) == (
        "SUCCEEDED CC_REFUSED",
        ["ada@example.com", KIM],
    )
    for address, after in ((KIM, "SUCCEEDED CC_REFUSED"), ("ada@example.com", "FAILED BOUNCED")):
        named = f"Final-Recipient: rfc822; {address}\r\nAction:".encode()
        raw = bounce(reply.reference).replace(b"Action:", named)
        deliver(sender, raw)
        assert state(reply) == after


def test_a_mail_that_a_colleague_forwards_as_a_file_shows_its_words_and_photos(sender, agent):
    theirs = letter(
        *multipart(part("The lamp is cracked."), file_part(b"x", "a.jpg", "image/jpeg"))
    )
    forward = multipart(part("For you."), part(theirs, "message/rfc822"))
    mail = deliver(sender, letter(*forward, from_=agent.email, subject="Fwd: My order", cc=KIM))
    ticket = mail.ticket
    assert (ticket.customer_email, ticket.unverified) == ("ada@example.com", True)
    assert mail.message.body == "For you.\n\nThe lamp is cracked."
    assert ticket.attachments.filter(name="a.jpg").exists()
    assert ticket.participants == []


def test_erasure_finds_a_person_on_other_customers_tickets(ticket, sender, agent, admin):
    approve(agent, ticket, cc=[KIM])
    run_executor()
    deliver(sender, body="I live at 9 Oak Road.", from_=KIM, in_reply_to="<first@example.com>")
    deliver(sender, from_=KIM, reply_to="bo@example.com")

    erase_customer(actor=admin, email=KIM)

    rows = [list(model.objects.values()) for model in (Ticket, Message, Action)]
    kept = json.dumps([rows, list(Mail.objects.values("origin", "customer_email"))], default=str)
    assert KIM not in kept
    assert "Oak Road" not in kept
    assert ticket.messages.first().body == "Where is my parcel?"


def test_a_mail_that_we_start_has_no_message_before_it(sender, api, agent, postbox):
    new = {"customer_email": "ada@example.com", "subject": "A delay", "external_id": "delay-1"}
    started, again = (api(agent).post("/api/v1/tickets/outbound/", new) for _ in range(2))
    assert (started.status_code, again.status_code) == (201, 200)
    assert (started.json()["messages"], started.json()["run"]) == ([], None)
    assert started.json()["due_at"] is None
    desk = TicketClient(api(agent), again.json()["id"])
    desk.reply("Sorry, we are running late.")
    run_executor()

    [sent], ticket = postbox.mails, Ticket.objects.get()
    assert (sent["Subject"], sent["In-Reply-To"]) == (f"A delay [{ticket}]", None)
    deliver(sender, subject=f"Re: {sent['Subject']}", in_reply_to=sent["Message-ID"])
    assert [each["author"] for each in desk.get()["messages"]] == ["agent", "customer"]
    assert not any(rows.exists() for rows, by, _ in _sources() if by == "first_reply_at")
