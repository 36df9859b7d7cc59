"""Seeding the demo: all of it or none, once, and never beside real data."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import Team, User
from audit.trail import record, service
from core.database import advisory_lock
from core.errors import Conflict
from core.tasks import without_waking
from demo import history, shop
from demo.identity import is_demo_database
from knowledge.indexing import index_versions
from knowledge.models import Document
from shop.models import Order

Index = Callable[[], object]


@service
def seed_demo(*, index: Index = index_versions, with_history: bool = True) -> bool:
    """False if it was there already. The workers' sweep finds the drafts that it queues."""
    advisory_lock("seed_demo")
    if is_demo_database():
        return False
    with without_waking():
        seed_knowledge(index=index)
        shop.add_mailbox()
        shop.add_orders()
        if with_history:
            history.add_history()
        shop.add_tickets()
    return True


@service
def seed_knowledge(*, index: Index = index_versions) -> None:
    """The teams, accounts and policies: all that the eval cases need."""
    real: list[QuerySet[Any]] = [
        User.objects.people(),
        Team.objects.all(),
        Document.objects.all(),
        Order.objects.all(),
    ]
    if any(rows.exists() for rows in real):
        detail = _(
            "This database holds data of its own, so the demo was not added. "
            "Give the demo another SIGNOFF_HOME, and no DATABASE_URL."
        )
        raise Conflict("NOT_EMPTY", detail)
    with without_waking():
        shop.add_people()
        # The retired versions are indexed too, so that only their status keeps them from a search.
        shop.import_policies("retired")
        index()
        shop.disable_retired_policies()
        shop.import_policies("policies")
        shop.import_policies("candidates")
        index()
    record("demo.seeded", actor=None)
