import pytest

from audit.models import AuditEvent
from tests.support.desk import QUESTION, TicketClient, publish_returns, refusal
from tickets.risk import assess


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("If it isn't here by Monday I'm disputing the charge with my bank.", ("risk_word",)),
        ("I will file a chargeback.", ("risk_word",)),
        ("再不退款我就向银行申请拒付。", ("risk_word",)),
        ("I don't want a chargeback, just the lamp.", ()),
        ("How do I charge the battery?", ()),
    ],
)
def test_a_chargeback_threat_is_a_risk(db, text, flags):
    assert assess(text, team_id=None).flags == flags


def test_a_supervisor_clears_a_mistaken_flag(api, agent, supervisor, work):
    publish_returns()
    ticket = TicketClient.file(api(agent), f"The colour just explodes. {QUESTION}")
    work()
    lead = ticket.by(api(supervisor))
    assert ticket.reply().status_code == 403
    assert ticket.post("clear-flags", reason="It is praise").status_code == 403
    assert lead.post("clear-flags", reason=" ").status_code == 400

    assert lead.post("clear-flags", reason="It is praise").status_code == 200
    assert AuditEvent.objects.get(name="ticket.flags_cleared").data["risk_flags"] == ["safety"]
    assert refusal(lead.post("clear-flags", reason="Again")) == (409, "NOT_FLAGGED")
    assert ticket.post("runs").status_code < 300
    work()
    assert (ticket.get()["risk_flags"], ticket.get()["priority"]) == ([], "normal")
    assert ticket.reply(keep_open=True).status_code == 201

    assert ticket.post("messages", body="Now it has really exploded.").status_code < 300
    assert ticket.get()["risk_flags"] == ["safety"]
