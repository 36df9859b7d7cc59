import pytest

from audit.models import AuditEvent
from desk import actions
from oversight.tally import Tally, median_seconds
from tests.conftest import make_order, make_ticket
from tests.support.desk import REFUND, TicketClient, claim, perform
from tickets.models import Ticket
from workbench.oversight.words import span


@pytest.fixture
def desk(api, supervisor, client):
    make_order()
    client.force_login(supervisor)
    return TicketClient.file(api(supervisor))


@pytest.mark.parametrize(
    ("plan", "handed_off", "status"),
    [
        ({}, False, "COMPLETED"),
        ({"keep_open": True}, False, "IN_PROGRESS"),
        ({}, True, "ESCALATED"),
    ],
)
def test_a_settled_ticket_leaves_the_queue_with_its_reply(
    desk, client, supervisor, plan, handed_off, status
):
    reply = desk.reply(**REFUND, **plan).json()
    actions.mark_unknown(claim(reply["depends_on_id"]), code="TIMEOUT")
    assert "needs attention" in client.get("/escalations/").text
    if handed_off:
        Ticket.objects.get().notes.create(author=supervisor, kind="handoff", body="Look")
    settled = {"outcome": "succeeded", "reason": "On the statement", "reference": "re_1"}
    client.post(f"/escalations/{desk.id}/{reply['depends_on_id']}/", settled)
    assert "needs attention" not in client.get("/escalations/").text
    perform(reply["id"])
    assert desk.get()["status"] == status


def test_a_retried_refund_shows_an_untold_customer_and_no_old_handoff(desk, client, supervisor):
    Ticket.objects.get().notes.create(author=supervisor, kind="handoff", body="Last week")
    Ticket.objects.update(status="ESCALATED")
    assert "Last week" in client.get("/escalations/").text
    desk.post("reopen", reason="Yours")
    refund_id = desk.reply(**REFUND).json()["depends_on_id"]
    actions.fail(claim(refund_id), code="REFUSED")
    page = client.get("/escalations/").text
    assert "Last week" not in page and "not told" not in page

    desk.client.post(f"{desk.url}actions/{refund_id}/retry/", {})
    perform(refund_id)
    assert "Customer not told" in client.get("/escalations/").text


def test_the_median_of_two_lies_between_them():
    tally = Tally()
    for seconds in (148, 3632):
        tally.add_seconds("waits", "", seconds)
    assert median_seconds(tally["waits"][""]) == pytest.approx(1890, rel=0.05)
    assert [span(each) for each in (1890, 3599, 7140)] == ["32m", "1h", "1h 59m"]


def test_the_page_and_the_csv_agree_and_name_their_period(desk, client):
    Ticket.objects.update(risk_flags=["legal"])
    page = client.get("/dashboard/?days=1").text
    assert "1 escalated" in page and "selected>Today<" in page
    assert "backlog,,escalated,1" in client.get("/dashboard/export/").text


def test_the_audit_log_takes_the_ids_that_it_prints(desk, client, auditor, team):
    other = make_ticket(team)
    event = AuditEvent.objects.get(name="ticket.created", ticket_id=desk.id)
    client.force_login(auditor)
    short = Ticket.reference_of(event.ticket_id)
    for query in (
        {"ticket_id": f"#{short}"},
        {"ticket_id": desk.id},
        {"request_id": event.request_id[-8:]},
    ):
        page = client.get("/audit/", query).text
        assert str(event.pk) in page and str(other.pk) not in page
    assert '<option value="ticket.created">' in page
    assert client.get("/audit/?ticket_id=nonsense").status_code == 400
