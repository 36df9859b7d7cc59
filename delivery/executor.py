"""The executor: claim an approved action, perform it with no lock held, record what happened."""

import logging
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone

from audit.trail import audited
from core.context import origin, working_for
from core.errors import Conflict
from core.ids import new_id
from core.leases import MAX_BACKOFF_SECONDS
from delivery.connectors.result import ActionResult, Outcome
from delivery.connectors.shopify.actions import ByShopify
from delivery.routes import ByMail, Route, route_for, route_taken, stripe_for
from delivery.stores.lookups import Refreshed, refresh_order
from desk import actions
from integrations.models import Connector
from integrations.problems import Problem, Trouble
from tickets.models import Action

logger = logging.getLogger(__name__)

# With the backoff, about half an hour of trying before a supervisor is told.
MAX_ATTEMPTS = 12
LOOK_UP_FOR = timedelta(days=30)
# Stripe's events can appear out of order, so each look goes back over this much.
_OVERLAP = timedelta(hours=1)


def execute(action_id: UUID | str) -> None:
    due = actions.due_actions().select_related("ticket").filter(pk=action_id).first()
    if due is None:
        return
    with working_for(origin().request_id or new_id().hex, due.run_id):
        route = route_for(due)
        # A task for a person doesn't wait for a store that is down.
        store = _refresh(due) if route else Refreshed()
        if route is None or (store.missing and isinstance(route, ByShopify)):
            actions.leave_to_person(due.pk)
        elif action := actions.claim_action(due.pk, connector=route.name):
            _report(action, store.obstacle or _perform(route, action))
            for following in actions.due_actions().filter(depends_on=action):
                execute(following.pk)


def _refresh(action: Action) -> Refreshed:
    try:
        return refresh_order(action)
    except Trouble as trouble:
        return Refreshed(obstacle=ActionResult(Outcome.LATER, trouble.problem))
    except Exception:
        logger.exception("The order of action %s could not be refreshed", action.pk)
        return Refreshed(obstacle=ActionResult(Outcome.LATER, Problem.INTERNAL_ERROR))


def _perform(route: Route, action: Action) -> ActionResult:
    try:
        return route.perform(action)
    except Trouble as trouble:
        return ActionResult(Outcome.LATER, trouble.problem)
    except Exception:
        logger.exception("Action %s broke off", action.pk)
        return ActionResult(Outcome.UNSURE, Problem.INTERNAL_ERROR)


def _report(claimed: Action, result: ActionResult) -> None:
    with audited():
        action = actions.lock_action(claimed.pk)
        # If the lease ran out meanwhile, this attempt's own answer still settles it.
        overdue = action.status == Action.Status.UNKNOWN
        if action.attempt != claimed.attempt or not (overdue or action.status == claimed.status):
            logger.warning("Action %s was settled before it ended as %s", action.pk, result.outcome)
        elif result.outcome == Outcome.DONE:
            actions.succeed(action, reference=result.reference, code=result.code)
        elif result.outcome == Outcome.WAITING:
            _settle(action, result, timedelta())
        elif result.outcome == Outcome.UNSURE:
            if not overdue:
                actions.mark_unknown(action, code=result.code, reference=result.reference)
        elif result.outcome == Outcome.REFUSED or overdue or _has_tried_enough(action):
            actions.fail(action, code=result.code, provider_code=result.provider_code)
        else:
            actions.postpone(action, code=result.code, at_least=result.retry_after)


def _has_tried_enough(action: Action) -> bool:
    return action.attempt >= MAX_ATTEMPTS * (action.retries + 1)


def mark_abandoned_unknown() -> None:
    """An executor that died holding a lease may have got as far as the provider."""
    for action in actions.expired_actions():
        with suppress(Conflict):
            actions.mark_unknown(action, code=Problem.INTERRUPTED)


def look_up_unknown() -> None:
    now = timezone.now()
    unknown = Action.objects.filter(
        status=Action.Status.UNKNOWN, due_at__lte=now, finished_at__gt=now - LOOK_UP_FOR
    )
    for action in (
        unknown.exclude(connector=ByMail.name).select_related("ticket").order_by("due_at")[:100]
    ):
        age = now - (action.finished_at or now)
        pause = min(age / 2, timedelta(seconds=MAX_BACKOFF_SECONDS))
        with suppress(Conflict, Trouble):
            action.write(due_at=now + pause)
            if route := route_taken(action):
                _settle(action, route.look_up(action), age)


def _settle(action: Action, found: ActionResult, age: timedelta) -> None:
    if found.outcome == Outcome.DONE:
        actions.succeed(action, reference=found.reference)
    elif found.outcome == Outcome.WAITING:
        actions.await_provider(action, reference=found.reference, provider_code=found.provider_code)
    elif found.outcome == Outcome.REFUSED:
        actions.fail(action, code=found.code, provider_code=found.provider_code)
    elif found.outcome == Outcome.ABSENT and age.total_seconds() >= settings.IN_FLIGHT_SECONDS:
        actions.fail(
            action, code=found.code or Problem.NOT_PERFORMED, provider_code=found.provider_code
        )


def watch_refunds() -> None:
    """A refund that Stripe had reported as done can fail days later."""
    for connector in Connector.objects.filter(kind=Connector.Kind.STRIPE, enabled=True):
        row, started = Connector.objects.filter(pk=connector.pk), timezone.now()
        try:
            failed = set(stripe_for(connector).failed_refunds(connector.watched_at - _OVERLAP))
        except Trouble as trouble:
            row.update(problem=trouble.problem)
            continue
        for action_id, refund_id, reason in failed:
            with suppress(Conflict, Action.DoesNotExist, ValidationError):  # not ours, or known
                refund = Action.objects.get(pk=action_id, reference=refund_id)
                actions.fail(refund, code=Problem.REFUND_FAILED, provider_code=reason)
        row.update(watched_at=started, problem="")
