"""A reviewer sees what each sentence rests on, and a supervisor clears a mistaken flag."""

import pytest
from playwright.sync_api import expect

from desk.working import escalate_ticket
from tests.conftest import make_order, make_ticket
from tests.support.desk import QUESTION
from tests.workbench.shop import DRAFT, QUOTE, url_of

pytestmark = pytest.mark.browser

SENTENCES = ["Order A1023 has shipped.", DRAFT, "A courier collects it for free."]
LIT = "[...CSS.highlights.get('support') ?? []].map(String)"


def test_pointing_at_a_sentence_lights_up_its_support(visit, agent, drafted, model_server):
    make_order(status="shipped")
    said = [("supported", "state: shipped"), ("supported", QUOTE), ("unsupported", "")]
    model_server.reader = {"readings": [{"verdict": v, "quote": q} for v, q in said]}
    sources = [{"id": "S1", "quote": QUOTE}, {"id": "O1", "quote": ""}]
    body = f"{QUESTION} It is order A1023."
    page = visit(
        agent, url_of(drafted(body=body, draft_reply="\n".join(SENTENCES), sources=sources))
    )
    reply = page.locator("#body")
    expect(page.locator("#underlay .doubtful")).to_have_text(SENTENCES[2])
    page.wait_for_load_state()

    reply.hover(position={"x": 40, "y": 22})
    expect(page.locator("tr.supporting").first).to_contain_text("Shipped")
    reply.hover(position={"x": 40, "y": 45})
    assert page.evaluate(LIT) == [DRAFT, QUOTE]
    reply.hover(position={"x": 40, "y": 68})
    expect(page.locator(".supporting")).to_have_count(0)

    reply.fill(f"{DRAFT} It was delivered. {SENTENCES[2]} I'll update you in 3 days.")
    expect(page.locator("#underlay .blocking")).to_have_text("It was delivered")
    expect(page.locator("#findings")).to_contain_text("has no source")
    reply.press("Control+Home")
    assert page.evaluate(LIT) == [DRAFT, QUOTE]


def test_giving_back_a_flagged_ticket_offers_to_clear_the_flag(visit, supervisor, team):
    ticket = make_ticket(team, "The colour just explodes.")
    escalate_ticket(
        actor=supervisor, ticket_id=ticket.pk, expected_version=ticket.version, reason="Flagged"
    )
    page = visit(supervisor, url_of(ticket))
    page.locator("[data-dialog=reopen]").first.dispatch_event("click")
    page.get_by_role("dialog").get_by_role("button", name="Clear a mistaken flag").click()
    expect(page.locator("#dialog-title")).to_have_text("Clear a mistaken flag")
    page.get_by_role("dialog").get_by_label("Reason").fill("It is praise")
    page.keyboard.press("Control+Enter")

    expect(page.get_by_text("Flags cleared")).to_be_visible()
    ticket.refresh_from_db()
    assert not ticket.needs_supervisor
