"""Once a disabling has committed, nothing uses the version: real threads and real transactions."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection

from ai_runs.drafting.case import default_setup
from ai_runs.drafting.pipeline import draft
from ai_runs.models import AIRun
from audit.models import AuditEvent
from audit.trail import audited
from core.errors import Conflict
from desk import drafting
from desk.confirmations import decide
from knowledge.documents import disable_document, publish_version
from knowledge.indexing import index_versions
from tests.conftest import make_ticket
from tests.knowledge.helpers import RETURNS, found, statuses
from tests.support.knowledge import publish

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def start():
    """Runs a function in a thread with a connection of its own, and gives its future."""

    def run(function, *args):
        try:
            return function(*args)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as threads:
        yield lambda function, *args: threads.submit(run, function, *args)


def returns():
    return publish("returns", "Returns", RETURNS.format(30))


def disable(editor):
    disable_document(actor=editor, slug="returns", reason="Wrong")


def drafted(ticket):
    """A run that has its draft, and has yet to store it."""
    run = drafting.claim_run(ticket.active_run_id)
    case = drafting.case_for(run.ticket, run)
    return run, draft(case, default_setup()), case


def confirm(agent, run):
    run = AIRun.objects.get(pk=run.pk)
    ids = {"ticket_id": run.ticket_id, "run_id": run.pk}
    return decide(actor=agent, expected_version=run.ticket.version, decision="CONFIRMED", **ids)


def until_blocked(future):
    with connection.cursor() as cursor:
        while not future.done():
            cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
            if cursor.fetchone():
                return
            time.sleep(0.005)


def test_a_run_that_finishes_during_the_disabling_is_superseded(team, editor, start):
    returns()
    ready = drafted(make_ticket(team))
    assert ready[1].status == "WAIT_CONFIRM"
    with audited():
        disable(editor)
        finishing = start(drafting.finish_run, *ready)
        until_blocked(finishing)
    assert finishing.result().status == "SUPERSEDED"


def test_a_confirmation_during_the_disabling_is_refused(team, editor, agent, start):
    returns()
    run = drafting.finish_run(*drafted(make_ticket(team)))
    with audited():
        disable(editor)
        confirming = start(confirm, agent, run)
        until_blocked(confirming)
    assert confirming.exception().code == "SOURCE_WITHDRAWN"


def test_no_version_is_used_after_its_disabling_commits(team, editor, agent, start):
    def answer(ready, delay):
        time.sleep(delay)
        run = drafting.finish_run(*ready)
        with suppress(Conflict):
            confirm(agent, run)

    def search_until_disabled(disabling):
        while not disabling.done():
            found()
        return found()

    pause = random.Random(0).uniform
    for _ in range(5):
        version = returns()
        drafts = [drafted(make_ticket(team)) for _ in range(6)]
        answer(drafts.pop(), 0)
        answers = [start(answer, ready, pause(0, 0.1)) for ready in drafts]
        time.sleep(pause(0.02, 0.08))
        disabling = start(disable, editor)
        assert search_until_disabled(disabling) == []
        for future in (disabling, *answers):
            future.result()

        # Events' ids are in time order, and are made while the locks are still held.
        disabled = AuditEvent.objects.get(name="version.disabled", target_id=version.pk)
        uses = AuditEvent.objects.filter(
            name__in=["airun.wait_confirm", "airun.completed"],
            run_id__in=AIRun.objects.filter(source_ids__contains=[version.pk]).values("pk"),
        )
        assert uses.filter(pk__lt=disabled.pk).count() >= 2
        assert not uses.filter(pk__gt=disabled.pk).exists()


def test_concurrent_editors_and_indexers_leave_the_newest_version_live(editor, start):
    def edit(days):
        publish_version(actor=editor, slug="returns", title="Returns", text=RETURNS.format(days))
        index_versions(wait=True)

    for future in [start(edit, days) for days in range(6)]:
        future.result()
    assert statuses() == ["replaced"] * 5 + ["AVAILABLE"]
