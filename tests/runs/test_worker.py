import threading
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from ai_runs.drafting.case import DraftResult
from ai_runs.models import AIRun, ModelSpend
from ai_runs.routing import set_route, setup_for
from audit.models import AuditEvent
from core.ids import new_id
from desk import drafting, tasks
from knowledge.documents import disable_document
from knowledge.models import Gap
from tests.conftest import make_ticket
from tests.fakes.model_server import Failure, Reply, openai_events, suggestion
from tests.support.desk import QUESTION, RETURNS, TicketClient, publish_returns
from tests.support.processes import serving, wait_until


@pytest.fixture
def asked(team):
    publish_returns()
    return lambda body=QUESTION: make_ticket(team, body).runs.get()


def processed(run):
    drafting.process_run(run.pk)
    return AIRun.objects.get(pk=run.pk)


def held_outcome(run):
    held = drafting.claim_run(run.pk)
    case = drafting.case_for(held.ticket, held)
    return held, drafting.draft(case, setup_for(run.team_id)), case


def age(**fields):
    AIRun.objects.update(**dict.fromkeys(fields, timezone.now() - timedelta(minutes=1)))


def test_a_doubled_message_drafts_once(asked, model_server):
    run = asked()
    assert processed(run).status == processed(run).status == "WAIT_CONFIRM"
    assert len(model_server.calls) == 1


def test_only_a_persons_own_request_uses_the_quick_queue(asked, api, agent, work):
    run = asked("The charger caught fire.")
    TicketClient(api(agent), run.ticket_id).post("runs")
    queues = [each.queue for each in work.pending() if each.name == "desk.process_run"]
    assert queues == ["ai", "ai_now"]


def test_a_lost_message_is_made_good_by_the_sweep(asked, work):
    run = asked()
    work.lose()
    age(due_at=True)
    tasks.sweep_runs()
    work()
    assert AIRun.objects.get(pk=run.pk).status == "WAIT_CONFIRM"


def test_a_worker_that_lost_its_lease_cannot_finish(asked):
    run = asked()
    late = held_outcome(run)
    age(lease_until=True)
    tasks.sweep_runs()
    age(due_at=True)
    second = drafting.claim_run(run.pk)

    assert drafting.finish_run(*late).status == "RUNNING"
    assert (
        drafting.finish_run(second, DraftResult("FAILED", "STRUCTURE_INVALID")).status == "FAILED"
    )


def test_a_draft_that_finishes_after_the_customer_wrote_again_is_dropped(asked, api, agent):
    run = asked()
    held = held_outcome(run)
    desk = TicketClient(api(agent), run.ticket_id)
    desk.post("messages", body="Actually, something else")

    finished = drafting.finish_run(*held)
    assert (finished.status, finished.suggestion) == ("SUPERSEDED", None)
    assert desk.get()["status"] == "IN_PROGRESS"


def test_a_hazard_found_after_a_hand_written_reply_stops_it(asked, api, agent):
    held, outcome, case = held_outcome(asked())
    desk = TicketClient(api(agent), held.ticket_id)
    desk.reply()

    drafting.finish_run(held, outcome, replace(case, risk=replace(case.risk, flags=("safety",))))
    assert (desk.get()["status"], desk.actions()) == ("ESCALATED", [("reply", "CANCELLED")])


def test_a_draft_whose_source_was_disabled_meanwhile_is_replaced(asked, editor):
    held = held_outcome(asked())
    disable_document(actor=editor, slug="returns", reason="Wrong")

    drafting.finish_run(*held)
    assert [run.status for run in AIRun.objects.order_by("pk")] == ["SUPERSEDED", "QUEUED"]


def test_retry_after_postpones_this_run_and_pauses_the_others(asked, model_server):
    model_server.script(Failure(429, headers={"retry-after": "60"}))
    first, second = processed(asked()), processed(asked())

    assert first.status == second.status == "QUEUED"
    assert min(first.due_at, second.due_at) > timezone.now() + timedelta(seconds=50)
    assert (len(model_server.calls), second.attempt) == (1, 0)


def test_a_hazard_reaches_a_supervisor_while_the_provider_is_paused(asked, model_server):
    model_server.script(Failure(429, headers={"retry-after": "60"}))
    processed(asked())
    run = processed(asked(f"The charger is smoking. {QUESTION}"))
    assert (run.status, run.ticket.status) == ("HUMAN_HANDOFF", "ESCALATED")


def test_a_spent_budget_falls_back_to_people(asked, model_server, settings):
    first = processed(asked())
    assert ModelSpend.objects.get().cost == first.cost > 0
    settings.DAILY_MODEL_BUDGET_USD = float(first.cost) / 2

    second = processed(asked())
    assert (second.status, second.error_code) == ("FALLBACK", "MODEL_UNAVAILABLE")
    assert len(model_server.calls) == 1


def test_a_model_with_no_price_spends_the_budget_unless_declared_free(
    asked, model_server, settings
):
    settings.MODEL, settings.DAILY_MODEL_BUDGET_USD = "my-model", 0.005
    settings.SENDER_BUDGET_PERCENT = 10_000  # One customer asks all of these.
    known = settings.MODEL_PRICES
    settings.MODEL_PRICES = known | {"my-model": (Decimal(0), Decimal(0))}
    assert processed(asked()).status == "WAIT_CONFIRM"
    assert not ModelSpend.objects.exists()

    settings.MODEL_PRICES = known
    run = processed(asked())
    assert (run.status, run.cost) == ("WAIT_CONFIRM", 0)
    assert ModelSpend.objects.get().cost == Decimal("0.02")
    assert processed(asked()).error_code == "MODEL_UNAVAILABLE"


def test_a_server_that_reports_no_usage_spends_the_budget(
    asked, model_server, settings, monkeypatch
):
    def without_usage(*arguments):
        events = openai_events(*arguments)
        return events | {"end": events["end"].replace('"usage"', '"other"')}

    monkeypatch.setattr("tests.fakes.model_server.openai_events", without_usage)
    model_server.configure(settings, "openai")
    run = processed(asked())
    assert (run.status, run.input_tokens, run.cost) == ("WAIT_CONFIRM", 0, 0)
    assert ModelSpend.objects.get().cost > 0


def test_an_unanswered_question_is_a_gap(asked):
    run = processed(asked("Which planet has the most moons?"))
    assert Gap.objects.get().ticket_id == run.ticket_id


def test_a_team_pins_a_model_and_splits_traffic(asked, team, other_team, supervisor, model_server):
    set_route(actor=supervisor, team_id=team.pk, model="a", trial_model="b", trial_percent=25)
    models = [setup_for(team.pk, new_id()).model for _ in range(400)]
    assert 55 < models.count("b") < 145
    assert models.count("a") + models.count("b") == 400
    assert setup_for(other_team.pk, new_id()).model == "claude-sonnet-5-6"
    assert processed(asked()).model == model_server.calls[0].body["model"] in ("a", "b")


def test_a_team_only_policy_does_not_follow_its_ticket(api, team, agent, outsider, work):
    publish_returns(teams=[team])
    desk = TicketClient.file(api(agent))
    work()
    assert RETURNS in str(desk.get("trace/"))

    desk.post("move", team="wholesale")
    work()
    assert RETURNS not in str(desk.by(api(outsider)).get("trace/"))


@pytest.mark.django_db(transaction=True)
@pytest.mark.chaos
def test_a_run_whose_worker_is_killed_finishes_exactly_once(asked, model_server):
    never = threading.Event()
    model_server.script(Reply(gate=never), lambda call: suggestion(call.input))
    run = asked()

    with serving("ai", "scheduler", **model_server.environment()) as service:
        wait_until(lambda: model_server.calls, 120)
        service.role("ai").kill()
        age(lease_until=True)
        wait_until(AIRun.objects.filter(pk=run.pk, status="WAIT_CONFIRM").exists, 120)
    never.set()

    assert AIRun.objects.get().attempt == 2
    assert AuditEvent.objects.filter(name="airun.wait_confirm").count() == 1
