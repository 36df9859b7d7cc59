"""Erasing somebody who wrote on another customer's ticket."""

from ai_runs.models import AIRun
from privacy.erasure import erase_customer
from tests.conftest import make_ticket
from tickets.models import Message
from tickets.search import holding, index_text


def test_their_words_leave_search_and_runs_and_the_customers_stay(team, admin):
    ticket = make_ticket(team, subject="Broken kettle")
    said = "The kettle is at my flat in Quedlinburg."
    Message.objects.create(
        ticket=ticket, author=Message.Author.PARTICIPANT, sender_email="cc@other.test", body=said
    )
    index_text(ticket, said)
    assert AIRun.objects.update(snapshot={"thread": said}, attempts=[{"input": said}])
    assert list(holding("Quedlinburg")) == [ticket.pk]

    erase_customer(actor=admin, email="cc@other.test")

    assert not holding("Quedlinburg")
    assert list(holding("kettle")) == [ticket.pk]
    assert list(AIRun.objects.values_list("snapshot", "attempts")) == [({}, [])]
