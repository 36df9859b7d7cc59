"""The test of a connection, and the sync that follows every change in a store."""

import time
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from delivery.stores.asking import asking, source_of, unedited
from delivery.stores.copying import copy_orders
from integrations.models import StoreLink
from integrations.problems import Trouble

SYNC_EVERY = timedelta(minutes=1)
FIRST_SYNC_COVERS = timedelta(days=90)
# A store's clock may differ from ours, and its search lags behind its changes.
OVERLAP = timedelta(minutes=5)
LEASE = timedelta(minutes=5)
# After this the other stores get their turn, and a worker that is asked to stop can.
MAX_TURN_SECONDS = 10


def try_saved_links() -> None:
    for link in StoreLink.objects.filter(enabled=True, tested_at=None):
        missing, problem = [], ""
        try:
            with source_of(link) as source:
                missing = source.test()
        except Trouble as trouble:
            problem = trouble.problem
        unedited(link).update(
            tested_at=timezone.now(), test_problem=problem, missing_scopes=missing
        )


def sync_due_stores() -> None:
    for link in StoreLink.objects.filter(enabled=True, due_at__lte=timezone.now()):
        held = unedited(link).filter(due_at=link.due_at)
        if held.update(due_at=timezone.now() + LEASE):
            pause = SYNC_EVERY
            try:
                with suppress(Trouble):
                    pause = _sync(link)
            finally:
                unedited(link).update(due_at=timezone.now() + pause)


def _sync(link: StoreLink) -> timedelta:
    """Carry on from the stored cursor. Returns how long to wait before the next turn."""
    started = link.sync_started_at or timezone.now()
    since = link.synced_at - OVERLAP if link.synced_at else started - FIRST_SYNC_COVERS
    cursor, turn_ends = link.cursor, time.monotonic() + MAX_TURN_SECONDS
    while True:
        with asking(link) as source:
            page = source.changed(since, cursor)
        copy_orders(link, page.orders)
        if not (cursor := page.cursor):
            unedited(link).update(cursor="", sync_started_at=None, synced_at=started)
            return SYNC_EVERY
        if not unedited(link).update(cursor=cursor, sync_started_at=started):
            return SYNC_EVERY
        # Resting leaves the rate limit to look-ups and actions, which people are waiting for.
        if time.monotonic() + page.rest_seconds > turn_ends:
            return timedelta(seconds=page.rest_seconds)
        time.sleep(page.rest_seconds)
