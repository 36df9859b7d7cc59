"""A draft with several actions, as the composer, the assistant and REST each show it."""

import pytest

from ai_runs.models import AIRun, Confirmation
from desk.assistant import previews
from tests.conftest import make_order
from tests.support.desk import TicketClient
from tests.workbench.screen import Screen, soup
from tests.workbench.shop import REFUND
from tickets.facts import facts_for
from tickets.proposals import read_proposals

MUG = [{"title": 'Mug: 12" 杯'}]
STEPS = [
    {"kind": "reship", "proposal": {"order": "A1023", "lines": MUG, "address": {"line1": "1 Elm"}}},
    {"kind": "refund", "proposal": {"order": "A1023", "lines": [{"sku": "H"}]}},
]


@pytest.fixture
def run(drafted):
    ticket = drafted(**REFUND)
    make_order(lines=[MUG[0] | {"amount": "9"}, {"title": "Hat", "sku": "H", "amount": "40"}])
    actions = [
        {"kind": each.kind, "proposal": each.to_json()}
        for each in read_proposals(STEPS, facts_for(ticket))
    ]
    run = AIRun.objects.get(pk=ticket.active_run_id)
    changed = {"actions": actions, "draft_reply": "Sorry about that."}
    AIRun.objects.filter(pk=run.pk).update(suggestion=run.suggestion | changed)
    return AIRun.objects.get(pk=run.pk)


def signed():
    confirmation = Confirmation.objects.get()
    return confirmation.edited, [each.proposal.to_json() for each in confirmation.reply.earlier]


def test_the_composer_signs_it_as_drafted(agent, run):
    screen = Screen(agent, run.ticket)
    screen.post("refresh")
    assert not screen.page.select_one("#composer").has_attr("data-edited")
    assert "to another address, refund $40.00 on A1023 for 1 × Hat" in screen.text("#confirm")
    look = soup(screen.post("confirm"))
    assert "isn’t in the customer’s messages" in look.text
    screen.post("confirm", looked_at=look.select_one("[name=looked_at]")["value"])
    assert signed() == (False, [each["proposal"] for each in run.suggestion["actions"]])


@pytest.mark.parametrize("kept", [0, 1, 2])
def test_rest_takes_a_drafts_actions_back_as_it_gave_them(api, agent, run, kept):
    desk = TicketClient(api(agent), run.ticket_id)
    actions = desk.get()["run"]["suggestion"]["actions"][:kept]
    assert desk.decide(actions=actions).status_code == 201
    assert signed() == (kept < 2, [each["proposal"] for each in actions])


def test_the_assistant_shows_every_action(agent, run):
    effect = previews.describe(agent, run, None)["effect"]
    assert "1 Elm; Refund: $40.00 · A1023 · 1 × Hat, then send" in effect


@pytest.mark.parametrize("customer_wrote", [False, True])
def test_a_supervisor_starts_from_what_was_handed_off(api, agent, supervisor, run, customer_wrote):
    screen = Screen(agent, run.ticket)
    screen.post("hand_off", reason="Over my limit", body="We will refund $40.00.")
    if customer_wrote:
        TicketClient(api(agent), run.ticket_id).post("messages", body="Keep the money.")

    lead = Screen(supervisor, run.ticket)

    assert ("We will refund" in lead.text("#handed")) != customer_wrote
    assert lead.post("reuse").status_code == (409 if customer_wrote else 200)
    assert ("refund $40.00 on A1023" in lead.text("#confirm")) != customer_wrote


def test_what_was_handed_off_leaves_its_author_once_a_supervisor_has_answered(
    agent, supervisor, run
):
    Screen(agent, run.ticket).post("hand_off", reason="Unsure", body="We are sorry.")
    Screen(supervisor, run.ticket).post("confirm", body="We are very sorry.")
    assert Screen(agent, run.ticket).fields["body"] == ""
