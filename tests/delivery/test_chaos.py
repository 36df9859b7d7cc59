"""Approvals of several actions and a reply, with real executors killed at random."""

import os
import random
import subprocess
import sys
import time
from collections import Counter
from decimal import Decimal

import pytest
from django.utils import timezone

from audit.models import AuditEvent
from integrations.models import StoreLink
from mail.composing import our_replies
from shop.facts import order_facts
from shop.models import Order, Store
from tests.delivery.desk import REFUNDED, add_order, approve, deliver, sync
from tests.support.processes import ROOT, environment, shared_database
from tickets.models import Action, Message

pytestmark = [pytest.mark.chaos, pytest.mark.django_db(transaction=True)]

APPROVALS, SHORT_APPROVALS = 200, 32
MOVED = {"line1": "9 Oak Ave", "city": "Portland", "province": "OR", "postcode": "97201"}
# More than twice each amount is left, so that the provider itself would not stop a double refund.
REFUND, POSTAGE = ("refund", {"amount": "30.00"}), ("refund", {"amount": "5.00"})
PLANS = [
    ("shopify", [("cancel", {}), REFUND]),
    ("shopify", [("change_address", {"address": MOVED}), POSTAGE]),
    ("shopify", [("cancel", {}), REFUND, POSTAGE]),
    ("stripe", [REFUND, POSTAGE]),
]
# The real tasks, with minutes of waiting shortened to seconds. Each life is a fork, so that a
# killed executor is back at once and the test spends its time being killed, not starting up.
EXECUTOR = """
import os, random, threading, time, traceback, django, stripe
from datetime import timedelta
django.setup()
from django.conf import settings
from delivery import executor, tasks
from delivery.stores import asking, syncing
from desk import actions
actions.LEASE_SECONDS, settings.IN_FLIGHT_SECONDS = 6, 6
syncing.LEASE = syncing.SYNC_EVERY = syncing.OVERLAP = timedelta(seconds=3)
asking.PAUSE_AFTER_FAILURE = timedelta()

def perform():
    if due := list(actions.due_actions().values_list("pk", flat=True)[:20]):
        tasks.execute_action(str(random.choice(due)))

def settle():
    executor.mark_abandoned_unknown()
    tasks.look_up_actions()

def repeat(step):
    try:
        while True:
            step()
            time.sleep(0.3)
    finally:
        traceback.print_exc()
        os.killpg(0, 9)

while True:
    if child := os.fork():
        print(child, flush=True)
        os.waitpid(child, 0)
        continue
    for step in (perform, perform, perform, tasks.sync_stores):
        threading.Thread(target=repeat, args=[step]).start()
    repeat(settle)
"""


class Executor:
    def __init__(self):
        settings = shared_database() | {
            "DJANGO_SETTINGS_MODULE": "config.settings",
            "SIGNOFF_CONNECTOR_TIMEOUT_SECONDS": 3,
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
        assert self.parent.poll() is None, "An executor raised an exception."
        os.kill(self.pid, 9)
        self.pid = int(self.parent.stdout.readline())


def unfinished():
    waiting = Action.objects.filter(status__in=["PENDING", "RUNNING"])
    return (
        waiting.exists() or Action.objects.exclude(kind="reply").filter(status="UNKNOWN").exists()
    )


def approve_many(count, supervisor, sender, shopify, stripe):
    Store.objects.create(slug="site", name="Site")
    plans = {f"#{1000 + n}": PLANS[n % len(PLANS)] for n in range(count)}
    for number, (seller, _steps) in plans.items():
        if seller == "shopify":
            shopify.sell(number, f"{number[1:]}@example.com")
        else:
            payment = f"pi_{number[1:]}"
            add_order(number, f"{number[1:]}@example.com", store="site", payment_reference=payment)
            stripe.pay(payment, 8000)
    sync_fully()
    for number, (_seller, steps) in plans.items():
        ticket = deliver(sender, from_=f"{number[1:]}@example.com").ticket
        actions = [{"kind": kind, "proposal": {"order": number, **more}} for kind, more in steps]
        approve(supervisor, ticket, REFUNDED, actions=actions)
    Action.objects.update(due_at=timezone.now())


def sync_fully():
    sync()
    while StoreLink.objects.get().cursor:
        sync()


def performed(shopify, stripe):
    """What the providers did: (order, kind, minor units) each time, and when it was last done."""
    deeds = Counter((f"#{r['payment_intent'][3:]}", "refund", r["amount"]) for r in stripe.refunds)
    times = {f"#{r['payment_intent'][3:]}": r["created"] for r in stripe.refunds}
    for order in shopify.all_orders.values():
        amounts = (int(Decimal(each) * 100) for each in shopify.paid_back(order))
        deeds.update((order["name"], "refund", amount) for amount in amounts)
    for (number, kind), count in shopify.done.items():
        times[number] = max(times.get(number, 0), shopify.done_at[number, kind])
        if kind != "refund":
            deeds[number, kind, None] = count
    return deeds, times


def test_nothing_is_doubled_early_or_silently_lost(
    supervisor, sender, shopify, stripe, postbox, request
):
    count = SHORT_APPROVALS if request.config.getoption("--short") else APPROVALS
    approve_many(count, supervisor, sender, shopify, stripe)
    chance, faults = random.Random(5), [None, "hang", "drop", "lost", 500, 429]
    for provider in (shopify, stripe):
        provider.faults = chance.choices(faults, [80, 8, 6, 1, 1, 4], k=count * 3)
    postbox.faults = chance.choices([None, "drop", "451 Later"], [92, 4, 4], k=count)
    shopify.job_seconds, shopify.bucket, shopify.restore_rate = 1, 1000, 300

    kills, deadline = 0, time.monotonic() + 120 + count * 4
    started = AuditEvent.objects.filter(name="action.running")
    with Executor() as one, Executor() as two:
        while unfinished():
            assert time.monotonic() < deadline, Counter(
                Action.objects.values_list("kind", "status", "error_code")
            )
            # By progress and not by the clock, so that a slow machine sees as many kills.
            target, idle = started.count() + chance.randint(4, 20), time.monotonic() + 10
            while started.count() < target and time.monotonic() < idle and unfinished():
                time.sleep(0.2)
            chance.choice([one, two]).kill()
            kills += 1

    deeds, last_deed_at = performed(shopify, stripe)
    succeeded = Action.objects.filter(status="SUCCEEDED").exclude(kind="reply")
    assert deeds == Counter(succeeded.values_list("order__number", "kind", "amount"))
    assert set(deeds.values()) == {1}
    sync_fully()
    for order in Order.objects.all():
        paid_back = sum(amount or 0 for number, _kind, amount in deeds if number == order.number)
        assert order_facts(order)[0].spent == paid_back

    mailed = {
        action_id: mail
        for mail in postbox.mails
        for action_id in our_replies([mail["Message-ID"].strip("<>")])
    }
    assert len({mail["To"] for mail in postbox.mails}) == len(postbox.mails) == len(mailed)
    outcomes = Counter()
    for reply in Action.objects.filter(kind="reply").select_related("ticket"):
        done, mail = [each.status == "SUCCEEDED" for each in reply.earlier], mailed.get(reply.pk)
        assert done == sorted(done, reverse=True)
        ending = "all done" if all(done) else "one failed"
        outcomes[ending, reply.status, "mailed" if mail else "not mailed"] += 1
        if mail:
            assert all(done) and mail.received_at > last_deed_at[reply.about]
            assert reply.status in ("SUCCEEDED", "UNKNOWN")
        if reply.status == "SUCCEEDED":
            assert mail
        else:
            assert reply.ticket.status == "ESCALATED"
    interrupted = AuditEvent.objects.filter(name="action.unknown", data__code="INTERRUPTED").count()
    ended = Counter(Action.objects.exclude(error_code="").values_list("error_code", flat=True))
    print(f"{kills} kills, {interrupted} of {Action.objects.count()} actions interrupted")
    print(f"{shopify.throttled} throttled: {dict(outcomes)} {dict(ended)}")
    assert outcomes.total() == count
    assert interrupted > 0
    assert ended.keys().isdisjoint({"UNKNOWN_REFUND", "ORDER_CHANGED", "INTERNAL_ERROR"})
    assert outcomes["all done", "SUCCEEDED", "mailed"] > count / 3
    assert not Message.objects.filter(author="agent").exclude(action__status="SUCCEEDED").exists()
