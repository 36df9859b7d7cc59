import csv
import io
import random
import statistics
from datetime import timedelta

import pytest
from django.utils import timezone

from ai_runs.models import Confirmation, ProviderPause
from audit.models import AuditEvent
from desk import actions
from integrations.models import Mailbox
from oversight.alerts import check_alerts
from oversight.models import Alert, DailyFigures
from oversight.report import read_report
from oversight.tally import Tally, median_seconds
from tests.conftest import make_order, make_ticket, make_user
from tests.fakes.model_server import draft
from tests.support.desk import REFUND, REFUNDED, TicketClient, claim, perform, publish_returns
from tickets.models import Action, Message, Ticket
from workbench.diffs import inline_diff


@pytest.fixture
def ask(api, agent, work, model_server):
    publish_returns()
    client = api(agent)

    def file():
        ticket = TicketClient.file(client)
        work()
        return ticket

    return file


def ago(**span):
    return timezone.now() - timedelta(**span)


def test_the_report_counts_what_happened_in_the_readers_teams(
    ask, model_server, supervisor, other_team
):
    perform(ask().decide().json()["reply_id"])
    Ticket.objects.update(first_reply_at=timezone.now(), created_at=ago(seconds=300))
    ask().decide(final_reply="Other words", category="refund")
    ask().decide("REJECTED", reason="No")
    model_server.script(draft(draft_reply=REFUNDED), draft())
    ask().decide("HUMAN_HANDOFF", reason="Help")
    make_ticket(other_team)

    report, backlog = read_report(actor=supervisor, days=7)

    assert vars(report.decisions) == {
        "name": "", "confirmed": 1, "edited": 1, "rejected": 1, "handed_off": 1
    }  # fmt: skip
    assert [(rates.name, rates.total) for rates in report.by_category] == [
        ("faq", 3),
        ("refund", 1),
    ]
    assert [(rates.name, rates.rewritten) for rates in report.by_source] == [("returns", 2)]
    assert report.checks == {"FALSE_COMPLETION": 1, "UNSUPPORTED_FIGURE": 1}
    assert sum(day.opened for day in report.days) == report.costs[0].runs == 4
    assert report.first_reply_seconds == pytest.approx(300, rel=0.05)
    assert backlog.by_status == {"IN_PROGRESS": 1, "ESCALATED": 1}


def test_figures_are_read_from_their_days_and_recounted_when_stale(
    team, supervisor, django_assert_num_queries
):
    read_report(actor=supervisor)
    make_ticket(team)
    with django_assert_num_queries(5):
        assert read_report(actor=supervisor)[0].days[-1].opened == 0

    DailyFigures.objects.update(counted_at=ago(seconds=61))
    assert read_report(actor=supervisor)[0].days[-1].opened == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_bucketed_median_is_within_five_percent(seed):
    generator = random.Random(seed)
    times = [generator.lognormvariate(4, 2) for _ in range(2 + seed**3)]
    tally = Tally()
    for seconds in times:
        tally.add_seconds("waits", "", seconds)
    assert median_seconds(tally["waits"][""]) == pytest.approx(statistics.median(times), rel=0.05)


def test_the_export_cannot_run_as_a_formula(ask, client, agent, supervisor):
    ask().decide()
    agent.name = "=HYPERLINK(1)"
    agent.save()
    client.force_login(supervisor)
    rows = list(csv.reader(io.StringIO(client.get("/dashboard/export/").text)))
    assert ["reviewer", "'=HYPERLINK(1)", "confirmed", "1"] in rows


def kinds():
    return sorted(Alert.objects.filter(ended_at=None).values_list("kind", flat=True))


def test_an_episode_is_told_once_and_only_to_its_team(ticket, supervisor, other_team, mailoutbox):
    make_user("elsewhere", other_team, "supervisor")
    check_alerts()
    assert kinds() == []

    Ticket.objects.update(due_at=ago(minutes=1))
    check_alerts(), check_alerts()
    assert [mail.to for mail in mailoutbox] == [[supervisor.email]]
    assert AuditEvent.objects.filter(name="alert.raised").count() == 1

    Ticket.objects.update(due_at=None)
    Alert.objects.update(last_seen_at=ago(minutes=11))
    check_alerts()
    assert kinds() == []
    Ticket.objects.update(due_at=ago(minutes=1))
    check_alerts()
    assert len(mailoutbox) == 2


def test_an_alert_is_mailed_in_english_and_chinese(ticket, supervisor, mailoutbox):
    Ticket.objects.update(due_at=ago(minutes=1))
    check_alerts()
    (mail,) = mailoutbox
    english, chinese, link = mail.body.split("\n\n")
    assert english.endswith("A reply or a task is overdue")
    assert "超时" in chinese
    assert link.endswith("/alerts/")
    assert "supervisor" in mail.subject and "主管" in mail.subject


def test_a_ticket_that_waits_for_its_customer_raises_no_alert(ask):
    ticket = ask()
    perform(ticket.reply(keep_open=True).json()["id"])
    Ticket.objects.update(waiting_since=ago(hours=2))
    Message.objects.filter(author="customer").update(created_at=ago(hours=3))
    check_alerts()
    assert kinds() == []


def test_dead_parts_and_unknown_outcomes_raise_alerts(ask, team):
    actions.mark_unknown(claim(ask().reply().json()["id"]), code="TIMEOUT")
    Mailbox.objects.create(team=team, address="a@shop.test", imap_problem="REFUSED")
    ProviderPause.objects.create(provider="anthropic", failures=5)
    check_alerts()
    assert kinds() == ["mailbox", "provider", "unknown_action"]


def test_quick_confirmations_and_a_rising_edit_rate_raise_alerts(ask, monkeypatch):
    for module in ("report", "alerts"):
        monkeypatch.setattr(f"oversight.{module}.ENOUGH_DECISIONS", 2)
    ask().decide(), ask().decide()
    Confirmation.objects.update(created_at=ago(days=10), review_seconds=1)
    ask().decide(), ask().decide()
    Confirmation.objects.filter(created_at__gt=ago(days=1)).update(review_seconds=30)
    check_alerts()
    assert kinds() == []

    Confirmation.objects.filter(review_seconds=30).update(review_seconds=2, edited=True)
    DailyFigures.objects.all().delete()
    check_alerts()
    assert kinds() == ["edit_rate", "rubber_stamp"]


def test_a_supervisor_settles_from_the_queue(ask, client, supervisor):
    make_order()
    ticket = ask()
    refund_id = ticket.reply(**REFUND).json()["depends_on_id"]
    actions.mark_unknown(claim(refund_id), code="TIMEOUT")
    client.force_login(supervisor)
    url = f"/escalations/{ticket.id}/{refund_id}/"
    assert url in client.get("/escalations/").text

    client.post(url, {"outcome": "failed", "reason": "The bank has no record"})
    assert Action.objects.get(pk=refund_id).status == "FAILED"


def test_the_diff_marks_words_in_both_languages_and_escapes_them():
    assert (
        inline_diff("in 30 days <b>", "in 7 days <b>")
        == "in <del>30 </del><ins>7 </ins>days &lt;b&gt;"
    )
    assert inline_diff("七天退货", "十天退货") == "<del>七</del><ins>十</ins>天退货"


def test_the_audit_browser_shows_an_auditor_only_their_teams(client, auditor, ticket, other_team):
    hidden = make_ticket(other_team)
    client.force_login(auditor)
    page = client.get("/audit/?name=ticket.created").text
    assert str(ticket.pk) in page
    assert str(hidden.pk) not in page
    assert client.get("/audit/?since=0001-01-01").status_code == 400


def test_a_new_admin_starts_at_the_checklist(client, admin):
    client.force_login(admin)
    assert "Import your policies" in client.get("/", follow=True).text
