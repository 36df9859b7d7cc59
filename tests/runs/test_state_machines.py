"""Random histories of tickets, runs and actions never reach an illegal state."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
from django.utils import timezone

from ai_runs.drafting.case import DraftResult
from ai_runs.models import AIRun, Confirmation
from audit.models import AuditEvent
from core.errors import Refusal
from desk import (
    actions,
    confirmations,
    drafting,
    filing,
    holding,
    retrying,
    runs,
    settling,
    tasks,
    working,
)
from desk.approval import Plan
from desk.filing import Incoming
from desk.replies import approve_reply
from desk.snoozing import snooze_ticket
from shop.facts import order_facts
from shop.models import Order
from tests.conftest import make_order, make_ticket
from tests.fakes.model_server import suggestion
from tests.support.desk import REFUNDED, claim, perform
from tickets.models import Action, Message, Ticket
from tickets.states import COMMITTED

GOOD = DraftResult("WAIT_CONFIRM", suggestion=suggestion({"reply_language": "", "passages": []}))
OUTCOMES = [GOOD] * 5 + [DraftResult("FAILED"), DraftResult("FALLBACK", retry_after=0)]
MUG = {"kind": "refund", "proposal": {"order": "A1023", "lines": [{"title": "Mug"}]}}
RETURN = {"kind": "return", "proposal": {"order": "A1023"}}
PART = {"kind": "refund", "proposal": {"order": "A1023", "amount": "7"}}
PLANS = [
    Plan(body="Hello"),
    Plan(body="Hello", keep_open=True),
    Plan(body="Hello", wait_for="customer"),
    Plan(body="Your refund has been issued."),
    Plan(body=REFUNDED, action="refund", proposal={"order": "A1023", "amount": "49"}),
    Plan(body="Hello", keep_open=True, override_reason="Due", actions=[MUG, RETURN, PART]),
]


class History:
    def __init__(self, seed, team, people):
        self.pick = random.Random(seed).choice
        self.ids = [make_ticket(team).pk for _ in range(2)]
        self.people, self.held_runs, self.held_actions = people, [], []

    def step(self):
        pick = self.pick
        ticket = Ticket.objects.get(pk=pick(self.ids))
        who = {"actor": pick(self.people), "ticket_id": ticket.pk}
        seen = who | {"expected_version": ticket.version - pick([0] * 7 + [1])}
        run_id = pick([*ticket.runs.order_by("-pk").values_list("pk", flat=True)[:1]] * 3 + [None])
        unended = ticket.actions.exclude(status__in=["CANCELLED", "SUCCEEDED"])
        on = who | {"action_id": pick([*unended.values_list("pk", flat=True)][-2:] or [None])}
        decision = pick(["CONFIRMED", "CONFIRMED", "REJECTED", "HUMAN_HANDOFF"])
        steps = [
            lambda: filing.receive_message(**who, new=Incoming(body="And?")),
            lambda: filing.receive_message(**who, new=Incoming(body="Away", automatic=True)),
            lambda: working.change_facts(**seen, order="A1023"),
            lambda: runs.request_run(**who),
            lambda: working.assign_ticket(**seen, assignee=pick(self.people)),
            lambda: working.close_ticket(**seen, reason="Done"),
            lambda: working.reopen_ticket(**seen, reason="Again"),
            lambda: working.escalate_ticket(**seen, reason="Help"),
            lambda: settling.withdraw_action(**on),
            lambda: retrying.retry_action(**on),
            lambda: settling.settle_action(
                **on, succeeded=pick([True, False]), reason="Checked", reference="r"
            ),
            self.lose_leases,
            lambda: snooze_ticket(**seen, until=pick([None, timezone.now() + timedelta(hours=1)])),
            *[lambda: holding.release_action(**seen, action_id=on["action_id"])] * 2,
            lambda: self.chase(who),
            *[lambda: approve_reply(**seen, plan=pick(PLANS))] * 3,
            *[lambda: on["action_id"] and perform(on["action_id"])] * 3,
            *[
                lambda: confirmations.decide(
                    **seen, run_id=run_id, decision=decision, plan=pick(PLANS), reason="Because"
                ),
                lambda: self.held_runs.append(run_id and drafting.claim_run(run_id)),
                self.finish_run,
                lambda: self.held_actions.append(on["action_id"] and claim(on["action_id"])),
                self.finish_action,
            ]
            * 4,
        ]
        with suppress(Refusal):
            pick(steps)()

    def chase(self, who):
        """The customer writes while something waits, and perhaps somebody releases it."""
        if waiting := Action.objects.filter(ticket=who["ticket_id"], status="PENDING").first():
            ticket = filing.receive_message(**who, new=Incoming(body="Well?")).ticket
            assert perform(waiting.pk) is None
            if self.pick([True, True, False]):
                holding.release_action(**who, action_id=waiting.pk, expected_version=ticket.version)

    def lose_leases(self):
        past = timezone.now() - timedelta(seconds=1)
        AIRun.objects.filter(status="RUNNING").update(lease_until=past)
        Ticket.objects.exclude(snoozed_until=None).update(snoozed_until=past)
        tasks.end_waits()
        tasks.sweep_runs()
        tasks.retire_dropped_runs()
        AIRun.objects.update(due_at=past)

    def finish_run(self):
        if held := [run for run in self.held_runs if run][-2:]:
            drafting.finish_run(self.pick(held), self.pick(OUTCOMES))

    def finish_action(self):
        if held := [action for action in self.held_actions if action][-2:]:
            action, end = self.pick(held), self.pick([None] * 3 + FAILURES)
            end(action, code="TEST") if end else actions.succeed(action, reference="r")


FAILURES = [actions.fail, actions.mark_unknown, actions.postpone]


def check_state():
    for ticket in Ticket.objects.prefetch_related("runs", "actions"):
        live = [r for r in ticket.runs.all() if r.current_status in drafting.runs.LIVE]
        waiting = [run for run in live if run.status == "WAIT_CONFIRM"]
        assert len(live) <= 1
        ours = ticket.status != "COMPLETED" and (ticket.asked_at or not ticket.is_waiting)
        assert bool(ticket.due_at) == bool(ours)
        assert not (ticket.snoozed_until and (ticket.woken_by or ticket.status == "COMPLETED"))
        assert not (live and ticket.status in ("COMPLETED", "OPEN"))
        assert bool(waiting) == (ticket.status == "WAIT_CONFIRM") or ticket.status == "ESCALATED"
    refunds = Action.objects.filter(kind="refund", status__in=COMMITTED)
    assert sum(refund.amount for refund in refunds) <= 9800
    assert order_facts(Order.objects.get())[0].spent == sum(refund.amount for refund in refunds)


def check_record():
    """Replay the audit log: it holds every edge, only legal ones, and nothing ran too early."""
    models = {"ticket": Ticket, "airun": AIRun, "action": Action}
    rows = {str(row.pk): row for model in models.values() for row in model.objects.all()}
    state = {pk: row._meta.get_field("status").default for pk, row in rows.items()}
    thread, paid, signed = Counter(), set(), {}
    for event in AuditEvent.objects.order_by("pk"):
        if event.name in ("message.received", "ticket.facts_changed"):
            thread[event.ticket_id] += not event.data.get("automatic")
        if event.name == "reply.approved":
            signed |= {each["id"]: thread[event.ticket_id] for each in event.data["actions"]}
        elif event.name == "action.released":
            signed[event.target_id] = thread[event.ticket_id]
        if "was" not in event.data:
            continue
        row, to = rows[event.target_id], event.name.partition(".")[2].upper()
        assert state[event.target_id] == event.data["was"]
        assert row.machine.allows(event.data["was"], to)
        state[event.target_id] = to
        if event.name == "action.running":
            assert signed[event.target_id] == thread[row.ticket_id]
            assert not row.depends_on_id or state[str(row.depends_on_id)] == "SUCCEEDED"
            assert paid or "issued" not in row.payload.get("body", "")
        elif isinstance(row, Action) and row.kind == "refund":
            (paid.add if to == "SUCCEEDED" else paid.discard)(row.pk)
    assert state == {pk: row.status for pk, row in rows.items()}
    assert not Message.objects.filter(action__status="CANCELLED", action__retries=0).exists()
    assert Confirmation.objects.count() == sum(
        status in ("COMPLETED", "REJECTED", "HUMAN_HANDOFF")
        for status in AIRun.objects.values_list("status", flat=True)
    )


@pytest.mark.parametrize("seed", range(4))
def test_no_history_reaches_an_illegal_state(seed, team, agent, supervisor):
    make_order(total="98", lines=[{"title": "Mug", "quantity": 7, "amount": "98"}])
    history = History(seed, team, [agent, supervisor, supervisor])
    for _ in range(250):
        history.step()
        check_state()
    check_record()
    assert AuditEvent.objects.filter(name="action.succeeded").exists()
