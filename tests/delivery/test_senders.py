"""Nobody writes into a customer's ticket by merely naming their address."""

import importlib

import pytest
from django.apps import apps
from django.db import connection

from desk.customers import vouch_for_sender
from integrations.models import Mail
from shop.models import Contact
from tests.delivery.desk import approve, deliver, run_executor, save_mailbox, state
from tests.delivery.letters import SUPPORT, bounce, letter, multipart, part
from tickets.models import Message, Ticket

ADA = "ada@example.com"
NAMES_ADA = {"from_": "Eve <eve@other.test>", "reply_to": ADA}
FAILS = {"authentication_results": "mx.test; spf=pass; dmarc=fail"}
GROUP = {"from_": "Someone via Info <info@shop.test>", "list_post": "<mailto:info@shop.test>"}


@pytest.fixture
def desk(sender):
    return save_mailbox(sender.pk, authserv_id="mx.test")


@pytest.mark.parametrize("stranger", [NAMES_ADA, FAILS, {"from_": None, "reply_to": ADA}])
def test_an_untrusted_mail_joins_and_changes_nothing(desk, agent, postbox, stranger):
    ticket = deliver(desk, message_id="<first@example.com>").ticket
    approve(agent, ticket)
    run_executor()
    deliver(desk, subject="Re: My order")
    waiting, before = approve(agent, ticket), ticket.messages.count()

    for way in (
        {"subject": "Re: My order"},
        {"subject": f"[#{ticket.reference}]"},
        {"references": "<first@example.com>"},
        {"in_reply_to": postbox.mails[0]["Message-ID"]},
    ):
        for kind in ({}, {"auto_submitted": "auto-replied"}, {"x_failed_recipients": ADA}):
            other = deliver(desk, **stranger, **way, **kind).ticket
            assert (other != ticket, other.unverified, other.customer_email) == (True, True, ADA)
    assert (state(waiting), ticket.messages.count()) == ("PENDING", before)


def test_a_forged_bounce_fails_no_reply(desk, agent, postbox):
    reply = approve(agent, deliver(desk).ticket)
    run_executor()
    forged = b"Authentication-Results: mx.test; dmarc=fail\r\n"
    deliver(desk, forged + bounce(postbox.mails[0]["Message-ID"]))
    assert state(reply) == "SUCCEEDED"


def test_the_real_sender_is_kept(desk):
    date = "Tue, 8 Dec 2026 22:02:00 +0800"
    message = deliver(desk, **NAMES_ADA, cc="Bo <bo@a.test>, cy@a.test", date=date).message
    assert (message.sender_email, message.sender_name) == ("eve@other.test", "Eve")
    assert (message.to, message.cc) == ([SUPPORT], ["bo@a.test", "cy@a.test"])
    assert (message.trust, str(message.sent_at)) == ("other_sender", "2026-12-08 14:02:00+00:00")


@pytest.mark.parametrize(
    ("top", "below", "trust"),
    [
        ("mx.test; dmarc=pass", "mx.test; dmarc=fail", "verified"),
        ("mx.test; dmarc=fail", "mx.test; dmarc=pass", "failed"),
        ("other.test; dmarc=pass", "mx.test; dmarc=pass", "unchecked"),
    ],
)
def test_only_our_servers_topmost_verdict_counts(desk, top, below, trust):
    raw = f"Authentication-Results: {top}\r\n".encode() + letter(authentication_results=below)
    assert deliver(desk, raw).message.trust == trust


def test_who_may_continue_an_unverified_ticket(desk, agent, postbox):
    ticket = deliver(desk, **NAMES_ADA).ticket

    def joins(**headers):
        joined = deliver(desk, **{"subject": "Re: My order"} | headers).ticket
        Ticket.objects.exclude(pk=ticket.pk).update(subject="Elsewhere")
        return joined == ticket

    assert joins(**NAMES_ADA)
    assert not joins(from_="mallory@other.test", reply_to=ADA)
    assert not joins(from_="eve@other.test", reply_to="bo@example.com")
    assert not joins(**NAMES_ADA, **FAILS)
    assert not joins(), "Ada has not seen it, so the same subject is chance."
    approve(agent, ticket)
    run_executor()
    assert joins(in_reply_to=postbox.mails[0]["Message-ID"])
    assert joins(subject=str(postbox.mails[0]["Subject"]))

    ticket.refresh_from_db()
    vouch_for_sender(
        actor=agent, ticket_id=ticket.pk, expected_version=ticket.version, reason="Phoned her."
    )
    later = deliver(desk, **NAMES_ADA, subject=f"Re: My order [#{ticket.reference}]")
    assert later.ticket not in (ticket, None)


@pytest.mark.parametrize("header", ["reply_to", "x_original_sender", "x_original_from", None])
def test_a_group_that_rewrites_from_keeps_its_writers_apart(desk, header):
    def write(address):
        named = {header: address} if header else {}
        return deliver(desk, **GROUP, **named, subject="Re: Help").ticket

    first, other, again = write(ADA), write("bo@example.com"), write(ADA)
    assert first != other and first.unverified and first.status != "COMPLETED"
    assert (again == first, first.customer_email == ADA) == (bool(header), bool(header))


def test_a_group_that_only_redirects_replies_changes_nothing(desk):
    ticket = deliver(desk, list_post=GROUP["list_post"], reply_to="info@shop.test").ticket
    assert (ticket.customer_email, ticket.unverified) == (ADA, False)


def test_a_linked_address_continues_the_customers_ticket(desk):
    ticket = deliver(desk, message_id="<first@example.com>").ticket
    Contact.objects.create(customer_id=ticket.customer_id, value="ada@work.test")
    for way in (
        {"subject": "Re: My order"},
        {"references": "<first@example.com>"},
        {"subject": "Re: My order", "reply_to": ADA},
    ):
        assert deliver(desk, from_="ada@work.test", **way).ticket == ticket


def test_what_a_colleague_forwards_is_the_customers(desk, agent):
    block = f"From: Ada Bell [mailto:{ADA}]\nSent: Friday 10:00\nTo: Sam\n\nIt broke."
    attached = multipart(part("See this."), part(letter(), "message/rfc822"))
    for body in ([block], attached):
        ticket = deliver(desk, letter(*body, from_=agent.email, subject="FW: x")).ticket
        assert (ticket.customer_email, ticket.customer_name) == (ADA, "Ada Bell")
        assert ticket.unverified
    outsiders = deliver(desk, body=block, from_="bo@example.com", subject="FW: x").ticket
    assert outsiders.customer_email == "bo@example.com"


def test_the_first_releases_mail_gets_its_real_sender(desk):
    own, named = deliver(desk, cc="bo@a.test"), deliver(desk, **NAMES_ADA)
    invaded = deliver(desk, subject="Invaded").ticket
    intruding = deliver(desk, from_="mallory@other.test", reply_to=ADA)
    Message.objects.filter(pk=intruding.message_id).update(ticket=invaded)
    Mail.objects.filter(pk=intruding.pk).update(ticket=invaded)
    Message.objects.update(sender_email=ADA, trust="unchecked", cc=[])
    Ticket.objects.update(unverified=False)
    Mail.objects.update(origin="")

    migration = importlib.import_module("integrations.migrations.0005_real_senders")
    migration.read_senders(apps, connection.schema_editor())

    assert Message.objects.get(pk=own.message_id).cc == ["bo@a.test"]
    assert Message.objects.get(pk=named.message_id).sender_email == "eve@other.test"
    assert set(Ticket.objects.filter(unverified=True)) == {named.ticket, invaded}
    assert deliver(desk, **NAMES_ADA, subject="Re: My order").ticket == named.ticket
    again = deliver(desk, from_="mallory@other.test", reply_to=ADA, subject="Re: Invaded")
    assert again.ticket != invaded
