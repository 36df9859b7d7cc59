"""Refunds and their replies, with real executors killed at random."""

import os
import random
import subprocess
import sys
import time
from collections import Counter

import pytest
from django.utils import timezone

from audit.models import AuditEvent
from mail.composing import our_replies
from tests.delivery.desk import add_order, approve_refund, deliver
from tests.support.processes import ROOT, environment, shared_database
from tickets.models import Action, Message

pytestmark = [pytest.mark.chaos, pytest.mark.django_db(transaction=True)]

PAIRS = 500
# The real tasks, with minutes of waiting shortened to seconds. Each life is a fork, so that a
# killed executor is back at once and the test spends its time being killed, not starting up.
EXECUTOR = """
import os, random, threading, time, django, stripe
django.setup()
from django.conf import settings
from delivery import executor, tasks
from tickets import actions
actions.LEASE_SECONDS, settings.IN_FLIGHT_SECONDS = 10, 10

def perform():
    while True:
        due = list(actions.due_actions().values_list("pk", flat=True)[:20])
        tasks.execute_action(str(random.choice(due))) if due else time.sleep(0.2)

while True:
    if child := os.fork():
        print(child, flush=True)
        os.waitpid(child, 0)
        continue
    for _ in range(3):
        threading.Thread(target=perform).start()
    while True:
        executor.mark_abandoned_unknown()
        tasks.look_up_actions()
        time.sleep(0.5)
"""


class Executor:
    def __init__(self):
        settings = shared_database() | {
            "DJANGO_SETTINGS_MODULE": "config.settings",
            "SIGNOFF_CONNECTOR_TIMEOUT_SECONDS": 1,
        }
        self.parent = subprocess.Popen(
            [sys.executable, "-c", EXECUTOR],
            cwd=ROOT,
            env=environment(settings),
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def __enter__(self):
        self.pid = int(self.parent.stdout.readline())
        return self

    def __exit__(self, *error):
        os.killpg(self.parent.pid, 9)
        self.parent.communicate()

    def kill(self):
        os.kill(self.pid, 9)
        self.pid = int(self.parent.stdout.readline())


def unfinished():
    waiting = Action.objects.filter(status__in=["PENDING", "RUNNING"])
    return waiting.exists() or Action.objects.filter(kind="refund", status="UNKNOWN").exists()


def test_no_refund_or_mail_is_doubled_early_or_silently_lost(agent, sender, stripe, postbox):
    chance = random.Random(5)
    for number in range(PAIRS):
        order, customer = f"B{number}", f"customer{number}@example.com"
        add_order(order, customer)
        # Twice the amount is left, so that Stripe itself would not stop a double refund.
        stripe.pay(f"pi_{order}", 8000)
        approve_refund(agent, deliver(sender, from_=customer).ticket, order)
    Action.objects.update(due_at=timezone.now())
    faults = [None, "hang", "drop", "lost", 500, 429]
    stripe.faults = chance.choices(faults, [80, 8, 4, 2, 2, 4], k=PAIRS)
    postbox.faults = chance.choices([None, "drop", "451 Later"], [92, 4, 4], k=PAIRS)

    kills, deadline = 0, time.monotonic() + 900
    with Executor() as one, Executor() as two:
        while unfinished():
            assert time.monotonic() < deadline, Counter(
                Action.objects.values_list("kind", "status")
            )
            time.sleep(chance.uniform(0.3, 2))
            chance.choice([one, two]).kill()
            kills += 1

    paid = {refund["metadata"]["signoff_action"]: refund for refund in stripe.refunds}
    mailed = {
        action_id: mail
        for mail in postbox.mails
        for action_id in our_replies([mail["Message-ID"].strip("<>")])
    }
    assert len({refund["payment_intent"] for refund in stripe.refunds}) == len(stripe.refunds)
    assert len({mail["To"] for mail in postbox.mails}) == len(postbox.mails) == len(mailed)
    outcomes = Counter()
    for reply in Action.objects.filter(kind="reply").select_related("depends_on", "ticket"):
        refund, mail = reply.depends_on, mailed.get(reply.pk)
        outcomes[refund.status, reply.status, "mailed" if mail else "not mailed"] += 1
        assert (refund.status == "SUCCEEDED") == (str(refund.pk) in paid)
        if mail:
            assert mail.received_at > paid[str(refund.pk)]["created"]
            assert reply.status in ("SUCCEEDED", "UNKNOWN")
        if reply.status == "SUCCEEDED":
            assert mail
        else:
            assert reply.ticket.status == "ESCALATED"
    interrupted = AuditEvent.objects.filter(name="action.unknown", data__code="INTERRUPTED").count()
    print(f"{kills} kills, {interrupted} actions interrupted: {dict(outcomes)}")
    assert outcomes.total() == PAIRS
    assert interrupted > 0
    assert outcomes["SUCCEEDED", "SUCCEEDED", "mailed"] > PAIRS / 2
    assert not Message.objects.filter(author="agent").exclude(action__status="SUCCEEDED").exists()
