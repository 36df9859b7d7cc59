"""Tickets with drafts, written by the fake model from one real, indexed policy."""

import pytest

from tests.conftest import make_order, make_ticket
from tests.fakes.model_server import draft
from tests.support.desk import QUESTION, publish_returns

DRAFT = "You can return it within 30 days of delivery."
QUOTE = "within 30 days of delivery"
REFUND = {
    "classification": "refund",
    "action": "refund",
    "proposal": {"order": "A1023", "amount": "49.00"},
    "draft_reply": "We can refund $49.00 on order A1023.",
}


def answer(**changes):
    return draft(**{"draft_reply": DRAFT, "sources": [{"id": "S1", "quote": QUOTE}]} | changes)


@pytest.fixture
def drafted(team, model_server, work):
    """`drafted(subject, **changes)` files a ticket and lets the model answer, but for `changes`."""
    publish_returns()
    make_order(items="Desk lamp")

    def file(subject="Returns", body=QUESTION, **changes):
        model_server.script(answer(**changes))
        ticket = make_ticket(team, body, subject=subject, customer_name="Pat Lee")
        work()
        ticket.refresh_from_db()
        return ticket

    return file


def url_of(ticket):
    return f"/tickets/{ticket.pk}/"
