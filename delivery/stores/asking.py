"""Asking a store, and noting on its link whether it answered."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from delivery.connectors.order_source import OrderSource
from delivery.connectors.own_orders import OwnOrders
from delivery.connectors.shopify.orders import ShopifyOrders
from integrations.models import StoreLink
from integrations.problems import Problem, Trouble

logger = logging.getLogger(__name__)

# A store that hangs would otherwise hold a thread for every ticket and action.
PAUSE_AFTER_FAILURE = timedelta(seconds=10)


@contextmanager
def source_of(link: StoreLink) -> Iterator[OrderSource]:
    try:
        yield ShopifyOrders(link) if link.kind == StoreLink.Kind.SHOPIFY else OwnOrders(link)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        logger.exception("The answer of %s was not as expected", link)
        raise Trouble(Problem.UNREADABLE_ANSWER) from None


def unedited(link: StoreLink) -> QuerySet[StoreLink]:
    """The link's row, unless an admin has saved it since it was read."""
    return StoreLink.objects.filter(pk=link.pk, updated_at=link.updated_at)


def is_paused(link: StoreLink) -> bool:
    return bool(link.failed_at and link.failed_at > timezone.now() - PAUSE_AFTER_FAILURE)


@contextmanager
def asking(link: StoreLink) -> Iterator[OrderSource]:
    if is_paused(link):
        raise Trouble(Problem(link.problem))
    try:
        with source_of(link) as source:
            yield source
    except Trouble as trouble:
        link.problem, link.failed_at = trouble.problem, timezone.now()
        unedited(link).update(problem=link.problem, failed_at=link.failed_at)
        raise
    if link.problem or link.test_problem:
        link.problem, link.test_problem, link.failed_at = "", "", None
        unedited(link).update(problem="", test_problem="", failed_at=None)
