"""Tags, spam and commands on many tickets."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.access import system_user
from audit.models import AuditEvent
from intake.inbound import receive_mail
from integrations.models import Mailbox
from privacy.erasure import erase_customer
from tests.conftest import CUSTOMER, make_order, make_ticket
from tests.delivery.letters import SUPPORT, letter
from tests.support.desk import TicketClient, refusal
from tickets.models import BlockedSender, CustomerTag, Ticket

FIRE = "The battery caught fire and there was smoke."
BLOCKS = "/api/v1/blocked-senders/"


@pytest.fixture
def send(api, team, agent):
    mailbox = Mailbox.objects.create(team=team, address=SUPPORT, authserv_id="mx.shop.test")

    def deliver(body="Cheap watches", dmarc="", **headers):
        result = f"mx.shop.test; dmarc={dmarc}" if dmarc else None
        raw = letter(body, authentication_results=result, **headers)
        mail = receive_mail(actor=system_user(), mailbox=mailbox, raw=raw).mail
        return TicketClient(api(agent), mail.ticket_id)

    return deliver


def listed(client, query):
    return [each["id"] for each in client.get(f"/api/v1/tickets/?{query}").json()["results"]]


def test_tags_have_one_spelling_and_filter_the_list(api, agent):
    desk, _other = (TicketClient.file(api(agent)) for _ in range(2))
    tagged = desk.post("tags", tags=["ＶＩＰ", " vip", "#Late  parcel，退货"]).json()
    assert tagged["tags"] == ["late parcel", "vip", "退货"]
    assert listed(desk.client, "tag=VIP") == listed(desk.client, "tag=退货&view=open") == [desk.id]
    assert AuditEvent.objects.get(name="ticket.tagged").data == {"added": 3, "removed": 0}
    assert refusal(desk.post("tags", tags=[], expected_version=1)) == (409, "STALE_VERSION")
    assert refusal(desk.post("tags", tags=["x" * 41])) == (400, "TOO_LONG")
    assert refusal(desk.post("tags", tags=list(map(str, range(31))))) == (400, "TOO_MANY")


def test_a_customers_tags_survive_a_link_and_go_with_erasure(api, agent, admin):
    desk = TicketClient.file(api(agent), customer_email="second@customer.test")
    url = f"/api/v1/customers/{desk.get()['customer_id']}/tags/"
    assert desk.client.post(url, {"tags": ["VIP"]}).json() == {"tags": ["vip"]}
    stale = desk.client.post(url, {"tags": ["rude"], "expected_tags": []})
    assert refusal(stale) == (409, "STALE_TAGS")
    make_order()
    kept = desk.post("link", known_as=CUSTOMER, reason="Same").json()["customer_id"]
    assert desk.client.get(f"/api/v1/customers/{kept}/tags/").json() == {"tags": ["vip"]}
    desk.post("tags", tags=["pat"])
    desk.post("spam", block=True)

    erase_customer(actor=admin, email=CUSTOMER)

    assert (CustomerTag.objects.count(), BlockedSender.objects.count()) == (0, 0)
    assert desk.get()["tags"] == []


def test_closing_takes_a_reason_or_none(api, agent):
    plain, explained = (TicketClient.file(api(agent)) for _ in range(2))
    closed = plain.post("close").json()
    assert (closed["status"], closed["notes"]) == ("COMPLETED", [])
    assert explained.post("close", reason="Rang her").json()["notes"][0]["body"] == "Rang her"


def test_blocked_mail_is_kept_in_no_queue_and_costs_no_draft(send):
    first = send(message_id="<1@spam.test>")
    first.post("spam", block=True)

    later = send("Cheap handbags", subject="Again")
    again = send("Cheap shoes", in_reply_to="<1@spam.test>")

    assert (later.get()["spam"], later.get()["run"], again.id) == (True, None, first.id)
    assert Ticket.objects.get(pk=first.id).runs.count() == 1
    assert listed(first.client, "view=open") == []
    assert listed(first.client, "q=handbags") == [str(later.id)]
    assert listed(first.client, "q=shoes") == [str(first.id)]

    back = later.post("spam", spam=False).json()
    assert (back["spam"], back["run"]["status"]) == (False, "QUEUED")
    assert not send(subject="Third").get()["spam"]


def test_a_risk_from_a_blocked_sender_reaches_a_person(send):
    first = send(message_id="<1@spam.test>")
    first.post("spam", block=True)
    for desk in (send(FIRE, subject="Help"), send(FIRE, in_reply_to="<1@spam.test>")):
        ticket = desk.get()
        assert (ticket["spam"], ticket["completed_at"]) == (False, None)
        assert Ticket.objects.get(pk=desk.id).active_run_id is None
        assert refusal(desk.post("spam")) == (403, "SUPERVISOR_REQUIRED")


@pytest.mark.parametrize(
    ("marked", "has_ordered", "stopped"),
    [
        ("fail", False, ["fail"]),
        ("", False, ["fail", ""]),
        ("", True, []),
        ("pass", True, ["fail", "", "pass"]),
    ],
)
def test_a_forged_mail_does_not_silence_the_customer(send, marked, has_ordered, stopped):
    if has_ordered:
        make_order(customer_email="ada@example.com")
    send(dmarc=marked).post("spam", block=True)
    assert [each for each in ("fail", "", "pass") if send(dmarc=each).get()["spam"]] == stopped


def test_a_supervisor_blocks_a_domain_but_not_its_customers(api, agent, supervisor, send):
    make_order(customer_email="buyer@example.com")
    assert refusal(api(supervisor).post(BLOCKS, {"sender": "com"})) == (400, "INVALID_SENDER")
    block = api(supervisor).post(BLOCKS, {"sender": "Example.com"}).json()
    senders = ["a@example.com", "a@mail.example.com", "a@notexample.com", "buyer@example.com"]
    assert [send(from_=each).get()["spam"] for each in senders] == [True, True, False, False]
    assert api(agent).delete(f"{BLOCKS}{block['id']}/").status_code == 403
    assert api(supervisor).delete(f"{BLOCKS}{block['id']}/").status_code == 204
    assert not send().get()["spam"]


def in_bulk(client, command, ids, **options):
    seen = [{"id": str(each), "expected_version": 1} for each in ids]
    return client.post("/api/v1/tickets/bulk/", {"command": command, "tickets": seen} | options)


@pytest.mark.parametrize("command", ["close", "spam"])
def test_closing_many_skips_what_nobody_has_read(api, supervisor, team, other_team, command):
    client = api(supervisor)
    plain, changed, fire = (TicketClient.file(client, body) for body in ("Hi", "Hi", FIRE))
    changed.post("messages", body="One more thing")
    hidden = make_ticket(other_team)

    answer = in_bulk(client, command, [changed.id, plain.id, fire.id, hidden.pk]).json()

    assert answer["done"] == [plain.id]
    codes = ["STALE_VERSION", "SUPERVISOR_REQUIRED", "NOT_FOUND"]
    assert [each["code"] for each in answer["skipped"]] == codes
    assert [str(each.pk) for each in Ticket.objects.filter(status="COMPLETED")] == [plain.id]


def test_tagging_moving_and_snoozing_many(api, agent, team, other_team):
    client, until = api(agent), timezone.now() + timedelta(days=1)
    first, second, third, fourth = (make_ticket(team).pk for _ in range(4))
    Ticket.objects.update(tags=["old"])
    assert refusal(in_bulk(client, "move", [first], team="none")) == (400, "UNKNOWN_TEAM")
    in_bulk(client, "tag", [first], tags=["New"])
    in_bulk(client, "untag", [second], tags=["old"])
    in_bulk(client, "move", [third], team=other_team.slug)
    in_bulk(client, "snooze", [fourth], until=until)
    rows = Ticket.objects.order_by("pk").values_list("tags", "team", "snoozed_until")
    assert list(rows) == [
        (["new", "old"], team.pk, None),
        ([], team.pk, None),
        (["old"], other_team.pk, None),
        (["old"], team.pk, until),
    ]
