import pytest

from desk import actions
from desk.attachments import File, upload_attachment
from desk.retrying import review_retry
from tests.conftest import make_order
from tests.support.desk import REFUND, TicketClient, claim, perform, refusal
from tickets.models import Action


@pytest.fixture
def desk(api, agent):
    make_order()
    return TicketClient.file(api(agent), "Order A1023 is scratched.")


def test_a_warning_blocks_nothing_and_is_not_recorded_as_overridden(desk):
    answer = desk.reply("It has shipped. I'll update you in 3 days. Ya le hemos reembolsado.")
    assert answer.status_code == 201
    assert Action.objects.get().payload["overridden"] == []


def test_an_unfilled_placeholder_does_not_leave(desk):
    assert refusal(desk.reply("About order {order}.")) == (400, "UNFILLED_PLACEHOLDER")


def test_a_label_is_attached_if_a_file_is(desk, agent):
    text = "I've attached your return label."
    assert refusal(desk.reply(text)) == (400, "FALSE_COMPLETION")
    file = upload_attachment(
        actor=agent, ticket_id=desk.id, file=File("label.pdf", "application/pdf", b"%PDF")
    )
    assert perform(desk.reply(text, attachment_ids=[str(file.pk)]).json()["id"])


def test_a_retried_reply_keeps_the_action_that_it_promised(desk):
    reply = desk.reply("We'll refund the $49.00.", **REFUND).json()
    perform(reply["depends_on_id"])
    actions.fail(claim(reply["id"]), code="BOUNCED")
    assert review_retry(Action.objects.get(pk=reply["id"])).findings == []
